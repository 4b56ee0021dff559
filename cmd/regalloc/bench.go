package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir/text"
)

// A benchmark goes over the file at least so often, and for at least so long.
const (
	minPasses    = 5
	minBenchTime = 500 * time.Millisecond
)

type timing struct {
	Level         regalloc.Level `json:"level"`
	Funcs         int            `json:"funcs"`
	Size          int            `json:"size"`
	NsPerInst     float64        `json:"ns_per_inst"`
	AllocsPerFunc float64        `json:"allocs_per_func"`
}

func benchCommand(flags *flag.FlagSet, c console) func([]string) error {
	level, options := levelFlag(flags), optionFlags(flags, c.err)
	asJSON := flags.Bool("json", false, "print one JSON object")
	return func(args []string) error {
		units, err := c.allUnits(args[0])
		if err != nil {
			return err
		}
		t, err := bench(units, *level, *options)
		if err != nil {
			return err
		}
		if *asJSON {
			return json.NewEncoder(c.out).Encode(t)
		}
		_, err = fmt.Fprintf(c.out, "level=%v funcs=%d size=%d ns_per_inst=%.1f allocs_per_func=%.2f\n",
			t.Level, t.Funcs, t.Size, t.NsPerInst, t.AllocsPerFunc)
		return err
	}
}

// bench checks each result once, which also warms the allocators, and then times the best pass over all functions.
func bench(units []*text.Unit, level regalloc.Level, options regalloc.Options) (timing, error) {
	t := timing{Level: level, Funcs: len(units)}
	w, allocators := worker{options: options}, make([]*regalloc.Allocator, len(units))
	for k, u := range units {
		if _, err := w.allocate(u, level); err != nil {
			return t, err
		}
		allocators[k], w.allocator.Options = w.allocator, options // without the checker
		t.Size += u.Func.Size()
	}
	runtime.GC()
	best, fewest := time.Duration(math.MaxInt64), uint64(math.MaxUint64)
	for pass, begun := 0, time.Now(); pass < minPasses || time.Since(begun) < minBenchTime; pass++ {
		before, start := heapAllocations(), time.Now()
		for k, u := range units {
			if _, err := allocators[k].Allocate(context.Background(), u.Func, level); err != nil {
				return t, u.Locate(err)
			}
		}
		best = min(best, time.Since(start))
		fewest = min(fewest, heapAllocations()-before)
	}
	t.NsPerInst, t.AllocsPerFunc = float64(best)/float64(t.Size), float64(fewest)/float64(t.Funcs)
	return t, nil
}

func heapAllocations() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}
