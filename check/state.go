package check

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A state is the contents of all variables as one segment runs. Whatever would change many of them at once, such as
// starting a segment or a safepoint, only notes the time.
type state struct {
	*variables
	cells   []cell
	written []variable // in this segment
	widest  int        // of the slots

	now, entered      int32
	collected, called int32 // when a safepoint last ran, and the outgoing area was last destroyed

	clobbers, clobbered target.RegSet // the latest clobbers, and the registers that overlap them
}

type cell struct {
	content
	time int32
}

func (s *state) reset(vars *variables) {
	*s = state{variables: vars, cells: mem.Zeroed(s.cells, vars.count()), written: s.written}
	for _, slot := range vars.slots {
		s.widest = max(s.widest, slot.size)
	}
}

func (s *state) enter() {
	s.now++
	s.entered, s.written = s.now, s.written[:0]
}

// mark advances the time for an event that changes many variables, and that the variable x stands for.
func (s *state) mark(x variable) int32 {
	s.now++
	s.set(x, content{source: x})
	return s.now
}

func (s *state) get(x variable) content {
	c := s.cells[x]
	if c.time < s.entered {
		c = cell{content{source: x, width: whole}, s.entered}
	}
	if x >= s.firstOutgoing && c.time < s.called {
		c.source = garbage
	}
	c.stale = c.stale || c.time < s.collected
	return c.content
}

func (s *state) set(x variable, c content) {
	if s.cells[x].time < s.entered {
		s.written = append(s.written, x)
	}
	s.cells[x] = cell{c, s.now}
}

// store writes size bytes to a place, and spoils whatever overlaps them.
func (s *state) store(p ir.Place, size int, c content) {
	x := s.of(p)
	c.width = min(c.width, int16(size))
	s.set(x, c)
	if p.IsReg() {
		for _, r := range s.aliases[p.Reg()] {
			s.set(s.firstReg+variable(r), content{source: garbage})
		}
		return
	}
	distance := func(y variable) int {
		if other := s.slots[y-s.firstSlot].place; other.Area() == p.Area() {
			return max(other.Offset()-p.Offset(), p.Offset()-other.Offset())
		}
		return whole
	}
	for y := x + 1; int(y) < len(s.cells) && distance(y) < size; y++ {
		s.set(y, content{source: garbage})
	}
	for y := x - 1; y >= s.firstSlot && distance(y) < s.widest; y-- {
		if kept := distance(y); kept < s.slots[y-s.firstSlot].size {
			below := s.get(y)
			below.width = min(below.width, int16(kept))
			s.set(y, below)
		}
	}
}

func (s *state) clobber(regs target.RegSet) {
	if regs != s.clobbers {
		s.clobbers, s.clobbered = regs, s.t.OverlapsAny(regs).Intersect(s.t.Allocatable())
	}
	s.destroy(s.clobbered)
}

// destroy spoils these very registers, and not those that overlap them.
func (s *state) destroy(regs target.RegSet) {
	for r := range regs.All() {
		s.set(s.firstReg+variable(r), content{source: garbage})
	}
}
