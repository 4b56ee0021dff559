package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/modules"
)

// A timing is what one allocator took over a module.
type timing struct {
	Alloc   int64 `json:"alloc_ns"`
	Adapter int64 `json:"adapter_ns"`
	Compile int64 `json:"compile_ns"`
}

type timings map[allocator.Choice]timing

func compile(args []string) error {
	flags := cli.Flags("compile [-O LEVELS] [-rounds N] [-json] [FILE.wasm...]\nwith no file, the modules of bench")
	levels := cli.Levels()
	flags.Var(&levels, "O", "the `levels` to compare with stock")
	rounds := cli.Rounds(flags, 3)
	asJSON := flags.Bool("json", false, "print one object for each module")
	if err := cli.Parse(flags, args, 0, cli.Any); err != nil {
		return err
	}
	var err error
	files := flags.Args()
	if len(files) == 0 {
		if files, err = modules.All(); err != nil {
			return err
		}
	}
	choices := levels.WithStock()
	all := make([]timings, len(files))
	for i, file := range files {
		if all[i], err = timeModule(file, choices, *rounds); err != nil {
			return err
		}
		if *asJSON {
			if err := json.NewEncoder(os.Stdout).Encode(all[i]); err != nil {
				return err
			}
		}
	}
	if *asJSON {
		return nil
	}
	return printTimings(files, choices[1:], all)
}

// timeModule takes turns between the allocators, and keeps the least of each time.
func timeModule(file string, choices cli.Choices, rounds int) (timings, error) {
	best := timings{}
	defer cli.Progress("")
	for round := range rounds {
		for _, choice := range choices {
			cli.Progress(fmt.Sprintf("%s: round %d of %d, %s", filepath.Base(file), round+1, rounds, choice))
			runtime.GC()
			var times allocator.Times
			m, err := load(file, allocator.Config{Choice: choice, Times: &times})
			if err != nil {
				return nil, err
			}
			if err := m.runtime.Close(context.Background()); err != nil {
				return nil, err
			}
			t := timing{times.Allocator.Load(), times.Adapter.Load(), m.took.Nanoseconds()}
			if t.Alloc == 0 {
				return nil, fmt.Errorf("%s has no function to allocate", file)
			}
			if old, ok := best[choice]; ok {
				t = timing{min(t.Alloc, old.Alloc), min(t.Adapter, old.Adapter), min(t.Compile, old.Compile)}
			}
			best[choice] = t
		}
	}
	return best, nil
}

func printTimings(files []string, levels cli.Choices, all []timings) error {
	table := cli.NewTable("Module", "Level",
		"Allocate ms", "Adapter ms", "Compile ms", "Allocate ÷ stock", "Compile ÷ stock")
	ms := func(ns int64) string { return fmt.Sprintf("%.1f", float64(ns)/1e6) }
	allocs, compiles := map[allocator.Choice][]float64{}, map[allocator.Choice][]float64{}
	for i, file := range files {
		name, stock := strings.TrimSuffix(filepath.Base(file), ".wasm"), all[i][allocator.Stock]
		table.Row(name, "stock", ms(stock.Alloc), "", ms(stock.Compile), "", "")
		for _, level := range levels {
			t := all[i][level]
			alloc, whole := float64(t.Alloc)/float64(stock.Alloc), float64(t.Compile)/float64(stock.Compile)
			allocs[level], compiles[level] = append(allocs[level], alloc), append(compiles[level], whole)
			table.Row("", string(level), ms(t.Alloc), ms(t.Adapter), ms(t.Compile), cli.Ratio(alloc), cli.Ratio(whole))
		}
	}
	for _, level := range levels {
		table.Row("geometric mean", string(level), "", "", "",
			cli.Ratio(cli.GeometricMean(allocs[level])), cli.Ratio(cli.GeometricMean(compiles[level])))
	}
	return table.Flush()
}
