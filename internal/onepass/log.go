package onepass

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A log is the moves that the walk asks for. They name values, since no slot has been given out yet.
type log struct {
	copies  []parallelCopy
	moves   []move
	closed  int32      // the moves before this one are in copies
	blocks  []blockLog // by cfg.BlockID
	onEdge  []copyID   // by cfg.EdgeID, or noCopy
	spills  []spill    // by valueID, and then for the temporaries
	readers []valueID  // by slotID: a value that is read from it, or 0
	defined mask       // the units that some def writes
}

type (
	copyID int32 // into log.copies
	slotID int32 // the slot of a value or a web, before it has a place; 0 is none
)

const (
	noCopy copyID     = -1
	noEdge cfg.EdgeID = -1
)

// An effect is what some instructions do to the units.
type effect struct {
	read    mask // before they are written
	written mask
}

// before returns the units that are live before the instructions, given those that are after.
func (e effect) before(live mask) mask { return e.read | live&^e.written }

type blockLog struct {
	first, end copyID
	tail       effect // of the instructions after its last copy
}

// A parallelCopy is moves that happen at once, before an instruction or on an edge.
type parallelCopy struct {
	lead  effect // of the instructions since the copy before it in the block
	moves ir.Span
	at    position // on an edge: of the last instruction before it
	edge  cfg.EdgeID
}

// A move takes a value from a unit, or with noUnit from its slot, to a unit or to the slot of dest.
type move struct {
	source, dest valueID
	from, to     unit
	class        target.Class
}

// Some moves are no edits, but say that an instruction itself wants the slot of the source.
const (
	toOperand unit = -2 // dest is the index of the operand's place
	toRoot    unit = -3
)

// A spill is what is known of how a value gets to its slot.
type spill struct {
	stores  float32      // the weight of those that are logged
	slot    slotID       // 0 until it is read from memory, unless it is in a web
	home    ir.Place     // the slot, if the host has fixed it
	class   target.Class // whose size the slot has
	defUnit unit         // where it can be stored from just after its def, if anywhere
	kind    spillKind
}

type spillKind uint8

const (
	storedByMoves spillKind = iota
	bornInSlot              // its instruction writes the slot or reads it at once, so no move to it can be spared
	neverStored             // it is a constant
)

// add adds a move to the parallel copy that is open. A value gets its slot when it is first read from memory.
func (l *log) add(source valueID, from unit, dest valueID, to unit, class target.Class) {
	m := mem.Push(&l.moves)
	m.source, m.from = source, from
	m.dest, m.to = dest, to
	m.class = class
	if s := &l.spills[source]; from == noUnit && s.kind != neverStored {
		if s.slot == 0 {
			s.slot, l.readers = slotID(len(l.readers)), append(l.readers, 0)
		}
		l.readers[s.slot] = source
	}
}

// open returns the moves that are in no parallel copy yet.
func (l *log) open() ir.Span { return ir.Span{Start: l.closed, End: int32(len(l.moves))} }
