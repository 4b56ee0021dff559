package search

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// A Recolourer satisfies broken affinities and preferences, the heaviest first. It moves a node to the register that
// it wants, and the neighbours in its way to free registers or to the one that it left, which makes a Kempe swap. The
// other ends of the affinities that this breaks then follow, until the whole change saves something or is given up. It
// never spills a node.
type Recolourer struct {
	core  *core.Core
	meter *work.Meter
	depth *depthLimits
	queue core.Buckets[goal]

	// The change being tried.
	locked      []bool        // by node: the change has moved it, or needs it where it is
	log         []assignment  // the options that the locked nodes had before
	newlyBroken []core.EdgeID // from the nodes that it has moved
	delta       graph.Cost    // what it adds to the cost
	limit       int64         // the value of meter.Spent at which it is given up
}

// A goal is an affinity or a preference that is not met.
type goal struct {
	index      int32 // into Core.CostEdges or Core.Terms
	preference bool
}

type assignment struct {
	x      core.ID
	option graph.Option
}

// A Depth says how hard one pass of recolouring tries.
type Depth uint8

// The depths.
const (
	Quick      Depth = iota // short changes, for the heaviest goals
	Deep                    // longer changes, for nearly all
	Wide                    // also moves both ends to a third register, and accepts changes that save nothing
	exhaustive              // Wide for every goal
)

// A depthLimits trades the time of a pass against the goals that it meets.
type depthLimits struct {
	workPerChange int64
	shareBits     int // a goal that weighs less than 2^-shareBits of all the goals together is left
	wide          bool
}

var depths = [...]depthLimits{
	Quick:      {workPerChange: 1000, shareBits: 10},
	Deep:       {workPerChange: 3000, shareBits: 20},
	Wide:       {workPerChange: 1500, shareBits: 12, wide: true},
	exhaustive: {workPerChange: 4000, shareBits: 62, wide: true},
}

// Pass goes once through what is broken in c.Choice, or as far as the budget allows.
func (r *Recolourer) Pass(c *core.Core, meter *work.Meter, depth Depth, budget int64) {
	r.core, r.meter = c, meter
	r.depth = &depths[depth]
	minWeight := graph.Cost(0)
	if depth == Quick {
		minWeight = 2 * c.MinWeight
	}
	least := r.gatherGoals(minWeight) >> r.depth.shareBits
	if r.queue.Empty() {
		return
	}
	r.locked = mem.Zeroed(r.locked, len(c.Nodes))
	end := meter.Spent + budget
	for !r.queue.Empty() && meter.Spent < end && meter.Running() {
		var weight graph.Cost
		if g := r.queue.PopHeaviest(); g.preference {
			term := c.Terms[g.index]
			weight = -term.Cost
			r.try(assignment{x: core.None}, assignment{term.Node, term.Option}, weight)
		} else {
			weight = c.CostEdges[g.index].Weight
			r.satisfyAffinity(core.EdgeID(g.index))
		}
		if weight < least {
			break
		}
	}
}

// gatherGoals queues all that is broken and heavy enough, and returns its weight.
func (r *Recolourer) gatherGoals(minWeight graph.Cost) (total graph.Cost) {
	c := r.core
	r.queue.Reset()
	r.meter.Spend(len(c.CostEdges) + len(c.Terms))
	for e := core.EdgeID(0); int(e) < len(c.CostEdges); e += 2 {
		if edge := &c.CostEdges[e]; edge.Weight >= minWeight && !edge.Dense() && r.wanted(edge) != c.Choice[c.From(e)] {
			r.queue.Push(goal{index: int32(e)}, edge.Weight)
			total = core.Sum(total, edge.Weight)
		}
	}
	for i, t := range c.Terms {
		if t.Cost < -minWeight && c.Choice[t.Node] != t.Option {
			r.queue.Push(goal{index: int32(i), preference: true}, -t.Cost)
			total = core.Sum(total, -t.Cost)
		}
	}
	return total
}

// wanted returns the option at the near end of an affinity that would satisfy it.
func (r *Recolourer) wanted(edge *core.CostEdge) graph.Option {
	return r.core.SameRegister(edge, r.core.Choice[edge.To])
}

// satisfyAffinity tries to move either end to the other, and then both to a third register.
func (r *Recolourer) satisfyAffinity(e core.EdgeID) {
	c := r.core
	edge, back := &c.CostEdges[e], &c.CostEdges[e.Reverse()]
	x, y := back.To, edge.To
	r.try(assignment{y, c.Choice[y]}, assignment{x, r.wanted(edge)}, edge.Weight)
	r.try(assignment{x, c.Choice[x]}, assignment{y, r.wanted(back)}, edge.Weight)
	if !r.depth.wide {
		return
	}
	for m := c.Nodes[y].Allowed; m != 0 && r.wanted(edge) != c.Choice[x]; m &= m - 1 {
		r.try(assignment{y, m.First()}, assignment{x, c.SameRegister(edge, m.First())}, edge.Weight)
	}
}

// try makes two assignments, of which the first may be to no node, for the sake of a goal of the given weight. It
// keeps the change if that pays.
func (r *Recolourer) try(first, second assignment, weight graph.Cost) {
	if !r.core.Nodes[second.x].Allowed.Has(second.option) || r.core.Choice[second.x] == second.option {
		return
	}
	r.log, r.newlyBroken = r.log[:0], r.newlyBroken[:0]
	r.delta = 0
	r.limit = r.meter.Spent + r.depth.workPerChange
	ok := (first.x == core.None || r.push(first.x, first.option)) && r.push(second.x, second.option)
	if ok {
		r.pullPartners(weight)
	}
	if !ok || r.delta > 0 || r.delta == 0 && !r.depth.wide {
		r.undo(0)
		return
	}
	for _, old := range r.log {
		r.locked[old.x] = false
	}
}

// pullPartners moves the far ends of the affinities that the change has broken, the heaviest first, until it pays or
// has lost more for good than it set out to gain.
func (r *Recolourer) pullPartners(gain graph.Cost) {
	edges := r.core.CostEdges
	for r.delta >= 0 && len(r.newlyBroken) > 0 && gain >= 0 && r.meter.Spent < r.limit {
		heaviest := 0
		for i, e := range r.newlyBroken {
			if edges[e].Weight > edges[r.newlyBroken[heaviest]].Weight {
				heaviest = i
			}
		}
		e, last := r.newlyBroken[heaviest], len(r.newlyBroken)-1
		r.meter.Spend(last)
		r.newlyBroken[heaviest] = r.newlyBroken[last]
		r.newlyBroken = r.newlyBroken[:last]
		y, back := edges[e].To, &edges[e.Reverse()]
		if o := r.wanted(back); o != r.core.Choice[y] && !r.push(y, o) {
			gain -= back.Weight
		}
	}
}

// push moves x to o, and moves on whatever is then in the way. If that fails it changes nothing.
func (r *Recolourer) push(x core.ID, o graph.Option) bool {
	if r.locked[x] || !r.core.Nodes[x].Allowed.Has(o) {
		return false
	}
	if r.core.Choice[x] == o {
		r.lock(x)
		return true
	}
	logged, broken := len(r.log), len(r.newlyBroken)
	delta := r.delta
	ok := r.set(x, o)
	for i := logged; ok && i < len(r.log); i++ {
		ok = r.clearWay(r.log[i])
	}
	if !ok {
		r.undo(logged)
		r.newlyBroken = r.newlyBroken[:broken]
		r.delta = delta
	}
	return ok
}

// clearWay moves the neighbours that clash with a node, which has just left the option given.
func (r *Recolourer) clearWay(left assignment) bool {
	c := r.core
	neighbours, now := c.InterferencesOf(left.x), c.Choice[left.x]
	if !r.afford(len(neighbours)) {
		return false
	}
	for _, n := range neighbours {
		if !c.Relations[n.Relation].Blocks(c.Choice[n.To]).Has(now) {
			continue
		}
		if r.locked[n.To] || !r.afford(len(c.InterferencesOf(n.To))) {
			return false
		}
		o := r.alternative(n.To, c.Relations[n.Relation.Reverse()].Blocks(left.option))
		if o == graph.Spill || !r.set(n.To, o) {
			return false
		}
	}
	return true
}

// afford spends the work of scanning so many edges, unless the change has too little left.
func (r *Recolourer) afford(edges int) bool {
	if r.meter.Spent+int64(edges) > r.limit {
		return false
	}
	r.meter.Spend(edges + 8)
	return true
}

// alternative returns another register for x: a free one that it likes, or else the vacated one, or else any that no
// locked node has.
func (r *Recolourer) alternative(x core.ID, vacated graph.Mask) graph.Option {
	c := r.core
	free, open := c.Nodes[x].Allowed, c.Nodes[x].Allowed
	for _, n := range c.InterferencesOf(x) {
		blocked := c.Relations[n.Relation].Blocks(c.Choice[n.To])
		free &^= blocked
		if r.locked[n.To] {
			open &^= blocked
		}
	}
	if free != 0 {
		open = free
	}
	if open&vacated != 0 {
		open &= vacated
	}
	best, gain := open.First(), graph.Cost(0)
	for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		if edge := &c.CostEdges[e]; !edge.Dense() && edge.Weight > gain && free.Has(r.wanted(edge)) {
			best, gain = r.wanted(edge), edge.Weight
		}
	}
	for i := c.Nodes[x].FirstTerm; i != core.None; i = c.Terms[i].Next {
		if t := &c.Terms[i]; -t.Cost > gain && free.Has(t.Option) {
			best, gain = t.Option, -t.Cost
		}
	}
	return best
}

// set moves x alone, and prices that. It reports false if a dense edge forbids it, or the sum grows too large to trust.
func (r *Recolourer) set(x core.ID, o graph.Option) bool {
	c := r.core
	old := c.Choice[x]
	r.lock(x)
	c.Choice[x] = o
	var before, after graph.Cost
	if old == graph.Spill {
		before = c.Nodes[x].Spill
	}
	for i := c.Nodes[x].FirstTerm; i != core.None; i = c.Terms[i].Next {
		switch t := &c.Terms[i]; t.Option {
		case old:
			before = before.Plus(t.Cost)
		case o:
			after = after.Plus(t.Cost)
		}
		r.meter.Spend(1)
	}
	for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		theirs := c.Choice[c.CostEdges[e].To]
		was, is := c.EdgeCost(e, old, theirs), c.EdgeCost(e, o, theirs)
		before, after = before.Plus(was), after.Plus(is)
		if is > was && !c.CostEdges[e].Dense() {
			r.newlyBroken = append(r.newlyBroken, e)
		}
		r.meter.Spend(4)
	}
	r.delta += after - before
	return max(after, before, r.delta, -r.delta) < graph.Inf/2
}

func (r *Recolourer) lock(x core.ID) {
	r.log = append(r.log, assignment{x, r.core.Choice[x]})
	r.locked[x] = true
}

// undo takes back the change from an index of its log onward.
func (r *Recolourer) undo(start int) {
	for _, old := range r.log[start:] {
		r.core.Choice[old.x], r.locked[old.x] = old.option, false
	}
	r.log = r.log[:start]
}
