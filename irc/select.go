package irc

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
)

// nodeWork is the work of colouring a node, beside that on its interference edges.
const nodeWork = 8

// selectColours pops the stack. A merged node that finds no register falls apart, and each member tries alone.
func (s *Solver) selectColours() {
	s.chooser.Start(&s.core)
	for i := len(s.stack) - 1; i >= 0 && s.meter.Running(); i-- {
		x := s.stack[i]
		o := s.colour(x, x)
		for m := x; ; {
			next := s.nodes[m].member
			if o == graph.Spill && next != m {
				s.chooser.Decide(m, s.colour(m, next))
			} else {
				s.chooser.Decide(m, o)
			}
			s.chooser.InvitePartners(m)
			s.trace("select", m)
			m = next
			if m == x {
				break
			}
		}
	}
}

// colour returns the best register for the members from first up to end, or Spill if there is none. It is biased
// toward preferences and frozen moves, and obeys every infinite cost.
func (s *Solver) colour(first, end core.ID) graph.Option {
	c, ch := &s.core, &s.chooser
	prices, free := s.prices.Cleared(c.Nodes[first].Options), ^graph.Mask(0)
	for m := first; ; {
		taken, _ := ch.PriceNeighbours(m, prices)
		free &= c.Nodes[m].Allowed &^ taken
		ch.PriceTerms(m, prices)
		for e := c.Nodes[m].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
			free &^= ch.PriceEdge(e, prices)
		}
		if c.Nodes[m].Irregular {
			free = ch.Supported(m, free)
		}
		s.meter.Spend(len(c.InterferencesOf(m)) + nodeWork)
		m = s.nodes[m].member
		if m == end {
			return prices.Cheapest(free)
		}
	}
}
