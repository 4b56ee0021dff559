package main

import (
	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// An emitter turns one allocated function into machine code. Its frame, from rbp down, holds the callee-saved
// registers, the spill area and the outgoing arguments.
type emitter struct {
	*amd64.Assembler
	f      *function
	result *ir.Allocation
	blocks []amd64.Label
}

func emit(a *amd64.Assembler, entry amd64.Label, f *function, result *ir.Allocation) {
	e := emitter{Assembler: a, f: f, result: result}
	for range f.NumBlocks() {
		e.blocks = append(e.blocks, a.NewLabel())
	}
	spill := -align16(8*result.Saved.Len() + result.Frame)
	outgoing := spill - align16(f.OutgoingSize(a.Target))
	a.Areas = map[ir.Area]int{ir.Incoming: 16, ir.Spill: spill, ir.Outgoing: outgoing}

	a.Bind(entry)
	a.Prologue(-outgoing)
	e.eachSaved(func(register, slot ir.Place) { a.Move(target.GPR, slot, register) })
	for b := range ir.Block(f.NumBlocks()) {
		a.Bind(e.blocks[b])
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
		e.Constant(edit.To, e.f.immediates[load])
	} else {
		e.Move(edit.Class, edit.To, edit.From)
	}
}

func (e *emitter) instruction(b ir.Block, step ir.Step) {
	first, _ := e.f.Edges(b)
	switch opcode := e.f.Opcode(step.Inst); opcode {
	case "params", "trap":
	case "const":
		e.Constant(step.Defs[0], e.f.immediates[step.Inst])
	case "div":
		e.Divide(step.Uses[1])
	case "call":
		e.Call(amd64.Label(e.f.immediates[step.Inst]))
	case "ret":
		e.eachSaved(func(register, slot ir.Place) { e.Move(target.GPR, register, slot) })
		e.Leave()
		e.Return()
	case "jump":
		e.follow(first)
	case "lt", "gt", "eq", "fgt":
		holds := e.NewLabel()
		e.Encode(opcode, step.Uses[0], step.Uses[1])
		e.JumpIf(opcode, holds)
		e.follow(first + 1)
		e.Bind(holds)
		e.follow(first)
	default: // the def is the register operand, and the last use is a register or a slot
		e.Encode(opcode, step.Defs[0], step.Uses[len(step.Uses)-1])
	}
}

// follow goes along an edge, by way of any edits that found no room in the blocks at its ends.
func (e *emitter) follow(edge ir.Edge) {
	for _, edit := range e.result.Detour(edge) {
		e.edit(edit)
	}
	_, to := e.f.Ends(edge)
	e.Jump(e.blocks[to])
}
