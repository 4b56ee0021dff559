package irc

import (
	"math"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// A list is where a node stands. Queues drop a node that has moved on when they come to it.
type list uint8

const (
	spillList    list = iota // its neighbours can block all its registers
	freezeList               // colourable, with a move or a preference
	simplifyList             // colourable, with neither
	onStack
	coalesced
)

// A node stands for all the nodes that were coalesced into it, its members.
type node struct {
	allowed    graph.Mask
	weight     graph.Cost
	start, end int32       // its part of Solver.adjacent: the edges that may still lead to nodes in the graph
	size       int32       // of its ring of members
	member     core.ID     // the next in the ring of members
	moves      int32       // that may yet be coalesced
	waiting    core.EdgeID // the first of a list of its moves that failed their test
	list       list
	prefers    bool
}

// A mark is the part of a node that its neighbours' scans read.
type mark struct {
	stamp int64 // of the last scan that met it
	slack int32 // its k less its degree
}

// significant reports whether the node's neighbours can block all its registers.
func (m *mark) significant() bool { return m.slack <= 0 }

// gone is the stamp of a node that has left the graph.
const gone = math.MaxInt64

func (s *Solver) degree(x core.ID) int32 { return int32(s.nodes[x].allowed.Len()) - s.marks[x].slack }

type moveState uint8

const (
	moveReady  moveState = iota // on the worklist
	moveActive                  // failed its test, and waits for a degree to fall
	moveDone                    // coalesced, constrained or frozen
)

type move struct {
	next   core.EdgeID // in a waiting list
	state  moveState
	listed bool
}

// coalesceWork is the default budget for each end of an edge. It trades the last moves of a graph with huge
// degrees against quadratic time.
const coalesceWork = 16

// OverBudget reports whether coalescing spent its budget in the latest Select.
func (s *Solver) OverBudget() bool { return s.allowance < 0 }

func (s *Solver) makeWorklists() {
	c := &s.core
	s.nodes, s.moves = mem.Sized(s.nodes, len(c.Nodes)), mem.Zeroed(s.moves, len(c.CostEdges))
	s.simplify, s.stack = s.simplify[:0], s.stack[:0]
	s.left = len(c.Nodes)
	s.spillReady = false
	s.adjacent = append(s.adjacent[:0], c.Interferences...)
	s.alias, s.marks = mem.Sized(s.alias, len(c.Nodes)), mem.Sized(s.marks, len(c.Nodes))
	s.coalesce.Reset()
	s.freeze.Reset()
	s.allowance = s.Budget
	if s.Budget == 0 {
		s.allowance = coalesceWork * c.Size()
	}
	for x := range s.nodes {
		from, n := &c.Nodes[x], &s.nodes[x]
		n.allowed = from.Allowed
		n.weight = from.Weight
		n.start, n.end = from.Start, from.End
		s.marks[x] = mark{slack: int32(from.Allowed.Len()) - from.Degree}
		s.alias[x] = core.ID(x)
		n.member, n.size = core.ID(x), 1
		n.moves, n.waiting = 0, core.None
		n.list, n.prefers = spillList, from.FirstTerm != core.None
	}
	for e := core.EdgeID(0); int(e) < len(c.CostEdges); e += 2 {
		x, y := c.From(e), c.CostEdges[e].To
		a, b := &s.nodes[x], &s.nodes[y]
		if c.Nodes[x].Irregular || c.Nodes[y].Irregular || c.Nodes[x].Domain != c.Nodes[y].Domain {
			s.moves[e].state = moveDone
			a.prefers, b.prefers = true, true // select does what it can
			continue
		}
		a.moves++
		b.moves++
		s.coalesce.Push(e, c.CostEdges[e].Weight)
	}
	for x := range s.nodes {
		s.classify(core.ID(x))
	}
}

// classify moves x, which is in the graph, to the worklist where it belongs.
func (s *Solver) classify(x core.ID) {
	n := &s.nodes[x]
	switch {
	case n.list >= simplifyList:
	case s.marks[x].significant():
		if n.list != spillList && s.spillReady {
			s.spill.Push(x, s.spillKey(x))
		}
		n.list = spillList
	case n.moves == 0 && !n.prefers:
		n.list = simplifyList
		s.simplify = append(s.simplify, x)
	case n.list != freezeList:
		n.list = freezeList
		s.freeze.Push(x, n.weight)
	}
}

// remove takes x out of the graph, and freezes any moves that it still has.
func (s *Solver) remove(x core.ID) {
	n := &s.nodes[x]
	n.list, s.marks[x].stamp = onStack, gone
	s.stack = append(s.stack, x)
	s.left--
	for m := x; n.moves > 0; m = s.nodes[m].member {
		for e := s.core.Nodes[m].FirstEdge; e != core.None; e = s.core.CostEdges[e].Next {
			if s.moves[e&^1].state != moveDone {
				s.retire(e&^1, x, s.alias[s.core.CostEdges[e].To])
			}
		}
	}
	s.stamp += stampsPerScan
	neighbours := s.adjacent[n.start:n.end]
	s.meter.Spend(len(neighbours) + 1)
	irregular := s.core.Nodes[x].Irregular
	for _, neighbour := range neighbours {
		y := s.alias[neighbour.To]
		if s.marks[y].stamp >= s.stamp {
			continue
		}
		// Merging repeats edges, which count once. Irregular nodes are never merged, so each of their edges counts.
		if !irregular || !s.core.Nodes[y].Irregular {
			s.marks[y].stamp = s.stamp
		}
		s.lowerDegree(y, s.core.Relations[neighbour.Relation.Reverse()].Worst())
	}
}

func (s *Solver) lowerDegree(x core.ID, by int32) {
	m := &s.marks[x]
	wasSignificant := m.significant()
	m.slack += by
	if wasSignificant && !m.significant() {
		s.enableMoves(x)
		s.classify(x)
	}
}

// spillCandidate returns the significant node with the least key. Keys rise as degrees fall, so a stale one is only
// brought up to date when it comes first.
func (s *Solver) spillCandidate() core.ID {
	if !s.spillReady {
		s.spillReady = true
		s.spill.Reset()
		for x := range core.ID(len(s.nodes)) {
			if s.nodes[x].list == spillList {
				s.spill.Push(x, s.spillKey(x))
			}
		}
	}
	for {
		x, old := s.spill.Pop()
		if s.nodes[x].list != spillList {
			continue
		}
		key := s.spillKey(x)
		if key <= old {
			return x
		}
		s.spill.Push(x, key)
	}
}

func (s *Solver) spillKey(x core.ID) core.SpillKey {
	total := graph.Cost(0)
	for m := x; ; {
		from := &s.core.Nodes[m]
		if s.Heuristic == FlatUses && from.Spill < graph.Inf {
			total = total.Plus(graph.Cost(s.core.Graph.Uses(from.Origin)))
		} else {
			total = total.Plus(from.Spill)
		}
		s.meter.Spend(1)
		m = s.nodes[m].member
		if m == x {
			return core.KeyOf(total, s.degree(x))
		}
	}
}
