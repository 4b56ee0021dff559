package builder

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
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
	c := Costs{b, make([]site, b.fn.Source.NumInsts())}
	for block := range cfg.BlockID(len(b.fn.CFG.Blocks)) {
		for id := b.fn.Starts[block]; id < b.fn.Starts[block+1]; id++ {
			if b.fn.Insts[id].Flags&constraint.IsCopy == 0 {
				c.sites[b.fn.Insts[id].Source] = site{id + 1, block}
			}
		}
	}
	hook(&c)
}

// Func returns the function being allocated.
func (c *Costs) Func() *ir.Func { return c.b.fn.Source }

// Add charges cost(r) if the operand is in register r.
func (c *Costs) Add(o OperandRef, cost func(target.Reg) float64) {
	if at, ok := c.find(o); ok && at.node != noRange {
		c.b.priceRegisters(at.node, func(r target.Reg) float64 { return min(cost(r), target.MaxCost) })
	}
}

// AddPair charges for the registers of two operands together, each time the instruction of the second runs.
// They may belong to different instructions.
func (c *Costs) AddPair(first, second OperandRef, cost PairCost) {
	one, okOne := c.find(first)
	other, okOther := c.find(second)
	finite := func(first, second target.Reg) float64 { return min(cost(first, second), target.MaxCost) }
	if b := c.b; okOne && okOther && !b.relateToOne(one, other, finite) {
		b.join(one.node, other.node, b.tabulate(one.node, other.node, finite))
	}
}

// find also makes the operand's block the one that costs are weighted by.
func (c *Costs) find(o OperandRef) (at location, ok bool) {
	runs := uint(o.Inst) < uint(len(c.sites)) && c.sites[o.Inst].inst != 0
	if !runs || uint(o.Index) >= uint(len(c.Func().Operands(o.Inst))) {
		return at, false
	}
	site := c.sites[o.Inst]
	c.b.weight = c.b.fn.CFG.Blocks[site.block].Weight
	at = c.b.locationOf(c.b.fn.Insts[site.inst-1].First + int32(o.Index))
	return at, at.node != noRange || at.place.IsReg()
}
