// Package shrinkwrap saves each callee-saved register only on the paths that need it.
//
// At each point the caller's value of a register is in the register or in a slot. It must be in the register at the
// entry and at each return, and in the slot wherever the function has its own use for the register. Going from one to
// the other takes a save or a restore, so the cheapest choice for the remaining points is a minimum cut:
//
//	entry: test n -> quick, slow      in rbx
//	quick: ret                        in rbx: this path pays nothing
//	slow:  [0] = save rbx
//	loop:  call; use rbx -> loop, out in the slot
//	out:   rbx = restore [0]; ret
//
// Each register is cut by itself, and stays with the host's prologue unless its cut is cheaper. Every path to a point
// agrees on where the value is, as unwind tables require.
package shrinkwrap

import (
	"github.com/regalloc/regalloc/internal/liveregs"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Wrapper keeps its memory between functions. The zero value is ready.
type Wrapper struct {
	machine *machine.Machine
	out     *ir.Allocation
	region  region
	live    liveregs.Finder

	busy      []target.RegSet // by point: the callee-saved registers that the function is using
	written   []target.RegSet // by stretch
	inBlocks  []wrapping      // by block
	onEdges   []wrapping      // by edge
	slots     [target.MaxRegs]ir.Place
	unwrapped []ir.Edit // the allocation's edits as they came
}

// A wrapping is the registers that a stretch saves and restores.
type wrapping struct{ saves, restores target.RegSet }

// Wrap needs a finished allocation of fn. It takes out of a.Saved each register that edits can look after for less, and
// adds those edits.
func (w *Wrapper) Wrap(a *ir.Allocation, fn *ssa.Func, meter *work.Meter) {
	if a.Saved.IsEmpty() {
		return
	}
	w.machine, w.out = fn.Machine, a
	w.region.survey(fn, meter)
	w.findUses()
	meter.Tick(a.Func.NumInsts())
	w.inBlocks, w.onEdges = mem.Zeroed(w.inBlocks, a.Func.NumBlocks()), mem.Zeroed(w.onEdges, a.Func.NumEdges())
	var wrapped target.RegSet
	for reg := range a.Saved.All() {
		if w.canWrap(reg) && w.includeUses(reg) && w.region.cut() < w.region.prologue {
			w.noteEdits(reg)
			wrapped.Add(reg)
		}
	}
	if !wrapped.IsEmpty() {
		a.Saved, a.Wrapped = a.Saved.Minus(wrapped), true
		w.insertEdits()
	}
}

// findUses finds where the function's own values are in callee-saved registers.
func (w *Wrapper) findUses() {
	m, f, stretches := w.machine, w.out.Func, w.region.stretches
	w.live.Solve(m.Target, w.out, target.RegSet{})
	w.busy, w.written = mem.Zeroed(w.busy, 2*f.NumBlocks()), mem.Sized(w.written, len(stretches))
	for i := range stretches {
		s := &stretches[i]
		if s.edge != noEdge {
			w.written[i] = w.live.WrittenOn(s.edge)
			if w.out.OnEdge[s.edge].Len() > 0 {
				s.jump = 0
			}
			continue
		}
		b := s.block()
		w.written[i] = w.live.WrittenIn(b)
		w.busy[top(b)] = m.SavedBy(w.live.In(b))
		w.busy[bottom(b)] = m.SavedBy(w.live.Out(b)).Union(w.touchedBy(lastInst(f, b)))
	}
	first, _ := f.Insts(0)
	w.busy[top(0)] = w.busy[top(0)].Union(w.touchedBy(first))
}

func (w *Wrapper) touchedBy(i ir.Inst) target.RegSet {
	read, written := w.live.Touched(i)
	return w.machine.SavedBy(read).Union(written)
}

// canWrap reports whether one move can carry reg, with no effect on another callee-saved register, to a new slot.
func (w *Wrapper) canWrap(reg target.Reg) bool {
	m := w.machine
	class, ok := m.WidestClass(reg)
	return ok && m.Overlaps(reg).Intersect(m.Saved()).Len() == 1 && w.out.Frame+2*m.ClassSize(class) < ir.MaxFrame
}

// includeUses starts the region of reg. It reports false if the first instruction or a return uses reg.
func (w *Wrapper) includeUses(reg target.Reg) bool {
	w.region.start()
	for p := range w.busy {
		if w.busy[p].Has(reg) && !w.region.include(point(p)) {
			return false
		}
	}
	for i := range w.written {
		w.region.stretches[i].written = w.written[i].Has(reg)
	}
	return true
}
