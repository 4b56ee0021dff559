package constraint

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
)

// Blocked holds the registers of one list that an instruction takes for itself, by when it takes them.
type Blocked struct {
	Uses, LateUses  machine.Mask // fixed
	Defs, EarlyDefs machine.Mask // fixed
	Clobbers        machine.Mask
}

// Blocks returns the registers of list that the instruction takes. The rules are its own.
func (in *Inst) Blocks(f *ir.Func, rules []Rule, list *machine.List) (blocked Blocked) {
	if in.Flags&IsCopy == 0 && f.HasClobbers(in.Source) {
		blocked.Clobbers = list.Blocked(f.Clobbers(in.Source))
	}
	blocked.Defs, blocked.EarlyDefs = fixedIn(list, rules[:in.Defs])
	blocked.Uses, blocked.LateUses = fixedIn(list, rules[in.Defs:])
	return blocked
}

func fixedIn(list *machine.List, rules []Rule) (all, earlyOrLate machine.Mask) {
	for i := range rules {
		rule := &rules[i]
		if !rule.Place.IsReg() {
			continue
		}
		all |= list.Overlaps[rule.Place.Reg()]
		if rule.Marks&(Early|Late) != 0 {
			earlyOrLate |= list.Overlaps[rule.Place.Reg()]
		}
	}
	return all, earlyOrLate
}

// Reading returns the registers closed to a value that the instruction reads from its own live range.
func (b *Blocked) Reading() machine.Mask { return b.Uses | b.EarlyDefs }

// Written returns the registers whose contents the instruction destroys.
func (b *Blocked) Written() machine.Mask { return b.Defs | b.Clobbers }

// Across returns the registers closed to a value that must outlast the instruction, unless it is their fixed use.
func (b *Blocked) Across() machine.Mask { return b.Uses | b.Written() }

// ToUse returns the registers closed to a use that is not fixed.
func (b *Blocked) ToUse(marks Marks) machine.Mask {
	switch {
	case marks&Late != 0:
		return b.Across()
	case marks&Overwritten != 0:
		return b.Reading() | b.Defs
	default:
		return b.Reading()
	}
}

// ToDef returns the registers closed to a def that is not fixed.
func (b *Blocked) ToDef(marks Marks) machine.Mask {
	if marks&Early != 0 {
		return b.Defs | b.Uses
	}
	return b.Defs | b.LateUses
}

// Subset returns the registers of class that operand k accepts, if it is Restricted.
func (in *Inst) Subset(m *machine.Machine, f *ir.Func, k int, class *machine.Class) machine.Mask {
	accepted := class.All
	if source := f.Operands(in.Source)[k]; source.Constraint() == ir.InSet {
		accepted = class.Among(m.SetRegs(source.Set()))
	}
	if in.Flags&AvoidsSaved != 0 {
		accepted &^= class.Blocked(m.Saved())
	}
	return accepted
}
