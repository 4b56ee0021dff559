package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"path/filepath"
	"strings"

	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/gotool"
	"github.com/regalloc/regalloc/hosts/wazero/internal/modules"
	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
)

// vet looks at what ./... does not reach: wazero's packages with our files in them, and the workloads.
func vet(args []string) error {
	flags := cli.Flags("vet [-lint]")
	lint := flags.Bool("lint", false, "run golangci-lint in place of go vet")
	if err := cli.Parse(flags, args, 0, 0); err != nil {
		return err
	}
	w, err := patch.Open()
	if err != nil {
		return err
	}
	ctx, tool := context.Background(), gotool.Alone(modules.Dir(w))
	workloads, checkOverlay := tool.Command(ctx, "go", "vet", "./..."), vetOverlay
	if *lint {
		workloads, checkOverlay = tool.Command(ctx, "golangci-lint", "run"), lintOverlay
	}
	return errors.Join(checkOverlay(w), attached(workloads))
}

func vetOverlay(w *patch.Workspace) error {
	args := []string{"vet", "-asmdecl=false"} // wazero's assembly misspells two names
	command, err := w.Go(w.Wazero, append(args, w.Packages()...)...)
	if err != nil {
		return err
	}
	return attached(command)
}

// lintOverlay reports what the linter finds in our files, and not in wazero's.
func lintOverlay(w *patch.Workspace) error {
	args := []string{
		"run", "--tests=false", "--max-issues-per-linter=0", "--max-same-issues=0", "--issues-exit-code=0",
		"--show-stats=false", "--output.json.path=stdout", "--output.text.path=" + filepath.Join(w.Build, "lint.txt"),
	}
	command, err := w.Command(w.Wazero, "golangci-lint", append(args, w.Packages()...)...)
	if err != nil {
		return err
	}
	command.Stdout = nil
	text, err := command.Output()
	if err != nil {
		return fmt.Errorf("golangci-lint: %w", err)
	}
	var report struct {
		Issues []struct {
			FromLinter, Text string
			Pos              token.Position
		}
	}
	err = json.Unmarshal(text, &report)
	for _, issue := range report.Issues {
		if strings.HasPrefix(filepath.Base(issue.Pos.Filename), patch.Prefix) || issue.FromLinter == "typecheck" {
			err = errors.Join(err, fmt.Errorf("%v: %s (%s)", issue.Pos, issue.Text, issue.FromLinter))
		}
	}
	return err
}
