package isa

import (
	"slices"
	"strings"

	"github.com/regalloc/regalloc/ir"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
)

// An access is a field of an instruction that names a register.
type access struct {
	field *regalloc.VReg
	inst  ir.Inst // that stands for its unit
	index uint16  // of its use, or of its def if it only writes
	mode  accessMode
}

type accessMode uint8

const (
	reads accessMode = 1 << iota
	writes
	fixed // the field has the one register that will do
	early // written before the reads are over
	cold  // read only on the way to a trap

	updates = reads | writes
)

// access adds a field to the open unit. The reads of an instruction come before its writes.
func (a *adapter) access(field *regalloc.VReg, mode accessMode) {
	switch {
	case a.regs.reserved[field.RealReg()]:
	case a.inRegion:
		a.region = append(a.region, access{field: field, mode: mode})
	default:
		a.rewriteLater(field, mode, a.addOperands(*field, mode))
	}
}

// rewriteLater notes that a field of the open unit is to get the place of an operand.
func (a *adapter) rewriteLater(field *regalloc.VReg, mode accessMode, index uint16) {
	if mode&fixed == 0 {
		a.accesses = append(a.accesses, access{}) // a literal would be built on the stack, and copying it stalls
		x := &a.accesses[len(a.accesses)-1]
		x.field, x.inst = field, ir.Inst(len(a.units))
		x.index, x.mode = index, mode
	}
}

func (a *adapter) accessFixed(mode accessMode, regs ...regalloc.RealReg) {
	for _, r := range regs {
		a.access(&regInfo.RealRegToVReg[r], mode|fixed)
	}
}

// gather adds i to the open unit, which is the code that one described instruction will stand for.
func (a *adapter) gather(i *instruction) {
	if a.open == nil {
		a.open = i
	}
	a.gatherFields(i)
}

// commit describes the open unit, if there is one.
func (a *adapter) commit() ir.Inst {
	if a.open == nil {
		return ir.NoInst
	}
	return a.commitAs(a.opcode(a.open))
}

func (a *adapter) commitAs(opcode string) ir.Inst {
	inst := a.f.Add(opcode, a.operands[1-min(a.defs, 1):]...)
	a.units, a.open = append(a.units, a.open), nil
	a.operands = a.operands[:1]
	a.defs, a.uses = 0, 0
	return inst
}

// commitRegion describes an open unit that has branches in it. Each register that it names is one operand throughout,
// and each that it writes is apart from all others.
func (a *adapter) commitRegion() {
	for k, first := range a.region {
		v := *first.field
		if slices.ContainsFunc(a.region[:k], func(x access) bool { return *x.field == v }) {
			continue
		}
		mode := first.mode&reads | early
		for _, x := range a.region[k:] {
			if *x.field == v {
				mode |= x.mode & (writes | fixed)
			}
		}
		index := a.addOperands(v, mode)
		for _, x := range a.region[k:] {
			if *x.field == v {
				a.rewriteLater(x.field, mode, index)
			}
		}
	}
	a.inRegion, a.region = false, a.region[:0]
	a.commitAs("region")
}

// addOperands adds a use, a def or both to the open unit, and returns the index of the one whose place v takes.
func (a *adapter) addOperands(v regalloc.VReg, mode accessMode) (index uint16) {
	if mode&reads != 0 {
		use := ir.Use(a.valueOf(v))
		switch {
		case mode&fixed != 0:
			use = use.Fixed(a.regs.ours[v.RealReg()])
		case mode&cold != 0:
			use = use.Cold()
		}
		index, a.operands = a.uses, append(a.operands, use)
		a.uses++
	}
	if mode&writes == 0 {
		return index
	}
	def := ir.Def(a.define(v, a.open))
	switch {
	case mode&fixed != 0:
		def = def.Fixed(a.regs.ours[v.RealReg()])
	case mode&reads != 0:
		def = def.Tied(int(index))
	default:
		index = a.defs
	}
	if mode&early != 0 {
		def = def.Early()
	}
	if a.defs == 0 {
		a.operands[0] = def
	} else {
		a.operands = append(a.operands, def)
	}
	a.defs++
	return index
}

// opcode names i. Formatting is slow, and only a listing shows the name.
func (a *adapter) opcode(i *instruction) string {
	if !a.session.WantsNames() {
		return "op"
	}
	return strings.Fields(i.String())[0]
}
