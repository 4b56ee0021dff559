package regalloc

import "github.com/regalloc/regalloc/ir"

// A Policy chooses a level from a function's size and hotness. The allocator never consults one: a host passes the
// level that it gets, and so may change the thresholds or use a rule of its own.
//
// Allocating takes time in proportion to size, and saves time in proportion to the instructions that are run.
// So the rule looks at their ratio: how often the average instruction is expected to run.
type Policy struct {
	Warm, Hot   float64 // from so many runs on, the level is Default, and Best
	MaxBestSize int     // a larger function gets Default at most, to bound the pause
}

// DefaultPolicy returns thresholds at which a level's extra time is about repaid, if on each instruction that is run
// Default saves a hundredth of a nanosecond and Best a fifth of that.
func DefaultPolicy() Policy { return Policy{Warm: 1e4, Hot: 1e6, MaxBestSize: 20_000} }

// Level returns the level for f. Runs is how often its average instruction is expected to run: a JIT's count of
// calls plus loop iterations will do.
func (p Policy) Level(f *ir.Func, runs float64) Level {
	switch {
	case runs >= p.Hot && f.Size() <= p.MaxBestSize:
		return Best
	case runs >= p.Warm:
		return Default
	default:
		return Fast
	}
}
