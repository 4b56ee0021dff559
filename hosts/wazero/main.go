// Command wazero builds wazero with this project's allocator in it, and tests and measures the two together.
//
//	go run . run -O fast program.wasm
//
// It is built with the ordinary wazero itself, so it builds other programs to do the work: see docs/wazero.md.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
)

const usage = `usage: go run . COMMAND [-h]

  test     run wazero's own suites at each level, with the checker on
  fuzz     compare the levels with wazero's own engines on random modules
  run      run a WASI program
  dump     write a module's functions as .ra
  compile  time each allocator on the same functions
  bench    time the code that each allocator makes
  go       run the go command on a module of yours, with the patched wazero
  vet      vet or lint the adapter and the workloads`

func main() {
	cli.Main(usage, map[string]cli.Command{
		"test": test, "fuzz": fuzz, "bench": bench, "go": goCommand, "vet": vet,
		"run": inRunner("run"), "dump": inRunner("dump"), "compile": inRunner("compile"),
	})
}

// inRunner returns a command of the program in internal/runner.
func inRunner(name string) cli.Command {
	return func(args []string) error {
		w, err := patch.Open()
		if err != nil {
			return err
		}
		runner, err := build(w, w.Root, "runner", "./internal/runner")
		if err != nil {
			return err
		}
		return attached(exec.Command(runner, append([]string{name}, args...)...))
	}
}

// build builds a program with the patched wazero, and returns its path.
func build(w *patch.Workspace, dir, name string, args ...string) (string, error) {
	program := filepath.Join(w.Build, name+".exe")
	command, err := w.Go(dir, append([]string{"build", "-o", program}, args...)...)
	if err != nil {
		return "", err
	}
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("building the %s: %w", name, err)
	}
	return program, nil
}

// attached runs a command in our place: it has our streams, and its exit code becomes ours.
func attached(command *exec.Cmd) error {
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := command.Run()
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.Exited() {
		return cli.Exit(exit.ExitCode())
	}
	return err
}

func goCommand(args []string) error {
	flags := cli.Flags("go DIR ARGS...")
	if err := cli.Parse(flags, args, 2, cli.Any); err != nil {
		return err
	}
	w, err := patch.Open()
	if err != nil {
		return err
	}
	command, err := w.Go(flags.Arg(0), flags.Args()[1:]...)
	if err != nil {
		return err
	}
	return attached(command)
}
