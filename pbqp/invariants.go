package pbqp

import (
	"fmt"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
)

// checkDegrees counts each node's edges afresh, and tests that its vector is normalised.
func (s *Solver) checkDegrees() error {
	c := &s.core
	for x := range core.ID(len(s.nodes)) {
		n := &s.nodes[x]
		if n.removed {
			continue
		}
		var arcs, ties, threat int32
		for _, a := range c.ArcsOf(x) {
			if !s.nodes[a.To].removed {
				arcs, threat = arcs+1, threat+c.Relations[a.Relation].Worst()
			}
		}
		for t := c.Nodes[x].Ties; t != core.None; t = c.Ties[t].Next {
			if s.inGraph(t) {
				ties++
			}
		}
		if arcs != n.arcs || ties != n.ties || threat != n.threat || n.sure != (threat < n.k) {
			return fmt.Errorf("pbqp: node %d has %d arcs, %d ties and a threat of %d, but its state is %+v",
				c.Nodes[x].Origin, arcs, ties, threat, *n)
		}
		if n.vector != core.None {
			if least := slices.Min(s.vector(x)); least != 0 && least != graph.Inf {
				return fmt.Errorf("pbqp: the least cost of node %d is %d", c.Nodes[x].Origin, least)
			}
		}
	}
	return nil
}
