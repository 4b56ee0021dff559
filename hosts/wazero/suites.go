package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
)

const suitesDir = "internal/integration_test"

// allSuites are packages of wazero's tests, the slowest first.
var allSuites = []string{
	"spectest/v2", "engine", "fuzzcases", "spectest/v1", "spectest/threads", "spectest/tail-call",
	"spectest/exception-handling", "spectest/extended-const", "spectest/typed-function-references",
}

func test(args []string) error {
	flags := cli.Flags("test [-arch amd64|arm64] [-O LEVELS] [-spill] [SUITE...]\nsuites: " + strings.Join(allSuites, " "))
	p := platformFlags(flags)
	if err := cli.Parse(flags, args, 0, cli.Any); err != nil {
		return err
	}
	suites, err := cli.Select(allSuites, flags.Args())
	if err != nil {
		return err
	}
	if err := p.open(); err != nil {
		return err
	}
	if err := p.buildSuites(suites); err != nil {
		return err
	}
	return errors.Join(inParallel(len(suites)*len(p.levels), func(i int) error {
		return p.runSuite(suites[i/len(p.levels)], p.levels[i%len(p.levels)])
	})...)
}

func (p *platform) suitePrograms() string { return filepath.Join(p.Build, "suites-"+p.arch) }

func (p *platform) buildSuites(suites []string) error {
	fmt.Printf("building %d suites for %s\n", len(suites), p.arch)
	args := []string{"test", "-vet=off", "-c", "-o", p.suitePrograms() + string(filepath.Separator)}
	for _, suite := range suites {
		args = append(args, path.Join(patch.Module, suitesDir, suite))
	}
	return p.compile(args...)
}

// runSuite runs one suite, but for its tests of the interpreter.
func (p *platform) runSuite(suite string, level allocator.Choice) error {
	program := path.Base(strings.TrimSuffix(suite, "/v2")) + ".test" // the go command takes v2 for a major version
	command := p.command(context.Background(), level, filepath.Join(p.suitePrograms(), program),
		"-test.short", "-test.timeout=20m", "-test.skip=Interpreter|^Test[0-9]/^interpreter$")
	command.Dir = filepath.Join(p.Wazero, suitesDir, suite)
	start := time.Now()
	output, err := command.CombinedOutput()
	if err != nil {
		fmt.Printf("%sFAIL  %s  %-7s  %s\n", output, p.arch, level, suite)
		return fmt.Errorf("%s at %s: %w", suite, level, err)
	}
	fmt.Printf("ok    %s  %-7s  %-34s %5.1fs\n", p.arch, level, suite, time.Since(start).Seconds())
	return nil
}
