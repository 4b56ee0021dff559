package amd64

import (
	"github.com/regalloc/regalloc/target"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/wazevoapi"
)

var machineCosts = target.Costs{Move: 1, Load: 4, Store: 4, Jump: 3, Swap: 2, CanSwap: true}

func (i *instruction) rematCost() float64 {
	if i.kind == xmmUnaryRmR {
		return machineCosts.Load
	}
	return machineCosts.Move
}

func (m *machine) backendCompiler() backend.Compiler { return m.c }

func (m *machine) slot(offset int) operand {
	return newOperandMem(m.newAmodeImmReg(uint32(offset), rspVReg))
}

func (m *machine) emitMove(to, from regalloc.VReg) { m.copyTo(from, to) }

func (m *machine) emitLoad(to regalloc.VReg, offset int) {
	if classOf(to) == intClass {
		m.insert(m.allocateInstr().asMov64MR(m.slot(offset), to))
	} else {
		m.insert(m.allocateInstr().asXmmUnaryRmR(sseOpcodeMovdqu, m.slot(offset), to))
	}
}

func (m *machine) emitStore(offset int, from regalloc.VReg) {
	if classOf(from) == intClass {
		m.insert(m.allocateInstr().asMovRM(from, m.slot(offset), 8))
	} else {
		m.insert(m.allocateInstr().asXmmMovRM(sseOpcodeMovdqu, from, m.slot(offset)))
	}
}

func (m *machine) emitSwap(x, y regalloc.VReg) {
	if classOf(x) == intClass {
		m.insert(m.allocateInstr().asXCHG(x, newOperandReg(y), 8))
		return
	}
	for range 3 {
		m.insert(m.allocateInstr().asXmmRmR(sseOpcodePxor, newOperandReg(x), y))
		x, y = y, x
	}
}

func (m *machine) emitJump(l label) { m.insert(m.allocateInstr().asJmp(newOperandLabel(l))) }

// spareFlags makes a constant keep the flags, which wazero's xor for a zero does not.
func (i *instruction) spareFlags() {
	if i.kind == zeros && classOf(i.op2.reg()) == intClass {
		i.asImm(i.op2.reg(), 0, false)
	}
}

// repack has nothing to do here, since each register has a field of its own.
func (*instruction) repack() {}

func (i *instruction) destinationLabel() label { return i.op1.label() }

func (i *instruction) setDestinationLabel(l label) { i.op1 = newOperandLabel(l) }

func (i *instruction) invert() { i.u1 = uint64(cond(i.u1).invert()) }

// lowerExitWithCode stands in for wazero's, and returns the label behind the trap.
func (m *machine) lowerExitWithCode(context regalloc.VReg, code wazevoapi.ExitCode) label {
	if !m.defersTraps() {
		return m.lowerExitInLine(context, code)
	}
	exit := m.allocateInstr()
	exit.kind, exit.op1, exit.u1 = exitSequence, newOperandReg(context), uint64(code)
	behind, l := m.allocateBrTarget()
	m.insert(exit)
	m.insert(behind)
	return l
}

// contextForTrap stands in for the copy that keeps wazero's allocator from reloading the context inside a stub.
func (m *machine) contextForTrap(context regalloc.VReg) regalloc.VReg {
	if m.defersTraps() {
		return context
	}
	return m.copyToTmp(context)
}

func (i *instruction) trapContext() *regalloc.VReg { return i.op1.field() }

func (i *instruction) trapCode() wazevoapi.ExitCode { return wazevoapi.ExitCode(i.u1) }

func (m *machine) emitTrap(context regalloc.VReg, code wazevoapi.ExitCode) {
	m.lowerExitInLine(context, code)
}
