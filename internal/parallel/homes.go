package parallel

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// A home is a place in the incoming area that a move writes, such as a stack argument of a tail call. It counts its
// readers as a slot does.
type home struct {
	place ir.Place
	size  int
	cell
}

func (m *Mover) findHomes() {
	m.homes = m.homes[:0]
	for _, move := range m.toStack {
		if move.To.Area() == ir.Incoming {
			m.homes = append(m.homes, home{place: move.To, size: m.Classes[move.Class].Size})
		}
	}
}

func (m *Mover) homeAt(p ir.Place) *cell {
	if k := slices.IndexFunc(m.homes, func(h home) bool { return h.place == p }); k >= 0 {
		return &m.homes[k].cell
	}
	return nil
}

// shelterMisfits copies out what is read from a part of a home or from several, which no count of readers protects.
func (m *Mover) shelterMisfits() {
	if len(m.homes) == 0 {
		return
	}
	for _, moves := range [...][]Move{m.toRegs, m.toStack} {
		for i := range moves {
			if move := &moves[i]; m.isMisfit(move.From, m.Classes[move.Class].Size) {
				shelter := m.temporarySlot(move.Class)
				m.throughRegister(Move{From: move.From, To: shelter, Class: move.Class, Value: move.Value})
				move.From = shelter
			}
		}
	}
	m.giveBack()
}

func (m *Mover) isMisfit(p ir.Place, size int) bool {
	return p.Area() == ir.Incoming && slices.ContainsFunc(m.homes, func(h home) bool {
		overlaps := p.Offset() < h.place.Offset()+h.size && h.place.Offset() < p.Offset()+size
		return overlaps && (p != h.place || size != h.size)
	})
}
