package text

import (
	"fmt"
	"strings"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Listing returns allocated code for people to read, as a host would emit it. Each operand is its value and its place,
// and each edit is marked with a + and names the value that it moves. Edits that need code between two blocks stand
// under a label of their own: the first block, the index of its edge, and the second block.
// The allocation must be one that package check accepts.
//
// If notes is not nil, it is asked for a comment on each instruction, block by block and in order.
func Listing(t *target.Target, a *ir.Allocation, notes func(ir.Block, ir.Inst) string) string {
	l := lister{newPrinter(t, a.Func), withNamedEdits(t, a), notes}
	fmt.Fprintf(&l.out, "func %s [frame=%d]", asName(l.f.Name()), a.Frame)
	l.printIf(!a.Saved.IsEmpty(), " [saved=", strings.Join(regNames(t, a.Saved), ","), "]")
	l.printIf(a.Wrapped, " [wrapped]")
	fmt.Fprintf(&l.out, " [cost=%.6g]\n", a.Tally(t, nil).Cost)
	for b := range ir.Block(l.f.NumBlocks()) {
		if !a.Unreached[b] {
			l.listBlock(b)
			l.listDetours(b)
		}
	}
	return l.out.String()
}

// withNamedEdits names each moved value as the instructions around it do, if that is quick. The allocator's own name
// for it may be that of a distant copy.
func withNamedEdits(t *target.Target, a *ir.Allocation) *ir.Allocation {
	if !check.QuickToLocate(a) {
		return a
	}
	named := *a
	if locations, err := check.Locate(t, a); err == nil {
		named.Edits = locations.NamedEdits()
	}
	return &named
}

type lister struct {
	*printer
	a     *ir.Allocation
	notes func(ir.Block, ir.Inst) string
}

func (l lister) listBlock(b ir.Block) {
	l.print(l.labels[b], ":")
	l.printBlockAttributes(b)
	_, end := l.f.Insts(b)
	for step := range l.a.Block(b) {
		if step.IsEdit() {
			l.listEdit(step.Edit)
			continue
		}
		l.printInst(step.Inst, l.listOperand)
		l.listAttributes(step)
		if step.Inst == end-1 {
			l.printEdges(b, func(e ir.Edge) { l.print(l.destination(e)) })
		}
		if l.notes != nil {
			note := l.notes(b, step.Inst)
			l.printIf(note != "", "  # ", note)
		}
		l.print("\n")
	}
}

func (l lister) listOperand(i ir.Inst, k int) {
	if use := k - len(l.f.Defs(i)); use >= 0 {
		l.print("%", l.values[l.a.UsedValue(i, use)], "@", resultWriter{l.t, l.a, l.values}.use(i, use))
	} else {
		l.print("%", l.values[l.f.Defs(i)[k].Value], "@", l.a.Defs(i)[k].Name(l.t))
	}
}

func (l lister) listAttributes(step ir.Step) {
	i := step.Inst
	l.printIf(step.Commuted, " [commuted]")
	if l.f.ReportsLive(i) {
		l.print(" [live=", strings.Join(regNames(l.t, l.a.LiveAcross(i)), ","), "]")
	}
	if l.f.IsSafepoint(i) {
		l.print(" [roots=", strings.Join(rootNames(l.t, l.a, i), ","), "]")
	}
}

// destination returns the label that e leads to, which is that of its detour if it has one.
func (l lister) destination(e ir.Edge) string {
	from, to := l.f.Ends(e)
	if len(l.a.Detour(e)) == 0 {
		return l.labels[to]
	}
	first, _ := l.f.Edges(from)
	return fmt.Sprintf("%s.%d.%s", l.labels[from], e-first, l.labels[to])
}

func (l lister) listDetours(b ir.Block) {
	for e, end := l.f.Edges(b); e < end; e++ {
		edits := l.a.Detour(e)
		if len(edits) == 0 {
			continue
		}
		l.print(l.destination(e), ":\n")
		for _, edit := range edits {
			l.listEdit(edit)
		}
		_, to := l.f.Ends(e)
		l.print("+ jump -> ", l.labels[to], "\n")
	}
}

func (l lister) listEdit(e ir.Edit) {
	from, to := e.From.Name(l.t), e.To.Name(l.t)
	switch {
	case e.Op == ir.Remat:
		l.print("+ ", to, " = remat %", l.values[e.Value], "\n")
	case e.Op == ir.Swap:
		l.print("+ swap ", from, ", ", to, "\n")
	case e.Value >= 0 && int(e.Value) < len(l.values):
		l.print("+ ", to, " = ", Verb(e), " %", l.values[e.Value], "@", from, "\n")
	default:
		l.print("+ ", to, " = ", Verb(e), " ", from, "\n")
	}
}

// Verb returns what a listing calls e: move, load, store, save, restore, swap or remat.
func Verb(e ir.Edit) string {
	switch {
	case e.Op == ir.Remat:
		return "remat"
	case e.Op == ir.Swap:
		return "swap"
	case e.Role != 0:
		return roleNames()[e.Role]
	case e.From.IsStack():
		return "load"
	case e.To.IsStack():
		return "store"
	default:
		return "move"
	}
}
