package target

import (
	"fmt"
	"slices"
)

// A Reg is a register or a part of one. They are numbered from 0 in the order in which a description's classes,
// and then its parts, first name them.
type Reg uint8

// A Class is an index into [Description.Classes].
type Class uint8

// A Set is an index into [Description.Sets].
type Set uint16

// A Relation is an index into [Description.Relations].
type Relation uint8

// A Target is a checked and numbered [Description]. Its methods take only the IDs that it gave out,
// but for those that return names.
type Target struct {
	desc            Description
	names           []string
	regs            map[string]Reg
	overlaps        []RegSet
	classes         []class
	sets            []RegSet
	all, saved      RegSet
	relations       []map[[2]Reg]float64
	costs           Costs
	clobbers, owned RegSet
	allocatable     RegSet
	encodings       []int
}

type class struct {
	order   []Reg
	members RegSet
	passing
}

// Name returns the target's name.
func (t *Target) Name() string { return t.desc.Name }

// Description returns a copy of what t was made from.
func (t *Target) Description() Description { return t.desc.clone() }

// Saved returns the callee-saved registers.
func (t *Target) Saved() RegSet { return t.saved }

// Reserve returns a target like t that never allocates the named registers. All IDs keep their meaning.
func (t *Target) Reserve(names ...string) (*Target, error) {
	d := t.desc
	d.Reserved = slices.Concat(d.Reserved, names)
	return New(d)
}

// SharesIDs reports whether each register and class that both t and other have is the same in both, as in the targets
// of one architecture.
func (t *Target) SharesIDs(other *Target) bool {
	regs, classes := min(len(t.names), len(other.names)), min(len(t.classes), len(other.classes))
	alike := func(a, b ClassDescription) bool { return a.Name == b.Name && a.Size == b.Size }
	return slices.Equal(t.names[:regs], other.names[:regs]) &&
		slices.EqualFunc(t.desc.Classes[:classes], other.desc.Classes[:classes], alike)
}

// NumRegs returns the number of registers and parts.
func (t *Target) NumRegs() int { return len(t.names) }

// AllRegs returns every register and part.
func (t *Target) AllRegs() RegSet { return t.all }

// Allocatable returns the registers that some class can allocate.
func (t *Target) Allocatable() RegSet { return t.allocatable }

// Reg finds a register or part by name.
func (t *Target) Reg(name string) (Reg, bool) {
	r, ok := t.regs[name]
	return r, ok
}

// RegName returns the name of r.
func (t *Target) RegName(r Reg) string {
	if int(r) >= len(t.names) {
		return fmt.Sprintf("register(%d)", r)
	}
	return t.names[r]
}

// Encoding returns the number by which machine code names r, or -1 if the description gave none.
func (t *Target) Encoding(r Reg) int { return t.encodings[r] }

// Overlaps returns the registers and parts that a write to r changes, r among them.
func (t *Target) Overlaps(r Reg) RegSet { return t.overlaps[r] }

// OverlapsAny returns the registers and parts that a write to all of regs changes.
func (t *Target) OverlapsAny(regs RegSet) (all RegSet) {
	for r := range regs.All() {
		all = all.Union(t.overlaps[r])
	}
	return all
}

// NumClasses returns the number of classes.
func (t *Target) NumClasses() int { return len(t.classes) }

// Class finds a class by name.
func (t *Target) Class(name string) (Class, bool) {
	i := slices.IndexFunc(t.desc.Classes, func(c ClassDescription) bool { return c.Name == name })
	return Class(i), i >= 0
}

// ClassName returns the name of c.
func (t *Target) ClassName(c Class) string {
	if int(c) >= len(t.classes) {
		return fmt.Sprintf("class(%d)", c)
	}
	return t.desc.Classes[c].Name
}

// ClassSize returns the bytes that a value of c takes on the stack.
func (t *Target) ClassSize(c Class) int { return t.desc.Classes[c].Size }

// ClassRegs returns the registers of c that are not reserved, in order of preference. Do not change the slice.
func (t *Target) ClassRegs(c Class) []Reg { return t.classes[c].order }

// ClassSet returns [Target.ClassRegs] as a set.
func (t *Target) ClassSet(c Class) RegSet { return t.classes[c].members }

// WidestClass returns the largest class that can allocate r, if any can. A move of that class keeps all of r.
func (t *Target) WidestClass(r Reg) (widest Class, ok bool) {
	for c := range Class(len(t.classes)) {
		if t.classes[c].members.Has(r) && (!ok || t.ClassSize(c) > t.ClassSize(widest)) {
			widest, ok = c, true
		}
	}
	return widest, ok
}

// NumSets returns the number of named sets.
func (t *Target) NumSets() int { return len(t.sets) }

// Set finds a set by name.
func (t *Target) Set(name string) (Set, bool) {
	i := slices.IndexFunc(t.desc.Sets, func(g Group) bool { return g.Name == name })
	return Set(i), i >= 0
}

// SetName returns the name of s.
func (t *Target) SetName(s Set) string {
	if int(s) >= len(t.sets) {
		return fmt.Sprintf("set(%d)", s)
	}
	return t.desc.Sets[s].Name
}

// SetRegs returns the members of s.
func (t *Target) SetRegs(s Set) RegSet { return t.sets[s] }

// NumRelations returns the number of relations.
func (t *Target) NumRelations() int { return len(t.relations) }

// Relation finds a relation by name.
func (t *Target) Relation(name string) (Relation, bool) {
	i := slices.IndexFunc(t.desc.Relations, func(r RelationDescription) bool { return r.Name == name })
	return Relation(i), i >= 0
}

// RelationName returns the name of r.
func (t *Target) RelationName(r Relation) string {
	if int(r) >= len(t.relations) {
		return fmt.Sprintf("relation(%d)", r)
	}
	return t.desc.Relations[r].Name
}

// RelationCost returns what r charges for a pair of registers: +Inf if it forbids them.
func (t *Target) RelationCost(r Relation, first, second Reg) float64 {
	if cost, ok := t.relations[r][[2]Reg{first, second}]; ok {
		return cost
	}
	return t.desc.Relations[r].Default
}
