package main

import (
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// An emitter turns one allocated function into machine code. Its frame, from rbp down, holds the callee-saved
// registers, the spill area and the outgoing arguments.
type emitter struct {
	*assembler
	f      *function
	result *ir.Allocation
	blocks []label
}

func (a *assembler) function(entry label, f *function, result *ir.Allocation) {
	e := emitter{assembler: a, f: f, result: result}
	for range f.NumBlocks() {
		e.blocks = append(e.blocks, a.newLabel())
	}
	spill := -align16(8*result.Saved.Len() + result.Frame)
	outgoing := spill - align16(f.OutgoingSize(a.target))
	a.areas = map[ir.Area]int{ir.Incoming: 16, ir.Spill: spill, ir.Outgoing: outgoing}

	a.bind(entry)
	a.prologue(-outgoing)
	e.eachSaved(func(register, slot ir.Place) { a.move(target.GPR, slot, register) })
	for b := range ir.Block(f.NumBlocks()) {
		a.bind(e.blocks[b])
		for step := range result.Block(b) {
			if step.IsEdit() {
				e.edit(step.Edit)
			} else {
				e.instruction(b, step)
			}
		}
	}
}

func align16(n int) int { return (n + 15) &^ 15 }

// eachSaved gives each callee-saved register that the function writes a slot above the allocator's own.
func (e *emitter) eachSaved(visit func(register, slot ir.Place)) {
	offset := e.result.Frame
	for r := range e.result.Saved.All() {
		visit(ir.RegPlace(r), ir.StackPlace(ir.Spill, offset))
		offset += 8
	}
}

// edit never sees a swap, since the target does not offer one.
func (e *emitter) edit(edit ir.Edit) {
	if edit.Op == ir.Remat {
		load, _ := e.f.RematInst(edit.Value)
		e.constant(edit.To, e.f.immediates[load])
	} else {
		e.move(edit.Class, edit.To, edit.From)
	}
}

func (e *emitter) instruction(b ir.Block, step ir.Step) {
	first, _ := e.f.Edges(b)
	switch opcode := e.f.Opcode(step.Inst); opcode {
	case "params", "trap":
	case "const":
		e.constant(step.Defs[0], e.f.immediates[step.Inst])
	case "div":
		e.divide(step.Uses[1])
	case "call":
		e.transfer(label(e.f.immediates[step.Inst]), opCall)
	case "ret":
		e.eachSaved(func(register, slot ir.Place) { e.move(target.GPR, register, slot) })
		e.epilogue()
	case "jump":
		e.follow(first)
	case "lt", "gt", "eq", "fgt":
		holds := e.newLabel()
		e.encode(opcode, step.Uses[0], step.Uses[1])
		e.transfer(holds, 0x0f, jumps[opcode])
		e.follow(first + 1)
		e.bind(holds)
		e.follow(first)
	default: // the def is the register operand, and the last use is a register or a slot
		e.encode(opcode, step.Defs[0], step.Uses[len(step.Uses)-1])
	}
}

// follow goes along an edge, by way of any edits that found no room in the blocks at its ends.
func (e *emitter) follow(edge ir.Edge) {
	for _, edit := range e.result.Detour(edge) {
		e.edit(edit)
	}
	_, to := e.f.Ends(edge)
	e.transfer(e.blocks[to], opJump)
}
