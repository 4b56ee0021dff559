package ssa

import "github.com/regalloc/regalloc/ir"

// An InstID is an index into [Program.Insts]. Instructions are in the order of their blocks.
type InstID int32

// AtEntry and AtExit are the positions before and after all of a block's instructions.
const (
	AtEntry InstID = -1
	AtExit  InstID = 1 << 30
)

// An Inst is an instruction that has operands, clobbers or sealed edges, or is a safepoint.
type Inst struct {
	Source     ir.Inst
	First      int32 // in Program.Operands
	Defs, Uses uint16
	Flags      InstFlags
	MemLimit   uint16
}

// InstFlags say which of the slower paths an instruction needs. Most need none.
type InstFlags uint16

// The flags.
const (
	Mixed       InstFlags = 1 << iota // some operand's role is neither InReg nor Tied
	Constrained                       // it bans some registers, or has early, late or related operands
	Simple                            // it is not Constrained, has one def at most, and no operand that must be in a slot
	HasTie
	Safepoint
	Droppable // it need not run if its value is not wanted here
	Sealing   // it ends a block that has sealed edges
	AllPinned
	HasCold
	Unsaved // it leaves the function, and its operands keep out of the registers that the epilogue restores
	IsCopy  // a copy to or from a value in memory, which cannot be folded: the def is tied to the use
)

// A Role says how an operand gets its place.
type Role uint8

// The roles.
const (
	InReg    Role = iota // the register of its value's piece
	Tied                 // a def in the place of a use
	Flexible             // InReg, or in its slot if its value is there and the instruction's limit allows
	Soft                 // Flexible, and sure to be within the limit
	Passive              // a use that reads its value wherever that is
	InSlot               // its value's slot
	Pinned               // Operand.Pin; a move joins that place to its value's
)

// Marks are further facts about an operand.
type Marks uint8

// The marks.
const (
	Early Marks = 1 << iota
	Late
	Overwritten // a use that a def is tied to
	Restricted  // only a subset of its class will do
)

// NoSource stands for the index of an operand that needs no place, since its instruction is a copy.
const NoSource = -1

// An Operand is a def or a use.
type Operand struct {
	Value  Value
	Source int32 // its index among the host's operands, or NoSource
	Pin    ir.Place
	Role   Role
	Marks  Marks
	Tie    uint16 // of a Tied def: the index of its use
}

// IsBystander reports whether a use needs no register, and so does not end its value's gap.
func (o *Operand) IsBystander() bool { return o.Role == Passive || o.Role == InSlot }

// MayTakePiece reports whether an operand is in its value's piece, if that has one.
func (o *Operand) MayTakePiece() bool { return o.Role == InReg || o.Role == Flexible || o.Role == Soft }
