package target

import (
	"iter"
	"math/bits"
)

// A RegSet is a set of registers and parts. The zero value is empty.
type RegSet struct {
	w0, w1, w2, w3 uint64 // the compiler keeps fields in registers, as it would not an array
}

func (s RegSet) words() [MaxRegs / 64]uint64 { return [...]uint64{s.w0, s.w1, s.w2, s.w3} }

// SetOf returns the set of regs.
func SetOf(regs ...Reg) (s RegSet) {
	for _, r := range regs {
		s.Add(r)
	}
	return s
}

// Add puts r in s.
func (s *RegSet) Add(r Reg) {
	switch bit := uint64(1) << (r & 63); r >> 6 {
	case 0:
		s.w0 |= bit
	case 1:
		s.w1 |= bit
	case 2:
		s.w2 |= bit
	default:
		s.w3 |= bit
	}
}

// Has reports whether r is in s.
func (s RegSet) Has(r Reg) bool {
	if r < 64 {
		return s.w0>>r&1 != 0
	}
	return s.words()[r>>6]>>(r&63)&1 != 0
}

// IsEmpty reports whether s has no member.
func (s RegSet) IsEmpty() bool { return s.w0|s.w1|s.w2|s.w3 == 0 }

// Len returns the number of members.
func (s RegSet) Len() (n int) {
	for _, word := range s.words() {
		n += bits.OnesCount64(word)
	}
	return n
}

// Union returns the members of s or o.
func (s RegSet) Union(o RegSet) RegSet {
	return RegSet{s.w0 | o.w0, s.w1 | o.w1, s.w2 | o.w2, s.w3 | o.w3}
}

// Intersect returns the members of both s and o.
func (s RegSet) Intersect(o RegSet) RegSet {
	return RegSet{s.w0 & o.w0, s.w1 & o.w1, s.w2 & o.w2, s.w3 & o.w3}
}

// Minus returns the members of s that are not in o.
func (s RegSet) Minus(o RegSet) RegSet {
	return RegSet{s.w0 &^ o.w0, s.w1 &^ o.w1, s.w2 &^ o.w2, s.w3 &^ o.w3}
}

// All yields the members in ascending order.
func (s RegSet) All() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for first, rest := 0, s; !rest.IsEmpty(); first += 64 {
			for word := rest.w0; word != 0; word &= word - 1 {
				if !yield(Reg(first + bits.TrailingZeros64(word))) {
					return
				}
			}
			rest = RegSet{rest.w1, rest.w2, rest.w3, 0}
		}
	}
}
