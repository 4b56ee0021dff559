// Package machine holds what the stages derive from a target: registers as bit masks, and costs as integers.
//
// Classes whose registers overlap compete for one bank, and pressure is counted in the bank's register units,
// which do not overlap. With f32 = s0 s1 s2 s3 and f64 = d0 d1, there is one bank with the units s0 to s3;
// an f32 takes one and an f64 two.
package machine

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Mask is a set of the registers of a [List]: bit i is its register i.
type Mask = graph.Mask

// A List is up to 64 registers, in order of preference.
type List struct {
	Regs     []target.Reg
	All      Mask
	Overlaps []Mask // by any register of the target: those of the list that it overlaps
	Bit      []Mask // by any register of the target: itself, if it is in the list

	members target.RegSet

	// Functions clobber the same set again and again.
	lastSet     target.RegSet
	lastBlocked Mask
}

func newList(t *target.Target, regs []target.Reg) List {
	l := List{Regs: regs, Overlaps: make([]Mask, t.NumRegs()), Bit: make([]Mask, t.NumRegs())}
	for i, r := range regs {
		l.All |= 1 << i
		l.members.Add(r)
		l.Bit[r] = 1 << i
		for other := range t.Overlaps(r).All() {
			l.Overlaps[other] |= 1 << i
		}
	}
	return l
}

// First returns the most preferred register of m, which is not empty.
func (l *List) First(m Mask) target.Reg { return l.Regs[m.Lowest()] }

// Blocked returns the registers of l that overlap any of set.
func (l *List) Blocked(set target.RegSet) (blocked Mask) {
	if set.IsEmpty() {
		return 0
	}
	if set != l.lastSet {
		for r := range set.All() {
			blocked |= l.Overlaps[r]
		}
		l.lastSet, l.lastBlocked = set, blocked
	}
	return l.lastBlocked
}

// Among returns the registers of l that are in set.
func (l *List) Among(set target.RegSet) Mask {
	among := l.All
	for r := range l.members.Minus(set).All() {
		among &^= l.Bit[r]
	}
	return among
}

// A BankID is an index into [Machine.Banks].
type BankID uint8

// A Class is a class of the target.
type Class struct {
	List
	Bank  BankID
	Units uint8 // that a value takes, at most
	Size  int
}

// A Bank is the registers that some classes compete for.
type Bank struct {
	List               // the units
	Saved []target.Reg // the callee-saved registers that overlap a unit, in order of preference
}

// A Machine is a target with its derived tables. It serves one goroutine.
type Machine struct {
	*target.Target
	Classes     []Class
	Banks       []Bank
	Prices      Prices
	AlwaysFit   int           // so many operands always fit in registers, whatever their classes and even if one is fixed
	Allocatable target.RegSet // the registers of all classes
	calleeSaved target.RegSet // those that overlap a callee-saved one
}

// New derives the tables of t.
func New(t *target.Target) *Machine {
	m := &Machine{Target: t, Classes: make([]Class, t.NumClasses()), Prices: newPrices(t.Costs())}
	m.calleeSaved = t.OverlapsAny(t.Saved())
	for c := range target.Class(len(m.Classes)) {
		m.Classes[c] = Class{List: newList(t, t.ClassRegs(c)), Size: t.ClassSize(c)}
		m.Allocatable = m.Allocatable.Union(t.ClassSet(c))
	}
	for c := range target.Class(len(m.Classes)) {
		if m.Classes[c].Units == 0 {
			m.addBank(m.competitors(c))
		}
	}
	m.AlwaysFit = target.MaxClassRegs
	for c := range m.Classes {
		class, worst := &m.Classes[c], 1
		for r := range m.Allocatable.All() {
			worst = max(worst, class.Overlaps[r].Len())
		}
		m.AlwaysFit = min(m.AlwaysFit, (len(class.Regs)+worst-1)/worst)
	}
	return m
}

// competitors returns c and each class that a chain of overlaps joins to it.
func (m *Machine) competitors(c target.Class) []target.Class {
	competitors := []target.Class{c}
	for i := 0; i < len(competitors); i++ {
		for other := range target.Class(len(m.Classes)) {
			if !slices.Contains(competitors, other) && m.Classes[other].Blocked(m.ClassSet(competitors[i])) != 0 {
				competitors = append(competitors, other)
			}
		}
	}
	return competitors
}

func (m *Machine) addBank(classes []target.Class) {
	// The smallest registers make the most units.
	slices.SortStableFunc(classes, func(a, b target.Class) int { return m.Classes[a].Size - m.Classes[b].Size })
	var units, saved []target.Reg
	var covered, listed target.RegSet
	for _, c := range classes {
		for _, r := range m.Classes[c].Regs {
			if !covered.Has(r) && len(units) < target.MaxClassRegs {
				units, covered = append(units, r), covered.Union(m.Overlaps(r))
			}
			for s := range m.Overlaps(r).Intersect(m.Saved()).Minus(listed).All() {
				saved = append(saved, s)
				listed.Add(s)
			}
		}
	}
	bank := Bank{newList(m.Target, units), saved}
	for _, c := range classes {
		class := &m.Classes[c]
		class.Bank, class.Units = BankID(len(m.Banks)), 1
		for _, r := range class.Regs {
			class.Units = max(class.Units, uint8(bank.Overlaps[r].Len()))
		}
	}
	m.Banks = append(m.Banks, bank)
}

// SavedBy returns the callee-saved registers that a function must save if it writes written.
func (m *Machine) SavedBy(written target.RegSet) (saved target.RegSet) {
	for r := range written.Intersect(m.calleeSaved).All() {
		saved = saved.Union(m.Overlaps(r).Intersect(m.Saved()))
	}
	return saved
}

// UsableWith returns the registers that cost nothing once the callee-saved registers in paid are saved.
func (m *Machine) UsableWith(paid target.RegSet) target.RegSet {
	if paid.IsEmpty() {
		return m.Allocatable.Minus(m.calleeSaved)
	}
	return m.Allocatable.Minus(m.OverlapsAny(m.Saved().Minus(paid)))
}

// ReserveSlot adds an aligned slot to a frame of *end bytes, and returns it. At ir.MaxFrame the frame stops growing,
// and the allocation must be refused.
func ReserveSlot(end *int, size int) ir.Place {
	offset := (*end + size - 1) &^ (size - 1)
	if offset+size >= ir.MaxFrame {
		*end = ir.MaxFrame
		return ir.StackPlace(ir.Spill, 0)
	}
	*end = offset + size
	return ir.StackPlace(ir.Spill, offset)
}
