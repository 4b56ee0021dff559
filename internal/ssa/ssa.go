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

// A Program is one function, ready for the stages. Its Machine is set once, before the first Build.
type Program struct {
	machine.Machine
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
	MeanWeight    machine.Cost  // of an instruction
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
func (p *Program) Build(f *ir.Func, settings Settings) error {
	p.Source, p.settings = f, settings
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
	p.MeanWeight = p.totalWeight() / machine.Cost(len(p.Insts)+1)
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

func (p *Program) totalWeight() (weight machine.Cost) {
	for b := range p.Blocks {
		weight += p.Blocks[b].Weight * machine.Cost(p.Starts[b+1]-p.Starts[b])
	}
	return weight
}

// Budget returns how many times a stage may visit a value in a block, before it leaves the coldest values in memory.
func (p *Program) Budget() int {
	usual := 1<<18 + 2*(p.Source.NumInsts()+len(p.Edges))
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
	v, c, ref := Value(len(p.Values)), p.Source.Class(like), p.Source.IsRef(like)
	class := &p.Classes[c]
	info := mem.Push(&p.Values)
	info.Block, info.Def, info.Same, info.Class, info.Bank, info.Lanes = b, def, v, c, class.Bank, class.Lanes
	if ref {
		info.Flags = IsRef
	}
	return v
}
