package pbqp

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/search"
	"github.com/regalloc/regalloc/internal/work"
)

// The work after back-propagation, for each end of an edge, where Budget does not say. Each trades time against cost.
const (
	recolourWork   = 4       // for Reduce
	moveWork       = 48      // for Search on an allocator's graph
	spillWork      = 1 << 9  // the same, if a node was spilled
	generalWork    = 1 << 17 // for Search on a problem made of cost vectors; a dense edge counts for each option
	maxGeneralWork = 1 << 32 // in all: a few seconds

	sizeBonus = 500 // is added to the ends of a graph, so that a small one can finish a few changes
)

// size is the measure by which work is allowed. A priced relation counts for each option, as a step on it does.
func (s *Solver) size() int64 {
	if s.core.Related {
		return s.core.Size() + s.denseOptions() + sizeBonus
	}
	return s.core.Size() + sizeBonus
}

// recolour undoes the reductions' changes to the cost edges, and recolours for the heaviest edges that RN broke.
func (s *Solver) recolour() {
	c := &s.core
	if s.counts.R2 > 0 || len(c.Graph.Cells()) > 0 || c.Related {
		c.LinkCostEdges()
	}
	if !s.counts.heuristic() {
		return
	}
	s.recolourer.Pass(c, &s.meter, search.Quick, recolourWork*s.size())
	if c.Related { // a relation is seldom met by moving one of its ends
		s.recolourer.Pass(c, &s.meter, search.Wide, recolourWork*s.size())
	}
}

// improve searches as the effort and the kind of problem call for.
func (s *Solver) improve() {
	c, size := &s.core, s.size()
	general := func(n core.Node) bool { return n.Domain == graph.NoDomain }
	switch {
	case s.Effort == Reduce || s.Effort == Search && !s.counts.heuristic():
	case s.Effort == Exact || s.Budget != 0 && slices.ContainsFunc(c.Nodes, general):
		s.search(work.Unlimited)
	case slices.ContainsFunc(c.Nodes, general):
		s.search(min(generalWork*(size+s.denseOptions()), maxGeneralWork))
	case slices.Contains(c.Choice, graph.Spill):
		s.search(spillWork * size)
	default:
		s.searchMoves(moveWork * size)
	}
}

func (s *Solver) search(budget int64) {
	if s.core.Graph.Cost(s.core.Finish()) == s.reducedBound() {
		return
	}
	settings := search.Settings{Work: budget, Prove: s.Effort == Exact, Progress: s.Progress}
	s.proved = s.searcher.Run(&s.core, &s.meter, settings)
}

// searchMoves is Search where only moves are at stake. It shares the budget among three passes.
func (s *Solver) searchMoves(budget int64) {
	s.recolourer.Pass(&s.core, &s.meter, search.Deep, budget/3)
	s.recolourer.Pass(&s.core, &s.meter, search.Wide, budget/3)
	s.searcher.SolveWindows(&s.core, &s.meter, budget/3)
}

func (s *Solver) denseOptions() (options int64) {
	for e := range s.core.CostEdges {
		if edge := &s.core.CostEdges[e]; edge.Dense() {
			options += int64(s.core.Nodes[edge.To].Options)
		}
	}
	return options
}
