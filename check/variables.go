package check

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A variable is a value, a register or a slot, numbered in that order. Between registers and slots lie the
// values that the registers enter with, and two more.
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
	firstCaller   variable
	collector     variable // written by each safepoint; in a claim, it stands for any reference
	callee        variable // written by each instruction that ends the contents of the outgoing area
	firstSlot     variable
	firstOutgoing variable
	slots         []slot
	slotIndex     map[ir.Place]int32
	refSize       int // of the smallest reference

	hasConstantRefs    bool          // some reference can be rematerialised
	hasRoles           bool          // some edit is a save or a restore
	wrapped, untouched target.RegSet // the callee-saved registers that the host does not save: written, or never

	aliases [][]target.Reg // by register: the other registers of any class that it overlaps
}

func (v *variables) reset(s subject) {
	if s.t != v.t {
		v.findAliases(s.t)
	}
	v.subject = s
	v.firstReg = variable(s.f.NumValues())
	v.firstCaller = v.firstReg + variable(s.t.NumRegs())
	v.collector = v.firstCaller + variable(s.t.NumRegs())
	v.callee, v.firstSlot = v.collector+1, v.collector+2
	// Clearing a map takes as long as it once was large.
	if v.slotIndex == nil || len(v.slots) > 256 {
		v.slotIndex = map[ir.Place]int32{}
	}
	clear(v.slotIndex)
	v.slots, v.refSize = v.slots[:0], target.MaxClassSize
	v.hasConstantRefs, v.hasRoles = false, false
	for value := range ir.Value(s.f.NumValues()) {
		if s.f.IsRef(value) {
			_, isRemat := s.f.RematInst(value)
			v.refSize, v.hasConstantRefs = min(v.refSize, v.sizeOf(value)), v.hasConstantRefs || isRemat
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

// callers returns the variable for the value that a callee-saved register enters with.
func (v *variables) callers(r target.Reg) variable { return v.firstCaller + variable(r) }

func (v *variables) isConstantRef(x variable) bool {
	if !v.hasConstantRefs || x < 0 || x >= v.firstReg {
		return false
	}
	_, isRemat := v.f.RematInst(ir.Value(x))
	return isRemat && v.f.IsRef(ir.Value(x))
}

// needOf returns what a read of x needs: a value, a caller's value, or any reference.
func (v *variables) needOf(x variable) need {
	switch {
	case x == v.collector:
		return need{int16(v.refSize), freshCopy}
	case x >= v.firstCaller:
		class, _ := v.t.WidestClass(target.Reg(x - v.firstCaller))
		if v.hasRoles {
			return need{int16(v.t.ClassSize(class)), savedCopy}
		}
		return need{int16(v.t.ClassSize(class)), anyCopy}
	case v.f.IsRef(ir.Value(x)):
		return need{int16(v.sizeOf(ir.Value(x))), freshCopy}
	default:
		return need{int16(v.sizeOf(ir.Value(x))), anyCopy}
	}
}

// describe names x, as [variables.needOf] takes it, for an error.
func (v *variables) describe(x variable) string {
	switch {
	case x == v.collector:
		return "a reference for the collector"
	case x >= v.firstCaller:
		return "the caller's " + v.t.RegName(target.Reg(x-v.firstCaller))
	default:
		return "%" + v.f.ValueName(ir.Value(x))
	}
}
