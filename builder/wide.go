package builder

import (
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
)

// chooseWideOperands is chooseMemoryOperands for an instruction with more operands than registers. An operand that may
// be in a slot is in a register only if its web is there anyway. A tied pair goes by its def, and otherwise works in
// place in the def's slot, to which the use is copied unless it is there already.
func (b *Builder) chooseWideOperands() {
	in := &b.inst
	for _, w := range in.webs[in.defs:] {
		b.webs[w].mentions++
	}
	for k, w := range in.webs {
		switch rule := &in.rules[k]; {
		case rule.Role != constraint.RegOrSlot:
		case k < in.defs:
			in.inSlot[k] = !b.plan.InRegister[in.after[k]] && b.info(w).Flags&ssa.Remat == 0 &&
				(b.webs[w].mentions == 0 || !b.readsCold(w))
		case rule.WorksInPlace():
			in.inSlot[k] = b.mayWorkInPlace(k, int(rule.Tie))
		default:
			in.inSlot[k] = b.wantsMemory(k)
		}
		if k >= in.defs && in.inSlot[k] {
			b.webs[w].readers--
		}
	}
	for _, w := range in.webs[in.defs:] {
		b.webs[w].mentions = 0
	}
}

// mayWorkInPlace reports whether a def is bound for its slot, and no use but its own needs what that holds.
func (b *Builder) mayWorkInPlace(use, def int) bool {
	in := &b.inst
	otherUses := b.webs[in.webs[def]].mentions
	if in.webs[use] == in.webs[def] {
		otherUses--
	}
	return otherUses == 0 && !b.plan.InRegister[in.after[def]]
}
