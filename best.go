package regalloc

import (
	"context"

	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// allocateBest allocates as Default does, then again with every search, and keeps the cheaper. The searches go by
// estimates, so only the finished allocations can show that they gained.
func (s *stages) allocateBest(ctx context.Context, fn *ssa.Func, ranges *live.Ranges) error {
	if s.options.CostHook != nil { // a finished allocation does not show what the hook's costs come to
		return s.loop(ctx, fn, ranges, Best)
	}
	if err := s.loop(ctx, fn, ranges, Default); err != nil {
		return err
	}
	s.toBeat.copyFrom(&s.result)
	s.toBeat.Level = Best
	if err := s.loop(ctx, fn, ranges, Best); err != nil {
		return err
	}
	// It must be no costlier by the frequencies that the allocator went by, nor by those that costs are reported in.
	for _, freqs := range [...][]float64{fn.CFG.Freqs, nil} {
		if s.cost(&s.result, freqs) > s.cost(&s.toBeat, freqs) {
			s.result, s.toBeat = s.toBeat, s.result
			break
		}
	}
	return nil
}

func (s *stages) cost(r *Result, freqs []float64) float64 {
	s.meter.Tick(r.Func.NumInsts())
	return r.Tally(s.machine.Target, freqs).Cost
}
