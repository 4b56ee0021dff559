package search

import (
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// A relaxation bounds a model from below by moving costs about without changing any answer's total, until each node's
// cheapest option holds as much as it can. Cost edges pass messages to their ends, which is soft arc consistency, and
// cliques put Lagrange multipliers on their colours. A node's beliefs are its own costs plus both. Any messages and
// multipliers give a true bound, so they are never undone, and each bound begins from the last.
type relaxation struct {
	model
	palette
	cover
	matcher matcher

	end      int64      // of the work allowed
	ceiling  graph.Cost // no answer of interest costs this much
	up, down int        // the shifts that bring the ceiling to scaleBits
	beliefs  []graph.Cost
	messages []graph.Cost
	inbox    []int32 // by end of a cost edge: where its message starts

	linked        []core.ID // the nodes of the component at hand that have cost edges, in the next sweep's order
	direction     core.ID   // 1 if that order ascends, or -1
	activeCliques []*clique
	from, share   []graph.Cost
	live          []int32
}

const (
	scaleBits  = 36                   // leaves room below for halves, and above for sums
	maxMessage = 1 << (scaleBits + 2) // keeps messages to forbidden options from growing without end
)

func (r *relaxation) prepare(nodes []core.ID) {
	shift := scaleBits - bits.Len64(uint64(r.ceiling))
	r.up, r.down = max(shift, 0), max(-shift, 0)
	r.findColours(&r.model, nodes)
	r.cover.find(&r.model, nodes)
	r.beliefs, r.inbox = mem.Sized(r.beliefs, len(r.own)), mem.Sized(r.inbox, len(r.core.CostEdges))
	size := int32(0)
	for _, x := range nodes {
		for e := r.core.Nodes[x].FirstEdge; e != core.None; e = r.core.CostEdges[e].Next {
			r.inbox[e] = size
			size += int32(r.core.Nodes[x].Options)
		}
	}
	r.messages = mem.Zeroed(r.messages, int(size))
}

// scaled rounds down, as a lower bound must.
func (r *relaxation) scaled(c graph.Cost) graph.Cost { return min(c, r.ceiling) << r.up >> r.down }

// unscaled rounds up, since true costs are whole.
func (r *relaxation) unscaled(c graph.Cost) graph.Cost {
	return min((max(c, 0)+1<<r.up-1)>>r.up, r.ceiling>>r.down+1) << r.down
}

func (r *relaxation) beliefsOf(x core.ID) []graph.Cost { return r.beliefs[r.vars[x].at:r.vars[x].end] }

// bound returns a lower bound for one component, and kills the options that would take it to limit. It stops when
// sweeps no longer close a fair share of the gap.
func (r *relaxation) bound(nodes []core.ID, limit graph.Cost, patience graph.Cost) graph.Cost {
	r.collect(nodes)
	best, slack := graph.Cost(0), graph.Inf
	for sweep := 0; ; sweep++ {
		total, ok := r.sweep(nodes, slack)
		if r.meter.Err != nil {
			return r.unscaled(best)
		}
		if !ok || r.unscaled(total) >= limit {
			return limit
		}
		slack = r.scaled(limit-1) - total
		if sweep > 0 && (total-best <= (r.scaled(limit)-total)/patience || r.meter.Spent > r.end) {
			for _, x := range nodes {
				r.prune(x, slack)
			}
			return r.unscaled(max(total, best))
		}
		best = total
	}
}

// collect lists the cost edges and cliques of a component, and works out its beliefs.
func (r *relaxation) collect(nodes []core.ID) {
	r.linked, r.activeCliques = r.linked[:0], r.activeCliques[:0]
	for _, x := range nodes {
		beliefs := r.beliefsOf(x)
		r.vars[x].seen = true
		for o, c := range r.costsOf(x) {
			beliefs[o] = r.scaled(c)
		}
		for e := r.core.Nodes[x].FirstEdge; e != core.None; e = r.core.CostEdges[e].Next {
			if r.vars[r.core.CostEdges[e].To].active {
				addTo(beliefs, r.messages[r.inbox[e]:], 1)
			}
		}
		if r.hasCostEdge(x) {
			r.linked = append(r.linked, x)
		}
	}
	slices.Sort(r.linked)
	r.direction = 1
	r.meter.Spend(2 * len(r.members))
	for i := range r.cliques {
		q, inside := &r.cliques[i], 0
		for _, x := range r.members[q.start:q.end] {
			if r.vars[x].seen {
				inside++
			}
		}
		if inside > 1 {
			r.activeCliques = append(r.activeCliques, q)
			r.addMultipliers(q, &q.multipliers)
		}
	}
	for _, x := range nodes {
		r.vars[x].seen = false
	}
}

func addTo(costs, more []graph.Cost, sign graph.Cost) {
	for o := range costs {
		costs[o] += sign * more[o]
	}
}

// sweep improves each cost edge and clique in turn, and returns the bound, or false if there is no answer.
func (r *relaxation) sweep(nodes []core.ID, slack graph.Cost) (total graph.Cost, ok bool) {
	for _, x := range r.linked {
		if !r.meter.Running() || !r.relay(x, slack) {
			return 0, false
		}
	}
	for _, q := range r.activeCliques {
		if !r.meter.Running() || !r.match(q) {
			return 0, false
		}
		for _, multiplier := range q.multipliers[:r.count] {
			total -= multiplier
		}
	}
	r.direction = -r.direction
	slices.Reverse(r.linked)
	slices.Reverse(r.activeCliques)
	for _, x := range nodes {
		if r.vars[x].size == 0 {
			return 0, false
		}
		total += r.beliefsOf(x)[r.leastBelief(x)]
	}
	return total, true
}

// leastBelief returns the option of x that is alive and has the least belief.
func (r *relaxation) leastBelief(x core.ID) graph.Option {
	best, least := 0, graph.Inf
	alive := r.aliveOf(x)
	for o, b := range r.beliefsOf(x) {
		if alive[o] && b < least {
			best, least = o, b
		}
	}
	r.meter.Spend(2 * len(alive))
	return graph.Option(best)
}

// prune kills the options of x that would raise the bound by more than slack, and returns its least belief.
func (r *relaxation) prune(x core.ID, slack graph.Cost) graph.Cost {
	beliefs := r.beliefsOf(x)
	least := beliefs[r.leastBelief(x)]
	for o, b := range beliefs {
		if b-least > slack {
			r.kill(x, graph.Option(o))
		}
	}
	return least
}
