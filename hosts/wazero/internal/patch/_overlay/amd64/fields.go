package amd64

import (
	"github.com/regalloc/regalloc/target"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/ssa"
)

var roles = [instrMax]role{
	sourceOffsetInfo: roleSource, defineUninitializedReg: roleForget, nopUseReg: roleNothing,
	imm: roleConstant, zeros: roleConstant, cmpRmiR: roleCompare, xmmCmpRmR: roleCompare,
	call: roleCall, callIndirect: roleCall, tailCall: roleTailCall, tailCallIndirect: roleTailCall,
	jmpIf: roleBranch, exitSequence: roleTrap, ret: roleReturn,
	nop0: roleVaries, movRR: roleVaries, movzxRmR: roleVaries, xmmUnaryRmR: roleVaries, jmp: roleVaries,
}

// roleVaries stands in the table for the kinds whose operands decide.
const roleVaries role = 255

func (a *adapter) roleOf(i *instruction) role {
	if role := roles[i.kind]; role != roleVaries {
		return role
	}
	return a.roleByOperands(i)
}

func (a *adapter) roleByOperands(i *instruction) role {
	switch i.kind {
	case nop0:
		if a.isLocal(i.nop0Label()) {
			return roleLabel
		}
		return roleNothing
	case movRR:
		if i.b1 || a.compiler.TypeOf(i.op1.reg()) != ssa.TypeI64 {
			return roleCopy
		}
	case movzxRmR:
		if extMode(i.u1) == extModeLQ && i.op1.kind == operandKindReg && a.hasNoTopHalf(i.op1.reg()) {
			return roleCopy
		}
	case xmmUnaryRmR:
		return a.roleOfUnary(i)
	case jmp:
		if i.op1.kind == operandKindLabel {
			return roleJump
		}
		return roleTable
	}
	return rolePlain
}

func (a *adapter) roleOfUnary(i *instruction) role {
	switch op := sseOpcode(i.u1); {
	case op != sseOpcodeMovdqu && op != sseOpcodeMovdqa && op != sseOpcodeMovss && op != sseOpcodeMovsd:
	case i.op1.kind == operandKindReg && !a.mergesLanes(i):
		return roleCopy
	case i.op1.kind == operandKindMem && i.op1.addressMode().kind() == amodeRipRel:
		return roleConstant
	}
	return rolePlain
}

// hasNoTopHalf reports whether the upper 32 bits of v are known to be zero, which makes clearing them a plain copy.
func (a *adapter) hasNoTopHalf(v regalloc.VReg) bool {
	name := a.names[v.ID()]
	if name == 0 || a.writers[name-1] == nil {
		return false
	}
	switch i := a.writers[name-1]; i.kind {
	case movzxRmR, zeros:
		return true
	case aluRmiR, cmove, unaryRmR, imm:
		return !i.b1
	case shiftR:
		return !i.b1 && i.op1.kind == operandKindImm32 && i.op1.imm32()%32 != 0
	}
	return false
}

// mergesLanes reports whether i moves a scalar into the low lane of a vector, and so keeps the other.
func (a *adapter) mergesLanes(i *instruction) bool {
	return sseOpcode(i.u1) == sseOpcodeMovsd && i.op1.kind == operandKindReg &&
		a.compiler.TypeOf(i.op2.reg()) == ssa.TypeV128
}

// gatherFields says what i does with each register. wazero's own tables call a two-address destination a use.
func (a *adapter) gatherFields(i *instruction) {
	switch i.kind {
	case movRR: // drops the top half, or is in a region; wazero would delete one from a register to itself
		if !i.b1 {
			i.asMovzxRmR(extModeLQ, i.op1, i.op2.reg())
		}
		a.gatherPair(i, writes)
	case movzxRmR, movsxRmR, mov64MR, unaryRmR, lea, imm, zeros, setcc, gprToXmm, xmmToGpr, xmmUnaryRmRImm:
		a.gatherPair(i, writes)
	case xmmUnaryRmR:
		if a.mergesLanes(i) {
			a.gatherPair(i, updates)
		} else {
			a.gatherPair(i, writes)
		}
	case aluRmiR, cmove, xmmRmR, xmmRmRImm, xmmRmiReg, xmmCMov:
		a.gatherPair(i, updates)
	case movRM, cmpRmiR, xmmMovRM, xmmCmpRmR:
		a.gatherPair(i, reads)
	case shiftR:
		a.gatherOperand(&i.op1, reads|fixed)
		a.access(i.op2.field(), updates)
	case jmp, jmpIf:
		a.gatherOperand(&i.op1, reads)
	case call, callIndirect:
		a.gatherOperand(&i.op1, reads)
		a.gatherCall(i.u2, true)
	case tailCall, tailCallIndirect:
		if i.op1.kind == operandKindReg { // an address has only the register of an argument in it
			a.access(i.op1.field(), reads|fixed)
		}
		a.gatherCall(i.u2, false)
	default:
		a.gatherRareFields(i)
	}
}

func (a *adapter) gatherRareFields(i *instruction) {
	switch i.kind {
	case mfence, ud2:
	case neg, not:
		a.access(i.op1.field(), updates)
	case blendvpd:
		a.accessFixed(reads, xmm0)
		a.gatherPair(i, updates)
	case xchg, lockxadd:
		a.gatherOperand(&i.op2, reads)
		a.access(i.op1.field(), updates)
	case lockcmpxchg:
		a.gatherPair(i, reads)
		a.accessFixed(updates, rax)
	case idivRemSequence:
		a.gatherPair(i, reads)
		a.accessFixed(updates, rax)
		a.accessFixed(writes|early, rdx)
		if _, _, _, _, signed, _ := i.idivRemSequenceData(); signed {
			a.access((*regalloc.VReg)(&i.u1), writes|early)
		}
	case fcvtToSintSequence, fcvtToUintSequence: // these keep their registers in address modes
		inputs, temporaries := i.op1.addressMode(), i.op2.addressMode()
		a.access(&inputs.base, reads)
		a.access(&inputs.index, reads)
		a.access(&temporaries.base, writes|early)
		a.access(&temporaries.index, writes|early)
		a.access((*regalloc.VReg)(&i.u1), writes|early)
		if i.kind == fcvtToUintSequence {
			a.access((*regalloc.VReg)(&i.u2), writes|early)
		}
	default:
		panic("the adapter does not know " + i.String())
	}
}

func (a *adapter) gatherPair(i *instruction, second accessMode) {
	a.gatherOperand(&i.op1, reads)
	a.gatherOperand(&i.op2, second)
}

// gatherOperand gathers a register in the given mode, or the registers of an address, which are only read.
func (a *adapter) gatherOperand(o *operand, mode accessMode) {
	switch o.kind {
	case operandKindReg:
		a.access(o.field(), mode)
	case operandKindMem:
		switch address := o.addressMode(); address.kind() {
		case amodeRegRegShift:
			a.access(&address.index, reads)
			a.access(&address.base, reads)
		case amodeImmReg:
			a.access(&address.base, reads)
		}
	}
}

// clobbersOf returns what a call destroys. Go's memmove destroys more than a wasm function, which wazero marks with
// dummy uses behind the call.
func (a *adapter) clobbersOf(i *instruction) target.RegSet {
	if i.next.kind == nopUseReg {
		return a.regs.callerSaved.Union(a.regs.vectors).Union(target.SetOf(a.regs.ours[rdx]))
	}
	return a.regs.callerSaved
}

func (o *operand) field() *regalloc.VReg { return (*regalloc.VReg)(&o.data) }

func (i *instruction) destination() *regalloc.VReg { return i.op2.field() }

func (i *instruction) copyEnds() (to, from regalloc.VReg) { return i.op2.reg(), i.op1.reg() }

// tableIndex returns which table the jump i goes through. A label stands between the two.
func (i *instruction) tableIndex() uint64 { return i.next.next.u1 }
