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
	return all[a.at[x]:][:a.core.Nodes[x].Options]
}

func (a *annealer) tabulate(nodes []core.ID) {
	a.at, a.spills = mem.Sized(a.at, len(a.core.Nodes)), mem.Sized(a.spills, len(a.core.Nodes))
	a.costs, a.total = a.costs[:0], 0
	for _, x := range nodes {
		a.at[x] = int32(len(a.costs))
		mem.Extend(&a.costs, int(a.core.Nodes[x].Options))
		costs := a.table(a.costs, x)
		a.core.Vector(costs, x)
		for o, c := range costs {
			costs[o] = a.rounded(c)
		}
		a.spills[x] = costs[graph.Spill] + 1
	}
	a.evictions = mem.Zeroed(a.evictions, len(a.costs))
	for _, x := range nodes {
		if a.meter.Running() {
			a.spread(x, graph.NoOption)
		}
	}
}

// spread tells the neighbours' tables that x has gone from old, which may be NoOption, to its present choice.
func (a *annealer) spread(x core.ID, old graph.Option) {
	o := a.core.Choice[x]
	a.addEvictionCost(x, old, -a.spills[x])
	a.addEvictionCost(x, o, a.spills[x])
	for e := a.core.Nodes[x].FirstEdge; e != core.None; e = a.core.CostEdges[e].Next {
		edge := &a.core.CostEdges[e]
		costs := a.table(a.costs, edge.To)
		if edge.Dense() {
			a.spreadDense(costs, e.Reverse(), old, o)
			continue
		}
		// Only the differences between a node's options matter, so an affinity is a discount on one.
		back, weight := &a.core.Relations[edge.Relation.Reverse()], a.rounded(edge.Weight)
		if back.Mate(old) != graph.NoOption {
			costs[back.Mate(old)] += weight
		}
		if back.Mate(o) != graph.NoOption {
			costs[back.Mate(o)] -= weight
		}
		a.meter.Spend(8)
	}
}

func (a *annealer) addEvictionCost(x core.ID, o graph.Option, eviction graph.Cost) {
	if o <= graph.Spill {
		return
	}
	a.meter.Spend(3 * len(a.core.InterferencesOf(x)))
	for _, n := range a.core.InterferencesOf(x) {
		for blocked := a.core.Relations[n.Relation.Reverse()].Blocks(o); blocked != 0; blocked &= blocked - 1 {
			a.evictions[a.at[n.To]+int32(blocked.First())] += eviction
		}
	}
}

func (a *annealer) spreadDense(costs []graph.Cost, e core.EdgeID, old, now graph.Option) {
	a.meter.Spend(2 * len(costs))
	weight := a.core.CostEdges[e].Weight
	is, step := a.core.Line(e, now)
	was, _ := a.core.Line(e, max(old, 0))
	if weight == 1 && a.down == 0 && old != graph.NoOption {
		for o := range costs {
			costs[o] += min(is[o*step], a.penalty) - min(was[o*step], a.penalty)
		}
		return
	}
	for o := range costs {
		costs[o] += a.rounded(is[o*step].Times(weight))
		if old != graph.NoOption {
			costs[o] -= a.rounded(was[o*step].Times(weight))
		}
	}
}

func (a *annealer) step(nodes []core.ID, temperature graph.Cost) {
	a.meter.Spend(16)
	random := a.random.Uint64()
	x := nodes[random>>40*uint64(len(nodes))>>24]
	node := &a.core.Nodes[x]
	o, at := graph.Option(random>>24&0xffff*uint64(node.Options)>>16), a.at[x]
	if o == a.core.Choice[x] || o != graph.Spill && o <= graph.MaxRegisters && !node.Allowed.Has(o) {
		return
	}
	eviction := a.evictions[at+int32(o)]
	rise := a.costs[at+int32(o)] - a.costs[at+int32(a.core.Choice[x])] + eviction
	if rise > temperature*exponential(uint32(random))>>16 {
		return
	}
	if eviction > 0 {
		for _, n := range a.core.InterferencesOf(x) {
			if a.core.Relations[n.Relation].Blocks(a.core.Choice[n.To]).Has(o) {
				a.move(n.To, graph.Spill)
			}
		}
	}
	a.move(x, o)
}

// exponential returns about -256 log2 of the low 24 bits as a fraction. It is in integers, to be the same everywhere.
func exponential(random uint32) graph.Cost {
	random = random<<8 | 1<<7
	zeros := bits.LeadingZeros32(random)
	return graph.Cost(zeros<<8) + 255 - graph.Cost(random<<zeros>>23&255)
}

func (a *annealer) move(x core.ID, o graph.Option) {
	costs := a.table(a.costs, x)
	old := a.core.Choice[x]
	a.core.Choice[x], a.total = o, a.total+costs[o]-costs[old]
	a.spread(x, old)
}

func (a *annealer) findPairs(patch []core.ID) {
	a.pairs = a.pairs[:0]
	for _, x := range patch {
		for e := a.core.Nodes[x].FirstEdge; e != core.None; e = a.core.CostEdges[e].Next {
			if y := a.core.CostEdges[e].To; a.core.CostEdges[e].Dense() && a.core.Nodes[x].Options == a.core.Nodes[y].Options {
				a.pairs = append(a.pairs, e)
			}
		}
	}
}

// swap may exchange the options of the ends of a dense edge, which single steps could only do by a costly detour.
func (a *annealer) swap(e core.EdgeID, temperature graph.Cost) {
	a.meter.Spend(48)
	x, y := a.core.From(e), a.core.CostEdges[e].To
	mine, theirs := a.core.Choice[x], a.core.Choice[y]
	toX, toY := a.at[x]+int32(theirs), a.at[y]+int32(mine)
	if mine == theirs || a.evictions[toX]+a.evictions[toY] > 0 {
		return
	}
	cost := func(i, j graph.Option) graph.Cost { return a.rounded(a.core.EdgeCost(e, i, j)) }
	rise := a.costs[toX] - a.paid(x) + a.costs[toY] - a.paid(y) +
		cost(mine, theirs) + cost(theirs, mine) - cost(mine, mine) - cost(theirs, theirs)
	if rise <= temperature*exponential(uint32(a.random.Uint64()))>>16 {
		a.move(x, theirs)
		a.move(y, mine)
	}
}
