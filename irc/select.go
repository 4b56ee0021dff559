package irc

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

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
			s.trace("select", m)
			if m = next; m == x {
				break
			}
		}
	}
}

// colour returns the best option for the members from first up to end. It is biased toward preferences and frozen
// moves, and obeys every infinite cost.
func (s *Solver) colour(first, end core.ID) graph.Option {
	c := &s.core
	options := int(c.Nodes[first].Options)
	s.costs, s.regrets, s.own = mem.Zeroed(s.costs, options), mem.Zeroed(s.regrets, options), mem.Sized(s.own, options)
	for m := first; ; {
		c.Vector(s.own, m)
		core.Forbid(s.own, ^s.chooser.Survey(m, s.regrets))
		s.chooser.ChargeTies(s.own, m)
		for o, cost := range s.own {
			s.costs[o] = core.Sum(s.costs[o], cost)
		}
		s.meter.Spend(options + len(c.ArcsOf(m)))
		if m = s.nodes[m].member; m == end {
			return core.Pick(s.costs, s.regrets)
		}
	}
}
