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
	b.placeDefs()
	if in.Flags&ssa.Constrained != 0 {
		b.addRelations()
	}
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

// surveyUses notes what becomes of each value that is used, and stores those that must be in their slots from here.
func (b *Builder) surveyUses() {
	after, places := b.after[len(b.defs):], b.places[len(b.defs):]
	for k := range b.uses {
		use := &b.uses[k]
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
		case ssa.Passive:
			if state.piece == NoPiece || use.Marks&ssa.Late != 0 && after[k] != live.Again {
				places[k].At = OwnSlot // no room was left for a register to last until a late read
				break
			}
			fallthrough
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
		return !b.Held[b.after[k]] && (b.after[k] != live.Dead || arrives)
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
		!b.Held[b.after[d]] && b.inst.Flags&ssa.Constrained == 0
}

func (b *Builder) mustLoad(v ssa.Value) bool {
	for k := range b.uses[:min(len(b.uses), 8)] {
		if use := &b.uses[k]; use.Value == v && (use.Role == ssa.InReg || use.Role == ssa.Flexible) {
			return true
		}
	}
	return false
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
	if !overwritten || b.mayOverwrite(state, k) {
		if n := b.pieceFor(use.Value); b.inst.Flags&ssa.Constrained == 0 || b.Graph.Allowed(n)&^graph.Mask(open) == 0 {
			state.taken = state.taken || overwritten
			return n
		}
	}
	private := b.begin(use.Value, open)
	b.transfer(inPiece(use.Value, state.origin), inPiece(use.Value, private), b.weight, 0)
	if !overwritten {
		b.privates = append(b.privates, k)
	}
	return private
}

// mayOverwrite reports whether the def that is tied to use k can take over the piece of its value.
func (b *Builder) mayOverwrite(state *valueState, k int) bool {
	readAfterwards := state.late || state.readers > 1 && b.defs[b.defTiedTo(k)].Marks&ssa.Early != 0
	return state.leaving && !state.taken && !readAfterwards
}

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

func (b *Builder) listSlotOperands(id ssa.InstID) {
	for k, o := range b.Operands[b.inst.First:][:len(b.defs)+len(b.uses)] {
		if b.places[k].At == OwnSlot {
			b.SlotOperands = append(b.SlotOperands, ssa.ValueAt{Value: o.Value, Inst: id})
		}
	}
}
