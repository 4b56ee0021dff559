package pbqp

import (
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// propagateBack decides the nodes in the reverse order of their removal.
func (s *Solver) propagateBack() {
	c, ch := &s.core, &s.chooser
	ch.Start(c)
	for i := len(s.stack) - 1; i >= 0 && s.meter.Running(); i-- {
		x := s.stack[i]
		options := int(c.Nodes[x].Options)
		s.costs, s.regrets = append(s.costs[:0], s.vector(x)...), mem.Zeroed(s.regrets, options)
		core.Forbid(s.costs, ^ch.Survey(x, s.regrets))
		ch.ChargeTies(s.costs, x)
		if s.counts.RN+s.counts.Spill == 0 {
			ch.Decide(x, core.Cheapest(s.costs))
		} else {
			ch.Decide(x, core.Pick(s.costs, s.regrets))
		}
		s.meter.Spend(options + len(c.ArcsOf(x)))
		s.trace("choose", x)
	}
}
