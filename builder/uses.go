package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// surveyUses notes what becomes of each value that is used, and stores those that must be in their slots from here.
func (b *Builder) surveyUses() {
	after, places := b.after[len(b.defs):], b.places[len(b.defs):]
	for k := range b.uses {
		use := &b.uses[k]
		if use.Role == ssa.Passive {
			places[k].At = NoPiece
			continue
		}
		state := &b.values[use.Value]
		if !state.used {
			state.useState = useState{origin: state.piece, used: true}
		}
		state.leaving = state.leaving || !b.Held[after[k]]
		places[k].At = NoPiece
		switch use.Role {
		case ssa.Pinned:
		case ssa.InSlot:
			places[k].At = OwnSlot
		default:
			state.readers++
			state.late = state.late || use.Marks&ssa.Late != 0
		}
		if (b.Stores.Saved[after[k]] || places[k].At == OwnSlot) && state.piece != NoPiece && !state.saved {
			b.transfer(inPiece(use.Value, state.piece), inMemory(use.Value), b.weight, 0)
			state.saved = true
		}
	}
}

func (b *Builder) defTiedTo(use int) (def int) {
	for b.defs[def].Role != ssa.Tied || int(b.defs[def].Tie) != use {
		def++
	}
	return def
}

// placeUses gives each use its piece, and reloads the values that are in none.
func (b *Builder) placeUses() {
	first := len(b.defs)
	b.privates = b.privates[:0]
	for k := range b.uses {
		use, place := &b.uses[k], &b.places[first+k]
		if use.Role == ssa.Passive {
			continue
		}
		state := &b.values[use.Value]
		if after := b.after[first+k]; after != live.Again && b.Held[after] {
			state.gap = claim(b.inst.First) + claim(first+k)
			b.Pieces[b.pieceFor(use.Value)].holds = true
			place.After = state.piece
		} else {
			place.After = NoPiece
		}
		switch {
		case use.Role == ssa.Pinned:
			b.move(inPiece(use.Value, state.origin), atPin(use.Value, use.Pin))
		case place.At == OwnSlot:
		case use.Marks&(ssa.Overwritten|ssa.Restricted) != 0:
			place.At = b.pieceForChoosy(k)
		default:
			place.At = b.pieceFor(use.Value)
		}
		if place.At >= 0 {
			b.countUse(place.At)
		}
	}
}

// pieceFor returns the piece of a value that is used, which a reload begins if need be.
func (b *Builder) pieceFor(v ssa.Value) graph.Node {
	state := &b.values[v]
	if state.piece == NoPiece {
		state.piece, state.saved = b.begin(v, b.openTo(v)), true
		b.transfer(inMemory(v), inPiece(v, state.piece), 0, 0)
	}
	return state.piece
}

// pieceForChoosy serves a use that is overwritten or takes a subset of its class. If its value's piece will not do, it
// gets a private one.
func (b *Builder) pieceForChoosy(k int) graph.Node {
	use := &b.uses[k]
	state, open := &b.values[use.Value], b.openToUse(k)
	overwritten := use.Marks&ssa.Overwritten != 0
	if (!overwritten || b.mayOverwrite(state, k)) && b.staysWithin(use.Value, open) {
		state.taken = state.taken || overwritten
		return b.pieceFor(use.Value)
	}
	private := b.begin(use.Value, open)
	b.transfer(inPiece(use.Value, state.origin), inPiece(use.Value, private), b.weight, 0)
	if !overwritten {
		b.privates = append(b.privates, k)
	}
	return private
}

// staysWithin reports whether the piece of v, or the one that a reload would begin, can take only those registers.
func (b *Builder) staysWithin(v ssa.Value, registers machine.Mask) bool {
	switch n := b.values[v].piece; {
	case b.inst.Flags&ssa.Constrained == 0:
		return true
	case n == NoPiece:
		return b.openTo(v)&^registers == 0
	default:
		return machine.Mask(b.Graph.Allowed(n))&^registers == 0
	}
}

// mayOverwrite reports whether the def that is tied to use k can take over the piece of its value.
func (b *Builder) mayOverwrite(state *valueState, k int) bool {
	readAfterwards := state.late || state.readers > 1 && b.defs[b.defTiedTo(k)].Marks&ssa.Early != 0
	return state.leaving && !state.taken && !readAfterwards
}

// placeColdUses reads each cold use where its value is as the instruction ends.
func (b *Builder) placeColdUses(id ssa.InstID) {
	in := &b.Insts[id]
	for k := int(in.First) + int(in.Defs); k < int(in.First)+int(in.Defs)+int(in.Uses); k++ {
		if use := &b.Operands[k]; use.Role == ssa.Passive {
			b.OperandIn[k] = OperandPieces{OwnSlot, NoPiece}
			if state := &b.values[use.Value]; state.piece != NoPiece && !b.isLeaving(use.Value) {
				b.OperandIn[k].At = state.piece
			} else {
				b.SlotOperands = append(b.SlotOperands, ssa.ValueAt{Value: use.Value, Inst: id})
			}
		}
	}
}

// endColdUses ends the pieces that lived on only for a cold use.
func (b *Builder) endColdUses(id ssa.InstID) {
	in := &b.Insts[id]
	for k := int(in.First) + int(in.Defs); k < int(in.First)+int(in.Defs)+int(in.Uses); k++ {
		if use := &b.Operands[k]; use.Role == ssa.Passive && b.After[k] != live.Again && b.OperandIn[k].At >= 0 {
			b.end(b.OperandIn[k].At)
			b.values[use.Value].piece = NoPiece
		}
	}
}
