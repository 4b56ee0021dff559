package isa

import (
	"slices"
	"strings"

	"github.com/regalloc/regalloc/ir"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
)

// An access is a field of an instruction that names a register.
type access struct {
	field   *regalloc.VReg
	mode    accessMode
	operand int32 // whose place it takes, among those of the function; until its unit is closed, among its uses or defs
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
	if !a.regs.reserved[field.RealReg()] {
		a.accesses = append(a.accesses, access{}) // a literal would be built on the stack, and copying it stalls
		x := &a.accesses[len(a.accesses)-1]
		x.field, x.mode = field, mode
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
	accesses := a.accesses[a.committed:]
	for k := range accesses {
		a.addOperands(&accesses[k])
	}
	return a.closeUnit(opcode)
}

// commitRegion describes an open unit that has branches in it. Each register that it names is one operand throughout,
// and each that it writes is apart from all others.
func (a *adapter) commitRegion() {
	accesses := a.accesses[a.committed:]
	for k := range accesses {
		v := *accesses[k].field
		if slices.ContainsFunc(accesses[:k], func(x access) bool { return *x.field == v }) {
			continue
		}
		whole := access{field: accesses[k].field, mode: accesses[k].mode & reads}
		for _, x := range accesses[k:] {
			if *x.field == v {
				whole.mode |= x.mode & (writes | fixed)
			}
		}
		whole.mode |= early
		a.addOperands(&whole)
		for j := k; j < len(accesses); j++ {
			if x := &accesses[j]; *x.field == v {
				x.mode, x.operand = whole.mode, whole.operand
			}
		}
	}
	a.closeUnit("region")
}

func (a *adapter) addOperands(x *access) {
	v := *x.field
	if x.mode&reads != 0 {
		use := ir.Use(a.valueOf(v))
		switch {
		case x.mode&fixed != 0:
			use = use.Fixed(a.regs.ours[v.RealReg()])
		case x.mode&cold != 0:
			use = use.Cold()
		}
		x.operand = int32(len(a.operands)) - a.defs
		a.operands = append(a.operands, use)
	}
	if x.mode&writes == 0 {
		return
	}
	def := ir.Def(a.define(v, a.open))
	switch {
	case x.mode&fixed != 0:
		def = def.Fixed(a.regs.ours[v.RealReg()])
	case x.mode&reads != 0:
		def = def.Tied(int(x.operand))
	default:
		x.operand = a.defs
	}
	if x.mode&early != 0 {
		def = def.Early()
	}
	a.operands = append(a.operands, def)
	a.defs++
}

// closeUnit adds the instruction, and keeps the accesses whose fields are to be rewritten.
func (a *adapter) closeUnit(opcode string) ir.Inst {
	first, kept := int32(a.f.NumOperands()), a.committed
	for k := kept; k < len(a.accesses); k++ {
		x := &a.accesses[k]
		if x.mode&fixed != 0 {
			continue
		}
		x.operand += first + a.defs*int32(x.mode&reads)
		if kept != k {
			a.accesses[kept] = *x
		}
		kept++
	}
	inst := a.f.Add(opcode, a.operands...)
	a.units = append(a.units, a.open)
	a.accesses, a.committed = a.accesses[:kept], kept
	a.operands, a.defs = a.operands[:0], 0
	a.open = nil
	return inst
}

// opcode names i. Formatting is slow, and only a listing shows the name.
func (a *adapter) opcode(i *instruction) string {
	if !a.session.WantsNames() {
		return "op"
	}
	return strings.Fields(i.String())[0]
}
