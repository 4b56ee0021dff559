package text

import "github.com/regalloc/regalloc/internal/mem"

// symbols numbers the names within one function.
type symbols struct {
	named map[string]int32
	// Most generated names are small numerals, which index a table. It holds the ID plus one.
	numbered []int32
	numerals []int // the entries in use
}

const maxNumeral = 1 << 20

func (s *symbols) reset() {
	for _, n := range s.numerals {
		s.numbered[n] = 0
	}
	s.numerals = s.numerals[:0]
	// Clearing a map takes as long as it once was large.
	if s.named == nil || len(s.named) > 1024 {
		s.named = map[string]int32{}
	}
	clear(s.named)
}

// numeral returns the number that name spells in the usual way, or -1.
func numeral(name string) int {
	if name == "" || name[0] == '0' && name != "0" {
		return -1
	}
	n := 0
	for i := range len(name) {
		digit := name[i] - '0'
		n = n*10 + int(digit)
		if digit > 9 || n >= maxNumeral {
			return -1
		}
	}
	return n
}

func (s *symbols) find(name string) (id int32, ok bool) {
	n := numeral(name)
	if n < 0 {
		id, ok = s.named[name]
		return id, ok
	}
	if n >= len(s.numbered) {
		return 0, false
	}
	return s.numbered[n] - 1, s.numbered[n] > 0
}

func (s *symbols) add(name string, id int32) {
	n := numeral(name)
	if n < 0 {
		s.named[name] = id
		return
	}
	for len(s.numbered) <= n {
		s.numbered = append(mem.Roomy(s.numbered, 1), 0)
	}
	s.numbered[n], s.numerals = id+1, append(mem.Roomy(s.numerals, 1), n)
}
