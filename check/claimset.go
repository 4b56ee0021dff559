package check

import (
	"math/bits"

	"github.com/regalloc/regalloc/internal/mem"
)

// A claimSet is a hash table with open addressing. No claim in it is at position 0, which marks a free entry.
type claimSet struct {
	entries, spare []claim
	count          int
}

// reset empties s, with room for about n claims.
func (s *claimSet) reset(n int) {
	s.entries, s.count = mem.Zeroed(s.entries, 16<<bits.Len(uint(n/8))), 0
}

// add reports whether c is new.
func (s *claimSet) add(c claim) bool {
	if 2*s.count > len(s.entries) {
		s.grow()
	}
	hash := (uint64(c.value)<<32 | uint64(c.place) + uint64(c.at)<<16) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15
	for k := uint32(hash >> 32); ; k++ {
		switch entry := &s.entries[k&uint32(len(s.entries)-1)]; {
		case entry.at == 0:
			*entry = c
			s.count++
			return true
		case *entry == c:
			return false
		}
	}
}

func (s *claimSet) grow() {
	old := s.entries
	s.entries, s.spare, s.count = mem.Zeroed(s.spare, 2*len(old)), old, 0
	for _, c := range old {
		if c.at != 0 {
			s.add(c)
		}
	}
}
