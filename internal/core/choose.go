package core

import (
	"math"
	"math/bits"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
)

// Prices rank a node's registers. They are guesses, which are capped so that they can be summed freely; what is
// forbidden is kept in masks. The entry of Spill means nothing.
type Prices []graph.Cost

// MaxPrice caps one item of a price. It is above the allocator's weights, and leaves room to add 2^17 items.
const MaxPrice graph.Cost = 1 << 44

// Capped returns c as an item of a price.
func Capped(c graph.Cost) graph.Cost { return min(c, MaxPrice) }

// Cleared makes p zero for a node with so many options.
func (p *Prices) Cleared(options int16) Prices {
	*p = mem.Zeroed(*p, int(options))
	return *p
}

// Cheapest returns the lowest of the cheapest of the given registers, or Spill if there are none.
func (p Prices) Cheapest(registers graph.Mask) graph.Option {
	best, least := -1, graph.Cost(math.MaxInt64)
	for ; registers != 0; registers &= registers - 1 {
		i := registers.Lowest()
		price := p[i+1]
		if price < least {
			best = i
		}
		least = min(least, price)
	}
	return graph.Option(best + 1)
}

// A Reservation is the register that a node has, or would lose most by missing. A neighbour that chooses first may
// still take it, but counts the weight against doing so.
type Reservation struct {
	Weight  graph.Cost
	Option  graph.Option
	decided bool
}

// A Chooser helps to decide nodes one at a time, with regard for those that choose later.
type Chooser struct {
	Reservations []Reservation // by node

	core    *Core
	scratch []graph.Cost
}

// Start makes every node of c undecided, and reserves for it the register that it prefers most.
func (ch *Chooser) Start(c *Core) {
	ch.core = c
	ch.Reservations = mem.Zeroed(ch.Reservations, len(c.Nodes))
	for _, t := range c.Terms {
		if t.Cost < 0 {
			ch.reserve(t.Node, t.Option, -t.Cost)
		}
	}
}

func (ch *Chooser) reserve(x ID, o graph.Option, weight graph.Cost) {
	switch r := &ch.Reservations[x]; {
	case r.decided || !ch.core.Nodes[x].Allowed.Has(o):
	case r.Option == o:
		r.Weight = Capped(r.Weight + weight)
	case weight > r.Weight:
		r.Option, r.Weight = o, Capped(weight)
	}
}

// Decided reports whether x has its choice.
func (ch *Chooser) Decided(x ID) bool { return ch.Reservations[x].decided }

// Decide gives x option o.
func (ch *Chooser) Decide(x ID, o graph.Option) {
	ch.core.Choice[x] = o
	r := &ch.Reservations[x]
	r.Option, r.Weight = o, MaxPrice
	r.decided = true
}

// InvitePartners reserves the register of x for the undecided nodes that have an affinity with it.
func (ch *Chooser) InvitePartners(x ID) {
	c := ch.core
	for e := c.Nodes[x].FirstEdge; e != None; e = c.CostEdges[e].Next {
		if edge := &c.CostEdges[e]; !edge.Dense() && !ch.Decided(edge.To) {
			ch.reserve(edge.To, c.SameRegister(&c.CostEdges[e.Reverse()], c.Choice[x]), edge.Weight)
		}
	}
}

// PriceNeighbours adds to prices the weight of the reservations of the nodes that interfere with x. It returns the
// registers of x that the decided ones block, and those that any reservation does.
func (ch *Chooser) PriceNeighbours(x ID, prices Prices) (taken, reserved graph.Mask) {
	all, reservations := ch.core.Relations, ch.Reservations
	for _, n := range ch.core.InterferencesOf(x) {
		r := &reservations[n.To]
		blocked := all[n.Relation].Blocks(r.Option)
		reserved |= blocked
		taken |= blocked * graph.Mask(mem.Bit(r.decided))
		// Nearly always one register is blocked, or none, whose price goes to Spill. That case needs no branch.
		prices[bits.Len64(uint64(blocked))] += r.Weight
		for ; blocked&(blocked-1) != 0; blocked &= blocked - 1 {
			prices[blocked.First()] += r.Weight
		}
	}
	return taken, reserved
}

// PriceTerms adds the terms of x to prices.
func (ch *Chooser) PriceTerms(x ID, prices Prices) {
	c := ch.core
	for i := c.Nodes[x].FirstTerm; i != None; i = c.Terms[i].Next {
		prices[c.Terms[i].Option] += max(Capped(c.Terms[i].Cost), -MaxPrice)
	}
}

// PriceEdge adds to prices what e charges, given the reservation of its far end. It returns the registers that it
// forbids.
func (ch *Chooser) PriceEdge(e EdgeID, prices Prices) graph.Mask {
	edge := &ch.core.CostEdges[e]
	if edge.Dense() {
		return ch.priceDenseEdge(e, prices)
	}
	r := &ch.Reservations[edge.To]
	prices[max(ch.core.SameRegister(edge, r.Option), graph.Spill)] -= min(edge.Weight, r.Weight)
	return 0
}

func (ch *Chooser) priceDenseEdge(e EdgeID, prices Prices) (forbidden graph.Mask) {
	c := ch.core
	y := c.CostEdges[e].To
	if !ch.Decided(y) {
		ch.priceBestAnswers(e, prices)
		return 0
	}
	return ch.PriceAgainst(e, c.Choice[y], prices)
}

// PriceAgainst adds to prices what e charges when its far end takes theirs. It returns the registers that it forbids.
func (ch *Chooser) PriceAgainst(e EdgeID, theirs graph.Option, prices Prices) (forbidden graph.Mask) {
	for o := range graph.Option(len(prices)) {
		cost := ch.core.EdgeCost(e, o, theirs)
		prices[o] += Capped(cost)
		if cost >= graph.Inf {
			forbidden |= graph.MaskOf(o)
		}
	}
	return forbidden
}

// priceBestAnswers charges each option for the least that the undecided far end of e could then pay.
func (ch *Chooser) priceBestAnswers(e EdgeID, prices Prices) {
	c := ch.core
	y := c.CostEdges[e].To
	options := int(c.Nodes[y].Options)
	ch.scratch = mem.Sized(ch.scratch, 2*options)
	own, costs := ch.scratch[:options], ch.scratch[options:]
	c.Vector(own, y)
	Forbid(own, ^ch.probablyFree(y))
	for o := range graph.Option(len(prices)) {
		copy(costs, own)
		c.Charge(costs, e.Reverse(), o)
		prices[o] += Capped(costs[Cheapest(costs)])
	}
}

// maxLookAhead is the most interference edges that are scanned for the sake of a neighbour. It trades foresight
// against quadratic time around a node that interferes with thousands.
const maxLookAhead = 128

// probablyFree returns the free registers of y, or all its registers if those would take too long to find.
func (ch *Chooser) probablyFree(y ID) graph.Mask {
	if len(ch.core.InterferencesOf(y)) > maxLookAhead {
		return ch.core.Nodes[y].Allowed
	}
	return ch.core.Free(y)
}

// maxOverlap is the most registers that one register blocks merely by overlapping them, as a pair does its halves.
const maxOverlap = 2

// Rigid reports whether one option of the neighbour can block more than overlapping would.
func (c *Core) Rigid(n Interference) bool { return c.Relations[n.Relation].Worst() > maxOverlap }

// Supported narrows the registers of x, if any remain, to those that leave a register to each undecided neighbour
// that it can block much of, such as the other half of a pair.
func (ch *Chooser) Supported(x ID, registers graph.Mask) graph.Mask {
	for _, n := range ch.core.InterferencesOf(x) {
		r := &ch.core.Relations[n.Relation.Reverse()]
		if r.Worst() <= maxOverlap || ch.Decided(n.To) {
			continue
		}
		theirs, kept := ch.probablyFree(n.To), registers
		for m := registers; m != 0; m &= m - 1 {
			if theirs&^r.Blocks(m.First()) == 0 {
				kept &^= graph.MaskOf(m.First())
			}
		}
		if kept != 0 {
			registers = kept
		}
	}
	return registers
}
