package isa

import (
	"runtime"
	"sync"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
)

// Floats and vectors share a class, since wazero copies the one into the other.
const (
	intClass target.Class = iota
	vectorClass
)

func classOf(v regalloc.VReg) target.Class {
	if v.RegType() == regalloc.RegTypeInt {
		return intClass
	}
	return vectorClass
}

// registers is wazero's register file as a target, with the numbers of each in terms of the other.
type registers struct {
	target      *target.Target
	ours        [256]target.Reg    // by wazero's number
	theirs      [256]regalloc.VReg // by our number
	reserved    [256]bool          // by wazero's number: the stack pointer and the like
	callerSaved target.RegSet
	vectors     target.RegSet
}

var machineRegisters = sync.OnceValue(func() *registers {
	r := &registers{}
	d := target.Description{
		Name:    "wazero-" + runtime.GOARCH,
		Classes: []target.ClassDescription{intClass: {Name: "int", Size: 8}, vectorClass: {Name: "vec", Size: 16}},
		Costs:   machineCosts,
	}
	for number := range r.reserved {
		r.reserved[number] = regalloc.RealReg(number) != regalloc.RealRegInvalid
	}
	next := target.Reg(0)
	for _, file := range regInfo.AllocatableRegisters {
		for _, number := range file {
			v, name := regInfo.RealRegToVReg[number], regInfo.RealRegName(number)
			d.Classes[classOf(v)].Regs = append(d.Classes[classOf(v)].Regs, name)
			if regInfo.CalleeSavedRegisters>>number&1 != 0 {
				d.Saved = append(d.Saved, name)
			} else {
				r.callerSaved.Add(next)
			}
			r.ours[number], r.theirs[next], r.reserved[number] = next, v, false
			next++
		}
	}
	var err error
	if r.target, err = target.New(d); err != nil {
		panic(err) // wazero's tables are constants
	}
	r.vectors = r.target.ClassSet(vectorClass)
	return r
})

// at returns p as wazero's register. A slot becomes a register of no type, whose ID is the offset.
func (r *registers) at(p ir.Place) regalloc.VReg {
	if p.IsReg() {
		return r.theirs[p.Reg()]
	}
	return regalloc.VReg(p.Offset())
}

// slotOf undoes at for a slot.
func slotOf(v regalloc.VReg) (offset int, isSlot bool) { return int(v.ID()), !v.IsRealReg() }
