package pbqp

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
)

// propagateBack decides the nodes in the reverse order of their removal. Each takes its cheapest option, given the
// neighbours that it had when it was removed. If only exact rules were used, that is the optimum.
func (s *Solver) propagateBack() {
	s.chooser.Start(&s.core)
	heuristic := s.counts.heuristic()
	if heuristic {
		p := &s.planner
		p.core, p.chooser = &s.core, &s.chooser
		p.meter, p.firstDerived = &s.meter, s.firstDerived
		p.growTrees()
	}
	for i := len(s.stack) - 1; i >= 0 && s.meter.Running(); i-- {
		x := s.stack[i]
		s.meter.Spend(nodeWork)
		if heuristic {
			s.chooser.Decide(x, s.chooseWithForesight(x))
		} else {
			s.chooser.Decide(x, core.Cheapest(s.costsNow(x, s.core.Free(x))))
		}
		s.trace("choose", x)
	}
}

// costsNow returns the costs of x, given the nodes that are decided.
func (s *Solver) costsNow(x core.ID, free graph.Mask) []graph.Cost {
	s.costs = append(s.costs[:0], s.vector(x)...)
	s.meter.Spend(2*len(s.costs) + len(s.core.InterferencesOf(x)))
	s.chargeDecided(s.costs, x, free)
	return s.costs
}

// chargeDecided adds to the costs of x what its edges to decided nodes charge.
func (s *Solver) chargeDecided(costs []graph.Cost, x core.ID, free graph.Mask) {
	c := &s.core
	core.Forbid(costs, ^free)
	for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		if y := c.CostEdges[e].To; s.chooser.Decided(y) {
			c.Charge(costs, e, c.Choice[y])
		}
	}
}

// chooseWithForesight returns the register that the planner reserved for x, unless it has cause to think again.
func (s *Solver) chooseWithForesight(x core.ID) graph.Option {
	p := &s.planner
	if !p.members[x].planned {
		p.plan(x)
	}
	reserved := s.chooser.Reservations[x].Option
	if !p.members[x].contested && !s.nodes[x].folded && !s.nodes[x].irregular {
		return reserved
	}
	o := s.chooseByPrices(x)
	if o != reserved {
		p.depart(x, o)
	}
	return o
}

// chooseByPrices returns the option of x that costs least, now and to the nodes that are still to choose. The second
// part only tells registers apart, and never causes a spill, unless the problem is a general one with dense edges.
func (s *Solver) chooseByPrices(x core.ID) graph.Option {
	c, ch := &s.core, &s.chooser
	prices := s.prices.Cleared(c.Nodes[x].Options)
	taken, _ := ch.PriceNeighbours(x, prices)
	free := c.Nodes[x].Allowed &^ taken
	prices[graph.Spill] = 0
	general := s.priceUndecided(x, prices) && s.nodes[x].general
	costs := s.costsNow(x, free)
	best, least := graph.Spill, 2*graph.Inf
	ceiling := min(costs[graph.Spill], graph.Inf-1) // no register that costs more than the spill is taken
	if general && costs[graph.Spill] < graph.Inf {
		least, ceiling = costs[graph.Spill]+prices[graph.Spill]+1, graph.Inf-1
	}
	for o := graph.Option(1); int(o) < len(costs); o++ {
		total := costs[o] + prices[o]
		if costs[o] <= ceiling && (total < least || total == least && o == ch.Reservations[x].Option) {
			best, least = o, total
		}
	}
	return best
}

// priceUndecided adds to prices the cost edges of x that RN ignored, and reports whether any is dense.
func (s *Solver) priceUndecided(x core.ID, prices core.Prices) (dense bool) {
	c := &s.core
	for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		edge := &c.CostEdges[e]
		switch {
		case !s.nodes[edge.To].late || s.chooser.Decided(edge.To):
			continue
		case !edge.Dense():
			s.chooser.PriceEdge(e, prices)
		case c.JoinsRegisters(e) && s.planner.members[edge.To].planned:
			s.planner.priceReserved(e, prices)
		default:
			s.meter.Spend(2 * len(prices) * int(c.Nodes[edge.To].Options))
			s.chooser.PriceEdge(e, prices)
		}
		dense = dense || edge.Dense()
	}
	return dense
}
