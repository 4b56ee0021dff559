package interp

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// runEpilogue restores a callee-saved register before s reads it, if s leaves the function. The allocator need only
// avoid that where there is room, so this keeps to the plainest case: one operand in the way, and a free register.
func (m *machine) runEpilogue(s ir.Step) {
	_, end := m.f.Insts(m.block)
	if first, endEdge := m.f.Edges(m.block); s.Inst != end-1 || first != endEdge || m.f.IsNoReturn(s.Inst) ||
		len(s.Defs) > 0 || len(m.f.Relations(s.Inst)) > 0 {
		return
	}
	saved, uses := m.t.OverlapsAny(m.t.Saved()), m.f.Uses(s.Inst)
	var inTheWay []int
	for k, p := range s.Uses {
		if slices.Contains(s.Uses[:k], p) {
			return // there may be room only because two operands share
		}
		if p.IsReg() && saved.Has(p.Reg()) && uses[k].Constraint() != ir.InReg && !uses[k].IsCold() {
			inTheWay = append(inTheWay, k)
		}
	}
	if len(inTheWay) != 1 || uses[inTheWay[0]].IsLate() {
		return
	}
	use := uses[inTheWay[0]]
	for r := range use.Regs(m.t, m.f.Class(use.Value)).Minus(saved).All() {
		if !slices.ContainsFunc(s.Uses, func(p ir.Place) bool { return p.IsReg() && m.t.Overlaps(r).Has(p.Reg()) }) {
			m.regs[s.Uses[inTheWay[0]].Reg()] = nil
		}
	}
}
