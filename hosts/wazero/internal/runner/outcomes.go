package main

import (
	"fmt"
	"os"

	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/observe"
	"github.com/tetratelabs/wazero"
)

// outcomes prints a line for each module. The environment chooses the allocator.
func outcomes(args []string) error {
	flags := cli.Flags("outcomes [-interpret] FILE.wasm...")
	interpret := flags.Bool("interpret", false, "use wazero's interpreter")
	if err := cli.Parse(flags, args, 1, cli.Any); err != nil {
		return err
	}
	engine := wazero.NewRuntimeConfigCompiler()
	if *interpret {
		engine = wazero.NewRuntimeConfigInterpreter()
	}
	for _, file := range flags.Args() {
		wasm, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		line, err := observe.Module(engine, wasm)
		if err != nil {
			return err
		}
		fmt.Println(line)
	}
	return nil
}
