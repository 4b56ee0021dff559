package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// An instruction sits between two shuffles. The first stores what is about to leave its register, and brings each use
// to its place. The second takes each def from its place to its piece or its slot.

// An instBuilder holds the instruction at hand.
type instBuilder struct {
	inst       *ssa.Inst
	defs, uses []ssa.Operand
	after      []live.GapID    // by operand, defs first
	places     []OperandPieces // by operand, defs first
	rules      ruleTable
	privates   []int // the uses with a private piece that ends here
}

// A useState is what the instruction at hand does with a value that it uses.
type useState struct {
	origin  graph.Node // its piece before the first shuffle
	readers uint16     // the uses that would read its piece
	leaving bool       // it is not held afterwards
	late    bool
	taken   bool // a tied def continues its piece
	used    bool
}

// These stand for the piece of an operand that has none and is not pinned.
const (
	OwnSlot  = NoPiece - 1 - iota // it is in its value's slot
	Unplaced                      // its instruction is dropped
)

func (b *Builder) addInst(id ssa.InstID) {
	in := &b.Insts[id]
	b.inst, b.after, b.places = in, b.After[in.First:], b.OperandIn[in.First:]
	b.defs, b.uses = b.OperandsOf(in)
	if in.Flags&ssa.Droppable != 0 && b.drop() {
		return
	}
	if in.Flags&ssa.Sealing != 0 {
		b.postMail(id)
	}
	b.surveyUses()
	if in.Flags&ssa.Mixed != 0 {
		b.chooseMemoryOperands()
	}
	if in.Flags&ssa.Constrained != 0 {
		b.obeyBans()
	}
	b.placeUses()
	if b.pending < len(b.Transfers) {
		b.shuffle(mem.Push(&b.Shuffles), in.Source, id)
	}
	if in.Flags&ssa.HasCold != 0 {
		b.placeColdUses(id)
	}
	b.placeDefs()
	if in.Flags&ssa.HasCold != 0 {
		b.endColdUses(id)
	}
	if in.Flags&ssa.Constrained != 0 {
		b.addRelations()
	}
	b.rules.full = 0
	b.settleDefs()
	if in.Flags&ssa.Mixed != 0 {
		b.listSlotOperands(id)
	}
	if b.pending < len(b.Transfers) {
		b.follow(id)
	}
}

// drop leaves out an instruction whose value is dead, or will be made where it is needed.
func (b *Builder) drop() bool {
	if b.after[0] != live.Dead && (b.Held[b.after[0]] || b.Values[b.defs[0].Value].Flags&ssa.Remat == 0) {
		return false
	}
	b.Dropped, b.places[0] = append(b.Dropped, b.inst.Source), OperandPieces{Unplaced, NoPiece}
	return true
}

// follow places the shuffle that comes after an instruction.
func (b *Builder) follow(id ssa.InstID) {
	switch _, end := b.Source.Insts(b.Blocks[b.block].Source); {
	case b.inst.Flags&ssa.IsCopy != 0:
		b.shuffle(mem.Push(&b.Shuffles), b.inst.Source, id)
	case b.inst.Source+1 < end:
		b.shuffle(mem.Push(&b.Shuffles), b.inst.Source+1, id)
	default:
		b.shuffle(&b.leaving[b.block], ir.NoInst, id)
	}
}
