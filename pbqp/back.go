package pbqp

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
)

// propagateBack decides the nodes in the reverse order of their removal. Each takes its cheapest option, given the
// neighbours that it had when it was removed. If only exact rules were used, that is the optimum.
func (s *Solver) propagateBack() {
	p := &s.planner
	if s.counts.heuristic() {
		p.start(&s.core, s.original, &s.meter)
	} else {
		p.Start(&s.core)
	}
	for i := len(s.stack) - 1; i >= 0 && s.meter.Running(); i-- {
		x := s.stack[i]
		s.meter.Spend(8)
		if s.counts.heuristic() {
			p.Decide(x, s.chooseWithForesight(x))
		} else {
			p.Decide(x, core.Cheapest(s.costsNow(x, s.core.Free(x))))
		}
		s.trace("choose", x)
	}
}

// costsNow returns the costs of x, given the nodes that are decided.
func (s *Solver) costsNow(x core.ID, free graph.Mask) []graph.Cost {
	c := &s.core
	s.costs = append(s.costs[:0], s.vector(x)...)
	s.meter.Spend(2*len(s.costs) + len(c.ArcsOf(x)))
	core.Forbid(s.costs, ^free)
	for t := c.Nodes[x].Ties; t != core.None; t = c.Ties[t].Next {
		if y := c.Ties[t].To; s.planner.Decided(y) {
			c.Charge(s.costs, t, c.Choice[y])
		}
	}
	return s.costs
}

func (s *Solver) chooseWithForesight(x core.ID) graph.Option {
	p := &s.planner
	m, claim := &p.members[x], &p.Claims[x]
	if !m.planned {
		p.plan(x, s.original, &s.meter)
	}
	if !m.contested && !s.nodes[x].folded && !s.nodes[x].intricate {
		return claim.Option
	}
	o := s.weigh(x)
	if o != claim.Option {
		p.contest(x, o)
		for t := p.Nodes[x].Ties; t != core.None; t = p.Ties[t].Next {
			p.members[p.Ties[t].To].contested = true
		}
	}
	return o
}

// weigh returns the option of x that costs least, now and to the nodes that are still to choose. The second part only
// tells registers apart, and never causes a spill, unless the problem is a general one with dense edges.
func (s *Solver) weigh(x core.ID) graph.Option {
	c, p := &s.core, &s.planner
	regrets := s.regrets.Cleared(c.Nodes[x].Options)
	taken, _ := p.Survey(x, regrets)
	free, general := c.Nodes[x].Allowed&^taken, false
	if c.Nodes[x].Irregular {
		free = p.Supported(x, free)
	}
	regrets[graph.Spill] = 0
	for t := c.Nodes[x].Ties; t != core.None; t = c.Ties[t].Next {
		if tie := &c.Ties[t]; s.nodes[tie.To].late && !p.Decided(tie.To) {
			p.AddTie(t, regrets)
			if tie.Dense() {
				general = s.nodes[x].freeForm
				s.meter.Spend(2 * len(regrets) * int(c.Nodes[tie.To].Options))
			}
		}
	}
	costs := s.costsNow(x, free)
	best, least, dearest := graph.Spill, 2*graph.Inf, min(costs[graph.Spill], graph.Inf-1)
	if general && costs[graph.Spill] < graph.Inf {
		least, dearest = costs[graph.Spill]+regrets[graph.Spill]+1, graph.Inf-1
	}
	for o := graph.Option(1); int(o) < len(costs); o++ {
		total := costs[o] + regrets[o]
		if costs[o] <= dearest && (total < least || total == least && o == p.Claims[x].Option) {
			best, least = o, total
		}
	}
	return best
}
