package pbqp

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// reduce takes every node out of the graph and onto the stack. It tries the rules that keep the optimum first, and of
// those the ones that make no table.
func (s *Solver) reduce() {
	s.start()
	for len(s.stack) < len(s.nodes) && s.meter.Running() {
		switch {
		case len(s.reducible) > 0:
			s.reduceWithoutTable(mem.Pop(&s.reducible))
		case len(s.awaitingTable) > 0:
			s.reduceExactly(mem.Pop(&s.awaitingTable), true)
		case !s.colourable.Empty():
			s.reduceColourable()
		default:
			s.reduceSpillCandidate()
		}
		if s.CheckInvariants {
			s.meter.Checked(s.checkDegrees())
		}
	}
}

// reduceExactly removes x by the first rule that applies and keeps the optimum, and reports whether there was one.
func (s *Solver) reduceExactly(x core.ID, mayAddTable bool) bool {
	n := &s.nodes[x]
	if n.removed {
		return false
	}
	var sides [2]side
	switch neighbours := s.gatherSides(x, &sides); {
	case neighbours == 0:
		s.applyR0(x)
	case n.costsNothing():
		s.setAside(x)
	case neighbours == 1:
		s.applyR1(x, &sides[0])
	case neighbours == 2 && s.isEvenLink(x, &sides[0], &sides[1]):
		s.applyR2ToAffinities(x, &sides[0], &sides[1])
	case neighbours == 2 && mayAddTable && s.affordsR2(x, &sides[0], &sides[1]):
		s.applyR2(x, &sides[0], &sides[1])
	case n.leader != core.None && s.inGraph(n.leader):
		s.applyRM(x)
	default:
		n.leader = core.None
		return false
	}
	return true
}

// reduceWithoutTable puts off an R2 that needs a table, since a cheaper rule may yet take one of the neighbours.
func (s *Solver) reduceWithoutTable(x core.ID) {
	n := &s.nodes[x]
	n.queued = false
	if !s.reduceExactly(x, false) && n.general && n.fewEdges() {
		s.awaitingTable = append(s.awaitingTable, x)
	}
}

// reduceColourable removes the lightest colourable node, so that the heaviest chooses first.
func (s *Solver) reduceColourable() {
	if x := s.colourable.PopLightest(); !s.nodes[x].removed {
		s.applyRN(x)
	}
}

// reduceSpillCandidate removes the node that is cheapest to spill for its degree. Keys rise as neighbours go, so a
// stale one is only brought up to date when it comes first.
func (s *Solver) reduceSpillCandidate() {
	if !s.candidatesReady {
		s.candidatesReady = true
		s.spillCandidates.Reset()
		for x := range core.ID(len(s.nodes)) {
			if !s.nodes[x].removed {
				s.spillCandidates.Push(x, s.spillKey(x))
			}
		}
	}
	x, old := s.spillCandidates.Pop()
	if s.nodes[x].removed {
		return
	}
	if key := s.spillKey(x); key > old {
		s.spillCandidates.Push(x, key)
	} else if !s.reduceExactly(x, true) {
		s.applyRN(x)
	}
}

func (s *Solver) spillKey(x core.ID) core.SpillKey {
	return core.KeyOf(s.vector(x)[graph.Spill], s.nodes[x].degree)
}
