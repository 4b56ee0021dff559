// Package ssa rewrites a function so that each value has one def, and folds its copies away.
//
//	%a = load                       v1 = load
//	%b = copy %a                    loop:
//	loop:                             v2 = phi v1, v3
//	  %c = copy %b                    v3 = inc v2
//	  %b = inc %c                     branch -> loop, done
//	  branch -> loop, done
//
// The result is the program that the later stages work on. It keeps only the instructions that matter to them, and
// gives each operand a role that says how it will get its place. Building it also proves that each use is defined on
// every path, and that the constraints of each instruction can be met.
package ssa

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/pin"
	"github.com/regalloc/regalloc/internal/watch"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Value is an index into [Program.Values].
type Value int32

// None is no value.
const None Value = 0

// An InstID is an index into [Program.Insts]. Instructions are in the order of their blocks.
type InstID int32

// AtEntry and AtExit are the positions before and after all of a block's instructions.
const (
	AtEntry InstID = -1
	AtExit  InstID = 1 << 30
)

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
	IsCopy // a copy to or from a value in memory, which cannot be folded: the def is tied to the use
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

// A Program is one function, ready for the stages.
type Program struct {
	*machine.Machine
	cfg.Graph
	Watch watch.Watch

	Source   *ir.Func
	Values   []ValueInfo
	Insts    []Inst
	Starts   []InstID // by block, and one more: the first instruction
	Operands []Operand
	Phis     []Value
	Args     []Value
	Reads    []Read
	Mail     []Mailbox // ordered by block

	Written       target.RegSet // by the host's own instructions, wherever their operands go
	PinArea       int           // bytes at the start of the frame, for operands that are pinned on the stack
	HasSafepoints bool

	renamer
	phiPlacer
	pins pin.Solver
	idle []bool // by block
}

// Settings choose among the ways to build a program.
type Settings struct {
	NoRemat, NoMemoryOperands bool
	Budget                    int64 // if above 0, it lowers Program.Budget
}

// Build makes p the program of f, which is valid. It fails if a use is not defined, or an instruction cannot be placed.
func (p *Program) Build(m *machine.Machine, f *ir.Func, settings Settings) error {
	p.Machine, p.Source, p.settings = m, f, settings
	p.Graph.Build(f, &p.Watch)
	p.demoted = p.demoted[:0]
	if err := p.rename(); err != nil {
		return err
	}
	fits, err := p.placePhis()
	if !fits && err == nil {
		err = p.rebuildWithinBudget()
	}
	if err != nil {
		return err
	}
	p.foldPhis()
	p.bypassIdleBlocks()
	return p.openMailboxes()
}

// bypassIdleBlocks spares the stages the blocks that held nothing but copies.
func (p *Program) bypassIdleBlocks() {
	p.idle = mem.Sized(p.idle, len(p.Blocks))
	for b := range p.idle {
		p.idle[b] = p.Starts[b] == p.Starts[b+1]
	}
	for _, phi := range p.Phis {
		p.idle[p.Values[phi].Block] = false
	}
	p.Bypass(p.idle)
}

// Budget returns how many times a stage may visit a value in a block, before it leaves the coldest values in memory.
func (p *Program) Budget() int {
	usual := 1<<18 + 3*(p.Source.NumInsts()+len(p.Edges))
	if p.settings.Budget > 0 {
		return int(min(p.settings.Budget, int64(usual)))
	}
	return usual
}

// ShortRange returns how many visits a value is allowed even once the budget is spent.
func (p *Program) ShortRange() int { return min(16, p.Budget()/4) }

// OperandsOf returns the defs of in, and its uses.
func (p *Program) OperandsOf(in *Inst) (defs, uses []Operand) {
	middle := in.First + int32(in.Defs)
	return p.Operands[in.First:middle], p.Operands[middle : middle+int32(in.Uses)]
}

// ArgsOf returns the arguments of a phi, in the order of its block's incoming edges.
func (p *Program) ArgsOf(phi Value) []Value {
	info := &p.Values[phi]
	block := &p.Blocks[info.Block]
	return p.Args[info.Args:][:block.InEnd-block.In]
}

// RestorePrice returns the price of bringing v back into a register.
func (p *Program) RestorePrice(v Value) machine.Cost {
	if info := &p.Values[v]; info.Flags&Remat != 0 {
		return machine.Cost(info.RematPrice)
	}
	return p.Prices.Load
}

// EdgeCost returns the cost of one edit of that price on e. The first edit on a critical edge also brings a jump, which
// each possible edit there answers for in part.
func (p *Program) EdgeCost(e cfg.EdgeID, price machine.Cost) machine.Cost {
	edge := &p.Edges[e]
	if edge.Critical {
		price += p.Prices.Jump / 2
	}
	return edge.Weight * price
}

// SourceDef returns the host's operand that defines v, which is Remat or Homed.
func (p *Program) SourceDef(v Value) ir.Operand {
	return p.Source.Defs(p.Insts[p.Values[v].Def].Source)[p.Values[v].Args]
}

// AddRead notes that v is used in block b, as late as last.
func (p *Program) AddRead(v Value, b cfg.BlockID, last InstID) {
	info := &p.Values[v]
	if read := &p.Reads[info.Reads]; read.Block == b {
		read.Last = max(read.Last, last)
		return
	}
	p.Reads = append(p.Reads, Read{b, last, info.Reads})
	info.Reads = int32(len(p.Reads) - 1)
}

func (p *Program) newValue(like ir.Value, b cfg.BlockID, def InstID) Value {
	v, c := Value(len(p.Values)), p.Source.Class(like)
	class := &p.Classes[c]
	info := mem.Push(&p.Values)
	info.Block, info.Def, info.Same, info.Class, info.Bank, info.Lanes = b, def, v, c, class.Bank, class.Lanes
	if p.Source.IsRef(like) {
		info.Flags = IsRef
	}
	return v
}
