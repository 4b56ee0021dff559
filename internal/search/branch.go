package search

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// maxDepth bounds the recursion. A search that needs more decisions on one path stops, unproved.
const maxDepth = 2000

// A brancher is depth-first branch and bound. At each step it reduces what is left, solves the components that
// have come apart one by one, and tries only one of the registers that nothing tells apart.
type brancher struct {
	relaxation
	failures []float64 // by node: how often deciding it has ended a branch
	last     core.ID   // the node whose decision failed most recently

	depth   int
	stopped bool
	floor   graph.Cost // what the first step proved
	ends    []int
	bounds  []graph.Cost
	saved   []assignment
}

func (b *brancher) start(c *core.Core, meter *work.Meter) {
	b.core, b.meter = c, meter
	b.noSpills = false
	b.vars, b.failures = mem.Zeroed(b.vars, len(c.Nodes)), mem.Zeroed(b.failures, len(c.Nodes))
}

// An outcome is what is known of some nodes after a search. It counts their own costs and all their edges.
type outcome struct {
	cost, bound graph.Cost
	ceiling     graph.Cost // in the model's terms: cost, or if that is infinite, more than any finite answer
}

// measure prices the nodes as they stand.
func (b *brancher) measure(nodes []core.ID) outcome {
	defer b.unload(nodes)
	return b.open(nodes)
}

func (b *brancher) open(nodes []core.ID) outcome {
	least := b.load(nodes)
	price := b.price(nodes)
	b.ceiling = price
	if price >= graph.Inf {
		b.ceiling = b.costCeiling(nodes).Plus(1)
	}
	return outcome{least.Plus(price), least, b.ceiling}
}

// improve gives the nodes the best choices that it can find, with all other nodes fixed.
func (b *brancher) improve(nodes []core.ID, budget int64) outcome {
	defer b.unload(nodes)
	b.end = b.meter.Spent + budget
	b.stopped = false
	b.last = core.None
	b.floor = 0
	o := b.open(nodes)
	if o.cost == o.bound {
		return o
	}
	if found := b.solve(nodes, b.ceiling); found < b.ceiling {
		o.cost = o.bound.Plus(found)
		for _, x := range nodes {
			b.core.Choice[x] = b.vars[x].value
		}
	}
	o.bound = min(o.bound.Plus(b.floor), o.cost)
	if !b.stopped && b.meter.Err == nil {
		o.bound = o.cost
	}
	return o
}

// costCeiling returns a cost that no finite answer exceeds.
func (b *brancher) costCeiling(nodes []core.ID) (total graph.Cost) {
	for _, x := range nodes {
		total = total.Plus(core.LargestFinite(b.costsOf(x)))
		b.meter.Spend(len(b.costsOf(x)))
		for e := b.core.Nodes[x].FirstEdge; e != core.None; e = b.core.CostEdges[e].Next {
			if e&1 == 0 {
				total = total.Plus(b.core.Stake(e))
				b.meter.Spend(len(b.core.Table(e)))
			}
		}
	}
	return total
}

func (b *brancher) running() bool {
	b.stopped = b.stopped || b.meter.Spent > b.end || b.depth > maxDepth || !b.meter.Running()
	return !b.stopped
}

// solve returns the least cost of the nodes and leaves them their values, if that is below limit. Otherwise it
// returns limit.
func (b *brancher) solve(nodes []core.ID, limit graph.Cost) graph.Cost {
	mark, first := len(b.trail), len(b.ends)
	total, rest := b.reduce(nodes)
	if b.depth == 0 {
		b.prepare(rest)
	}
	if b.meter.Err != nil {
		total = limit
	}
	if total < limit {
		b.ends = b.split(rest, b.ends)
		total = b.solveComponents(rest, b.ends[first:], total, limit)
		b.ends = b.ends[:first]
	}
	b.undo(mark, total < limit)
	return min(total, limit)
}

// solveComponents adds the cost of each component to total. Each must fit in what the others' bounds leave.
func (b *brancher) solveComponents(nodes []core.ID, ends []int, total, limit graph.Cost) graph.Cost {
	first := len(b.bounds)
	defer func() { b.bounds = b.bounds[:first] }()
	start := 0
	for _, end := range ends {
		bound := graph.Cost(0)
		if b.depth == 0 {
			bound = b.bound(nodes[start:end], limit-total, rootPatience)
		} else if start > 0 {
			bound = b.bound(nodes[start:end], limit-total, patience)
		}
		total += bound
		if total >= limit {
			return limit
		}
		b.bounds = append(b.bounds, bound)
		start = end
	}
	start = 0
	if b.depth == 0 {
		b.floor = total
	}
	for i, end := range ends {
		total -= b.bounds[first+i]
		total += b.branch(nodes[start:end], limit-total)
		if total >= limit {
			return limit
		}
		start = end
	}
	return total
}

// A bound goes on while each sweep closes one part in so many of the gap. More patience gives fewer branches, each
// slower.
const rootPatience, patience = 1000, 8

// branch is solve for one component: it tries an option of one node, rules that out, and goes on with what is left.
func (b *brancher) branch(nodes []core.ID, limit graph.Cost) graph.Cost {
	mark, first := len(b.trail), len(b.saved)
	b.depth++
	for b.running() && b.bound(nodes, limit, patience) < limit {
		i, o := b.decide(nodes)
		nodes[0], nodes[i] = nodes[i], nodes[0]
		x, before := nodes[0], len(b.trail)
		cost := b.assign(x, o)
		if cost < limit {
			cost += b.solve(nodes[1:], limit-cost)
		}
		b.undo(before, false)
		if cost < limit {
			limit, b.saved = cost, b.saved[:first]
			for _, y := range nodes {
				b.saved = append(b.saved, assignment{y, b.vars[y].value})
			}
		} else {
			b.failures[x]++
			b.last = x
		}
		b.ruleOut(nodes, x, o)
		if b.vars[x].size == 0 {
			break
		}
	}
	for _, s := range b.saved[first:] {
		b.vars[s.x].value = s.option
	}
	b.saved = b.saved[:first]
	b.depth--
	b.undo(mark, false)
	return limit
}

// ruleOut kills option o of x, and those that would lead to the same answers with two registers swapped.
func (b *brancher) ruleOut(nodes []core.ID, x core.ID, o graph.Option) {
	colours := b.colours[b.vars[x].at:b.vars[x].end]
	b.kill(x, o)
	if colours[o] == noColour || b.vars[x].size == 0 {
		return
	}
	interchangeable := b.interchangeable(&b.model, nodes, colours[o])
	for other, c := range colours {
		if c != noColour && interchangeable>>c&1 != 0 {
			b.kill(x, graph.Option(other))
		}
	}
}
