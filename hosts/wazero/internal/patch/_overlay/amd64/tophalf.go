package amd64

import (
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/ssa"
)

// lowerAddend stands in for wazero's, which folds the extension of an i32 into an address by leaving it out. An address
// has 64 bits, and the top half of an i32 may hold anything, so that can lead out of the linear memory.
// Nothing else reads such a top half, which is why the adapter may take a 32-bit move of an i32 for a copy.
func (m *machine) lowerAddend(x backend.SSAValueDefinition) addend {
	a := m.foldAddend(x)
	switch {
	case m.adapter.session.IsStock():
	case a.r == regalloc.VRegInvalid:
		if x.Instr.Opcode() == ssa.OpcodeUExtend { // of a constant, which wazero has extended by its sign
			a.off = int64(uint32(a.off))
		}
	case m.c.TypeOf(a.r) == ssa.TypeI32:
		extended := m.c.AllocateVReg(ssa.TypeI64)
		m.insert(m.allocateInstr().asMovzxRmR(extModeLQ, newOperandReg(a.r), extended))
		a.r = extended
	}
	return a
}
