package builder

import (
	"slices"

	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// chooseMemoryOperands leaves in its slot each operand that may be there and whose value is not wanted in a register.
func (b *Builder) chooseMemoryOperands() {
	for k := range b.defs {
		b.places[k].At = NoPiece
	}
	room := int(b.inst.MemLimit)
	operands := b.Operands[b.inst.First:][:len(b.defs)+len(b.uses)]
	for role := ssa.Soft; role >= ssa.Flexible && room > 0; role-- {
		for k := range operands {
			if o := &operands[k]; o.Role == role && room > 0 && b.wantsMemory(k, o) {
				if b.places[k].At, room = OwnSlot, room-1; k >= len(b.defs) {
					b.values[o.Value].readers--
				}
			}
		}
	}
}

func (b *Builder) wantsMemory(k int, o *ssa.Operand) bool {
	if k < len(b.defs) {
		arrives := b.block == 0 && b.inst == &b.Insts[0]
		return !b.Held[b.after[k]] && (b.after[k] != live.Dead || arrives) && !b.readsCold(o.Value)
	}
	state := &b.values[o.Value]
	if state.piece != NoPiece || !state.leaving || b.Values[o.Value].Flags&ssa.Remat != 0 {
		return false
	}
	if o.Marks&ssa.Overwritten == 0 {
		return state.readers == 1 || o.Role == ssa.Soft && !b.mustLoad(o.Value)
	}
	// The instruction can work in place if the def has the same slot, and is bound for it.
	d := b.defTiedTo(k - len(b.defs))
	return state.readers == 1 && b.defs[d].Value == o.Value && b.defs[d].Marks&ssa.Early == 0 && o.Marks&ssa.Late == 0 &&
		!b.Held[b.after[d]] && b.inst.Flags&ssa.Constrained == 0 && !b.readsCold(o.Value)
}

// readsCold reports whether the instruction has a cold use of v, whose slot it must then leave alone.
func (b *Builder) readsCold(v ssa.Value) bool {
	isCold := func(use ssa.Operand) bool { return use.Role == ssa.Passive && use.Value == v }
	return b.inst.Flags&ssa.HasCold != 0 && slices.ContainsFunc(b.uses, isCold)
}

func (b *Builder) mustLoad(v ssa.Value) bool {
	for k := range b.uses[:min(len(b.uses), 8)] {
		if use := &b.uses[k]; use.Value == v && (use.Role == ssa.InReg || use.Role == ssa.Flexible) {
			return true
		}
	}
	return false
}

func (b *Builder) listSlotOperands(id ssa.InstID) {
	for k, o := range b.Operands[b.inst.First:][:len(b.defs)+len(b.uses)] {
		if b.places[k].At == OwnSlot && o.Role != ssa.Passive {
			b.SlotOperands = append(b.SlotOperands, ssa.ValueAt{Value: o.Value, Inst: id})
		}
	}
}
