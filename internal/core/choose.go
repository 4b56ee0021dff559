package core

import (
	"math/bits"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
)

// Prices rank a node's registers. They are guesses, which are capped so that they can be summed freely; what is
// forbidden is kept in masks. The entry of Spill means nothing.
type Prices []graph.Cost

// maxPrice is the cap on one item of a price.
const maxPrice = 1 << 44

// Capped returns c as an item of a price.
func Capped(c graph.Cost) graph.Cost { return min(c, maxPrice) }

// Cleared makes p zero for a node with so many options.
func (p *Prices) Cleared(options int16) Prices {
	*p = mem.Zeroed(*p, int(options))
	return *p
}

// Cheapest returns the lowest of the cheapest of the given registers, or Spill if there are none.
func (p Prices) Cheapest(registers graph.Mask) graph.Option {
	best, least := -1, graph.Cost(1<<63-1)
	for ; registers != 0; registers &= registers - 1 {
		i := bits.TrailingZeros64(uint64(registers))
		price := p[i+1]
		if price < least {
			best = i
		}
		least = min(least, price)
	}
	return graph.Option(best + 1)
}

// A Claim is the register that a node has, or would lose most by missing.
type Claim struct {
	Weight graph.Cost
	Option graph.Option
	firm   int32 // all ones once the node is decided
}

// A Chooser helps to decide nodes one at a time, with regard for those that choose later.
type Chooser struct {
	*Core
	Claims  []Claim
	scratch []graph.Cost
}

// Start makes every node of c undecided, with a claim on the register that it prefers most.
func (ch *Chooser) Start(c *Core) {
	ch.Core, ch.Claims = c, mem.Zeroed(ch.Claims, len(c.Nodes))
	for _, t := range c.Terms {
		if t.Cost < 0 {
			ch.wish(t.Node, t.Option, -t.Cost)
		}
	}
}

func (ch *Chooser) wish(x ID, o graph.Option, weight graph.Cost) {
	switch claim := &ch.Claims[x]; {
	case claim.firm != 0 || !ch.Nodes[x].Allowed.Has(o):
	case claim.Option == o:
		claim.Weight = Capped(claim.Weight + weight)
	case weight > claim.Weight:
		claim.Option, claim.Weight = o, Capped(weight)
	}
}

// Decided reports whether x has its choice.
func (ch *Chooser) Decided(x ID) bool { return ch.Claims[x].firm != 0 }

// Decide gives x option o.
func (ch *Chooser) Decide(x ID, o graph.Option) {
	claim := &ch.Claims[x]
	ch.Choice[x], claim.Weight, claim.Option, claim.firm = o, maxPrice, o, -1
}

// Invite makes the undecided partners of x claim its register.
func (ch *Chooser) Invite(x ID) {
	for t := ch.Nodes[x].Ties; t != None; t = ch.Ties[t].Next {
		if tie := &ch.Ties[t]; !tie.Dense() && !ch.Decided(tie.To) {
			ch.wish(tie.To, ch.Relations[tie.Relation.Reverse()].Mate(ch.Choice[x]), tie.Weight)
		}
	}
}

// Survey adds to prices the weight of the neighbours' claims. It returns the registers of x that the decided
// neighbours block, and those that any claim does.
func (ch *Chooser) Survey(x ID, prices Prices) (taken, claimed graph.Mask) {
	all, claims := ch.Relations, ch.Claims
	for _, a := range ch.ArcsOf(x) {
		claim := &claims[a.To]
		blocked := all[a.Relation].Blocks(claim.Option)
		taken, claimed = taken|blocked&graph.Mask(claim.firm), claimed|blocked
		prices[bits.Len64(uint64(blocked))] += claim.Weight
		for ; blocked&(blocked-1) != 0; blocked &= blocked - 1 {
			prices[blocked.First()] += claim.Weight
		}
	}
	return taken, claimed
}

// AddTerms adds the terms of x to prices.
func (ch *Chooser) AddTerms(x ID, prices Prices) {
	for i := ch.Nodes[x].Terms; i != None; i = ch.Terms[i].Next {
		prices[ch.Terms[i].Option] += max(Capped(ch.Terms[i].Cost), -maxPrice)
	}
}

// AddTie adds to prices what tie t asks, given the claim of its other end. It returns the registers that it forbids.
func (ch *Chooser) AddTie(t TieID, prices Prices) graph.Mask {
	tie := &ch.Ties[t]
	if tie.Dense() {
		return ch.addDenseTie(t, prices)
	}
	claim := &ch.Claims[tie.To]
	prices[max(ch.Relations[tie.Relation].Mate(claim.Option), 0)] -= min(tie.Weight, claim.Weight)
	return 0
}

// addDenseTie goes by the best answer of the other end if that is undecided.
func (ch *Chooser) addDenseTie(t TieID, prices Prices) (forbidden graph.Mask) {
	y := ch.Ties[t].To
	if !ch.Decided(y) {
		ch.addBestAnswers(t, prices)
		return 0
	}
	for o := range graph.Option(len(prices)) {
		cost := ch.Ask(t, o, ch.Choice[y])
		if prices[o] += Capped(cost); cost >= graph.Inf {
			forbidden |= graph.MaskOf(o)
		}
	}
	return forbidden
}

func (ch *Chooser) addBestAnswers(t TieID, prices Prices) {
	y := ch.Ties[t].To
	options := int(ch.Nodes[y].Options)
	ch.scratch = mem.Sized(ch.scratch, 2*options)
	own, costs := ch.scratch[:options], ch.scratch[options:]
	ch.Vector(own, y)
	Forbid(own, ^ch.foresee(y))
	for o := range graph.Option(len(prices)) {
		copy(costs, own)
		ch.Charge(costs, t.Reverse(), o)
		prices[o] += Capped(costs[Cheapest(costs)])
	}
}

// maxForesight is the highest degree at which a node's free registers are worked out for the sake of a neighbour.
const maxForesight = 128

func (ch *Chooser) foresee(y ID) graph.Mask {
	if len(ch.ArcsOf(y)) > maxForesight {
		return ch.Nodes[y].Allowed
	}
	return ch.Free(y)
}

// Supported narrows the registers of x, if any remain, to those that leave a register to each undecided neighbour
// that it can block much of, such as the other half of a pair.
func (ch *Chooser) Supported(x ID, registers graph.Mask) graph.Mask {
	for _, a := range ch.ArcsOf(x) {
		r := &ch.Relations[a.Relation.Reverse()]
		if r.Worst() <= 2 || ch.Decided(a.To) {
			continue
		}
		theirs, kept := ch.foresee(a.To), registers
		for m := registers; m != 0; m &= m - 1 {
			if theirs&^r.Blocks(m.First()) == 0 {
				kept &^= m & -m
			}
		}
		if kept != 0 {
			registers = kept
		}
	}
	return registers
}
