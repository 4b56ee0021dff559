package target

import (
	"maps"
	"slices"
)

// Limits of a [Description].
const (
	MaxRegs      = 256 // registers and parts together
	MaxClassRegs = 64
	MaxClasses   = 32
	MaxClassSize = 1024 // bytes
	MaxSets      = 1024
	MaxRelations = 256
	MaxCost      = 1e9
)

// A Description is a machine as plain data. Names are made of letters, digits and _ . $ -.
type Description struct {
	Name      string
	Classes   []ClassDescription
	Parts     []Group  // each names a register and the smaller registers or parts that make it up
	Sets      []Group  // for clobbers and constraints
	Saved     []string // callee-saved: each costs a store and a load for a call of the function, if written
	Reserved  []string // never allocated, nor is any register that overlaps one
	Relations []RelationDescription
	Costs     Costs

	// The allocator reads neither of these, and the text form leaves them out.
	Convention Convention
	Encodings  map[string]int // the number by which machine code names each register
}

// A ClassDescription lists the registers that can hold one kind of value.
type ClassDescription struct {
	Name string
	Size int      // bytes of a spill slot, a power of two
	Regs []string // in order of preference
}

// A Group is a named list of registers and parts.
type Group struct {
	Name string
	Regs []string
}

// A RelationDescription prices each pair of registers that two operands of an instruction could take.
// An infinite cost forbids the pair.
type RelationDescription struct {
	Name    string
	Default float64 // of the pairs not listed
	Pairs   []PairCost
}

// A PairCost is the cost of the first operand being in First while the second is in Second.
type PairCost struct {
	First, Second string
	Cost          float64
}

func (d Description) clone() Description {
	d.Classes = slices.Clone(d.Classes)
	for i := range d.Classes {
		d.Classes[i].Regs = slices.Clone(d.Classes[i].Regs)
	}
	d.Parts, d.Sets = cloneGroups(d.Parts), cloneGroups(d.Sets)
	d.Saved, d.Reserved = slices.Clone(d.Saved), slices.Clone(d.Reserved)
	d.Convention, d.Encodings = d.Convention.clone(), maps.Clone(d.Encodings)
	d.Relations = slices.Clone(d.Relations)
	for i := range d.Relations {
		d.Relations[i].Pairs = slices.Clone(d.Relations[i].Pairs)
	}
	return d
}

func cloneGroups(groups []Group) []Group {
	groups = slices.Clone(groups)
	for i := range groups {
		groups[i].Regs = slices.Clone(groups[i].Regs)
	}
	return groups
}

// IsName reports whether s can name a target, class, register, set or relation.
func IsName(s string) bool {
	for _, c := range []byte(s) {
		letter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && (c < '0' || c > '9') && c != '_' && c != '.' && c != '$' && c != '-' {
			return false
		}
	}
	return s != ""
}
