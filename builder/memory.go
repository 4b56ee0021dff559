package builder

import (
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// chooseMemoryOperands leaves in its slot each operand that may be there and whose web is not wanted in a register.
func (b *Builder) chooseMemoryOperands() {
	in, room := &b.inst, int(b.inst.MemLimit)
	for _, role := range [...]constraint.Role{constraint.RegOrSlot, constraint.SlotIfSpare} {
		for k := 0; k < len(in.rules) && room > 0; k++ {
			if in.rules[k].Role != role || !b.wantsMemory(k) {
				continue
			}
			in.inSlot[k] = true
			room--
			if k >= in.defs {
				b.webs[in.webs[k]].readers--
			}
		}
	}
}

func (b *Builder) wantsMemory(k int) bool {
	in, inRegister := &b.inst, b.plan.InRegister
	w, rule := in.webs[k], &in.rules[k]
	if k < in.defs {
		arrives := in.id == 0 && b.block == 0
		return !inRegister[in.after[k]] && (in.after[k] != live.Dead || arrives) && !b.readsCold(w)
	}
	state := &b.webs[w]
	if state.node != noRange || !state.leaving || b.info(w).Flags&ssa.Remat != 0 {
		return false
	}
	if rule.Marks&constraint.Overwritten == 0 {
		return state.readers == 1 || rule.Role == constraint.RegOrSlot && !b.mustLoad(w)
	}
	// The instruction can work in place if the def has the same slot, and is bound for it.
	if state.readers != 1 || in.isConstrained() {
		return false
	}
	def := rule.Tie
	return in.webs[def] == w && !inRegister[in.after[def]] && !b.readsCold(w)
}

// readsCold reports whether the instruction has a cold use of w, whose slot it must then leave alone.
func (b *Builder) readsCold(w live.Web) bool {
	in := &b.inst
	for k := in.defs; k < len(in.webs) && in.Flags&constraint.HasCold != 0; k++ {
		if in.webs[k] == w && in.rules[k].Role == constraint.Cold {
			return true
		}
	}
	return false
}

// usesSearched is how many uses mustLoad looks at. More would save a rare load, in quadratic time.
const usesSearched = 8

// mustLoad reports whether another use needs w in a register anyway.
func (b *Builder) mustLoad(w live.Web) bool {
	in := &b.inst
	for k := in.defs; k < min(len(in.webs), in.defs+usesSearched); k++ {
		if role := in.rules[k].Role; in.webs[k] == w && (role == constraint.AnyReg || role == constraint.SlotIfSpare) {
			return true
		}
	}
	return false
}
