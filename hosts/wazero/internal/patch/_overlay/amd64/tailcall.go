package amd64

import (
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/wazevoapi"
)

// lowerCrowdedTailCall lowers an indirect tail call if it has an argument in r11, which wazero would overwrite with the
// callee's address. No other register outlasts the epilogue, so the address goes through a field of the execution
// context that is written afresh on each way out to Go. The context is the first argument.
func (m *machine) lowerCrowdedTailCall(callee regalloc.VReg, abi *backend.FunctionABI) (lowered bool) {
	if m.adapter.session.IsStock() || int(abi.ArgIntRealRegs) < len(intArgResultRegs) {
		return false
	}
	field := func() operand {
		return newOperandMem(m.newAmodeImmReg(wazevoapi.ExecutionContextOffsetGoCallReturnAddress.U32(), abi.Args[0].Reg))
	}
	m.insert(m.allocateInstr().asMovRM(callee, field(), 8))
	m.insert(m.allocateInstr().asTailCallReturnCallIndirect(field(), abi))
	return true
}

// encodingKind lets a tail call through memory be encoded as the jump that it is, which wazero has no case for.
func (i *instruction) encodingKind() instructionKind {
	if i.kind == tailCallIndirect && i.op1.kind == operandKindMem {
		return jmp
	}
	return i.kind
}
