package isa

import (
	"slices"
	"strings"

	"github.com/regalloc/regalloc/ir"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
)

// A unit is the code that one described instruction stands for.
type unit struct {
	first    *instruction // edits go in front of it; nil if there is no code
	accesses ir.Span
}

// An access is a field of an instruction that names a register.
type access struct {
	field *regalloc.VReg
	mode  accessMode
	index uint16 // of its use, or of its def if it only writes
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
		a.accesses = append(a.accesses, access{field: field, mode: mode})
	}
}

func (a *adapter) accessFixed(mode accessMode, regs ...regalloc.RealReg) {
	for _, r := range regs {
		a.access(&regInfo.RealRegToVReg[r], mode|fixed)
	}
}

// gather adds i to the open unit.
func (a *adapter) gather(i *instruction) {
	if a.open.first == nil {
		a.open.first = i
	}
	a.gatherFields(i)
}

// commit describes the open unit, if there is one.
func (a *adapter) commit() ir.Inst {
	if a.open.first == nil {
		return ir.NoInst
	}
	return a.commitAs(a.opcode(a.open.first))
}

func (a *adapter) commitAs(opcode string) ir.Inst {
	a.defs, a.uses = a.defs[:0], a.uses[:0]
	accesses := a.accesses[a.open.accesses.Start:]
	for k := range accesses {
		a.addOperands(&accesses[k])
	}
	return a.closeUnit(opcode)
}

// commitRegion describes an open unit that has branches in it. Each register that it names is one operand throughout,
// and each that it writes is apart from all others.
func (a *adapter) commitRegion() {
	a.defs, a.uses = a.defs[:0], a.uses[:0]
	accesses := a.accesses[a.open.accesses.Start:]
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
				x.mode, x.index = whole.mode, whole.index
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
		x.index = uint16(len(a.uses))
		a.uses = append(a.uses, use)
	}
	if x.mode&writes == 0 {
		return
	}
	def := ir.Def(a.define(v, a.open.first))
	switch {
	case x.mode&fixed != 0:
		def = def.Fixed(a.regs.ours[v.RealReg()])
	case x.mode&reads != 0:
		def = def.Tied(int(x.index))
	default:
		x.index = uint16(len(a.defs))
	}
	if x.mode&early != 0 {
		def = def.Early()
	}
	a.defs = append(a.defs, def)
}

func (a *adapter) closeUnit(opcode string) ir.Inst {
	a.defs = append(a.defs, a.uses...)
	end := int32(len(a.accesses))
	a.open.accesses.End = end
	a.units = append(a.units, a.open)
	a.open = unit{accesses: ir.Span{Start: end}}
	return a.f.Add(opcode, a.defs...)
}

// opcode names i. Formatting is slow, and only a listing shows the name.
func (a *adapter) opcode(i *instruction) string {
	if !a.session.WantsNames() {
		return "op"
	}
	return strings.Fields(i.String())[0]
}
