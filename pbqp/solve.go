package pbqp

import (
	"context"
	"errors"

	"github.com/regalloc/regalloc/graph"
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

// Solve is Select with the answer's cost and a lower bound.
func (s *Solver) Solve(ctx context.Context, g *graph.Graph) (Solution, error) {
	selection, err := s.Select(ctx, g)
	if err != nil {
		return Solution{}, err
	}
	return Solution{selection, g.Cost(selection), s.bound}, nil
}
