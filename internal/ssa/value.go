package ssa

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/target"
)

// A Value is an index into [Program.Values].
type Value int32

// None is no value.
const None Value = 0

// A ValueAt is a value at an instruction.
type ValueAt struct {
	Value Value
	Inst  InstID
}

// ValueInfo describes a value.
type ValueInfo struct {
	Block cfg.BlockID
	Def   InstID // or AtEntry for a phi
	Args  int32  // of a phi: the first of its arguments in Program.Args, one for each incoming edge
	Reads int32  // the head of a list in Program.Reads
	// Same is the value that stands for this one, or itself. It replaces a phi that merges nothing, and once values
	// that can share a slot are joined in webs, it names the web.
	Same       Value
	Class      target.Class
	Bank       machine.BankID
	Lanes      uint8
	Flags      ValueFlags
	RematPrice uint16
}

// ValueFlags are facts about a value.
type ValueFlags uint8

// The facts.
const (
	IsRef      ValueFlags = 1 << iota // a collector must find it
	Remat                             // it is made again when needed, and has no slot
	Homed                             // it arrives in the incoming area, and that is its slot
	SavedAtDef                        // its slot must hold it for as long as it lives
	// InMemory marks a value that the budget cannot afford to follow between blocks. It is in its slot at each
	// border, and unlike any other value it may have many defs.
	InMemory
	Indispensable // it cannot be InMemory
	readInSlot    // some use needs it in a slot, or may
)

// A Read is the last use of a value in a block that it enters, or where it is a phi.
type Read struct {
	Block cfg.BlockID
	Last  InstID
	Next  int32 // 0 ends the list
}
