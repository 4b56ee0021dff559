package check

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Location is where a live value can be found. A value may have several at once.
type Location struct {
	Value ir.Value
	Place ir.Place // [ir.Nowhere] if the value is to be rematerialised
	Remat ir.Value // if so, the value whose instruction makes it: itself, or one that it is a copy of
}

// Locations say where the live values of an allocation are, for debuggers and deoptimisation.
//
// A value is live if some path goes on to a use of it, or of a copy. Its locations are those from which the code goes
// on to read it, so a debugger that changes the value must write them all. To keep a value available at an instruction
// where it would be dead, give it a [ir.Operand.Cold] use there.
type Locations struct {
	a     *ir.Allocation
	entry [][]Location // by block, sorted
}

// Locate checks a as [Checker.Check] does, and finds its locations, which are good for as long as a is. Its time and
// memory grow with the sum over the blocks of the values that are live in each.
func Locate(t *target.Target, a *ir.Allocation) (*Locations, error) {
	var c Checker
	if err := c.Check(t, a); err != nil {
		return nil, err
	}
	l := &Locations{a, make([][]Location, a.Func.NumBlocks())}
	for grown := true; grown; {
		grown = false
		for _, b := range slices.Backward(c.layout.order) {
			entry := sorted(l.walk(b, func(ir.Inst, []Location) {}, l.undo))
			grown, l.entry[b] = grown || len(entry) > len(l.entry[b]), entry
		}
	}
	return l, nil
}

// QuickToLocate reports whether finding all the locations of a takes seconds at most. It does not when thousands of
// values live across thousands of instructions, which shows in the size of the frame.
func QuickToLocate(a *ir.Allocation) bool {
	const usualSlot, maxLocations = 8, 1 << 24
	return a.FitsFunc() && a.Frame/usualSlot <= maxLocations/max(a.Func.NumInsts(), 1)
}

// Block returns a list for each instruction of b: the locations just before it runs, after its edits, ordered by value
// and then by place. At a safepoint, the only places of a reference that outlast the instruction are its roots,
// unless it is a constant.
func (l *Locations) Block(b ir.Block) [][]Location {
	first, end := l.a.Func.Insts(b)
	lists := make([][]Location, end-first)
	if !l.a.Unreached[b] {
		l.walk(b, func(i ir.Inst, live []Location) { lists[i-first] = sorted(live) }, l.undo)
	}
	return lists
}

// OnEdge returns the locations once the edits of e have run. Its arguments stand for the next block's parameters.
func (l *Locations) OnEdge(e ir.Edge) []Location { return sorted(l.neededAcross(e)) }

// Before returns the locations before some edits, given those after them.
func Before(edits []ir.Edit, after []Location) []Location {
	if len(edits) == 0 {
		return after
	}
	live := slices.Clone(after)
	undoEdits(edits, live)
	return sorted(live)
}

// NamedEdits returns a copy of the allocation's edits, in which each move and swap has the value that it brings to its
// destination, by a name that is live there. That is -1 for a caller's register, or if no instruction reads it.
func (l *Locations) NamedEdits() []ir.Edit {
	named := slices.Clone(l.a.Edits)
	nameAndUndo := func(edits ir.Span, live []Location) {
		for k := edits.End - 1; k >= edits.Start; k-- {
			if named[k].Op != ir.Remat {
				named[k].Value = carriedBy(named[k], live)
			}
			undoEdits(named[k:k+1], live)
		}
	}
	for b := range ir.Block(len(l.entry)) {
		if !l.a.Unreached[b] {
			l.walk(b, func(ir.Inst, []Location) {}, nameAndUndo)
		}
	}
	return named
}

// carriedBy picks the oldest of the values that share the destination of e, since the others tend to be its copies.
func carriedBy(e ir.Edit, after []Location) ir.Value {
	oldest := ir.Value(-1)
	for _, at := range after {
		if at.Place == e.To && (oldest < 0 || at.Value < oldest) {
			oldest = at.Value
		}
	}
	return oldest
}

func sorted(live []Location) []Location {
	return slices.Compact(slices.SortedFunc(slices.Values(live), func(x, y Location) int {
		return cmp.Or(cmp.Compare(x.Value, y.Value), cmp.Compare(x.Place, y.Place), cmp.Compare(x.Remat, y.Remat))
	}))
}

// walk carries the locations that b's successors need backwards through b, and returns those at its entry.
func (l *Locations) walk(b ir.Block, visit func(ir.Inst, []Location), undo func(ir.Span, []Location)) []Location {
	f := l.a.Func
	var live []Location
	var beforeLast ir.Span
	for e, end := f.Edges(b); e < end; e++ {
		needed := l.neededAcross(e)
		if f.Site(e) == ir.BeforeLast {
			beforeLast = l.a.OnEdge[e]
		} else {
			undo(l.a.OnEdge[e], needed)
		}
		live = append(live, needed...)
	}
	live = sorted(live)
	first, end := f.Insts(b)
	for i := end - 1; i >= first; i-- {
		live = l.beforeInst(i, live)
		visit(i, live)
		if i == end-1 {
			undo(beforeLast, live)
		}
		undo(l.a.Before[i], live)
	}
	return live
}

// neededAcross returns the locations at the entry of the block that e leads to, with arguments for its parameters.
func (l *Locations) neededAcross(e ir.Edge) []Location {
	f := l.a.Func
	_, to := f.Ends(e)
	args := map[ir.Value]ir.Value{}
	for k, param := range f.Params(to) {
		args[param] = f.Args(e)[k]
	}
	live := slices.Clone(l.entry[to])
	for k := range live {
		if arg, isParam := args[live[k].Value]; isParam {
			live[k].Value = arg
		}
	}
	return live
}

func (l *Locations) beforeInst(i ir.Inst, live []Location) []Location {
	f := l.a.Func
	if f.IsCopy(i) {
		for k := range live {
			if live[k].Value == f.Defs(i)[0].Value {
				live[k].Value = f.Uses(i)[0].Value
			}
		}
		return live
	}
	for k, def := range f.Defs(i) {
		live = slices.DeleteFunc(live, func(x Location) bool { return x.Value == def.Value })
		if f.IsRemat(i) && !l.a.Dropped[i] { // an earlier copy of the value may be read from here on
			undoEdits([]ir.Edit{{Op: ir.Remat, To: l.a.Defs(i)[k], Value: def.Value}}, live)
		}
	}
	for k, place := range l.a.Uses(i) {
		x := Location{Value: l.a.UsedValue(i, k), Place: place}
		if constant, ok := l.a.ConstantAt(i, k); ok {
			x.Remat = constant
		}
		if !slices.Contains(live, x) {
			live = append(live, x)
		}
	}
	return live
}

func (l *Locations) undo(edits ir.Span, live []Location) {
	undoEdits(l.a.Edits[edits.Start:edits.End], live)
}

func undoEdits(edits []ir.Edit, live []Location) {
	for _, e := range slices.Backward(edits) {
		for k := range live {
			switch x := &live[k]; {
			case x.Place == e.To && e.Op == ir.Remat:
				x.Place, x.Remat = ir.Nowhere, e.Value
			case x.Place == e.To:
				x.Place = e.From
			case x.Place == e.From && e.Op == ir.Swap:
				x.Place = e.To
			}
		}
	}
}
