package regalloc

import (
	"context"
	"errors"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/ir"
)

// allocateBaseline allocates in one pass. What that cannot do goes to Fast, and so does bad input, for its error.
func (s *stages) allocateBaseline(ctx context.Context, f *ir.Func) error {
	var cause error
	if s.options.CostHook == nil {
		s.result.start(Baseline)
		cause = s.onePass.Allocate(ctx, &s.result.Allocation, s.machine, f, s.options.Budget, &s.meter)
		if cause == nil {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if log := s.options.Trace; log != nil {
			log.Debug("handed to fast", "func", f.Name(), "cause", cause)
		}
	}
	err := s.allocateByGraph(ctx, f, Fast)
	s.result.Level, s.result.FellBack = Baseline, true
	if errors.Is(cause, graph.ErrBudget) {
		s.result.Spent |= BaselineBudget
	}
	return err
}
