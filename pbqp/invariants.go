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
		var interferences, costEdges, degree int32
		for _, n := range c.InterferencesOf(x) {
			if !s.nodes[n.To].removed {
				interferences, degree = interferences+1, degree+c.Relations[n.Relation].Worst()
			}
		}
		for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
			if s.inGraph(e) {
				costEdges++
			}
		}
		if interferences != n.interferences || costEdges != n.costEdges || degree != n.degree ||
			n.colourable != (degree < n.k) {
			return fmt.Errorf("pbqp: node %d has %d interference edges, %d cost edges and degree %d, but its state is %+v",
				c.Nodes[x].Origin, interferences, costEdges, degree, *n)
		}
		if n.vector != core.None {
			if least := slices.Min(s.vector(x)); least != 0 && least != graph.Inf {
				return fmt.Errorf("pbqp: the least cost of node %d is %d", c.Nodes[x].Origin, least)
			}
		}
	}
	return nil
}
