package split

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/live"
)

// dropUnused takes out of its register each segment that leads only to segments in memory, and so saves nothing.
func (s *Splitter) dropUnused() {
	s.wanted = mem.Zeroed(s.wanted, len(s.ranges.Segments))
	for _, id := range s.ranges.Needed {
		s.wanted[id] = s.plan.InRegister[id]
	}
	s.keepWanted()
}

// Trim changes the latest plan once the stores are placed: a segment whose slot holds its value keeps its register only
// if something will read that. So no reload or move is made in vain.
func (s *Splitter) Trim(inSlot []bool) {
	r, inRegister := s.ranges, s.plan.InRegister
	wanted := mem.Sized(s.wanted, len(inRegister))
	for id, slot := range inSlot[:len(wanted)] {
		wanted[id] = mem.And(inRegister[id], !slot)
	}
	for _, id := range r.Needed {
		if r.Segments[id].Flags&(live.LiveOut|live.Reloads) == live.Reloads {
			wanted[id] = inRegister[id]
		}
	}
	for _, e := range s.fn.CFG.Taken() {
		for k := 0; r.Copies[e] && k < len(r.On(e)); k++ {
			if link := &r.On(e)[k]; link.Copy {
				wanted[link.From] = inRegister[link.From]
			}
		}
	}
	s.wanted = wanted
	s.keepWanted()
}

func (s *Splitter) keepWanted() {
	s.spreader.SpreadBack(&s.fn.CFG, s.ranges, s.wanted, s.plan.InRegister)
	copy(s.plan.InRegister[live.FirstSegment:], s.wanted[live.FirstSegment:])
	s.meter.Tick(len(s.ranges.Links) + len(s.wanted))
}
