package irc

import (
	"fmt"

	"github.com/regalloc/regalloc/internal/core"
)

// checkWorklists works out each node's degree and moves afresh from the core, and tests George and Appel's
// invariants against them.
func (s *Solver) checkWorklists() error {
	c := &s.core
	degree, moves := make([]int32, len(s.nodes)), make([]int32, len(s.nodes))
	counted := map[[2]core.ID]bool{}
	for m := range core.ID(len(s.nodes)) {
		x := s.alias[m]
		for _, n := range c.InterferencesOf(m) {
			t := s.alias[n.To]
			if t == x {
				return fmt.Errorf("irc: node %d was coalesced with a neighbour", c.Nodes[m].Origin)
			}
			pair := [2]core.ID{x, t}
			if s.nodes[t].list != onStack && (!counted[pair] || c.Nodes[x].Irregular && c.Nodes[t].Irregular) {
				counted[pair] = true
				degree[x] += c.Relations[n.Relation].Worst()
			}
		}
	}
	for e, edge := range c.CostEdges {
		if s.moves[e&^1].state != moveDone {
			moves[s.alias[edge.To]]++
		}
	}
	for x := range core.ID(len(s.nodes)) {
		if n := &s.nodes[x]; n.list < onStack && (s.degree(x) != degree[x] || n.moves != moves[x] || n.list != s.belongs(x)) {
			return fmt.Errorf("irc: node %d has degree %d and %d moves on list %d, but should have %d and %d on list %d",
				c.Nodes[x].Origin, s.degree(x), n.moves, n.list, degree[x], moves[x], s.belongs(x))
		}
	}
	return nil
}

func (s *Solver) belongs(x core.ID) list {
	switch n := &s.nodes[x]; {
	case s.marks[x].significant():
		return spillList
	case n.moves > 0 || n.prefers:
		return freezeList
	}
	return simplifyList
}
