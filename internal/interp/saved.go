package interp

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// isWrapped reports whether edits, and not the host, answer for the callee-saved register r.
func (m *machine) isWrapped(r target.Reg) bool { return m.a.Wrapped && m.t.Allocatable().Has(r) }

// callers returns the registers that must be as the caller left them when the function returns.
func (m *machine) callers() target.RegSet {
	return m.t.Saved().Intersect(m.t.Allocatable()).Minus(m.a.Saved)
}

// callersCells spells out what r enters the function with.
func (m *machine) callersCells(r target.Reg) []cell {
	class, _ := m.t.WidestClass(r)
	cells := make([]cell, m.t.ClassSize(class))
	for k := range cells {
		cells[k] = cell{datum: datum{operand: -1 - int(r)}, index: k}
	}
	return cells
}

func (m *machine) receiveCallers() {
	for r := range m.callers().All() {
		m.regs[r] = m.callersCells(r)
	}
	m.untouched = m.callers()
	for b := range ir.Block(m.f.NumBlocks()) {
		for step := range m.a.Block(b) {
			m.touch(step.Edit.To)
			m.touch(step.Defs...)
		}
	}
}

func (m *machine) touch(written ...ir.Place) {
	for _, p := range written {
		if p.IsReg() {
			m.untouched = m.untouched.Minus(m.t.Overlaps(p.Reg()))
		}
	}
}

// returnCallers looks at the callee-saved registers, if the path has ended in a return.
func (m *machine) returnCallers() {
	if first, end := m.f.Edges(m.block); first != end || m.f.IsNoReturn(m.last.Inst) {
		return
	}
	for r := range m.callers().All() {
		m.expectCallers(r, ir.RegPlace(r))
	}
}

func (m *machine) checkRole(e ir.Edit) {
	switch e.Role {
	case ir.Save:
		m.expectCallers(e.From.Reg(), e.From)
	case ir.Restore:
		m.expectCallers(e.To.Reg(), e.From)
	}
}

func (m *machine) expectCallers(r target.Reg, p ir.Place) {
	if want := m.callersCells(r); !slices.Equal(m.load(p, len(want)), want) {
		m.failf("the caller's %s is not in %s", m.t.RegName(r), p.Name(m.t))
	}
}
