package regalloc

import "github.com/regalloc/regalloc/ir"

// A Policy chooses a level from a function's size and hotness. The allocator never consults one: a host passes the
// level that it gets, and so may change the thresholds or use a rule of its own.
//
// Allocating takes time in proportion to size, and saves time in proportion to the instructions that are run.
// So the rule looks at their ratio: how often the average instruction is expected to run.
type Policy struct {
	Cold        float64 // below so many runs, the level is Baseline
	Warm, Hot   float64 // from so many runs on, it is Default, and Best; between Cold and Warm it is Fast
	MaxBestSize int     // a larger function gets Default at most, to bound the pause
}

// DefaultPolicy returns the thresholds at which a level repays its extra time with the moves, loads and stores that
// it saves, at a tenth of a nanosecond for each. docs/levels.md has the measurements.
func DefaultPolicy() Policy { return Policy{Cold: 25e3, Warm: 50e3, Hot: 25e6, MaxBestSize: 20_000} }

// Level returns the level for f. Runs is how often its average instruction is expected to run: a JIT's count of
// calls plus loop iterations will do.
func (p Policy) Level(f *ir.Func, runs float64) Level {
	switch {
	case runs >= p.Hot && f.Size() <= p.MaxBestSize:
		return Best
	case runs >= p.Warm:
		return Default
	case runs >= p.Cold:
		return Fast
	default:
		return Baseline
	}
}
