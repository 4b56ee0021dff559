package main

import (
	"flag"
	"io"
	"log/slog"
	"strconv"

	"github.com/regalloc/regalloc"
)

// levelFlag declares -O.
func levelFlag(flags *flag.FlagSet) *regalloc.Level {
	level := new(regalloc.Level)
	flags.TextVar(level, "O", regalloc.Default, "the `level`: fast, default or best")
	return level
}

// optionFlags declares a flag for each of the allocator's options, for every command that allocates.
func optionFlags(flags *flag.FlagSet, trace io.Writer) *regalloc.Options {
	o := new(regalloc.Options)
	flags.TextVar(&o.Splitting, "splitting", o.Splitting, "`where` to cut live intervals: full, calls or off")
	flags.BoolVar(&o.CheckInvariants, "invariants", false, "test the solvers' invariants at every step")
	flags.BoolFunc("trace", "log each round and decision to standard error", func(value string) error {
		on, err := strconv.ParseBool(value)
		if o.Trace = nil; on {
			o.Trace = slog.New(slog.NewTextHandler(trace, &slog.HandlerOptions{Level: slog.LevelDebug}))
		}
		return err
	})
	return o
}
