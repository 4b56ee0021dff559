package split

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/live"
)

// dropUnused takes out of its register each segment that leads only to segments in memory, and so saves nothing.
func (s *Splitter) dropUnused() {
	s.wanted = mem.Zeroed(s.wanted, len(s.ranges.Segments))
	for _, id := range s.ranges.Needed {
		s.wanted[id] = mem.And(s.plan.InRegister[id], s.ranges.Segments[id].Reload > 0)
	}
	s.keepWanted()
}

// reloadAtUses leaves a web in memory between blocks if the reloads that the sweep has put on its edges cost more than
// one at each use would. The sweep decides at a loop's head before it has seen what the body evicts.
func (s *Splitter) reloadAtUses() {
	r, found := s.ranges, false
	s.abandoned = mem.Zeroed(s.abandoned, len(r.Webs.Info))
	for _, w := range s.costs.webs {
		s.abandoned[w] = s.costs.of[w].reloads > s.atUses[w]+s.plan.defWeights[w]*s.fn.Machine.Prices.Store
		found = found || s.abandoned[w]
	}
	for id := live.FirstSegment; found && int(id) < len(r.Segments); id++ {
		if segment := &r.Segments[id]; s.abandoned[segment.Web] && (id < r.EntryEnd || segment.Flags&live.LiveOut != 0) {
			s.plan.InRegister[id] = false
		}
	}
	s.meter.Tick(len(r.Segments))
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

// keepWanted keeps in their registers only the segments that are wanted, and those from which links that are no copies
// lead to one. One backward pass finds them, and then a search from each back edge that has more to say.
func (s *Splitter) keepWanted() {
	r, graph := s.ranges, &s.fn.CFG
	wanted, inRegister := s.wanted, s.plan.InRegister[:len(s.wanted)]
	for i := len(r.Links) - 1; i >= 0; i-- {
		link := &r.Links[i]
		flows := mem.Bit(wanted[link.To]) & mem.Bit(inRegister[link.From]) &^ mem.Bit(link.Copy)
		wanted[link.From] = mem.Bit(wanted[link.From])|flows != 0
	}
	s.pending = s.pending[:0]
	for _, e := range graph.Taken() {
		for k := 0; graph.Edges[e].Retreats() && k < len(r.On(e)); k++ {
			s.wantSource(&r.On(e)[k])
		}
	}
	for len(s.pending) > 0 {
		id := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		block := &graph.Blocks[r.Segments[id].Block]
		for e := block.In; e < block.InEnd && id < r.EntryEnd; e++ {
			s.wantSource(r.Into(e, id))
		}
	}
	copy(inRegister[live.FirstSegment:], wanted[live.FirstSegment:])
	s.meter.Tick(len(r.Links) + len(wanted))
}

func (s *Splitter) wantSource(link *live.Link) {
	if s.wanted[link.To] && !link.Copy && s.plan.InRegister[link.From] && !s.wanted[link.From] {
		s.wanted[link.From] = true
		s.pending = append(s.pending, link.From)
	}
}
