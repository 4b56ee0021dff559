package constraint

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Pin fixes the place of each operand that could need a register, preferring registers that do not overlap avoid.
// From then on the instruction needs no live range. An operand that is pinned on the stack gets a slot at the start of
// the spill area, which it has only for that instruction.
func (c *Classifier) Pin(in *Inst, rules []Rule, avoid target.RegSet) error {
	return c.pin(in, rules, avoid, false)
}

// PinCopy is Pin for a copy of a value of that class.
func PinCopy(in *Inst, rules []Rule, class *machine.Class) {
	in.Flags |= Constrained | Pinned
	for k := range rules {
		rules[k].Role, rules[k].Place = Fixed, ir.RegPlace(class.Regs[0])
	}
}

// pin leaves alone the operands that can always be in their value's slot, unless isolate is set.
func (c *Classifier) pin(in *Inst, rules []Rule, avoid target.RegSet, isolate bool) error {
	if err := c.solve(in, avoid); err != nil {
		return err
	}
	in.Flags |= Constrained | Pinned
	source, area := c.f.Operands(in.Source), 0
	for k := len(source) - 1; k >= 0; k-- {
		rule := &rules[k]
		switch {
		case rule.Role == Fixed || !isolate && rule.NeedsNoRegister():
			continue
		case source[k].Constraint() == ir.TiedToUse:
			rule.Place = rules[int(in.Defs)+source[k].TiedUse()].Place
		case c.exact.places[k] != ir.Nowhere:
			rule.Place = c.exact.places[k]
		default:
			rule.Place = machine.ReserveSlot(&area, c.slotSize(in, source, k, rule.Marks))
		}
		rule.Role = Fixed
	}
	return nil
}

// slotSize returns the bytes for operand k, and for a def of another class that is tied to it.
func (c *Classifier) slotSize(in *Inst, source []ir.Operand, k int, marks Marks) int {
	size := c.classOf(source[k]).Size
	for d := 0; marks&Overwritten != 0 && d < int(in.Defs); d++ {
		if source[d].Constraint() == ir.TiedToUse && int(in.Defs)+source[d].TiedUse() == k {
			size = max(size, c.classOf(source[d]).Size)
		}
	}
	return size
}
