package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// addQuiet is addInst for the usual instruction, which needs no transfer: it bans nothing, its uses are in their
// pieces, and its def, if it has one, goes on in a piece. It changes nothing and returns false for any other.
func (b *Builder) addQuiet(in *ssa.Inst) bool {
	if in.Flags&ssa.Simple == 0 {
		return false
	}
	first, values, held, saved := int(in.First), b.values, b.Held, b.Stores.Saved
	operands := b.Operands[first:][:in.Defs+in.Uses]
	after, places := b.After[first:][:len(operands)], b.OperandIn[first:][:len(operands)]
	for k := int(in.Defs); k < len(operands); k++ {
		state := &values[operands[k].Value]
		if state.piece == NoPiece || saved[after[k]] && !state.saved || operands[k].Role == ssa.InSlot {
			return false
		}
		places[k] = OperandPieces{state.piece, NoPiece}
	}
	continued := NoPiece
	if in.Defs == 1 {
		def := &operands[0]
		if flags := b.Values[def.Value].Flags; !held[after[0]] || flags&ssa.Remat == 0 && (saved[after[0]] || flags&ssa.SavedAtDef != 0) {
			return false
		}
		if def.Role == ssa.Tied {
			if continued = places[1+def.Tie].At; held[after[1+def.Tie]] {
				return false
			}
		}
	}
	load := b.weight * b.Prices.Load
	for k := int(in.Defs); k < len(operands); k++ {
		n, state := places[k].At, &values[operands[k].Value]
		piece := &b.Pieces[n]
		piece.spill, piece.uses = piece.spill+load, piece.uses+1
		switch {
		case after[k] == live.Again:
		case held[after[k]]:
			state.gap, places[k].After = claim(first+k), n
		default:
			if state.piece = NoPiece; n != continued {
				b.end(n)
			}
		}
	}
	if in.Defs == 1 {
		v, n := operands[0].Value, continued
		if n == NoPiece {
			n = b.begin(v, b.usable[b.Values[v].Class])
		}
		b.define(v, n, claim(first), b.Values[v].Flags&ssa.Remat != 0)
		places[0] = OperandPieces{n, n}
	}
	return true
}

// define makes n the piece of v through the gap after its def.
func (b *Builder) define(v ssa.Value, n graph.Node, gap claim, saved bool) {
	state, piece := &b.values[v], &b.Pieces[n]
	state.piece, state.gap, state.saved = n, gap, saved
	piece.value, piece.holds, piece.spill = v, true, piece.spill+b.weight*b.Prices.Store
}
