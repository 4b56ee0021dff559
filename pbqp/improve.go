package pbqp

import (
	"github.com/regalloc/regalloc/internal/search"
)

func (s *Solver) improve() {
	c := &s.core
	if !s.counts.heuristic() || s.meter.Err != nil {
		return
	}
	if s.counts.R2+s.counts.RM+s.counts.Normalised > 0 {
		c.LinkTies()
	}
	size := int64(len(c.Arcs) + len(c.Ties))
	s.recolourer.Pass(c, &s.meter, search.Zeal{Work: 2*size + 1000, WorkEach: 1000, Share: 10})
}
