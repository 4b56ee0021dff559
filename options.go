package regalloc

import (
	"log/slog"
	"math"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/reassign"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/irc"
	"github.com/regalloc/regalloc/split"
)

// A Level is how hard the allocator works on one function.
type Level uint8

// The levels.
const (
	Default  Level = iota // PBQP by reductions, for most code
	Fast                  // iterated register coalescing, for warm code; the fallback of the others
	Best                  // PBQP with search, for hot code; never worse than Default
	Baseline              // one pass with no graph, for code that runs little
)

// Levels returns every level, from the quickest to the most thorough.
func Levels() []Level { return []Level{Baseline, Fast, Default, Best} }

func levelNames() []string { return []string{"default", "fast", "best", "baseline"} }

func (l Level) String() string { return nameOf(levelNames(), l) }

// MarshalText returns the level's name: baseline, fast, default or best.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText sets the level by name.
func (l *Level) UnmarshalText(text []byte) error { return parseName(levelNames(), text, l) }

// Splitting is where live intervals are cut before the graph is built.
type Splitting uint8

// The choices of splitting.
const (
	SplitFull    Splitting = iota // at calls, pressure peaks and loop boundaries
	SplitAtCalls                  // only where registers are destroyed
	SplitOff                      // nowhere: the solver spills whole values
)

func splittingNames() []string { return []string{"full", "calls", "off"} }

func (s Splitting) String() string { return nameOf(splittingNames(), s) }

// MarshalText returns the choice's name: full, calls or off.
func (s Splitting) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText sets the choice by name.
func (s *Splitting) UnmarshalText(text []byte) error { return parseName(splittingNames(), text, s) }

// Options tune an [Allocator]. The zero value is the best setting that suits every host.
type Options struct {
	// Check proves each allocation with package check before it is returned.
	Check bool
	// ShrinkWrap lets edits save and restore a callee-saved register on just the paths that need it, where that is
	// cheaper than the prologue. The host's unwinder must cope; see [ir.Allocation.Wrapped]. Baseline ignores it.
	ShrinkWrap bool
	// CostHook, if set, adds the machine's own preferences to each graph.
	CostHook builder.CostHook
	// Budget, if above 0, is the limit of work for each of the [Budgets], in steps of some nanoseconds. It may be lower
	// than the usual ones, which grow with the function, or higher: math.MaxInt64 lifts them.
	Budget int64

	// Splitting is where live intervals are cut.
	Splitting Splitting
	// SpillHeuristic is how IRC picks a live range to spill.
	SpillHeuristic irc.Heuristic
	// Without turns techniques off, to measure what they gain.
	Without Techniques

	// CheckInvariants makes the solvers test their invariants at every step, which is slow.
	CheckInvariants bool
	// Trace, if set, is told of each round and of each decision of the solvers, at level Debug.
	Trace *slog.Logger
	// OnGraph, if set, is shown the graph of each round, counted from 1. It must not change or keep it.
	OnGraph func(f *ir.Func, round int, g *graph.Graph)
	// OnDump, if set, is given the text of each result that is in Dump, as it is made.
	OnDump func(which Dumps, text string)
	Dump   Dumps
}

func (o *Options) uses(t Techniques) bool { return o.Without&t == 0 }

// gentleRounds is how long spilled ranges are shrunk by the gentlest step. Fewer bounds the time more tightly, and
// spills more; the loop would end without it.
const gentleRounds = 6

func (o *Options) spillsHarshly(round int) bool {
	return round > gentleRounds || !o.uses(LocalSplitting)
}

func (o *Options) ssaSettings() ssa.Settings {
	return ssa.Settings{Budget: o.Budget, NoRemat: !o.uses(Rematerialisation), NoMemoryOperands: !o.uses(MemoryOperands)}
}

func (o *Options) splitSettings(level Level) split.Settings {
	settings := split.Settings{Sweeps: 3, Refinement: 16}
	switch level {
	case Fast:
		settings = split.Settings{Sweeps: 1, MinStake: 32}
	case Best:
		settings = split.Settings{Sweeps: 8, Refinement: 32, Trading: 64}
	case Default:
	}
	settings.SkipPeaks, settings.SkipCalls = o.Splitting != SplitFull, o.Splitting == SplitOff
	settings.Budget = int(min(max(o.Budget, 0), math.MaxInt))
	settings.OpenAllSaved = !o.uses(SavedPricing)
	settings.Regions = o.ShrinkWrap && o.uses(SavedPricing)
	if !o.uses(ReloadPlacement) {
		settings.ReloadAsSwept, settings.Refinement, settings.Trading = true, 0, 0
	}
	return settings
}

func (o *Options) builderSettings(level Level) builder.Settings {
	return builder.Settings{Hook: o.CostHook, CutSurvivors: level == Best}
}

func reassignSettings(level Level) reassign.Settings {
	if level == Best {
		return reassign.Settings{Budget: 128, Passes: 3, Candidates: 4, MinStake: 1, MoveStores: true}
	}
	return reassign.Settings{Budget: 16, Passes: 1, Candidates: 3, MinStake: 1, MinTotalStake: 20, Merge: true}
}
