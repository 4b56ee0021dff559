package search

import (
	"math/bits"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

func (a *annealer) rounded(c graph.Cost) graph.Cost {
	if c >= graph.Inf {
		return a.penalty
	}
	return min(c>>(a.down&63), a.penalty)
}

func (a *annealer) table(all []graph.Cost, x core.ID) []graph.Cost {
	return all[a.at[x]:][:a.Nodes[x].Options]
}

func (a *annealer) tabulate(nodes []core.ID) {
	a.at, a.spills = mem.Sized(a.at, len(a.Nodes)), mem.Sized(a.spills, len(a.Nodes))
	a.costs, a.total = a.costs[:0], 0
	for _, x := range nodes {
		a.at[x] = int32(len(a.costs))
		mem.Extend(&a.costs, int(a.Nodes[x].Options))
		costs := a.table(a.costs, x)
		a.Vector(costs, x)
		for o, c := range costs {
			costs[o] = a.rounded(c)
		}
		a.spills[x] = costs[graph.Spill] + 1
	}
	a.rents = mem.Zeroed(a.rents, len(a.costs))
	for _, x := range nodes {
		if a.meter.Running() {
			a.spread(x, graph.NoOption)
		}
	}
}

// spread tells the neighbours' tables that x has gone from old, which may be NoOption, to its present choice.
func (a *annealer) spread(x core.ID, old graph.Option) {
	o := a.Choice[x]
	a.levyRent(x, old, -a.spills[x])
	a.levyRent(x, o, a.spills[x])
	for t := a.Nodes[x].Ties; t != core.None; t = a.Ties[t].Next {
		tie := &a.Ties[t]
		costs := a.table(a.costs, tie.To)
		if tie.Dense() {
			a.spreadDense(costs, t.Reverse(), old, o)
			continue
		}
		// Only the differences between a node's options matter, so an affinity is a discount on one.
		back, weight := &a.Relations[tie.Relation.Reverse()], a.rounded(tie.Weight)
		if back.Mate(old) != graph.NoOption {
			costs[back.Mate(old)] += weight
		}
		if back.Mate(o) != graph.NoOption {
			costs[back.Mate(o)] -= weight
		}
		a.meter.Spend(8)
	}
}

func (a *annealer) levyRent(x core.ID, o graph.Option, rent graph.Cost) {
	if o <= graph.Spill {
		return
	}
	a.meter.Spend(3 * len(a.ArcsOf(x)))
	for _, arc := range a.ArcsOf(x) {
		for blocked := a.Relations[arc.Relation.Reverse()].Blocks(o); blocked != 0; blocked &= blocked - 1 {
			a.rents[a.at[arc.To]+int32(blocked.First())] += rent
		}
	}
}

func (a *annealer) spreadDense(costs []graph.Cost, t core.TieID, old, now graph.Option) {
	a.meter.Spend(2 * len(costs))
	weight := a.Ties[t].Weight
	is, step := a.Line(t, now)
	was, _ := a.Line(t, max(old, 0))
	if weight == 1 && a.down == 0 && old != graph.NoOption {
		for o := range costs {
			costs[o] += min(is[o*step], a.penalty) - min(was[o*step], a.penalty)
		}
		return
	}
	for o := range costs {
		if costs[o] += a.rounded(is[o*step].Times(weight)); old != graph.NoOption {
			costs[o] -= a.rounded(was[o*step].Times(weight))
		}
	}
}

func (a *annealer) step(nodes []core.ID, heat graph.Cost) {
	a.meter.Spend(16)
	dice := a.random.Uint64()
	x := nodes[dice>>40*uint64(len(nodes))>>24]
	node := &a.Nodes[x]
	o, at := graph.Option(dice>>24&0xffff*uint64(node.Options)>>16), a.at[x]
	if o == a.Choice[x] || o != graph.Spill && o <= graph.MaxRegisters && !node.Allowed.Has(o) {
		return
	}
	rent := a.rents[at+int32(o)]
	rise := a.costs[at+int32(o)] - a.costs[at+int32(a.Choice[x])] + rent
	if rise > heat*surprise(uint32(dice))>>16 {
		return
	}
	if rent > 0 {
		for _, arc := range a.ArcsOf(x) {
			if a.Relations[arc.Relation].Blocks(a.Choice[arc.To]).Has(o) {
				a.move(arc.To, graph.Spill)
			}
		}
	}
	a.move(x, o)
}

// surprise returns about -256 log2 of the low 24 bits as a fraction. It is in integers, to be the same everywhere.
func surprise(dice uint32) graph.Cost {
	dice = dice<<8 | 1<<7
	zeros := bits.LeadingZeros32(dice)
	return graph.Cost(zeros<<8) + 255 - graph.Cost(dice<<zeros>>23&255)
}

func (a *annealer) move(x core.ID, o graph.Option) {
	costs := a.table(a.costs, x)
	old := a.Choice[x]
	a.Choice[x], a.total = o, a.total+costs[o]-costs[old]
	a.spread(x, old)
}

func (a *annealer) findPairs(patch []core.ID) {
	a.pairs = a.pairs[:0]
	for _, x := range patch {
		for t := a.Nodes[x].Ties; t != core.None; t = a.Ties[t].Next {
			if y := a.Ties[t].To; a.Ties[t].Dense() && a.Nodes[x].Options == a.Nodes[y].Options {
				a.pairs = append(a.pairs, t)
			}
		}
	}
}

// swap may exchange the options of the ends of a dense tie, which single steps could only do by a dear detour.
func (a *annealer) swap(t core.TieID, heat graph.Cost) {
	a.meter.Spend(48)
	x, y := a.Ties[t.Reverse()].To, a.Ties[t].To
	mine, theirs := a.Choice[x], a.Choice[y]
	toX, toY := a.at[x]+int32(theirs), a.at[y]+int32(mine)
	if mine == theirs || a.rents[toX]+a.rents[toY] > 0 {
		return
	}
	ask := func(i, j graph.Option) graph.Cost { return a.rounded(a.Ask(t, i, j)) }
	rise := a.costs[toX] - a.paid(x) + a.costs[toY] - a.paid(y) +
		ask(mine, theirs) + ask(theirs, mine) - ask(mine, mine) - ask(theirs, theirs)
	if rise <= heat*surprise(uint32(a.random.Uint64()))>>16 {
		a.move(x, theirs)
		a.move(y, mine)
	}
}
