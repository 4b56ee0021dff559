package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/wasmgen"
)

// batchSize is how many modules one process runs. It takes an emulator a second to warm up.
const batchSize = 100

// A tally counts the modules that did not run as they do in wazero's interpreter.
type tally struct{ underStock, atALevel int }

func fuzz(args []string) error {
	flags := cli.Flags("fuzz [-arch amd64|arm64] [-O LEVELS] [-spill] [-seed N] [-modules N]")
	p := platformFlags(flags)
	first := flags.Uint64("seed", 0, "the seed of the first module")
	modules := flags.Uint64("modules", batchSize, "how many modules to run")
	if err := cli.Parse(flags, args, 0, 0); err != nil {
		return err
	}
	if err := p.open(); err != nil {
		return err
	}
	if err := p.buildRunner(); err != nil {
		return err
	}
	var wrong tally
	for done := uint64(0); done < *modules; done += batchSize {
		cli.Progress(fmt.Sprintf("%d of %d modules", done, *modules))
		if err := p.fuzzBatch(*first+done, min(batchSize, *modules-done), &wrong); err != nil {
			return err
		}
	}
	cli.Progress("")
	if wrong.atALevel > 0 {
		return fmt.Errorf("%d of %d modules ran wrongly", wrong.atALevel, *modules)
	}
	fmt.Printf("ok    %s  %s  %d modules, of which stock ran %d wrongly\n", p.arch, &p.levels, *modules, wrong.underStock)
	return nil
}

// fuzzBatch keeps the modules that fail, and prints their outcomes.
func (p *platform) fuzzBatch(first, modules uint64, wrong *tally) error {
	files := make([]string, modules)
	for i := range files {
		seed := first + uint64(i)
		files[i] = filepath.Join(p.Build, fmt.Sprintf("seed-%d-%s.wasm", seed, p.arch))
		if err := os.WriteFile(files[i], wasmgen.Module(seed), 0o644); err != nil {
			return err
		}
	}
	engines := slices.Concat(cli.Choices{interpreter}, p.levels.WithStock())
	byEngine := inParallel(len(engines), func(e int) []string { return p.outcomes(engines[e], files) })
	for i, file := range files {
		var outcomes []string
		for _, lines := range byEngine {
			outcomes = append(outcomes, lines[i])
		}
		if !wrong.judge(outcomes[0], outcomes[1], outcomes[2:]) {
			printOutcomes(file, engines, outcomes)
		} else if err := os.Remove(file); err != nil {
			return err
		}
	}
	return nil
}

// judge reports whether the levels are right. They must agree with stock, but for where that has a fault of its own,
// which the interpreter shows.
func (wrong *tally) judge(interpreted, stock string, levels []string) bool {
	isWrong := func(outcome string) bool { return outcome != interpreted || strings.HasPrefix(outcome, failed) }
	if isWrong(stock) {
		wrong.underStock++
	}
	if slices.ContainsFunc(levels, isWrong) {
		wrong.atALevel++
		return false
	}
	return true
}

func printOutcomes(file string, engines []allocator.Choice, outcomes []string) {
	fmt.Println("FAIL ", file)
	for e, engine := range engines {
		fmt.Printf("      %-11s  %s\n", engine, outcomes[e])
	}
}
