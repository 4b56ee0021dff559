package regalloc

import (
	"context"

	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// allocateBest allocates as Fast and Default do, then with every search, and keeps the cheapest. The searches go by
// estimates, so only the finished allocations can show that they gained.
func (s *stages) allocateBest(ctx context.Context, fn *ssa.Func, ranges *live.Ranges) error {
	if s.options.CostHook != nil { // a finished allocation does not show what the hook's costs come to
		return s.loop(ctx, fn, ranges, Best)
	}
	for _, level := range [...]Level{Default, Fast, Best} {
		if level != Default {
			s.result, s.toBeat = s.toBeat, s.result // the loop starts the result afresh
		}
		if err := s.loop(ctx, fn, ranges, level); err != nil {
			return err
		}
		if level != Default && !s.beats(fn, &s.result, &s.toBeat, level == Fast) {
			s.result, s.toBeat = s.toBeat, s.result
		}
	}
	s.result.Level = Best
	return nil
}

// beats reports whether r is no costlier than other by the frequencies that the allocator went by, nor by those that
// costs are reported in. With strictly set, it must be cheaper.
func (s *stages) beats(fn *ssa.Func, r, other *Result, strictly bool) bool {
	for _, freqs := range [...][]float64{fn.CFG.Freqs, nil} {
		if cost, toBeat := s.cost(r, freqs), s.cost(other, freqs); cost > toBeat || strictly && cost == toBeat {
			return false
		}
	}
	return true
}

func (s *stages) cost(r *Result, freqs []float64) float64 {
	s.meter.Tick(r.Func.NumInsts())
	return r.Tally(s.machine.Target, freqs).Cost
}
