package search

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// A Recolourer mends broken affinities and preferences, the heaviest first. It moves a node to the register that it
// wants, and the neighbours in its way to free registers or to the one that it left, which makes a Kempe swap. Partners
// that this tears it from follow it, until the whole change saves something or is given up. It never spills a node.
type Recolourer struct {
	*core.Core
	meter  *work.Meter
	queue  core.Buckets[complaint]
	locked []bool // moved or held by the change being tried
	log    []change
	torn   []core.TieID
	delta  graph.Cost
	limit  int64 // for the change being tried
}

// A complaint is a tie, or the complement of an index of a term.
type complaint int32

type change struct {
	x   core.ID
	old graph.Option
}

// A Zeal says how hard one pass tries.
type Zeal struct {
	Work, WorkEach int64      // in all, and for one change
	Share          int        // what weighs less than 2^-Share of all that is broken is left
	Trifle         graph.Cost // and what weighs less than this
	Wide           bool       // also move both ends to a third register, and accept changes that save nothing
}

// Pass goes once through what is broken in c.Choice, and returns what it saved.
func (r *Recolourer) Pass(c *core.Core, meter *work.Meter, zeal Zeal) (saved graph.Cost) {
	r.Core, r.meter = c, meter
	end, least := meter.Spent+zeal.Work, r.gather(zeal.Trifle)>>zeal.Share
	if r.queue.Empty() {
		return 0
	}
	r.locked = mem.Zeroed(r.locked, len(c.Nodes))
	for !r.queue.Empty() && meter.Spent < end && meter.Running() {
		var weight graph.Cost
		if i := r.queue.PopHeaviest(); i >= 0 {
			weight = c.Ties[i].Weight
			saved += r.mendTie(core.TieID(i), zeal)
		} else {
			term := c.Terms[^i]
			weight = -term.Cost
			saved += r.try(change{core.None, 0}, change{term.Node, term.Option}, weight, zeal)
		}
		if weight < least {
			break
		}
	}
	return saved
}

// gather queues all that is broken and no trifle, and returns its weight.
func (r *Recolourer) gather(trifle graph.Cost) (total graph.Cost) {
	r.queue.Reset()
	r.meter.Spend(len(r.Ties) + len(r.Terms))
	for t := 0; t < len(r.Ties); t += 2 {
		if tie := &r.Ties[t]; tie.Weight >= trifle && !tie.Dense() && r.mate(tie) != r.Choice[r.Ties[t+1].To] {
			r.queue.Push(complaint(t), tie.Weight)
			total = core.Sum(total, tie.Weight)
		}
	}
	for i, t := range r.Terms {
		if t.Cost < -trifle && r.Choice[t.Node] != t.Option {
			r.queue.Push(^complaint(i), -t.Cost)
			total = core.Sum(total, -t.Cost)
		}
	}
	return total
}

// mate returns the option at the near end of an affinity that would satisfy it.
func (r *Recolourer) mate(tie *core.Tie) graph.Option {
	return r.Relations[tie.Relation].Mate(r.Choice[tie.To])
}

func (r *Recolourer) mendTie(t core.TieID, zeal Zeal) graph.Cost {
	tie, back := &r.Ties[t], &r.Ties[t.Reverse()]
	x, y := back.To, tie.To
	saved := r.try(change{y, r.Choice[y]}, change{x, r.mate(tie)}, tie.Weight, zeal)
	saved += r.try(change{x, r.Choice[x]}, change{y, r.mate(back)}, tie.Weight, zeal)
	if zeal.Wide {
		for m := r.Nodes[y].Allowed; m != 0 && r.mate(tie) != r.Choice[x]; m &= m - 1 {
			saved += r.try(change{y, m.First()}, change{x, r.Relations[tie.Relation].Mate(m.First())}, tie.Weight, zeal)
		}
	}
	return saved
}

// try gives two nodes the options named, of which the first may be none, and returns what that saved.
func (r *Recolourer) try(first, second change, weight graph.Cost, zeal Zeal) graph.Cost {
	if !r.Nodes[second.x].Allowed.Has(second.old) || r.Choice[second.x] == second.old {
		return 0
	}
	r.log, r.torn, r.delta, r.limit = r.log[:0], r.torn[:0], 0, r.meter.Spent+zeal.WorkEach
	ok := (first.x == core.None || r.push(first.x, first.old)) && r.push(second.x, second.old)
	if ok {
		r.gatherPartners(weight)
	}
	if !ok || r.delta > 0 || r.delta == 0 && !zeal.Wide {
		r.undo(0)
		return 0
	}
	for _, c := range r.log {
		r.locked[c.x] = false
	}
	return -r.delta
}

// gatherPartners moves the far ends of torn ties, the heaviest first, until the change pays or has lost more for good
// than it set out to gain.
func (r *Recolourer) gatherPartners(gain graph.Cost) {
	for r.delta >= 0 && len(r.torn) > 0 && gain >= 0 && r.meter.Spent < r.limit {
		heaviest := 0
		for i, t := range r.torn {
			if r.Ties[t].Weight > r.Ties[r.torn[heaviest]].Weight {
				heaviest = i
			}
		}
		t, last := r.torn[heaviest], len(r.torn)-1
		r.meter.Spend(last)
		r.torn[heaviest], r.torn = r.torn[last], r.torn[:last]
		y, back := r.Ties[t].To, &r.Ties[t.Reverse()]
		if o := r.mate(back); o != r.Choice[y] && !r.push(y, o) {
			gain -= back.Weight
		}
	}
}

// push moves x to o, and moves on whatever is then in the way. If that fails it changes nothing.
func (r *Recolourer) push(x core.ID, o graph.Option) bool {
	start, delta, torn := len(r.log), r.delta, len(r.torn)
	if r.locked[x] || !r.Nodes[x].Allowed.Has(o) {
		return false
	}
	if r.Choice[x] == o {
		r.log, r.locked[x] = append(r.log, change{x, o}), true
		return true
	}
	ok := r.set(x, o)
	for i := start; ok && i < len(r.log); i++ {
		ok = r.clearWay(r.log[i])
	}
	if !ok {
		r.undo(start)
		r.delta, r.torn = delta, r.torn[:torn]
	}
	return ok
}

func (r *Recolourer) clearWay(moved change) bool {
	arcs, now := r.ArcsOf(moved.x), r.Choice[moved.x]
	if !r.afford(len(arcs)) {
		return false
	}
	for _, a := range arcs {
		if !r.Relations[a.Relation].Blocks(r.Choice[a.To]).Has(now) {
			continue
		}
		if r.locked[a.To] || !r.afford(len(r.ArcsOf(a.To))) {
			return false
		}
		o := r.refuge(a.To, r.Relations[a.Relation.Reverse()].Blocks(moved.old))
		if o == graph.Spill || !r.set(a.To, o) {
			return false
		}
	}
	return true
}

func (r *Recolourer) afford(work int) bool {
	if r.meter.Spent+int64(work) > r.limit {
		return false
	}
	r.meter.Spend(work + 8)
	return true
}

// refuge returns a register for x to flee to: a free one that it likes, or else the vacated one, or else any that no
// locked node has.
func (r *Recolourer) refuge(x core.ID, vacated graph.Mask) graph.Option {
	free, open := r.Nodes[x].Allowed, r.Nodes[x].Allowed
	for _, a := range r.ArcsOf(x) {
		blocked := r.Relations[a.Relation].Blocks(r.Choice[a.To])
		if free &^= blocked; r.locked[a.To] {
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
	for t := r.Nodes[x].Ties; t != core.None; t = r.Ties[t].Next {
		if tie := &r.Ties[t]; !tie.Dense() && tie.Weight > gain && free.Has(r.mate(tie)) {
			best, gain = r.mate(tie), tie.Weight
		}
	}
	for i := r.Nodes[x].Terms; i != core.None; i = r.Terms[i].Next {
		if t := &r.Terms[i]; -t.Cost > gain && free.Has(t.Option) {
			best, gain = t.Option, -t.Cost
		}
	}
	return best
}

// set moves x alone, and prices that. It reports false if a dense edge forbids it, or the sum grows too large to trust.
func (r *Recolourer) set(x core.ID, o graph.Option) bool {
	old := r.Choice[x]
	r.log, r.locked[x], r.Choice[x] = append(r.log, change{x, old}), true, o
	var before, after graph.Cost
	if old == graph.Spill {
		before = r.Nodes[x].Spill
	}
	for i := r.Nodes[x].Terms; i != core.None; i = r.Terms[i].Next {
		switch t := &r.Terms[i]; t.Option {
		case old:
			before = before.Plus(t.Cost)
		case o:
			after = after.Plus(t.Cost)
		}
		r.meter.Spend(1)
	}
	for t := r.Nodes[x].Ties; t != core.None; t = r.Ties[t].Next {
		theirs := r.Choice[r.Ties[t].To]
		was, is := r.Ask(t, old, theirs), r.Ask(t, o, theirs)
		before, after = before.Plus(was), after.Plus(is)
		if is > was && !r.Ties[t].Dense() {
			r.torn = append(r.torn, t)
		}
		r.meter.Spend(4)
	}
	r.delta += after - before
	return max(after, before, r.delta, -r.delta) < graph.Inf/2
}

func (r *Recolourer) undo(start int) {
	for _, c := range r.log[start:] {
		r.Choice[c.x], r.locked[c.x] = c.old, false
	}
	r.log = r.log[:start]
}
