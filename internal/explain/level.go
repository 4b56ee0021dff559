package explain

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A site is a moment in the function. It is the same at every level, and can be a row of the page.
type site struct {
	block ir.Block
	inst  ir.Inst
	phase phase
	edge  ir.Edge // if the phase is onEdge
}

type phase uint8

const (
	atLabel    phase = iota // the block begins
	beforeInst              // the edits before the instruction run
	atInst
	onEdge // the edits of an edge run, after the block's last instruction
)

// A liveSet is where the live values are, ordered by value and then by place.
type liveSet []check.Location

// A point is what one level does at a site.
type point struct {
	site
	edits         []ir.Edit
	before, after liveSet
}

// A level is one allocation of the function, with what it is charged for.
type level struct {
	regalloc.Result
	*flow
	machine   *machine.Machine
	locations *check.Locations // nil if there are too many, and then no value counts as live
	unsaved   target.RegSet    // the callee-saved registers that it leaves alone

	charges  []*charge
	mostLive []int // by block
}

func newLevel(m *machine.Machine, fl *flow, r *regalloc.Result, locate bool) (*level, error) {
	l := &level{Result: *r, flow: fl, machine: m, mostLive: make([]int, fl.f.NumBlocks())}
	if locate {
		locations, err := check.Locate(m.Target, &r.Allocation)
		if err != nil {
			return nil, err
		}
		l.locations, l.Edits = locations, locations.NamedEdits()
	}
	saved := l.Saved
	for _, e := range l.Edits {
		if e.Role == ir.Save {
			saved.Add(e.From.Reg())
		}
	}
	l.unsaved = m.Saved().Minus(saved)
	l.findCharges()
	return l, nil
}

// points returns the sites of b in the order in which they run, and then one for each edge that leaves it.
func (l *level) points(b ir.Block) (inBlock, edges []point) {
	first, end := l.f.Insts(b)
	var liveOut liveSet
	var beforeJump []ir.Edit
	for e, endEdge := l.f.Edges(b); e < endEdge; e++ {
		p := point{site: site{b, end - 1, onEdge, e}, edits: l.EditsOn(e), after: l.liveOn(e)}
		if l.f.Site(e) == ir.BeforeLast {
			beforeJump, p.edits = p.edits, nil
		}
		p.before = check.Before(p.edits, p.after)
		edges = append(edges, p)
		liveOut = append(liveOut, p.before...)
	}
	slices.SortFunc(liveOut, func(x, y check.Location) int {
		return cmp.Or(cmp.Compare(x.Value, y.Value), cmp.Compare(x.Place, y.Place))
	})

	inBlock = make([]point, 1+2*(end-first))
	after := slices.Compact(liveOut)
	for k, live := range slices.Backward(l.liveIn(b)) {
		i := first + ir.Inst(k)
		edits := l.EditsBefore(i)
		if i == end-1 {
			edits = slices.Concat(edits, beforeJump)
		}
		before := check.Before(edits, live)
		inBlock[2*k+1] = point{site{block: b, inst: i, phase: beforeInst}, edits, before, live}
		inBlock[2*k+2] = point{site{block: b, inst: i, phase: atInst}, nil, live, after}
		after = before
	}
	inBlock[0] = point{site{block: b, inst: first, phase: atLabel}, nil, after, after}
	return inBlock, edges
}

func (l *level) liveOn(e ir.Edge) liveSet {
	if l.locations == nil {
		return nil
	}
	return l.locations.OnEdge(e)
}

func (l *level) liveIn(b ir.Block) [][]check.Location {
	if l.locations == nil {
		first, end := l.f.Insts(b)
		return make([][]check.Location, end-first)
	}
	return l.locations.Block(b)
}

// places returns those of the operands of i: its defs, then its uses.
func (l *level) places(i ir.Inst) []ir.Place {
	return l.Places[l.f.FirstOperand(i):][:len(l.f.Operands(i))]
}

// valueOf returns the value in the place of operand k of i, which is another operand's if the two have commuted.
func (l *level) valueOf(i ir.Inst, k int) ir.Value {
	if use := k - len(l.f.Defs(i)); use >= 0 {
		return l.UsedValue(i, use)
	}
	return l.f.Defs(i)[k].Value
}

// slots returns the places on the stack.
func (live liveSet) slots() (slots []ir.Place) {
	for _, at := range live {
		if at.Place.IsStack() {
			slots = append(slots, at.Place)
		}
	}
	return slots
}

// waiting returns a location for each slot whose value is in no register. Copies share a slot, and count once.
func (live liveSet) waiting() (waiting liveSet) {
	var alsoInRegister []ir.Place
	inRegister := ir.Value(-1)
	for _, at := range live { // a value's registers come before its slots
		switch {
		case at.Place.IsReg():
			inRegister = at.Value
		case at.Place.IsStack() && at.Value == inRegister:
			alsoInRegister = append(alsoInRegister, at.Place)
		case at.Place.IsStack():
			waiting = append(waiting, at)
		}
	}
	waiting = slices.DeleteFunc(waiting, func(at check.Location) bool { return slices.Contains(alsoInRegister, at.Place) })
	slices.SortStableFunc(waiting, func(x, y check.Location) int { return cmp.Compare(x.Place, y.Place) })
	return slices.CompactFunc(waiting, func(x, y check.Location) bool { return x.Place == y.Place })
}
