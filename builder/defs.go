package builder

import (
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// placeDefs begins the pieces of the defs and ends those of the uses, in the order in which the instruction works.
func (b *Builder) placeDefs() {
	if b.inst.Flags&ssa.Constrained != 0 {
		b.beginDefs(ssa.Early)
		b.endUses(false)
		b.beginDefs(0)
		b.endUses(true)
	} else {
		b.endUses(false)
		b.beginDefs(0)
	}
}

func (b *Builder) beginDefs(timing ssa.Marks) {
	for k := range b.defs {
		def, place := &b.defs[k], &b.places[k]
		switch {
		case def.Marks&ssa.Early != timing:
		case def.Role == ssa.InReg || (def.Role == ssa.Soft || def.Role == ssa.Flexible) && place.At != OwnSlot:
			place.At = b.begin(def.Value, b.openToDef(k))
		case def.Role == ssa.Tied:
			place.At = b.places[len(b.defs)+int(def.Tie)].At
		case def.Role == ssa.InSlot:
			place.At = OwnSlot
		}
	}
}

func (b *Builder) endUses(late bool) {
	for _, k := range b.privates {
		if (b.uses[k].Marks&ssa.Late != 0) == late {
			b.end(b.places[len(b.defs)+k].At)
		}
	}
	for k := range b.uses {
		state := &b.values[b.uses[k].Value]
		if !state.used || state.late != late {
			continue
		}
		if state.used = false; state.leaving && state.piece != NoPiece {
			if !state.taken {
				b.end(state.piece)
			}
			state.piece = NoPiece
		}
	}
}

// settleDefs makes each def its value's piece, and stores it if its slot must hold it from here.
func (b *Builder) settleDefs() {
	for k := range b.defs {
		def, place, after := &b.defs[k], &b.places[k], b.after[k]
		flags := b.Values[def.Value].Flags
		if place.After = NoPiece; b.mustStore(k) {
			b.transfer(Spot{def.Value, place.At, def.Pin}, inMemory(def.Value), 0, 0)
		}
		if place.At >= 0 && b.Held[after] {
			b.define(def.Value, place.At, claim(b.inst.First)+claim(k), flags&ssa.Remat != 0 || b.mustStore(k))
			place.After = place.At
		} else if place.At >= 0 {
			b.end(place.At)
		}
	}
	for k := 0; k < len(b.defs) && b.inst.Flags&ssa.Constrained != 0; k++ {
		if def := &b.defs[k]; def.Role == ssa.Pinned && b.Held[b.after[k]] {
			n := b.begin(def.Value, b.usable[b.Values[def.Value].Class])
			b.define(def.Value, n, claim(b.inst.First)+claim(k), b.Values[def.Value].Flags&ssa.Remat != 0 || b.mustStore(k))
			b.move(atPin(def.Value, def.Pin), inPiece(def.Value, n))
			b.places[k].After = n
		}
	}
}

func (b *Builder) mustStore(def int) bool {
	flags, after := b.Values[b.defs[def].Value].Flags, b.after[def]
	return b.places[def].At != OwnSlot && flags&ssa.Remat == 0 &&
		(b.Stores.Saved[after] || flags&ssa.SavedAtDef != 0 && after != live.Dead)
}
