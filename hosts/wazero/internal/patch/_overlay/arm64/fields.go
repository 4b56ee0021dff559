package arm64

import (
	"github.com/regalloc/regalloc/target"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
)

var roles = [numInstructionKinds]role{
	emitSourceOffsetInfo: roleSource, fpuMov64: roleCopy, fpuMov128: roleCopy,
	fpuCmp: roleCompare, cCmpImm: roleCompare,
	movZ: roleConstant, movN: roleConstant, loadConstBlockArg: roleConstant,
	loadFpuConst32: roleConstant, loadFpuConst64: roleConstant, loadFpuConst128: roleConstant,
	call: roleCall, callInd: roleCall, tailCall: roleTailCall, tailCallInd: roleTailCall,
	condBr: roleBranch, br: roleJump, brTableSequence: roleTable, exitSequence: roleTrap, ret: roleReturn,
}

func (a *adapter) roleOf(i *instruction) role {
	switch {
	case i.kind == nop0 && a.isLocal(i.nop0Label()):
		return roleLabel
	case i.kind == nop0:
		return roleNothing
	case i.rd == xzrVReg:
		return roleCompare
	case (i.kind == mov64 || i.kind == aluRRBitmaskImm) && i.rn.nr() == xzrVReg:
		return roleConstant
	case i.kind == mov64:
		return roleCopy
	}
	return roles[i.kind]
}

// gatherFields says what i does with each register. wazero's tables are right about all but those that keep a part
// of their destination.
func (a *adapter) gatherFields(i *instruction) {
	switch useKinds[i.kind] {
	case useKindNone:
	case useKindRN:
		a.gatherOperands(&i.rn)
	case useKindRNRM, useKindRDRewrite:
		a.gatherOperands(&i.rn, &i.rm)
	case useKindRNRMRA:
		a.gatherOperands(&i.rn, &i.rm)
		a.access((*regalloc.VReg)(&i.u2), reads)
	case useKindRNRN1RM:
		a.accessFixed(reads, i.rn.realReg(), i.rn.realReg()+1)
		a.gatherOperands(&i.rm)
	case useKindRNAMode:
		a.gatherOperands(&i.rn)
		a.gatherAddress(i.getAmode())
	case useKindAMode:
		a.gatherAddress(i.getAmode())
	case useKindCond:
		a.gatherCondition(i)
	case useKindCall, useKindCallInd:
		a.gatherCallee(i)
		a.gatherCall(i.u2, roles[i.kind] == roleCall)
	default:
		panic("the adapter does not know " + i.String())
	}
	if i.keepsPartOfDestination() {
		a.access(&i.rd, updates)
	} else if defKinds[i.kind] == defKindRD {
		a.access(&i.rd, writes)
	}
}

func (i *instruction) keepsPartOfDestination() bool {
	switch i.kind {
	case movK, movToVec, vecMovElement, vecRRRRewrite, atomicCas:
		return true
	case vecMisc: // narrowing into the upper half
		op, lanes := vecOp(i.u1), vecArrangement(i.u2)
		return (op == vecOpSqxtn || op == vecOpSqxtun) && (lanes == vecArrangement16B || lanes == vecArrangement8H)
	}
	return false
}

func (a *adapter) gatherOperands(operands ...*operand) {
	for _, o := range operands {
		if o.reg().Valid() {
			a.access(o.field(), reads)
		}
	}
}

func (a *adapter) gatherAddress(address *addressMode) {
	a.access(&address.rn, reads)
	if address.rm.Valid() {
		a.access(&address.rm, reads)
	}
}

// gatherCondition moves the register that a branch tests to a field of its own, until it is packed again.
func (a *adapter) gatherCondition(i *instruction) {
	if c := cond(i.u1); c.kind() != condKindCondFlagSet {
		i.rn = operandNR(c.register())
		a.gatherOperands(&i.rn)
		a.packed = append(a.packed, i)
	}
}

// gatherCallee gathers the address that an indirect call goes to. That of a tail call must outlast the epilogue.
func (a *adapter) gatherCallee(i *instruction) {
	switch i.kind {
	case callInd:
		a.gatherOperands(&i.rn)
	case tailCallInd:
		a.names[x9VReg.ID()] = a.valueOf(i.rn.nr()) + 1
		i.rn = operandNR(x9VReg)
		a.accessFixed(reads, x9)
	}
}

func (a *adapter) clobbersOf(*instruction) target.RegSet { return a.regs.callerSaved }

func (o *operand) field() *regalloc.VReg { return (*regalloc.VReg)(&o.data) }

func (i *instruction) destination() *regalloc.VReg { return &i.rd }

func (i *instruction) copyEnds() (to, from regalloc.VReg) { return i.rd, i.rn.nr() }

func (i *instruction) tableIndex() uint64 { return i.u1 }
