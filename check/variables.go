package check

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A variable is a value, a register or a slot, numbered in that order. Two more lie between registers and slots.
type variable int32

// A slot is a place on the stack that the allocation touches.
type slot struct {
	place ir.Place
	size  int // of the widest access
	named int // the most bytes that an operand's constraint names here
	block ir.Block
	inst  ir.Inst // of the widest access
}

type variables struct {
	subject
	firstReg      variable
	collector     variable // written by each safepoint; in a claim, it stands for any reference
	callee        variable // written by each instruction that ends the contents of the outgoing area
	firstSlot     variable
	firstOutgoing variable
	slots         []slot
	slotIndex     map[ir.Place]int32
	refSize       int // of the smallest reference

	aliases [][]target.Reg // by register: the other registers of any class that it overlaps
}

func (v *variables) reset(s subject) {
	if s.t != v.t {
		v.findAliases(s.t)
	}
	v.subject = s
	v.firstReg = variable(s.f.NumValues())
	v.collector = v.firstReg + variable(s.t.NumRegs())
	v.callee, v.firstSlot = v.collector+1, v.collector+2
	// Clearing a map takes as long as it once was large.
	if v.slotIndex == nil || len(v.slots) > 256 {
		v.slotIndex = map[ir.Place]int32{}
	}
	clear(v.slotIndex)
	v.slots, v.refSize = v.slots[:0], target.MaxClassSize
	for value := range ir.Value(s.f.NumValues()) {
		if s.f.IsRef(value) {
			v.refSize = min(v.refSize, v.sizeOf(value))
		}
	}
}

func (v *variables) findAliases(t *target.Target) {
	v.aliases = make([][]target.Reg, t.NumRegs())
	for r := range t.Allocatable().All() {
		v.aliases[r] = slices.Collect(t.Overlaps(r).Intersect(t.Allocatable()).Minus(target.SetOf(r)).All())
	}
}

func (v *variables) sizeOf(value ir.Value) int { return v.t.ClassSize(v.f.Class(value)) }

// touch records an access to the stack.
func (v *variables) touch(p ir.Place, size int, b ir.Block, i ir.Inst) *slot {
	k, known := v.slotIndex[p]
	if !known {
		k = int32(len(v.slots))
		v.slotIndex[p], v.slots = k, append(v.slots, slot{place: p})
	}
	s := &v.slots[k]
	if size > s.size {
		s.size, s.block, s.inst = size, b, i
	}
	return s
}

// numberSlots orders the slots by area and offset, so that those which overlap are neighbours.
func (v *variables) numberSlots() {
	slices.SortFunc(v.slots, func(a, b slot) int { return cmp.Compare(a.place, b.place) })
	v.firstOutgoing = v.firstSlot
	for k, s := range v.slots {
		v.slotIndex[s.place] = int32(k)
		if s.place.Area() != ir.Outgoing {
			v.firstOutgoing++
		}
	}
}

func (v *variables) count() int { return int(v.firstSlot) + len(v.slots) }

// of returns the variable that is a place.
func (v *variables) of(p ir.Place) variable {
	if p.IsReg() {
		return v.firstReg + variable(p.Reg())
	}
	return v.firstSlot + variable(v.slotIndex[p])
}

// demands returns how many bytes a claim about a value needs, and whether a safepoint makes them stale.
func (v *variables) demands(value variable) (size int, isRef bool) {
	if value == v.collector {
		return v.refSize, true
	}
	return v.sizeOf(ir.Value(value)), v.f.IsRef(ir.Value(value))
}
