package search

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// maxDepth bounds the recursion. A search that needs more decisions on one path stops, unproved.
const maxDepth = 2000

// A brancher is depth-first branch and bound. At each step it reduces what is left, solves the parts that have come
// apart one by one, and tries only one of the registers that nothing tells apart.
type brancher struct {
	relaxation
	blame []float64 // by node: how often deciding it has ended a branch
	last  core.ID   // the node whose decision failed most recently

	depth   int
	stopped bool
	floor   graph.Cost // what the first step proved
	ends    []int
	bounds  []graph.Cost
	saved   []change
}

func (b *brancher) start(c *core.Core, meter *work.Meter) {
	b.Core, b.meter, b.noSpills = c, meter, false
	b.vars, b.blame = mem.Zeroed(b.vars, len(c.Nodes)), mem.Zeroed(b.blame, len(c.Nodes))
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
	if b.ceiling = price; price >= graph.Inf {
		b.ceiling = b.dearest(nodes).Plus(1)
	}
	return outcome{least.Plus(price), least, b.ceiling}
}

// improve gives the nodes the best choices that it can find, with all other nodes held.
func (b *brancher) improve(nodes []core.ID, work int64) outcome {
	defer b.unload(nodes)
	b.end, b.stopped, b.last, b.floor = b.meter.Spent+work, false, core.None, 0
	o := b.open(nodes)
	if o.cost == o.bound {
		return o
	}
	if found := b.solve(nodes, b.ceiling); found < b.ceiling {
		o.cost = o.bound.Plus(found)
		for _, x := range nodes {
			b.Choice[x] = b.vars[x].value
		}
	}
	if o.bound = min(o.bound.Plus(b.floor), o.cost); !b.stopped && b.meter.Err == nil {
		o.bound = o.cost
	}
	return o
}

// dearest returns a cost that no finite answer exceeds.
func (b *brancher) dearest(nodes []core.ID) (total graph.Cost) {
	largest := func(costs []graph.Cost) (most graph.Cost) {
		for _, c := range costs {
			most = max(most, c%graph.Inf)
		}
		b.meter.Spend(len(costs))
		return most
	}
	for _, x := range nodes {
		total = total.Plus(largest(b.costsOf(x)))
		for t := b.Nodes[x].Ties; t != core.None; t = b.Ties[t].Next {
			if tie := &b.Ties[t]; tie.Dense() && t&1 == 0 {
				cells := b.Cells[tie.Cells:][:int(b.Nodes[x].Options)*int(b.Nodes[tie.To].Options)]
				total = total.Plus(largest(cells).Times(tie.Weight))
			} else if t&1 == 0 {
				total = total.Plus(tie.Weight)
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
		total = b.solveParts(rest, b.ends[first:], total, limit)
		b.ends = b.ends[:first]
	}
	b.undo(mark, total < limit)
	return min(total, limit)
}

// solveParts adds the cost of each component to total. Each must fit in what the bounds of the others leave.
func (b *brancher) solveParts(nodes []core.ID, ends []int, total, limit graph.Cost) graph.Cost {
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
		if total += bound; total >= limit {
			return limit
		}
		b.bounds, start = append(b.bounds, bound), end
	}
	if start = 0; b.depth == 0 {
		b.floor = total
	}
	for i, end := range ends {
		total -= b.bounds[first+i]
		if total += b.branch(nodes[start:end], limit-total); total >= limit {
			return limit
		}
		start = end
	}
	return total
}

// A bound goes on while each sweep closes this share of the gap.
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
				b.saved = append(b.saved, change{y, b.vars[y].value})
			}
		} else {
			b.blame[x]++
			b.last = x
		}
		if b.ruleOut(nodes, x, o); b.vars[x].size == 0 {
			break
		}
	}
	for _, s := range b.saved[first:] {
		b.vars[s.x].value = s.old
	}
	b.saved = b.saved[:first]
	b.depth--
	b.undo(mark, false)
	return limit
}

// ruleOut kills option o of x, and those that would lead to the same answers with two registers swapped.
func (b *brancher) ruleOut(nodes []core.ID, x core.ID, o graph.Option) {
	colours := b.colours[b.vars[x].at:b.vars[x].end]
	if b.kill(x, o); colours[o] == noColour || b.vars[x].size == 0 {
		return
	}
	twins := b.twins(&b.model, nodes, colours[o])
	for other, c := range colours {
		if c != noColour && twins>>c&1 != 0 {
			b.kill(x, graph.Option(other))
		}
	}
}
