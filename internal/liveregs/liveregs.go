// Package liveregs finds the registers that are live across the instructions that the host asked about.
//
// It needs a right allocation, from any level, and fills in [ir.Allocation.Live]. It is the usual backward liveness, on
// registers and not on values, so that a set is four words however large the function:
//
//	  %x@rax = load            live before: rcx
//	+ rdx = move rcx           rax rcx
//	  poll [live]              rax rdx       <- across: rax rdx
//	  ret %x@rax, %y@rdx       rax rdx
package liveregs

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Finder keeps its memory between functions. The zero value is ready.
type Finder struct {
	t *target.Target
	f *ir.Func
	a *ir.Allocation

	blocks  []block
	nextIn  []ir.Edge // by edge: the next that enters the same block
	work    []ir.Block
	written target.RegSet // anywhere in the function

	clobbers, clobbered target.RegSet // the latest clobbers, and the registers that overlap them
}

const noEdge ir.Edge = -1

type block struct {
	effect
	out     target.RegSet // live after its last instruction
	firstIn ir.Edge
	queued  bool
	reports bool // it has an instruction that the host asked about
}

// An effect sums up straight code: the registers that it reads before it writes them, and those that it spoils.
type effect struct{ reads, writes target.RegSet }

func (e *effect) liveBefore(after target.RegSet) target.RegSet {
	return after.Minus(e.writes).Union(e.reads)
}

// The code is met last to first, so each of these comes before all that e has so far.

func (e *effect) prependWrite(regs target.RegSet) {
	e.reads, e.writes = e.reads.Minus(regs), e.writes.Union(regs)
}

func (e *effect) prependRead(p ir.Place) {
	if p.IsReg() {
		e.reads.Add(p.Reg())
	}
}

// Find sets a.Live.
func (l *Finder) Find(t *target.Target, a *ir.Allocation) {
	a.Live = a.Live[:0]
	if !a.Func.ReportsAnyLive() {
		return
	}
	callers := t.Saved().Intersect(t.Allocatable()).Minus(a.Saved)
	l.Solve(t, a, callers)
	// A callee-saved register that is never written holds the caller's value throughout, whether or not an exit follows.
	untouched := callers.Minus(l.written)
	for b := range l.blocks {
		if l.blocks[b].reports {
			l.report(ir.Block(b), untouched)
		}
	}
	slices.SortFunc(a.Live, func(x, y ir.LiveRegs) int { return cmp.Compare(x.Inst, y.Inst) })
}

// Solve finds the registers that are live at each block boundary, if the caller reads callers after a return.
func (l *Finder) Solve(t *target.Target, a *ir.Allocation, callers target.RegSet) {
	l.t, l.f, l.a = t, a.Func, a
	l.written, l.clobbers, l.clobbered = target.RegSet{}, target.RegSet{}, target.RegSet{}
	l.summarise(callers)
	l.propagate()
}

// In returns the registers that are live before the first edit of b. It and the next four follow [Finder.Solve].
func (l *Finder) In(b ir.Block) target.RegSet { return l.blocks[b].liveBefore(l.blocks[b].out) }

// Out returns the registers that are live after the last instruction of b.
func (l *Finder) Out(b ir.Block) target.RegSet { return l.blocks[b].out }

// WrittenIn returns each register that overlaps one that b writes.
func (l *Finder) WrittenIn(b ir.Block) target.RegSet { return l.blocks[b].writes }

// WrittenOn returns each register that overlaps one that the edits of e write.
func (l *Finder) WrittenOn(e ir.Edge) target.RegSet {
	var edits effect
	l.prependEdits(&edits, l.a.EditsOn(e))
	return edits.writes
}

// Touched returns the registers that i itself reads, and each that overlaps one that it writes.
func (l *Finder) Touched(i ir.Inst) (read, written target.RegSet) {
	var inst effect
	l.prependWrites(&inst, i)
	l.prependUses(&inst, i)
	return inst.reads, inst.writes
}

// summarise finds the effect of each block that can run, and queues it.
func (l *Finder) summarise(callers target.RegSet) {
	f := l.f
	l.blocks, l.nextIn = mem.Filled(l.blocks, f.NumBlocks(), block{firstIn: noEdge}), mem.Sized(l.nextIn, f.NumEdges())
	l.work = l.work[:0]
	for b := range ir.Block(f.NumBlocks()) {
		if l.a.Unreached[b] {
			continue
		}
		summary := &l.blocks[b]
		first, end := f.Insts(b)
		for i := end - 1; i >= first; i-- {
			l.prependWrites(&summary.effect, i)
			l.prependReads(&summary.effect, i)
			summary.reports = summary.reports || f.ReportsLive(i)
		}
		firstOut, endOut := f.Edges(b)
		for e := firstOut; e < endOut; e++ {
			_, to := f.Ends(e)
			l.nextIn[e], l.blocks[to].firstIn = l.blocks[to].firstIn, e
		}
		if firstOut == endOut && !f.IsNoReturn(end-1) {
			summary.out = callers
		}
		summary.queued, l.work, l.written = true, append(l.work, b), l.written.Union(summary.writes)
	}
}

// propagate carries liveness backwards over the edges until nothing grows.
func (l *Finder) propagate() {
	for len(l.work) > 0 {
		to := &l.blocks[l.work[len(l.work)-1]]
		to.queued, l.work = false, l.work[:len(l.work)-1]
		in := to.liveBefore(to.out)
		for e := to.firstIn; e != noEdge; e = l.nextIn[e] {
			var edits effect
			l.prependEdits(&edits, l.a.EditsOn(e))
			l.written = l.written.Union(edits.writes)
			b, _ := l.f.Ends(e)
			from := &l.blocks[b]
			out := from.out.Union(edits.liveBefore(in))
			if out != from.out && !from.queued {
				from.queued, l.work = true, append(l.work, b)
			}
			from.out = out
		}
	}
}

func (l *Finder) report(b ir.Block, untouched target.RegSet) {
	rest := effect{reads: l.blocks[b].out}
	first, end := l.f.Insts(b)
	for i := end - 1; i >= first; i-- {
		l.prependWrites(&rest, i)
		if l.f.ReportsLive(i) {
			l.a.Live = append(l.a.Live, ir.LiveRegs{Inst: i, Regs: rest.reads.Union(l.readDuring(i)).Union(untouched)})
		}
		l.prependReads(&rest, i)
	}
}

// readDuring returns the registers that i itself reads at its end.
func (l *Finder) readDuring(i ir.Inst) target.RegSet {
	var during effect
	for k, o := range l.f.Uses(i) {
		if o.IsReadAfter() {
			during.prependRead(l.a.Uses(i)[k])
		}
	}
	l.prependRoots(&during, i)
	l.prependWrites(&during, i) // a late use may be tied to a def
	return during.reads
}

func (l *Finder) runs(i ir.Inst) bool { return !l.f.IsCopy(i) && !l.a.Dropped[i] }

func (l *Finder) prependWrites(e *effect, i ir.Inst) {
	if !l.runs(i) {
		return
	}
	for _, p := range l.a.Defs(i) {
		if p.IsReg() {
			e.prependWrite(l.t.Overlaps(p.Reg()))
		}
	}
	if l.f.HasClobbers(i) {
		if clobbers := l.f.Clobbers(i); clobbers != l.clobbers {
			l.clobbers, l.clobbered = clobbers, l.t.OverlapsAny(clobbers)
		}
		e.prependWrite(l.clobbered)
	}
}

// prependReads takes in the reads of i, and the edits before it.
func (l *Finder) prependReads(e *effect, i ir.Inst) {
	l.prependUses(e, i)
	if l.a.Before[i].Len() > 0 {
		l.prependEdits(e, l.a.EditsBefore(i))
	}
}

func (l *Finder) prependUses(e *effect, i ir.Inst) {
	if l.runs(i) {
		for _, p := range l.a.Uses(i) {
			e.prependRead(p)
		}
	}
	if l.f.IsSafepoint(i) {
		l.prependRoots(e, i)
	}
}

func (l *Finder) prependRoots(e *effect, i ir.Inst) {
	if l.f.ScannedRegs(i).IsEmpty() {
		return
	}
	for _, root := range l.a.RootsAt(i) {
		e.prependRead(root.Place)
	}
}

func (l *Finder) prependEdits(e *effect, edits []ir.Edit) {
	for _, edit := range slices.Backward(edits) {
		if edit.To.IsReg() {
			e.prependWrite(l.t.Overlaps(edit.To.Reg()))
		}
		if edit.Op == ir.Swap {
			e.prependWrite(l.t.Overlaps(edit.From.Reg()))
			e.prependRead(edit.To)
		}
		if edit.Op != ir.Remat {
			e.prependRead(edit.From)
		}
	}
}
