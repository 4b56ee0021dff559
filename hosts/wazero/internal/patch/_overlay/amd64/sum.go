package amd64

import (
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
)

// An addition need not tie its result to an operand, since lea can put it anywhere, and wazero never reads the flags
// that an addition sets. So the allocator is told of three addresses, and the form is picked afterwards.

// isSum reports whether lea can do the work of i.
func (i *instruction) isSum() bool {
	op := aluRmiROpcode(i.u1)
	return i.kind == aluRmiR && (op == aluRmiROpcodeAdd && i.op1.kind != operandKindMem ||
		op == aluRmiROpcodeSub && i.op1.kind == operandKindImm32)
}

// addend is where a sum keeps the operand that wazero has in its destination.
func (i *instruction) addend() *regalloc.VReg { return (*regalloc.VReg)(&i.u2) }

func (a *adapter) gatherSum(i *instruction) {
	*i.addend() = i.op2.reg()
	a.gatherOperand(&i.op1, reads)
	a.access(i.addend(), reads)
	a.access(i.op2.field(), writes)
	a.unfinished = append(a.unfinished, i)
}

func (m *machine) finishSum(i *instruction) {
	switch sum, addend := i.op2.reg(), *i.addend(); {
	case sum == addend:
	case i.op1.kind == operandKindImm32 && aluRmiROpcode(i.u1) == aluRmiROpcodeSub:
		i.asLEA(newOperandMem(m.newAmodeImmReg(-i.op1.imm32(), addend)), sum)
	case i.op1.kind == operandKindImm32:
		i.asLEA(newOperandMem(m.newAmodeImmReg(i.op1.imm32(), addend)), sum)
	case i.op1.reg() == sum:
		i.op1.setReg(addend)
	default:
		i.asLEA(newOperandMem(m.newAmodeRegRegShift(0, addend, i.op1.reg(), 0)), sum)
	}
}

// encodeSum encodes a lea that finishSum made. wazero's encoder knows only those of 64 bits that name a label.
func (i *instruction) encodeSum(c backend.Compiler) bool {
	if i.op1.kind != operandKindMem || i.op1.addressMode().kind() == amodeRipRel {
		return false
	}
	const opcode = 0x8d
	var rex rexInfo
	if i.b1 {
		rex = rex.setW()
	}
	encodeRegMem(c, legacyPrefixesNone, opcode, 1, regEncodings[i.op2.reg().RealReg()], i.op1.addressMode(), rex)
	return true
}
