package pbqp

import (
	"math"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/search"
)

// The work of Search, where Budget does not say.
const (
	searchWork     = 16      // for each arc and tie of an allocator's graph
	spillWork      = 1 << 9  // the same, if a node was spilled
	generalWork    = 1 << 17 // the same, for a problem made of cost vectors; a dense tie counts for each option
	maxGeneralWork = 1 << 32
)

// size is the measure of the core by which work is allowed. Small ones get a little more than their share.
func (s *Solver) size() int64 { return int64(len(s.core.Arcs)+len(s.core.Ties)) + 500 }

// mend undoes the reductions' changes to the ties, and recolours for the heaviest affinities that RN broke.
func (s *Solver) mend() {
	c := &s.core
	if s.counts.R2 > 0 || len(c.Graph.Cells()) > 0 {
		c.LinkTies()
	}
	if s.counts.heuristic() {
		zeal := search.Zeal{Work: 2 * s.size(), WorkEach: 1000, Share: 10, Trifle: 2 * c.Trifle}
		s.searcher.Recolourer.Pass(c, &s.meter, zeal)
	}
}

// improve searches as the effort and the kind of problem call for.
func (s *Solver) improve() {
	c, size := &s.core, s.size()
	general := func(n core.Node) bool { return n.Domain == graph.NoDomain }
	switch {
	case s.Effort == Reduce || s.Effort == Search && !s.counts.heuristic():
	case s.Effort == Exact || s.Budget != 0 && slices.ContainsFunc(c.Nodes, general):
		s.search(math.MaxInt64)
	case slices.ContainsFunc(c.Nodes, general):
		s.search(min(generalWork*(size+s.denseOptions()), maxGeneralWork))
	case slices.Contains(c.Choice, graph.Spill):
		s.search(spillWork * size)
	default:
		s.mendMoves(searchWork * size)
	}
}

func (s *Solver) search(work int64) {
	if s.core.Graph.Cost(s.core.Finish()) == s.reducedBound() {
		return
	}
	settings := search.Settings{Work: work, Prove: s.Effort == Exact, Progress: s.Progress}
	s.proved = s.searcher.Run(&s.core, &s.meter, settings)
}

// mendMoves is Search where only moves are at stake.
func (s *Solver) mendMoves(work int64) {
	c, r := &s.core, &s.searcher.Recolourer
	r.Pass(c, &s.meter, search.Zeal{Work: work / 3, WorkEach: 3000, Share: 20})
	r.Pass(c, &s.meter, search.Zeal{Work: work / 3, WorkEach: 1500, Share: 12, Wide: true})
	s.searcher.Polish(c, &s.meter, work/3)
}

func (s *Solver) denseOptions() (options int64) {
	for t := range s.core.Ties {
		if tie := &s.core.Ties[t]; tie.Dense() {
			options += int64(s.core.Nodes[tie.To].Options)
		}
	}
	return options
}
