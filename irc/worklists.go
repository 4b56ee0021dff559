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
	freezeList               // sure of a register, with a move or a preference
	simplifyList             // sure of a register, with neither
	onStack
	coalesced
)

// A node stands for all the nodes that were coalesced into it, its members.
type node struct {
	allowed    graph.Mask
	weight     graph.Cost
	start, end int32      // the arcs that may still lead to nodes in the graph
	size       int32      // of its ring of members
	member     core.ID    // the next in the ring of members
	moves      int32      // that may yet be coalesced
	waiting    core.TieID // the first of a list of its moves that failed their test
	list       list
	prefers    bool
}

// A mark is the part of a node that its neighbours' scans read.
type mark struct {
	stamp int64 // of the last scan that met it
	slack int32 // its k less its degree: it is significant unless this is above 0
}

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
	next   core.TieID // in a waiting list
	state  moveState
	listed bool
}

// coalesceWork is the default budget for each arc and each end of a move.
const coalesceWork = 16

func (s *Solver) makeWorklists() {
	c := &s.core
	s.nodes, s.moves = mem.Sized(s.nodes, len(c.Nodes)), mem.Zeroed(s.moves, len(c.Ties))
	s.simplify, s.stack, s.left, s.spillReady = s.simplify[:0], s.stack[:0], len(c.Nodes), false
	s.arcs = append(s.arcs[:0], c.Arcs...)
	s.alias, s.marks = mem.Sized(s.alias, len(c.Nodes)), mem.Sized(s.marks, len(c.Nodes))
	s.coalesce.Reset()
	s.freeze.Reset()
	if s.allowance = s.Budget; s.Budget == 0 {
		s.allowance = coalesceWork * int64(len(c.Arcs)+len(c.Ties))
	}
	for x := range s.nodes {
		from, n := &c.Nodes[x], &s.nodes[x]
		n.allowed, n.weight, n.start, n.end = from.Allowed, from.Weight, from.Start, from.End
		s.marks[x] = mark{slack: int32(from.Allowed.Len()) - from.Threat}
		s.alias[x], n.member, n.size, n.moves, n.waiting = core.ID(x), core.ID(x), 1, 0, core.None
		n.list, n.prefers = spillList, from.Terms != core.None
	}
	for t := core.TieID(0); int(t) < len(c.Ties); t += 2 {
		x, y := c.Ties[t+1].To, c.Ties[t].To
		a, b := &s.nodes[x], &s.nodes[y]
		if c.Nodes[x].Irregular || c.Nodes[y].Irregular || c.Nodes[x].Domain != c.Nodes[y].Domain {
			s.moves[t].state, a.prefers, b.prefers = moveDone, true, true // select does what it can
			continue
		}
		a.moves++
		b.moves++
		s.coalesce.Push(t, c.Ties[t].Weight)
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
	case s.marks[x].slack <= 0:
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
		for t := s.core.Nodes[m].Ties; t != core.None; t = s.core.Ties[t].Next {
			if s.moves[t&^1].state != moveDone {
				s.retire(t&^1, x, s.alias[s.core.Ties[t].To])
			}
		}
	}
	s.stamp += 3
	arcs, marks, alias, all, stamp := s.arcs[n.start:n.end], s.marks, s.alias, s.core.Relations, s.stamp
	s.meter.Spend(len(arcs) + 1)
	irregular := s.core.Nodes[x].Irregular
	for _, a := range arcs {
		t := alias[a.To]
		fresh := one(marks[t].stamp < stamp)
		if !irregular || !s.core.Nodes[t].Irregular { // which are never merged, so two arcs between them are two edges
			marks[t].stamp = max(marks[t].stamp, stamp)
		}
		s.lowerDegree(t, -fresh&all[a.Relation.Reverse()].Worst())
	}
}

func (s *Solver) lowerDegree(x core.ID, by int32) {
	t := &s.marks[x]
	if t.slack += by; uint32(t.slack-1) < uint32(by) {
		s.relieve(x)
	}
}

// relieve is for a node that has just stopped being significant.
func (s *Solver) relieve(x core.ID) {
	s.enableMoves(x)
	s.classify(x)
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

func (s *Solver) spillKey(x core.ID) float64 {
	total := graph.Cost(0)
	for m := x; ; {
		from := &s.core.Nodes[m]
		if s.Heuristic == FlatUses && from.Spill < graph.Inf {
			total = total.Plus(graph.Cost(s.core.Graph.Uses(from.Origin)))
		} else {
			total = total.Plus(from.Spill)
		}
		s.meter.Spend(1)
		if m = s.nodes[m].member; m == x {
			return float64(total) / float64(max(s.degree(x), 1))
		}
	}
}
