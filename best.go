package regalloc

import (
	"context"

	"github.com/regalloc/regalloc/ir"
)

// allocateBest allocates as Default does, then again with every search, and keeps the cheaper. The searches go by
// estimates, so only the finished allocations can show that they gained.
func (s *stages) allocateBest(ctx context.Context, f *ir.Func) error {
	if err := s.loop(ctx, Default); err != nil {
		return err
	}
	s.baseline.copyFrom(&s.result)
	s.baseline.Level = Best
	if s.result.Rounds > 1 { // the loop has pinned instructions or dropped gaps
		if err := s.analyse(f); err != nil {
			return err
		}
	}
	if err := s.loop(ctx, Best); err != nil {
		return err
	}
	// It must be no dearer by the frequencies that the allocator went by, nor by those that costs are reported in.
	for _, freqs := range [...][]float64{s.builder.Freqs, nil} {
		if s.cost(&s.result, freqs) > s.cost(&s.baseline, freqs) {
			s.result, s.baseline = s.baseline, s.result
			break
		}
	}
	return nil
}

func (s *stages) cost(r *Result, freqs []float64) float64 {
	s.builder.Watch.Tick(r.Func.NumInsts())
	return r.Tally(s.builder.Target, freqs).Cost
}
