package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
)

// emulators run a program of another architecture. Debian has them in qemu-user.
var emulators = map[string]string{"amd64": "qemu-x86_64", "arm64": "qemu-aarch64"}

// A platform builds and runs tests of the patched wazero for one architecture, with the checker on.
type platform struct {
	*patch.Workspace
	arch     string
	levels   cli.Choices
	spill    bool
	emulator string // or none
}

// platformFlags returns a platform that is ready once the flags are parsed and it is opened.
func platformFlags(flags *flag.FlagSet) *platform {
	p := &platform{levels: cli.Levels()}
	flags.StringVar(&p.arch, "arch", runtime.GOARCH, "the `architecture`; a foreign one runs under qemu-user")
	flags.BoolVar(&p.spill, "spill", false, "spill every value around every instruction")
	flags.Var(&p.levels, "O", "the `allocators` to test")
	return p
}

func (p *platform) open() (err error) {
	if emulators[p.arch] == "" {
		return fmt.Errorf("wazero compiles for amd64 and arm64, and not for %q", p.arch)
	}
	if p.arch != runtime.GOARCH {
		if p.emulator, err = exec.LookPath(emulators[p.arch]); err != nil {
			return fmt.Errorf("%w: install qemu-user", err)
		}
	}
	p.Workspace, err = patch.Open()
	return err
}

// compile runs the go command for the architecture.
func (p *platform) compile(args ...string) error {
	command, err := p.Go(p.Root, args...)
	if err != nil {
		return err
	}
	command.Env = append(command.Env, "GOARCH="+p.arch, "CGO_ENABLED=0")
	return command.Run()
}

// command returns a command that runs a compiled program with that allocator.
func (p *platform) command(ctx context.Context, choice allocator.Choice, args ...string) *exec.Cmd {
	if p.emulator != "" {
		args = append([]string{p.emulator}, args...)
	}
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Env = append(os.Environ(), allocator.ChoiceVariable+"="+string(choice), allocator.CheckVariable+"=1")
	if p.spill {
		command.Env = append(command.Env, allocator.SpillVariable+"=1")
	}
	return command
}

// inParallel returns the results of n jobs, of which as many run at once as there are cores.
func inParallel[T any](n int, job func(index int) T) []T {
	var group sync.WaitGroup
	cores, results := make(chan struct{}, runtime.GOMAXPROCS(0)), make([]T, n)
	for i := range results {
		cores <- struct{}{}
		group.Go(func() {
			results[i] = job(i)
			<-cores
		})
	}
	group.Wait()
	return results
}
