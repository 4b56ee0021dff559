package pbqp

import (
	"context"
	"errors"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
)

// The ways to end without a finite answer.
var (
	ErrInfeasible = errors.New("the problem has no finite answer")
	ErrNotFound   = errors.New("found no finite answer, though there may be one")
)

// A Solution is the best answer that was found, and how far from the optimum it can be.
type Solution struct {
	Selection []graph.Option // in the solver's memory until its next use
	Cost      graph.Cost
	Bound     graph.Cost // no selection costs less
}

// Optimal reports whether the answer is proved to be the best.
func (s Solution) Optimal() bool { return s.Cost == s.Bound }

// Solve returns the best answer that it finds, with a lower bound. If the budget or the context stops a search, that
// is no error: the answer is the best so far. Only if they stop it before it has any does it return their error.
func (s *Solver) Solve(ctx context.Context, g *graph.Graph) (Solution, error) {
	if g == nil {
		return Solution{}, errors.New("no graph")
	}
	s.begin(ctx, g)
	if err := s.run(g, 0); err != nil {
		return Solution{}, err
	}
	s.improve()
	selection := s.core.Finish()
	solution := Solution{selection, g.Cost(selection), max(s.reducedBound(), s.proved)}
	switch {
	case solution.Bound >= graph.Inf:
		return Solution{}, ErrInfeasible
	case solution.Cost >= graph.Inf:
		return Solution{}, errors.Join(ErrNotFound, ctx.Err())
	}
	return solution, nil
}

// reducedBound returns what the reductions proved. RN only drops costs that are not negative, so it holds after RN.
func (s *Solver) reducedBound() graph.Cost {
	for x := range core.ID(len(s.nodes)) {
		s.vector(x)
	}
	return s.bound
}
