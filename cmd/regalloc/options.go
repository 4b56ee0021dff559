package main

import (
	"flag"
	"io"
	"log/slog"
	"strconv"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/irc"
)

// levelFlag declares -O.
func levelFlag(flags *flag.FlagSet) *regalloc.Level {
	level := new(regalloc.Level)
	flags.TextVar(level, "O", regalloc.Default, "the `level`: baseline, fast, default or best")
	return level
}

// optionFlags declares a flag for each of the allocator's options, for every command that allocates.
func optionFlags(flags *flag.FlagSet, trace io.Writer) *regalloc.Options {
	o := new(regalloc.Options)
	flags.BoolVar(&o.ShrinkWrap, "shrink-wrap", false, "save each callee-saved register only on the paths that need it")
	flags.TextVar(&o.Splitting, "splitting", o.Splitting, "`where` to cut live intervals: full, calls or off")
	flags.TextVar(&o.Without, "without", o.Without, "`techniques` to turn off, of "+(2*regalloc.Reassignment-1).String())
	flags.BoolFunc("flat-uses", "make IRC spill by counts of uses, not weighted by loop", func(value string) error {
		on, err := strconv.ParseBool(value)
		o.SpillHeuristic = irc.LoopWeighted
		if on {
			o.SpillHeuristic = irc.FlatUses
		}
		return err
	})
	flags.Int64Var(&o.Budget, "budget", 0, "the limit of work for each stage, in `steps`; 0 grows with the function")
	flags.BoolVar(&o.CheckInvariants, "invariants", false, "test the solvers' invariants at every step")
	flags.BoolFunc("trace", "log each round and decision to standard error", func(value string) error {
		on, err := strconv.ParseBool(value)
		o.Trace = nil
		if on {
			o.Trace = slog.New(slog.NewTextHandler(trace, &slog.HandlerOptions{Level: slog.LevelDebug}))
		}
		return err
	})
	return o
}
