package check

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// checkExit checks that an instruction which leaves the function reads no callee-saved register, since the epilogue
// restores those first. That is demanded only where there is room, which it shows by finding a free register for each
// operand that is in the way.
func (r *rules) checkExit(i ir.Inst) {
	operands := r.f.Operands(i)
	places := r.a.Places[r.f.FirstOperand(i):][:len(operands)]
	restored := r.t.OverlapsAny(r.t.Saved())
	taken := restored
	for _, p := range places {
		if p.IsReg() {
			taken = taken.Union(r.t.Overlaps(p.Reg()))
		}
	}
	lost := -1
	for k, o := range operands {
		hasChoice := o.Constraint() != ir.InReg && o.Constraint() != ir.TiedToUse
		if !hasChoice || o.IsCold() || !places[k].IsReg() || !restored.Has(places[k].Reg()) {
			continue
		}
		free, ok := r.freeRegister(i, k, taken)
		if !ok {
			return
		}
		taken = taken.Union(r.t.Overlaps(free))
		if !o.IsDef() {
			lost = k
		}
	}
	if lost >= 0 && !r.valuesShareARegister(i) {
		r.failf("%%%s is in %s, which is restored before the function is left, though there is room elsewhere",
			r.f.ValueName(operands[lost].Value), places[lost].Name(r.t))
	}
}

// valuesShareARegister reports whether two values that happen to be equal are read from one register. Room is counted
// without such luck.
func (r *rules) valuesShareARegister(i ir.Inst) bool {
	var readers [target.MaxRegs]ir.Value // plus one
	for k, o := range r.f.Uses(i) {
		if p := r.a.Uses(i)[k]; p.IsReg() && !o.IsCold() {
			if other := readers[p.Reg()]; other != 0 && other != o.Value+1 {
				return true
			}
			readers[p.Reg()] = o.Value + 1
		}
	}
	return false
}

// freeRegister returns a register that operand k of i could move to while the others stay.
func (r *rules) freeRegister(i ir.Inst, k int, taken target.RegSet) (target.Reg, bool) {
	o, defs := r.f.Operands(i)[k], r.f.Defs(i)
	ties := func(def ir.Operand) bool { return def.Constraint() == ir.TiedToUse && len(defs)+def.TiedUse() == k }
	relates := func(related ir.Related) bool { return related.First == k || related.Second == k }
	if slices.ContainsFunc(defs, ties) || slices.ContainsFunc(r.f.Relations(i), relates) {
		return 0, false
	}
	if o.IsLate() {
		taken = taken.Union(r.t.OverlapsAny(r.f.Clobbers(i)))
	}
	for free := range o.Regs(r.t, r.f.Class(o.Value)).Minus(taken).All() {
		return free, true
	}
	return 0, false
}
