package graph

import "math/bits"

// A Cost is a price in whole units.
type Cost int64

// Inf is the cost of what is forbidden.
const Inf Cost = 1 << 61

// Plus returns c+d. It is Inf only if one of them is: a finite sum stops just short of it.
func (c Cost) Plus(d Cost) Cost {
	if c >= Inf || d >= Inf {
		return Inf
	}
	return max(min(c+d, Inf-1), 1-Inf)
}

// Times returns c*scale for a scale that is not negative, saturating as Plus does. Inf stays Inf even at scale 0.
func (c Cost) Times(scale Cost) Cost {
	if c >= Inf {
		return Inf
	}
	hi, lo := bits.Mul64(uint64(max(c, -c)), uint64(scale))
	if hi != 0 || lo >= uint64(Inf) {
		lo = uint64(Inf - 1)
	}
	if c < 0 {
		return -Cost(lo)
	}
	return Cost(lo)
}

// Cost returns the price of a selection, or Inf if it is forbidden or does not give each node one of its options.
func (g *Graph) Cost(selection []Option) Cost {
	if len(selection) != len(g.nodes) {
		return Inf
	}
	total := g.constant
	for n, o := range selection {
		if o < 0 || int(o) >= g.NumOptions(Node(n)) {
			return Inf
		}
		total = total.Plus(g.baseCost(Node(n), o))
		for _, m := range g.Earlier(Node(n)) {
			if g.relations[g.Between(Node(n), m)].Blocks(selection[m]).Has(o) {
				return Inf
			}
		}
	}
	for _, t := range g.terms {
		if selection[t.Node] == t.Option {
			total = total.Plus(t.Cost)
		}
	}
	for i := range g.conflicts {
		if e := &g.conflicts[i]; g.relations[e.Relation].Blocks(selection[e.B]).Has(selection[e.A]) {
			return Inf
		}
	}
	for _, e := range g.costEdges {
		total = total.Plus(g.EdgeCost(e, selection[e.A], selection[e.B]))
	}
	return total
}

// baseCost is the cost of an option without its terms.
func (g *Graph) baseCost(n Node, o Option) Cost {
	switch {
	case o == Spill:
		return g.nodes[n].spill
	case o <= MaxRegisters && !g.nodes[n].allowed.Has(o):
		return Inf
	}
	return 0
}

// EdgeCost returns what e charges when e.A takes option a and e.B takes option b.
func (g *Graph) EdgeCost(e Edge, a, b Option) Cost {
	switch e.Kind {
	case Interference:
		if g.relations[e.Relation].Blocks(b).Has(a) {
			return Inf
		}
	case Affinity:
		if g.relations[e.Relation].Mate(b) != a {
			return e.Weight
		}
	case Dense:
		return g.cells[int(e.Cells)+int(a)*g.NumOptions(e.B)+int(b)].Times(e.Weight)
	}
	return 0
}
