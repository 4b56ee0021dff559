package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// addQuiet is addInst for the usual instruction, which needs no transfer: it bans nothing, its uses are in their
// pieces, and its def, if it has one, goes on in a piece. It changes nothing and returns false for any other.
func (b *Builder) addQuiet(id ssa.InstID) bool {
	in := &b.Insts[id]
	if in.Flags&ssa.Simple == 0 {
		return false
	}
	def, first := int(in.First), int(in.First)+int(in.Defs)
	end := first + int(in.Uses)
	for k := first; k < end; k++ {
		if state := &b.values[b.Operands[k].Value]; state.piece != NoPiece && (state.saved || !b.Stores.Saved[b.After[k]]) {
			b.OperandIn[k] = OperandPieces{state.piece, NoPiece}
		} else if b.Operands[k].Role != ssa.Passive {
			return false
		}
	}
	continued, remade := NoPiece, false
	if def < first {
		flags := b.Values[b.Operands[def].Value].Flags
		stored := b.Stores.Saved[b.After[def]] || flags&ssa.SavedAtDef != 0
		if remade = flags&ssa.Remat != 0; !b.Held[b.After[def]] || stored && !remade {
			return false
		}
		if tied := first + int(b.Operands[def].Tie); in.Flags&ssa.HasTie != 0 {
			if continued = b.OperandIn[tied].At; b.Held[b.After[tied]] {
				return false
			}
		}
	}
	for k := first; k < end; k++ {
		n := b.OperandIn[k].At
		if b.Operands[k].Role == ssa.Passive {
			continue
		}
		b.countUse(n)
		switch state := &b.values[b.Operands[k].Value]; {
		case b.After[k] == live.Again:
		case b.Held[b.After[k]]:
			state.gap, b.OperandIn[k].After = claim(k), n
		default:
			if state.piece = NoPiece; n != continued {
				b.end(n)
			}
		}
	}
	if in.Flags&ssa.HasCold != 0 {
		b.placeColdUses(id)
	}
	n := continued
	if def < first && n == NoPiece {
		v := b.Operands[def].Value
		n = b.begin(v, b.usable[b.Values[v].Class%target.MaxClasses])
	}
	if in.Flags&ssa.HasCold != 0 {
		b.endColdUses(id)
	}
	if def < first {
		b.define(b.Operands[def].Value, n, claim(def), remade)
		b.OperandIn[def] = OperandPieces{n, n}
	}
	return true
}

func (b *Builder) countUse(n graph.Node) {
	piece := &b.Pieces[n]
	piece.spill, piece.uses = piece.spill+b.load, piece.uses+1
}

// define makes n the piece of v through the gap after its def.
func (b *Builder) define(v ssa.Value, n graph.Node, gap claim, saved bool) {
	state, piece := &b.values[v], &b.Pieces[n]
	state.piece, state.gap, state.saved = n, gap, saved
	piece.value, piece.holds, piece.spill = v, true, piece.spill+b.store
}
