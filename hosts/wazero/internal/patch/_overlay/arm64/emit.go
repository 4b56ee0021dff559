package arm64

import (
	"github.com/regalloc/regalloc/target"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/wazevoapi"
)

var machineCosts = target.Costs{Move: 1, Load: 4, Store: 4, Jump: 3, Swap: 3, CanSwap: true}

func (i *instruction) rematCost() float64 {
	if classOf(i.rd) == vectorClass { // a load from the code, and a jump over the data
		return machineCosts.Load + machineCosts.Jump
	}
	return machineCosts.Move
}

func (m *machine) backendCompiler() backend.Compiler { return m.compiler }

// slot returns the address of a slot, which may take x27 to reach. The frame's size lies below the slots.
func (m *machine) slot(offset int, bits byte) *addressMode {
	const frameSizeSlot = 16
	return m.resolveAddressModeForOffset(int64(offset)+frameSizeSlot, bits, spVReg, true)
}

func (m *machine) emitMove(to, from regalloc.VReg) {
	if classOf(to) == intClass {
		m.insert(m.allocateInstr().asMove64(to, from))
	} else {
		m.insert(m.allocateInstr().asFpuMov128(to, from))
	}
}

func (m *machine) emitLoad(to regalloc.VReg, offset int) {
	load := m.allocateInstr()
	if classOf(to) == intClass {
		load.asULoad(to, m.slot(offset, 64), 64)
	} else {
		load.asFpuLoad(to, m.slot(offset, 128), 128)
	}
	m.insert(load)
}

func (m *machine) emitStore(offset int, from regalloc.VReg) {
	store, bits := m.allocateInstr(), regTypeToRegisterSizeInBits(from.RegType())
	store.asStore(operandNR(from), m.slot(offset, bits), bits)
	m.insert(store)
}

func (m *machine) emitSwap(x, y regalloc.VReg) {
	if classOf(x) == intClass {
		m.emitMove(tmpRegVReg, x)
		m.emitMove(x, y)
		m.emitMove(y, tmpRegVReg)
		return
	}
	for range 3 {
		m.insert(m.allocateInstr().asVecRRR(vecOpEOR, x, operandNR(x), operandNR(y), vecArrangement16B))
		x, y = y, x
	}
}

func (m *machine) emitJump(l label) {
	jump := m.allocateInstr()
	jump.asBr(l)
	m.insert(jump)
}

// spareFlags makes a constant keep the flags, as each does here.
func (*instruction) spareFlags() {}

// repack packs the register that a branch tests back into its condition.
func (i *instruction) repack() {
	if cond(i.u1).kind() == condKindRegisterZero {
		i.u1 = registerAsRegZeroCond(i.rn.nr()).asUint64()
	} else {
		i.u1 = registerAsRegNotZeroCond(i.rn.nr()).asUint64()
	}
}

func (i *instruction) destinationLabel() label {
	if i.kind == br {
		return i.brLabel()
	}
	return i.condBrLabel()
}

func (i *instruction) setDestinationLabel(l label) { i.asCondBr(cond(i.u1), l, i.condBr64bit()) }

func (i *instruction) invert() {
	switch c := cond(i.u1); c.kind() {
	case condKindRegisterZero:
		i.u1 = registerAsRegNotZeroCond(c.register()).asUint64()
	case condKindRegisterNotZero:
		i.u1 = registerAsRegZeroCond(c.register()).asUint64()
	case condKindCondFlagSet:
		i.u1 = c.flag().invert().asCond().asUint64()
	}
}

// lowerExitWithCode stands in for wazero's.
func (m *machine) lowerExitWithCode(context regalloc.VReg, code wazevoapi.ExitCode) {
	if !m.defersTraps() {
		m.lowerExitInLine(context, code)
		return
	}
	exit := m.allocateInstr()
	exit.asExitSequence(context)
	exit.u1 = uint64(code)
	m.insert(exit)
}

func (i *instruction) trapContext() *regalloc.VReg { return i.rn.field() }

func (i *instruction) trapCode() wazevoapi.ExitCode { return wazevoapi.ExitCode(i.u1) }

// emitTrap emits wazero's stub. That writes each of its temporaries just before it stores it, so x27 serves for all.
func (m *machine) emitTrap(context regalloc.VReg, code wazevoapi.ExitCode) {
	start := len(m.pendingInstructions)
	m.lowerExitInLine(context, code)
	for _, i := range m.pendingInstructions[start:] {
		for _, field := range [...]*regalloc.VReg{&i.rd, i.rn.field()} {
			if field.Valid() && !field.IsRealReg() {
				*field = tmpRegVReg
			}
		}
	}
}
