package live

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
)

// A Spreader solves the backward problems that the stages have over segments. It keeps its memory between them.
type Spreader struct{ pending []SegmentID }

// SpreadBack marks each segment for which through is set, and from which the value flows into a marked one with no
// def or copy on the way. One backward pass does it, and then a search from each back edge that has more to say.
func (s *Spreader) SpreadBack(graph *cfg.Graph, r *Ranges, marked, through []bool) {
	s.pending = s.pending[:0]
	for b := cfg.BlockID(len(r.Blocks) - 1); b >= 0; b-- {
		for _, e := range graph.Out(b) {
			links := r.On(e)
			for k := range links {
				link := &links[k]
				flows := mem.Bit(marked[link.To]) & mem.Bit(through[link.From]) &^ mem.Bit(link.Copy)
				marked[link.From] = mem.Bit(marked[link.From])|flows != 0
			}
		}
		for id := r.Blocks[b].Inner; id < r.Blocks[b].InnerEnd; id++ {
			if prev := r.Segments[id].Prev; marked[id] && through[prev] {
				marked[prev] = true
			}
		}
	}
	for _, e := range slices.Backward(graph.Taken()) {
		if !graph.Edges[e].Retreats() {
			continue
		}
		for _, link := range r.On(e) {
			if marked[link.To] && !link.Copy {
				s.reach(link.From, marked, through)
			}
		}
	}
	for len(s.pending) > 0 {
		id := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		s.reach(r.Segments[id].Prev, marked, through)
		block := &graph.Blocks[r.Segments[id].Block]
		for e := block.In; e < block.InEnd && id < r.EntryEnd; e++ {
			if link := r.Into(e, id); !link.Copy {
				s.reach(link.From, marked, through)
			}
		}
	}
}

func (s *Spreader) reach(id SegmentID, marked, through []bool) {
	if through[id] && !marked[id] {
		marked[id] = true
		s.pending = append(s.pending, id)
	}
}
