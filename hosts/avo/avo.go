// Package avo gives github.com/mmcloughlin/avo a register allocator that can spill.
// It takes one line in a generator, anywhere before build.Generate:
//
//	pass.Compile = avo.Compile(regalloc.Best)
//
// Each of avo's registers becomes one value, whatever widths it is seen at. A physical register is a value too, with
// all its operands fixed, so it can be borrowed between its uses. Edits are plain moves, which leave the flags alone.
// Spill slots follow the function's own locals, so a NOFRAME function cannot spill. docs/avo.md has the other limits.
//
// # How it works
//
// What each instruction reads and writes (effects.go, handmade.go, calls.go) gives the function's liveness (flow.go).
// Instructions that no edit may part are joined (units.go), described to the allocator (machine.go, describe.go), and
// written out again with their registers and the edits (rewrite.go, frame.go). The same liveness judges what avo's own
// allocator makes of the function, which is kept where it is right and ours might be worse (stock.go).
package avo

import (
	"context"
	"fmt"
	"slices"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"

	"github.com/regalloc/regalloc"
)

// Compile returns what to use in place of avo's pass.Compile. After an error the file is as it was.
func Compile(level regalloc.Level) pass.Interface {
	return pass.Func(func(file *avoir.File) error {
		c := newCompiler(file, level)
		for _, fn := range c.functions {
			if err := c.compile(fn); err != nil {
				return err
			}
		}
		for _, fn := range c.functions {
			*fn = *c.compiled[fn]
		}
		includeFuncdataHeader(file)
		return pass.IncludeTextFlagHeader(file)
	})
}

// A compiler allocates the functions of one file, each after those that it calls.
type compiler struct {
	level     regalloc.Level
	functions []*avoir.Function
	compiled  map[*avoir.Function]*avoir.Function // nil while the function is under way
	isCalled  map[*avoir.Function]bool
	summaries map[*avoir.Function]effects // of those that are called, once they are compiled
}

func newCompiler(file *avoir.File, level regalloc.Level) *compiler {
	c := &compiler{
		level: level, functions: file.Functions(), compiled: map[*avoir.Function]*avoir.Function{},
		isCalled: map[*avoir.Function]bool{}, summaries: map[*avoir.Function]effects{},
	}
	for _, fn := range c.functions {
		for _, callee := range c.calleesOf(fn) {
			c.isCalled[callee] = true
		}
	}
	return c
}

func (c *compiler) compile(fn *avoir.Function) error {
	if _, begun := c.compiled[fn]; begun {
		return nil
	}
	c.compiled[fn] = nil
	for _, callee := range c.calleesOf(fn) {
		if err := c.compile(callee); err != nil {
			return err
		}
	}
	compiled, err := c.allocate(fn)
	if err == nil && c.isCalled[fn] {
		c.summaries[fn], err = summarize(compiled, c.effectsOfCallee)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", fn.Name, err)
	}
	c.compiled[fn] = compiled
	return pass.RequiredISAExtensions(compiled)
}

// allocate returns a copy of fn with physical registers: ours, unless avo's are right and safer or need less frame.
func (c *compiler) allocate(fn *avoir.Function) (*avoir.Function, error) {
	f, err := newFlow(fn, c.effectsOfCallee)
	if err != nil {
		return nil, err
	}
	if !f.hasVirtual() {
		return f.withAllocation(nil)
	}
	if c.isCalled[fn] || f.mayKnowItsRegisters() {
		if stock := allocateAsStock(fn, f); stock != nil {
			return stock, nil
		}
		return c.allocateWithSpills(f)
	}
	ours, err := c.allocateWithSpills(f)
	if err != nil || ours.LocalSize > fn.LocalSize {
		if stock := allocateAsStock(fn, f); stock != nil && (err != nil || stock.LocalSize < ours.LocalSize) {
			return stock, nil
		}
	}
	return ours, err
}

func (c *compiler) allocateWithSpills(original *flow) (*avoir.Function, error) {
	f, err := newFlow(original.withArgumentsReloaded(), c.effectsOfCallee)
	if err != nil {
		return nil, err
	}
	f.believeDoubts()
	if err := f.refuseAddressesAcrossCalls(); err != nil {
		return nil, err
	}
	d, err := describe(f)
	if err != nil {
		return nil, err
	}
	allocator := regalloc.New(d.Target)
	allocator.Options.Check = true
	result, err := allocator.Allocate(context.Background(), &d.Func, c.level)
	if err != nil {
		return nil, err
	}
	return rewrite(d, &result.Allocation)
}

// clone copies as much of fn as avo's passes and ours change.
func clone(fn *avoir.Function) *avoir.Function {
	copied := *fn
	copied.Nodes = slices.Clone(fn.Nodes)
	for k, node := range fn.Nodes {
		if inst, ok := node.(*avoir.Instruction); ok {
			copied.Nodes[k] = cloneInstruction(inst)
		}
	}
	return &copied
}

func cloneInstruction(inst *avoir.Instruction) *avoir.Instruction {
	copied := *inst
	copied.Operands = slices.Clone(inst.Operands)
	copied.Inputs, copied.Outputs = slices.Clone(inst.Inputs), slices.Clone(inst.Outputs)
	return &copied
}
