package search

import (
	"cmp"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// A Recolourer satisfies broken affinities, preferences and priced relations, the heaviest first. It moves a node to
// the register that it wants, and the neighbours in its way to free registers or to the one that it left, which makes a
// Kempe swap. A run moves whole, since each of its nodes is then in the way of the next. The other ends of the cost
// edges that this breaks follow, until the whole change saves something or is given up. It never spills a node.
type Recolourer struct {
	core   *core.Core
	meter  *work.Meter
	depth  *depthLimits
	queue  core.Buckets[goal]
	failed []graph.Mask // by node: where this pass has tried in vain to move it, as many goals may ask the same

	// The change being tried.
	locked      []bool       // by node: the change has moved it, or needs it where it is
	log         []assignment // the options that the locked nodes had before
	newlyBroken []loss       // on the edges of the nodes that it has moved
	lost        graph.Cost   // on edges whose far ends could not follow
	gained      graph.Cost   // what it has saved, before any loss
	delta       graph.Cost   // what it adds to the cost
	limit       int64        // the value of meter.Spent at which it is given up
}

// A goal is a cost edge that charges something, or a preference that is not met.
type goal struct {
	index      int32 // into Core.CostEdges or Core.Terms
	preference bool
}

// A loss is what a change has added to the cost of an edge.
type loss struct {
	edge core.EdgeID
	cost graph.Cost
}

type assignment struct {
	x      core.ID
	option graph.Option
}

// A Depth says how hard one pass of recolouring tries.
type Depth uint8

// The depths.
const (
	Quick      Depth = iota // short changes
	Deep                    // longer changes
	Wide                    // also moves both ends to a third register, and accepts changes that save nothing
	exhaustive              // Wide, with longer changes
)

// A depthLimits trades the time of one change against the chance that it pays.
type depthLimits struct {
	workPerChange int64
	wide          bool
}

var depths = [...]depthLimits{
	Quick:      {workPerChange: 2000},
	Deep:       {workPerChange: 4000},
	Wide:       {workPerChange: 1500, wide: true},
	exhaustive: {workPerChange: 4000, wide: true},
}

// Pass goes once through what is broken in c.Choice, or as far as the budget allows.
func (r *Recolourer) Pass(c *core.Core, meter *work.Meter, depth Depth, budget int64) {
	r.core, r.meter = c, meter
	r.depth = &depths[depth]
	r.gatherGoals()
	if r.queue.Empty() {
		return
	}
	r.locked, r.failed = mem.Zeroed(r.locked, len(c.Nodes)), mem.Zeroed(r.failed, len(c.Nodes))
	for end := meter.Spent + budget; !r.queue.Empty() && meter.Spent < end && meter.Running(); {
		if g := r.queue.PopHeaviest(); g.preference {
			term := &c.Terms[g.index]
			r.try(assignment{x: core.None}, assignment{term.Node, term.Option})
		} else {
			r.satisfyEdge(core.EdgeID(g.index))
		}
	}
}

// gatherGoals queues all that is broken, but for what the core was told to treat as a hint.
func (r *Recolourer) gatherGoals() {
	c := r.core
	r.queue.Reset()
	r.meter.Spend(len(c.CostEdges) + len(c.Terms))
	for e := core.EdgeID(0); int(e) < len(c.CostEdges); e += 2 {
		if cost := r.charged(e); cost > c.MinWeight && r.movable(e) {
			r.queue.Push(goal{index: int32(e)}, cost)
		}
	}
	for i, t := range c.Terms {
		if -t.Cost > c.MinWeight && c.Choice[t.Node] != t.Option {
			r.queue.Push(goal{index: int32(i), preference: true}, -t.Cost)
		}
	}
}

// charged returns what e charges for the present choices.
func (r *Recolourer) charged(e core.EdgeID) graph.Cost {
	c := r.core
	return c.EdgeCost(e, c.Choice[c.From(e)], c.Choice[c.CostEdges[e].To])
}

// movable reports whether recolouring works on e. The dense edges of a general problem are left to annealing.
func (r *Recolourer) movable(e core.EdgeID) bool {
	return !r.core.CostEdges[e].Dense() || r.core.JoinsRegisters(e)
}

// answer returns the option at the near end of e that suits it best when the far end takes theirs.
func (r *Recolourer) answer(e core.EdgeID, theirs graph.Option) graph.Option {
	c := r.core
	if edge := &c.CostEdges[e]; !edge.Dense() {
		return c.SameRegister(edge, theirs)
	}
	x := c.From(e)
	best := r.cheapestAnswers(e, theirs, c.Nodes[x].Allowed)
	if best.Has(c.Choice[x]) {
		return c.Choice[x]
	}
	r.meter.Spend(len(c.InterferencesOf(x)))
	return cmp.Or(best&c.Free(x), best).First()
}

// cheapestAnswers returns those of the registers that dense edge e charges least, when its far end takes theirs.
func (r *Recolourer) cheapestAnswers(e core.EdgeID, theirs graph.Option, registers graph.Mask) (best graph.Mask) {
	line, step := r.core.Line(e, theirs)
	r.meter.Spend(registers.Len())
	for least := graph.Inf; registers != 0; registers &= registers - 1 {
		o := registers.First()
		if cell := line[int(o)*step]; cell < least {
			least, best = cell, graph.MaskOf(o)
		} else if cell == least {
			best |= graph.MaskOf(o)
		}
	}
	return best
}

// satisfyEdge tries to move either end to suit the other, and then to move both.
func (r *Recolourer) satisfyEdge(e core.EdgeID) {
	c := r.core
	x, y := c.From(e), c.CostEdges[e].To
	r.try(assignment{y, c.Choice[y]}, assignment{x, r.answer(e, c.Choice[y])})
	r.try(assignment{x, c.Choice[x]}, assignment{y, r.answer(e.Reverse(), c.Choice[x])})
	if !r.depth.wide {
		return
	}
	for m := c.Nodes[y].Allowed; m != 0 && r.charged(e) > 0; m &= m - 1 {
		r.try(assignment{y, m.First()}, assignment{x, r.answer(e, m.First())})
	}
}

// try makes two assignments, of which the first may be to no node, and keeps the change if it pays.
func (r *Recolourer) try(first, second assignment) {
	if untried := r.core.Nodes[second.x].Allowed &^ r.failed[second.x]; !untried.Has(second.option) ||
		r.core.Choice[second.x] == second.option {
		return
	}
	r.log, r.newlyBroken = r.log[:0], r.newlyBroken[:0]
	r.delta = 0
	r.gained, r.lost = 0, 0
	r.limit = r.meter.Spent + r.depth.workPerChange
	ok := (first.x == core.None || r.push(first.x, first.option)) && r.push(second.x, second.option)
	if ok {
		r.pullPartners()
	}
	if !ok || r.delta > 0 || r.delta == 0 && !r.depth.wide {
		r.undo(0)
		if !r.depth.wide { // which tries the same register with other partners
			r.failed[second.x] |= graph.MaskOf(second.option)
		}
		return
	}
	for _, old := range r.log {
		r.locked[old.x] = false
	}
}

// mayPay reports whether the change has gained more than it has lost for good.
func (r *Recolourer) mayPay() bool { return r.gained > r.lost }

// pullPartners moves the far ends of the edges that the change has broken, the heaviest first, until it pays or no
// longer can.
func (r *Recolourer) pullPartners() {
	c := r.core
	for r.delta >= 0 && len(r.newlyBroken) > 0 && r.mayPay() && r.meter.Spent < r.limit {
		heaviest := 0
		for i, l := range r.newlyBroken {
			if l.cost > r.newlyBroken[heaviest].cost {
				heaviest = i
			}
		}
		l, last := r.newlyBroken[heaviest], len(r.newlyBroken)-1
		r.meter.Spend(last)
		r.newlyBroken[heaviest] = r.newlyBroken[last]
		r.newlyBroken = r.newlyBroken[:last]
		y := c.CostEdges[l.edge].To
		if o := r.answer(l.edge.Reverse(), c.Choice[c.From(l.edge)]); o != c.Choice[y] && !r.push(y, o) {
			r.lost = r.lost.Plus(l.cost)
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
	delta, gained := r.delta, r.gained
	ok := r.set(x, o)
	for i := logged; ok && i < len(r.log); i++ {
		ok = (r.mayPay() || r.depth.wide) && r.clearWay(r.log[i])
	}
	if !ok {
		r.undo(logged)
		r.newlyBroken = r.newlyBroken[:broken]
		r.delta, r.gained = delta, gained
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
		if edge := &c.CostEdges[e]; !edge.Dense() && edge.Weight > gain {
			if o := c.SameRegister(edge, c.Choice[edge.To]); free.Has(o) {
				best, gain = o, edge.Weight
			}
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
	before, after := r.ownCosts(x, old, o)
	r.gained = r.gained.Plus(before - after) // a preference cannot follow, so its loss is for good
	for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		y := c.CostEdges[e].To
		was, is := c.EdgeCost(e, old, c.Choice[y]), c.EdgeCost(e, o, c.Choice[y])
		before, after = before.Plus(was), after.Plus(is)
		switch {
		case is > was && r.movable(e):
			r.newlyBroken = append(r.newlyBroken, loss{e, is - was})
		case is < was && (!r.locked[y] || len(r.log) <= 2): // and does not just undo a loss
			r.gained = r.gained.Plus(was - is)
		}
		r.meter.Spend(4)
	}
	r.delta += after - before
	return max(after, before, r.delta, -r.delta) < graph.Inf/2
}

// ownCosts returns what x pays for its old option and for its new register, edges aside.
func (r *Recolourer) ownCosts(x core.ID, old, o graph.Option) (before, after graph.Cost) {
	c := r.core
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
	return before, after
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
