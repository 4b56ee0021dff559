// Command runner compiles and runs wasm modules. It serves the commands run, dump, compile and fuzz, which build it
// with the patched wazero.
package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/observe"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

func main() {
	cli.Main("usage: runner run|dump|compile|outcomes",
		map[string]cli.Command{"run": run, "dump": dump, "compile": compile, "outcomes": outcomes})
}

// A module is compiled in a runtime of its own, which has cached nothing.
type module struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	took     time.Duration
}

func load(file string, config allocator.Config) (*module, error) {
	wasm, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	allocator.Use(config)
	ctx := context.Background()
	compiler := wazero.NewRuntimeConfigCompiler().WithCoreFeatures(observe.Features)
	m := &module{runtime: wazero.NewRuntimeWithConfig(ctx, compiler)}
	start := time.Now()
	if m.compiled, err = m.runtime.CompileModule(ctx, wasm); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	m.took = time.Since(start)
	return m, nil
}

func run(args []string) error {
	flags := cli.Flags("run [-O LEVEL] [-check] [-time] FILE.wasm ARGS...")
	config := allocator.Config{Choice: allocator.Default}
	flags.Var(&config.Choice, "O", fmt.Sprint("the `allocator`, one of ", allocator.Choices()))
	flags.BoolVar(&config.Check, "check", false, "prove each allocation with the checker")
	timed := flags.Bool("time", false, "end standard error with the times to compile and to run")
	if err := cli.Parse(flags, args, 1, cli.Any); err != nil {
		return err
	}
	m, err := load(flags.Arg(0), config)
	if err != nil {
		return err
	}
	ctx := context.Background()
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, m.runtime); err != nil {
		return err
	}
	start := time.Now()
	_, err = m.runtime.InstantiateModule(ctx, m.compiled, wazero.NewModuleConfig().WithArgs(flags.Args()...).
		WithStdin(os.Stdin).WithStdout(os.Stdout).WithStderr(os.Stderr).
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader))
	took := time.Since(start)
	if exit := new(sys.ExitError); errors.As(err, &exit) {
		err = cli.Exit(exit.ExitCode())
	} else if err != nil { // a trap, to be told before the times
		fmt.Fprintf(os.Stderr, "%s: %v\n", flags.Arg(0), err)
		err = cli.Exit(1)
	}
	if *timed {
		fmt.Fprintf(os.Stderr, "compile_ns=%d run_ns=%d\n", m.took.Nanoseconds(), took.Nanoseconds())
	}
	return err
}

func dump(args []string) error {
	flags := cli.Flags("dump FILE.wasm")
	if err := cli.Parse(flags, args, 1, 1); err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	started := false
	write := func(t *target.Target, f *ir.Func) error {
		listing := "\n" + text.FormatFunc(t, f)
		if !started {
			listing, started = text.FormatTarget(t)+listing, true
		}
		_, err := out.WriteString(listing)
		return err
	}
	_, err := load(flags.Arg(0), allocator.Config{Choice: allocator.Fast, Inspect: write})
	return errors.Join(err, out.Flush()) // if a function fails, it is the last one written
}
