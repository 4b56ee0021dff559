package pbqp

import (
	"context"
	"errors"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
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

// Solve returns the best answer that it finds, with a lower bound. If the budget or the context stops it, that is no
// error: the answer is the best so far, or a greedy one if the reductions had not finished. Their error is returned
// only if they stop it before it begins, or if that greedy answer is infinite.
func (s *Solver) Solve(ctx context.Context, g *graph.Graph) (Solution, error) {
	if g == nil {
		return Solution{}, errors.New("no graph")
	}
	s.begin(ctx, g, true)
	if !s.load(g, 0) {
		return Solution{}, s.meter.Err
	}
	if !s.run() {
		return s.solveGreedily(ctx, g)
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

// solveGreedily is for a solve that was stopped during the reductions. It gives each node in turn its cheapest option
// beside those before it, which reads just one line of each table.
func (s *Solver) solveGreedily(ctx context.Context, g *graph.Graph) (Solution, error) {
	if s.failed() && !errors.Is(s.meter.Err, ctx.Err()) { // a broken invariant
		return Solution{}, s.meter.Err
	}
	c := &s.core
	c.LinkCostEdges()
	clear(c.Choice)
	s.chooser.Start(c)
	bound := g.Constant()
	for x := range core.ID(len(c.Nodes)) {
		s.costs = mem.Sized(s.costs, int(c.Nodes[x].Options))
		bound = bound.Plus(c.Vector(s.costs, x))
		s.chargeDecided(s.costs, x, c.Free(x))
		s.chooser.Decide(x, core.Cheapest(s.costs))
	}
	selection := c.Finish()
	if cost := g.Cost(selection); cost < graph.Inf {
		return Solution{selection, cost, bound}, nil
	}
	return Solution{}, s.meter.Err
}

// reducedBound returns what the reductions proved. RN only drops costs that are not negative, so it holds after RN.
func (s *Solver) reducedBound() graph.Cost {
	for x := range core.ID(len(s.nodes)) {
		s.vector(x)
	}
	return s.bound
}
