package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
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

// emulators run a program of another architecture. Debian has them in qemu-user.
var emulators = map[string]string{"amd64": "qemu-x86_64", "arm64": "qemu-aarch64"}

// A tester runs the suites for one architecture.
type tester struct {
	*patch.Workspace
	arch     string
	emulator string // or none
	spill    bool
}

func test(args []string) error {
	flags := cli.Flags("test [-arch amd64|arm64] [-O LEVELS] [-spill] [SUITE...]\nsuites: " + strings.Join(allSuites, " "))
	arch := flags.String("arch", runtime.GOARCH, "the `architecture`; a foreign one runs under qemu-user")
	spill := flags.Bool("spill", false, "spill every value around every instruction")
	levels := cli.Levels()
	flags.Var(&levels, "O", "the `allocators` to test")
	if err := cli.Parse(flags, args, 0, cli.Any); err != nil {
		return err
	}
	suites, err := cli.Select(allSuites, flags.Args())
	if err != nil {
		return err
	}
	t, err := newTester(*arch)
	if err != nil {
		return err
	}
	t.spill = *spill
	if err := t.build(suites); err != nil {
		return err
	}
	return t.runAll(suites, levels)
}

func newTester(arch string) (t *tester, err error) {
	t = &tester{arch: arch}
	if emulators[arch] == "" {
		return nil, fmt.Errorf("wazero compiles for amd64 and arm64, and not for %q", arch)
	}
	if arch != runtime.GOARCH {
		if t.emulator, err = exec.LookPath(emulators[arch]); err != nil {
			return nil, fmt.Errorf("%w: install qemu-user", err)
		}
	}
	t.Workspace, err = patch.Open()
	return t, err
}

func (t *tester) programs() string { return filepath.Join(t.Build, "suites-"+t.arch) }

func (t *tester) build(suites []string) error {
	fmt.Printf("building %d suites for %s\n", len(suites), t.arch)
	args := []string{"test", "-vet=off", "-c", "-o", t.programs() + string(filepath.Separator)}
	for _, suite := range suites {
		args = append(args, path.Join(patch.Module, suitesDir, suite))
	}
	command, err := t.Go(t.Root, args...)
	if err != nil {
		return err
	}
	command.Env = append(command.Env, "GOARCH="+t.arch, "CGO_ENABLED=0")
	return command.Run()
}

func (t *tester) runAll(suites []string, levels cli.Choices) error {
	var (
		group    sync.WaitGroup
		cores    = make(chan struct{}, runtime.GOMAXPROCS(0))
		failures = make([]error, len(suites)*len(levels))
	)
	for i := range failures {
		cores <- struct{}{}
		group.Go(func() {
			failures[i] = t.run(suites[i/len(levels)], levels[i%len(levels)])
			<-cores
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

// run runs one suite, but for its tests of the interpreter.
func (t *tester) run(suite string, level allocator.Choice) error {
	program := path.Base(strings.TrimSuffix(suite, "/v2")) + ".test" // the go command takes v2 for a major version
	args := []string{
		filepath.Join(t.programs(), program),
		"-test.short", "-test.timeout=20m", "-test.skip=Interpreter|^Test[0-9]/^interpreter$",
	}
	if t.emulator != "" {
		args = slices.Insert(args, 0, t.emulator)
	}
	command := exec.Command(args[0], args[1:]...)
	command.Dir = filepath.Join(t.Wazero, suitesDir, suite)
	command.Env = append(os.Environ(), allocator.ChoiceVariable+"="+string(level), allocator.CheckVariable+"=1")
	if t.spill {
		command.Env = append(command.Env, allocator.SpillVariable+"=1")
	}
	start := time.Now()
	output, err := command.CombinedOutput()
	if err != nil {
		fmt.Printf("%sFAIL  %s  %-7s  %s\n", output, t.arch, level, suite)
		return fmt.Errorf("%s at %s: %w", suite, level, err)
	}
	fmt.Printf("ok    %s  %-7s  %-34s %5.1fs\n", t.arch, level, suite, time.Since(start).Seconds())
	return nil
}
