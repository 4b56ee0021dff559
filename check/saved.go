package check

import (
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// checkSaved checks, once all writes are known, that each callee-saved register is looked after: by the host, by edits,
// or by never being written.
func (r *rules) checkSaved() {
	r.block, r.inst = ir.NoBlock, ir.NoInst
	for reg := range r.a.Saved.Minus(r.t.Saved()).All() {
		r.failf("%s is saved, but is no callee-saved register", r.t.RegName(reg))
	}
	unsaved, written := r.t.Saved().Minus(r.a.Saved), r.t.OverlapsAny(r.written)
	r.vars.wrapped, r.vars.untouched = unsaved.Intersect(written), unsaved.Minus(written).Intersect(r.t.Allocatable())
	for reg := range r.vars.wrapped.All() {
		if !r.a.Wrapped || !r.t.Allocatable().Has(reg) { // no edit can move a register of no class
			r.failf("%s is written but not saved", r.t.RegName(reg))
		}
	}
}

// checkRole checks the form of a save or a restore, which is otherwise a good edit.
func (r *rules) checkRole(e ir.Edit) {
	r.vars.hasRoles = true
	reg, slot := roleEnds(e)
	widest, _ := r.t.WidestClass(reg.Reg())
	switch {
	case e.Role > ir.Restore || e.Op != ir.Move || !reg.IsReg() || slot.Area() != ir.Spill:
		r.failf("a save must store a register in a slot, and a restore must load one")
	case !r.a.Wrapped || !r.t.Saved().Minus(r.a.Saved).Has(reg.Reg()):
		r.failf("an edit saves or restores %s, which is not shrink-wrapped", reg.Name(r.t))
	case r.t.ClassSize(e.Class) != r.t.ClassSize(widest):
		r.failf("%s is saved or restored as %s, and not as %s", reg.Name(r.t), r.t.ClassName(e.Class), r.t.ClassName(widest))
	}
}

func roleEnds(e ir.Edit) (reg, slot ir.Place) {
	if e.Role == ir.Save {
		return e.From, e.To
	}
	return e.To, e.From
}

// receiveCallers gives each callee-saved register that edits may move a value of its own.
func (m *machine) receiveCallers() {
	if !m.a.Wrapped {
		return
	}
	for r := range m.wrapped.Union(m.untouched).All() {
		m.set(m.of(ir.RegPlace(r)), content{source: m.callers(r), width: whole})
	}
}

// returnCallers requires those values to be back as the function is left.
func (m *machine) returnCallers() {
	for r := range m.wrapped.All() {
		m.requireCallersIn(r, ir.RegPlace(r))
	}
}

// requireCallers requires a save or a restore to carry what it says.
func (m *machine) requireCallers(e ir.Edit) {
	reg, _ := roleEnds(e)
	m.requireCallersIn(reg.Reg(), e.From)
}

func (m *machine) requireCallersIn(r target.Reg, p ir.Place) {
	m.require(read{m.inst, m.callers(r), p, m.of(p)}, m.callers(r))
}
