// Package gotool asks the go command about modules.
//
//	wazero, err := gotool.Alone(dir).Module(ctx, "github.com/tetratelabs/wazero")
package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A Tool is the go command in one folder.
type Tool struct {
	Dir string
	Env []string // added to ours
}

// Alone returns the tool for the module in dir, outside any workspace.
func Alone(dir string) Tool { return Tool{Dir: dir, Env: []string{"GOWORK=off"}} }

// WithModfile returns a tool that reads and updates another go.mod than the module's, and the go.sum beside it.
func (t Tool) WithModfile(ctx context.Context, modfile string) (Tool, error) {
	flags, err := t.Output(ctx, "env", "GOFLAGS")
	t.Env = append(slices.Clip(t.Env), "GOWORK=off", fmt.Sprintf(`GOFLAGS=%s -mod=mod "-modfile=%s"`, flags, modfile))
	return t, err
}

// Command returns a command that runs the go command, or a program that runs it in turn.
func (t Tool) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = t.Dir
	command.Env = append(command.Environ(), t.Env...)
	return command
}

// Output runs the go command, and returns what it prints without the space around it.
func (t Tool) Output(ctx context.Context, args ...string) (string, error) {
	var complaint bytes.Buffer
	command := t.Command(ctx, "go", args...)
	command.Stderr = &complaint
	text, err := command.Output()
	if err != nil {
		if complaint.Len() == 0 { // with -json, it is among the output
			complaint.Write(text)
		}
		return "", fmt.Errorf("go %s in %s: %w: %s", strings.Join(args, " "), t.Dir, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSpace(string(text)), nil
}

// A Module is a part of what go help list describes.
type Module struct {
	Dir, Version string
	Indirect     bool
	Replace      *Module
}

// Module describes a module of the build, or with no path the main one.
func (t Tool) Module(ctx context.Context, path ...string) (Module, error) {
	return t.describe(ctx, append([]string{"list", "-m", "-json"}, path...)...)
}

// Download returns where the module cache has a module.
func (t Tool) Download(ctx context.Context, module string) (dir string, err error) {
	m, err := t.describe(ctx, "mod", "download", "-json", module)
	return m.Dir, err
}

func (t Tool) describe(ctx context.Context, args ...string) (m Module, err error) {
	text, err := t.Output(ctx, args...)
	if err == nil {
		err = json.Unmarshal([]byte(text), &m)
	}
	return m, err
}
