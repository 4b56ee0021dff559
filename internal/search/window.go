package search

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/work"
)

// SolveWindows solves small windows exactly, around the nodes that pay most first. It spills nothing, since that
// would cost the allocator another round.
func (s *Searcher) SolveWindows(c *core.Core, meter *work.Meter, budget int64) {
	s.start(c, meter, budget)
	s.nodes = s.nodes[:0]
	s.brancher.noSpills = true
	for x := range core.ID(len(c.Nodes)) {
		s.nodes = append(s.nodes, x)
	}
	s.solveWindows(s.nodes, budget)
}

const (
	windowSize = 16      // a larger window finds more, in exponentially more time
	windowWork = 1 << 18 // the most for one window, so that a hard one does not starve the rest
)

func (s *Searcher) solveWindows(nodes []core.ID, budget int64) {
	end := s.meter.Spent + min(budget, s.left())
	s.seeds.Reset()
	for _, x := range nodes {
		if paid := s.paidBy(x); paid > 0 {
			s.seeds.Push(x, paid)
		}
	}
	for !s.seeds.Empty() && s.meter.Spent < end && s.meter.Running() {
		if x := s.seeds.PopHeaviest(); s.paidBy(x) > 0 {
			s.brancher.improve(s.windowAround(x), min(windowWork, end-s.meter.Spent))
		}
	}
}

// paidBy returns what x could hope to save.
func (s *Searcher) paidBy(x core.ID) (paid graph.Cost) {
	c, o := s.core, s.core.Choice[x]
	s.meter.Spend(8)
	if o == graph.Spill {
		paid = max(c.Nodes[x].Spill, 0)
	}
	for i := c.Nodes[x].FirstTerm; i != core.None; i = c.Terms[i].Next {
		if t := &c.Terms[i]; (t.Option == o) == (t.Cost > 0) {
			paid = paid.Plus(max(t.Cost, -t.Cost))
		}
	}
	for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		paid = paid.Plus(c.EdgeCost(e, o, c.Choice[c.CostEdges[e].To]))
	}
	return paid
}

// windowAround returns x, some of its partners by cost edges, and a random few of their neighbours with theirs.
func (s *Searcher) windowAround(x core.ID) []core.ID {
	c, random := s.core, &s.annealer.random
	s.window = append(s.window[:0], x)
	add := func(y core.ID) {
		if len(s.window) < windowSize && !slices.Contains(s.window, y) {
			s.window = append(s.window, y)
		}
	}
	for next, tries := 0, 0; len(s.window) < windowSize && tries < 4*windowSize; tries++ {
		if next < len(s.window) {
			for e := c.Nodes[s.window[next]].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
				add(c.CostEdges[e].To)
			}
			next++
		}
		if neighbours := c.InterferencesOf(s.window[random.Uint64()%uint64(len(s.window)+1)/2]); len(neighbours) > 0 {
			add(neighbours[random.Uint64()%uint64(len(neighbours))].To)
		}
	}
	return s.window
}
