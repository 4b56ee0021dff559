// Package ssa rewrites a function so that each value has one def, and folds its copies away.
//
//	%a = load                       v1 = load
//	%b = copy %a                    loop:
//	loop:                             v2 = phi v1, v3
//	  %c = copy %b                    v3 = inc v2
//	  %b = inc %c                     branch -> loop, done
//	  branch -> loop, done
//
// The result is the function that the later stages work on. It keeps only the instructions that matter to them, with a
// rule for each operand. Building it also proves that each use is defined on every path, and that the constraints of
// each instruction can be met.
package ssa

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
)

// Settings choose among the ways to build a function.
type Settings struct {
	NoRemat, NoMemoryOperands bool
	Budget                    int64 // if above 0, it is Func.Budget
}

// A Builder keeps the memory for building functions, and the latest of them.
type Builder struct {
	fn       Func
	meter    *work.Meter
	settings Settings
	fault    *ir.Error

	blocks     cfg.Builder
	classifier constraint.Classifier
	renaming
	phiSearch
	links []runLink // by Value
	demotion
	idle []bool // by block
}

// Build needs a function that has passed Validate, and gives its SSA form, which lasts until the next call.
// It fails if a use is not defined, or an instruction cannot be placed.
func (b *Builder) Build(m *machine.Machine, f *ir.Func, settings Settings, meter *work.Meter) (*Func, error) {
	fn := &b.fn
	fn.Machine, fn.Source = m, f
	b.meter, b.settings = meter, settings
	b.blocks.Build(&fn.CFG, f, meter)
	b.classifier.Start(m, f, meter, settings.NoMemoryOperands)
	fn.Budget = b.budget()
	b.demoted = b.demoted[:0]
	if err := b.rename(); err != nil {
		return nil, err
	}
	fits := b.placePhis()
	if !fits {
		if err := b.rebuildWithinBudget(); err != nil {
			return nil, err
		}
	}
	if b.fault != nil {
		return nil, b.fault
	}
	b.foldPhis()
	if m.NumRelations() > 0 {
		b.separateRuns()
	}
	b.bypassIdleBlocks()
	return fn, b.addPadSlots()
}

// bypassIdleBlocks spares the stages the blocks that held nothing but copies.
func (b *Builder) bypassIdleBlocks() {
	fn := &b.fn
	b.idle = mem.Sized(b.idle, len(fn.CFG.Blocks))
	for block := range b.idle {
		b.idle[block] = fn.Starts[block] == fn.Starts[block+1]
	}
	for _, phi := range fn.Phis {
		b.idle[fn.Values[phi].Block] = false
	}
	fn.CFG.Bypass(b.idle)
}

func (b *Builder) newValue(name ir.Value, block cfg.BlockID, def InstID) Value {
	fn := &b.fn
	v := Value(len(fn.Values))
	info := mem.Push(&fn.Values)
	info.Block, info.Def = block, def
	info.Canonical = v
	info.Name, info.Class = name, fn.Source.Class(name)
	if fn.Source.IsRef(name) {
		info.Flags = IsRef
	}
	return v
}

// addRead notes that v is used in a block, as late as last.
func (b *Builder) addRead(v Value, block cfg.BlockID, last InstID) {
	fn := &b.fn
	info := &fn.Values[v]
	if read := &fn.Reads[info.Reads]; read.Block == block {
		read.Last = max(read.Last, last)
		return
	}
	fn.Reads = append(fn.Reads, Read{block, last, info.Reads})
	info.Reads = ReadID(len(fn.Reads) - 1)
}
