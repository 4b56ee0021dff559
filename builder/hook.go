package builder

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A CostHook adds a machine's own preferences to the graph of each round.
type CostHook func(*Costs)

// Costs adds to one graph, in terms of the host's function. A cost is in the target's unit, and is paid each time the
// instruction runs. It is a preference: costs below zero count as zero, and even an infinite one forbids nothing.
// For a rule, use a relation or a set, which the checker then enforces.
//
// A cost on an operand that does not exist, never runs or is on the stack is ignored.
type Costs struct {
	b     *Builder
	sites []site // by ir.Inst
}

type site struct {
	inst  ssa.InstID // plus one
	block cfg.BlockID
}

// An OperandRef names an operand: its instruction, and its index in [ir.Func.Operands].
type OperandRef struct {
	Inst  ir.Inst
	Index int
}

func (b *Builder) runHook(hook CostHook) {
	c := Costs{b, make([]site, b.Source.NumInsts())}
	for block := range cfg.BlockID(len(b.Blocks)) {
		for id := b.Starts[block]; id < b.Starts[block+1]; id++ {
			if b.Insts[id].Flags&ssa.IsCopy == 0 {
				c.sites[b.Insts[id].Source] = site{id + 1, block}
			}
		}
	}
	hook(&c)
}

// Func returns the function being allocated.
func (c *Costs) Func() *ir.Func { return c.b.Source }

// Add charges cost(r) if the operand is in register r.
func (c *Costs) Add(o OperandRef, cost func(target.Reg) float64) {
	if spot, ok := c.find(o); ok && spot.Piece >= 0 {
		c.b.priceRegisters(spot.Piece, func(r target.Reg) float64 { return min(cost(r), target.MaxCost) })
	}
}

// AddPair charges for the registers of two operands together, each time the instruction of the second runs.
// They may belong to different instructions.
func (c *Costs) AddPair(first, second OperandRef, cost PairCost) {
	one, okOne := c.find(first)
	other, okOther := c.find(second)
	finite := func(first, second target.Reg) float64 { return min(cost(first, second), target.MaxCost) }
	if b := c.b; okOne && okOther && !b.relateToOne(one, other, finite) {
		m, dearest := b.tabulate(b.Pieces[one.Piece].Class, b.Pieces[other.Piece].Class, finite)
		b.join(one.Piece, other.Piece, m, dearest)
	}
}

// find also makes the operand's block the one that costs are weighted by.
func (c *Costs) find(o OperandRef) (spot Spot, ok bool) {
	runs := uint(o.Inst) < uint(len(c.sites)) && c.sites[o.Inst].inst != 0
	if !runs || uint(o.Index) >= uint(len(c.Func().Operands(o.Inst))) {
		return spot, false
	}
	at := c.sites[o.Inst]
	spot, c.b.weight = c.b.spotOf(int(c.b.Insts[at.inst-1].First)+o.Index), c.b.Blocks[at.block].Weight
	return spot, spot.Piece >= 0 || spot.Piece == NoPiece && spot.Pin.IsReg()
}
