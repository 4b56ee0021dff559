package ssa

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Func is a function in SSA form.
type Func struct {
	Machine *machine.Machine
	Source  *ir.Func
	CFG     cfg.Graph

	Values   []ValueInfo
	Insts    []constraint.Inst // those with operands, attributes or sealed edges, in the order of their blocks
	Starts   []InstID          // by block, and one more: the first instruction
	Operands []Value           // each to be read through ValueInfo.Canonical
	Rules    []constraint.Rule // by operand
	Phis     []Value
	Args     []Value
	Reads    []Read
	Homes    []Home
	PadSlots []PadSlot // ordered by block

	Written       target.RegSet // by the host's own instructions, wherever their operands go
	MeanWeight    machine.Cost  // of an instruction
	HasSafepoints bool
	HasWideInsts  bool
	Budget        int // how many edges a stage may follow values along, before it leaves some in memory
}

// A Value is an index into [Func.Values].
type Value int32

// None is no value.
const None Value = 0

// An InstID is an index into [Func.Insts].
type InstID int32

// AtEntry and AtExit are the positions before and after all of a block's instructions.
const (
	AtEntry InstID = -1
	AtExit  InstID = 1 << 30
)

// ValueInfo describes a value.
type ValueInfo struct {
	Block     cfg.BlockID // or cfg.Unreached for a value with many defs, which is InMemory
	Def       InstID      // AtEntry for a phi, and AtExit for a value with many defs
	Args      int32       // of a phi: the first of its arguments in Func.Args, one for each incoming edge
	LastUse   InstID      // the latest to use it, in the order of Func.Insts
	Reads     ReadID      // the head of a list
	Canonical Value       // the value that replaces a phi that merges nothing, or else itself
	Name      ir.Value    // the variable of the host that it was first assigned to
	Class     target.Class
	Flags     ValueFlags
}

// ValueFlags are facts about a value.
type ValueFlags uint8

// The facts.
const (
	IsRef       ValueFlags = 1 << iota // a collector must find it
	Remat                              // it is made again when needed, and has no slot
	Homed                              // it arrives in the incoming area, and that is its slot
	StoredAtDef                        // its slot must hold it for as long as it lives
	// InMemory marks a value that the budget cannot afford to follow between blocks. It is in its slot at each block
	// boundary, and unlike any other value it may have many defs.
	InMemory
	Delivered  // it is defined at either end of an edge with no edits, so it has no slot there and shares none
	readInSlot // some use needs it in a slot
)

// A ReadID is an index into [Func.Reads]. 0 ends a list.
type ReadID int32

// A Read is the last use of a value in a block that it enters, or where it is a phi.
type Read struct {
	Block cfg.BlockID
	Last  InstID
	Next  ReadID
}

// A Home is the place in the incoming area where a value arrives.
type Home struct {
	Value Value
	Place ir.Place
}

// ArgsOf returns the arguments of a phi, in the order of its block's incoming edges.
func (fn *Func) ArgsOf(phi Value) []Value {
	info := &fn.Values[phi]
	block := &fn.CFG.Blocks[info.Block]
	return fn.Args[info.Args:][:block.InEnd-block.In]
}

// EdgeCost returns the cost of one edit of that price on e. The first edit on a critical edge also brings a jump, of
// which each possible edit there answers for half.
func (fn *Func) EdgeCost(e cfg.EdgeID, price machine.Cost) machine.Cost {
	edge := &fn.CFG.Edges[e]
	if edge.Critical {
		price += fn.Machine.Prices.Jump / 2
	}
	return edge.Weight * price
}

// RematPrice returns the price of making again the host's value x, whose def is a remat.
func (fn *Func) RematPrice(x ir.Value) machine.Cost {
	def, _ := fn.Source.RematInst(x)
	return fn.Machine.Prices.Of(fn.Source.RematCost(def))
}

// LastInst returns the host's last instruction in b.
func (fn *Func) LastInst(b cfg.BlockID) ir.Inst {
	_, end := fn.Source.Insts(fn.CFG.Blocks[b].Source)
	return end - 1
}

// CanPrecedeBranch reports whether the edits of an edge could run before the last instruction of b: it only reads, and
// is not the function's first.
func (fn *Func) CanPrecedeBranch(b cfg.BlockID) bool {
	f, last := fn.Source, fn.LastInst(b)
	first, _ := f.Insts(0)
	return len(f.Defs(last)) == 0 && !f.HasClobbers(last) && !f.IsSafepoint(last) && last != first
}

func (fn *Func) totalWeight() (weight machine.Cost) {
	for b := range fn.CFG.Blocks {
		weight += fn.CFG.Blocks[b].Weight * machine.Cost(fn.Starts[b+1]-fn.Starts[b])
	}
	return weight
}
