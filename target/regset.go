package target

import (
	"iter"
	"math/bits"
)

// A RegSet is a set of registers and parts. The zero value is empty.
type RegSet [MaxRegs / 64]uint64

// SetOf returns the set of regs.
func SetOf(regs ...Reg) (s RegSet) {
	for _, r := range regs {
		s.Add(r)
	}
	return s
}

// Add puts r in s.
func (s *RegSet) Add(r Reg) { s[r>>6] |= 1 << (r & 63) }

// Has reports whether r is in s.
func (s RegSet) Has(r Reg) bool { return s[r>>6]>>(r&63)&1 != 0 }

// IsEmpty reports whether s has no member.
func (s RegSet) IsEmpty() bool { return s[0]|s[1]|s[2]|s[3] == 0 }

// Len returns the number of members.
func (s RegSet) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Union returns the members of s or o.
func (s RegSet) Union(o RegSet) RegSet {
	return RegSet{s[0] | o[0], s[1] | o[1], s[2] | o[2], s[3] | o[3]}
}

// Intersect returns the members of both s and o.
func (s RegSet) Intersect(o RegSet) RegSet {
	return RegSet{s[0] & o[0], s[1] & o[1], s[2] & o[2], s[3] & o[3]}
}

// Minus returns the members of s that are not in o.
func (s RegSet) Minus(o RegSet) RegSet {
	return RegSet{s[0] &^ o[0], s[1] &^ o[1], s[2] &^ o[2], s[3] &^ o[3]}
}

// All yields the members in ascending order.
func (s RegSet) All() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(Reg(i<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
