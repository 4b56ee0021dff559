package check

import (
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
)

// A claimSet is a hash table with open addressing. No claim in it is at position 0, which marks a free entry.
type claimSet struct {
	entries, spare []claim
	count, limit   int
	forgotten      []claim // a sample
}

// start empties s, with room for about n claims, and sets the size past which it may forget them.
func (s *claimSet) start(n, limit int) {
	s.entries = mem.Zeroed(s.entries, 16<<bits.Len(uint(n/8)))
	s.count, s.limit, s.forgotten = 0, limit, s.forgotten[:0]
}

// trim keeps the memory linear: claims that have been proved only save work, so it may forget them. But if forgotten
// claims have had to be proved again, it makes room instead.
func (s *claimSet) trim() {
	if s.count <= s.limit {
		return
	}
	if slices.ContainsFunc(s.forgotten, func(c claim) bool { return s.find(c).at != 0 }) {
		s.limit, s.forgotten = 2*s.count, s.forgotten[:0]
		return
	}
	for _, c := range s.entries[:min(len(s.entries), 256)] {
		if c.at != 0 {
			s.forgotten = append(s.forgotten, c)
		}
	}
	clear(s.entries)
	s.count = 0
}

// find returns the entry that has c, or the free one where it belongs.
func (s *claimSet) find(c claim) *claim {
	const golden = 0x9e3779b97f4a7c15
	hash := (uint64(c.value)<<32 | uint64(c.place) + uint64(c.at)<<16 + uint64(c.size)<<48) * golden
	for k := uint32((hash ^ hash>>32) * golden >> 32); ; k++ {
		if entry := &s.entries[k&uint32(len(s.entries)-1)]; entry.at == 0 || *entry == c {
			return entry
		}
	}
}

// add reports whether c is new.
func (s *claimSet) add(c claim) bool {
	if 2*s.count > len(s.entries) {
		s.grow()
	}
	entry := s.find(c)
	if entry.at != 0 {
		return false
	}
	*entry = c
	s.count++
	return true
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
