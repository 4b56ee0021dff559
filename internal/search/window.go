package search

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/work"
)

// Polish solves small windows exactly, around the nodes that pay most first. It spills nothing, since that
// would cost the allocator another round.
func (s *Searcher) Polish(c *core.Core, meter *work.Meter, work int64) {
	s.start(c, meter, work)
	s.nodes, s.brancher.noSpills = s.nodes[:0], true
	for x := range core.ID(len(c.Nodes)) {
		s.nodes = append(s.nodes, x)
	}
	s.polish(s.nodes, work)
}

const (
	windowSize = 16
	windowWork = 1 << 18
)

func (s *Searcher) polish(nodes []core.ID, work int64) {
	end := s.meter.Spent + min(work, s.left())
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
	for i := c.Nodes[x].Terms; i != core.None; i = c.Terms[i].Next {
		if t := &c.Terms[i]; (t.Option == o) == (t.Cost > 0) {
			paid = paid.Plus(max(t.Cost, -t.Cost))
		}
	}
	for t := c.Nodes[x].Ties; t != core.None; t = c.Ties[t].Next {
		paid = paid.Plus(c.Ask(t, o, c.Choice[c.Ties[t].To]))
	}
	return paid
}

// windowAround returns x, some of the nodes that it is tied to, and a random few of their neighbours with theirs.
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
			for t := c.Nodes[s.window[next]].Ties; t != core.None; t = c.Ties[t].Next {
				add(c.Ties[t].To)
			}
			next++
		}
		if arcs := c.ArcsOf(s.window[random.Uint64()%uint64(len(s.window)+1)/2]); len(arcs) > 0 {
			add(arcs[random.Uint64()%uint64(len(arcs))].To)
		}
	}
	return s.window
}
