package pbqp

import (
	"math"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// A node is the state of a node of the core while the graph is being reduced.
type node struct {
	vector             int32      // where its costs start in Solver.vectors; None until something needs them
	arcs, ties         int32      // its edges to nodes that are still in the graph
	threat             int32      // the most registers that those can block
	k                  int32      // its allowed registers
	cheapest           int32      // how many of them are known to cost nothing
	lowThreat, lowArcs int32      // it needs classifying again when either count falls below these
	leader             core.TieID // a tie to a neighbour whose option settles its own, or None
	freeForm           bool       // it came from a cost vector
	queued             bool       // in Solver.exact
	sure               bool       // of a register, and so in Solver.colourable
	removed            bool
	intricate          bool // a claim cannot settle it: it has a dense edge, a tight one or a cheap spill
	folded             bool // its vector holds costs of other nodes, or theirs hold its own
	late               bool // it was removed without its edges being folded into its neighbours
}

// reduce takes every node out of the graph and onto the stack, by an exact rule wherever one applies.
func (s *Solver) reduce() {
	s.start()
	for len(s.stack) < len(s.nodes) && s.meter.Running() {
		switch {
		case len(s.exact) > 0:
			x := s.exact[len(s.exact)-1]
			s.exact = s.exact[:len(s.exact)-1]
			s.nodes[x].queued = false
			if n := &s.nodes[x]; !s.reduceExactly(x, false) && n.freeForm && n.fewEdges() {
				s.dear = append(s.dear, x)
			}
		case len(s.dear) > 0:
			x := s.dear[len(s.dear)-1]
			s.dear = s.dear[:len(s.dear)-1]
			s.reduceExactly(x, true)
		case !s.colourable.Empty():
			// The lightest goes first, so that the heaviest chooses first.
			if x := s.colourable.PopLightest(); !s.nodes[x].removed {
				s.postpone(x, "RN", &s.counts.RN)
			}
		default:
			s.reduceDoubtful()
		}
		if s.CheckInvariants {
			s.meter.Checked(s.checkDegrees())
		}
	}
}

func (s *Solver) start() {
	c := &s.core
	s.counts, s.bound = Reductions{SetAside: c.Graph.NumNodes() - len(c.Nodes)}, c.Graph.Constant()
	s.nodes, s.vectors = mem.Sized(s.nodes, len(c.Nodes)), s.vectors[:0]
	s.exact, s.stack = s.exact[:0], s.stack[:0]
	s.colourable.Reset()
	s.dear, s.heapReady = s.dear[:0], false
	s.original = core.TieID(len(c.Ties))
	for x := range s.nodes {
		from, n := &c.Nodes[x], &s.nodes[x]
		*n = node{vector: core.None, leader: core.None}
		n.arcs, n.threat, n.k = from.End-from.Start, from.Threat, int32(from.Allowed.Len())
		n.intricate = from.Irregular && from.Domain != graph.NoDomain || from.Spill < from.Weight ||
			from.Options > graph.MaxRegisters+1
		if n.freeForm = from.Domain == graph.NoDomain; n.freeForm {
			s.vector(core.ID(x))
		} else if from.Terms == core.None && from.Spill >= 0 {
			n.cheapest = n.k
		}
	}
	for t := range c.Ties {
		if c.Ties[t].Live() {
			n := &s.nodes[c.Ties[t].To]
			n.ties, n.intricate = n.ties+1, n.intricate || c.Ties[t].Dense()
		}
	}
	for t := core.TieID(0); int(t) < len(c.Ties) && s.meter.Running(); t += 2 {
		if c.Ties[t].Dense() && s.nodes[c.Ties[t].To].freeForm {
			s.normaliseTie(t)
		}
	}
	for x := range s.nodes {
		s.classify(core.ID(x))
	}
}

// vector returns the costs of x, of which the least is 0. They stay in place until another node's are first used.
func (s *Solver) vector(x core.ID) []graph.Cost {
	n, options := &s.nodes[x], int(s.core.Nodes[x].Options)
	if n.vector == core.None {
		n.vector = int32(len(s.vectors))
		costs := mem.Extend(&s.vectors, options)
		s.bound = s.bound.Plus(s.core.Vector(costs, x))
		n.cheapest = int32(freeOfCharge(costs).Len())
	}
	return s.vectors[n.vector:][:options]
}

// settle moves the least cost of x into the bound, after its vector has risen.
func (s *Solver) settle(x core.ID) {
	costs := s.vector(x)
	s.bound = s.bound.Plus(core.Normalise(costs))
	s.nodes[x].cheapest, s.nodes[x].folded = int32(freeOfCharge(costs).Len()), true
}

func freeOfCharge(costs []graph.Cost) (registers graph.Mask) {
	for o := len(costs) - 1; o > 0; o-- {
		registers <<= 1
		if costs[o] == 0 {
			registers |= 1
		}
	}
	return registers
}

// classify queues x for the rules that may now apply to it.
func (s *Solver) classify(x core.ID) {
	n := &s.nodes[x]
	if !n.sure && n.threat < n.k {
		n.sure = true
		s.colourable.Push(x, s.core.Nodes[x].Weight)
	}
	if !n.queued && n.mayReduce() {
		n.queued = true
		s.exact = append(s.exact, x)
	}
	n.lowThreat, n.lowArcs = 0, 0
	switch {
	case !n.sure:
		n.lowThreat = n.k
	case n.ties == 0:
		n.lowThreat, n.lowArcs = n.cheapest, 2
	case n.ties <= 2:
		n.lowArcs = 1
	}
	if n.freeForm {
		n.lowArcs = 3
	}
}

// mayReduce reports whether an exact rule is worth trying. A register node waits until it is sure of a register, so
// that its neighbours are not priced out of theirs, and it leaves a dense R2 for RN, which takes far less time.
func (n *node) mayReduce() bool {
	if n.ties == 0 && n.threat < n.cheapest || n.leader != core.None {
		return true
	}
	if n.freeForm {
		return n.fewEdges()
	}
	return n.sure && (n.arcs+n.ties <= 1 || n.arcs == 0 && n.ties == 2)
}

// fewEdges reports whether the edges of n could all lead to two neighbours.
func (n *node) fewEdges() bool { return n.arcs <= 2 && n.ties <= 4 }

// reduceExactly removes x by a rule that keeps the optimum, if one applies. R2 may make a table only if dense is set.
func (s *Solver) reduceExactly(x core.ID, dense bool) bool {
	n := &s.nodes[x]
	switch {
	case n.removed:
		return false
	case n.arcs+n.ties == 0:
		s.remove(x, "R0", &s.counts.R0)
		return true
	case n.ties == 0 && n.threat < n.cheapest:
		s.remove(x, "set aside", &s.counts.SetAside)
		return true
	}
	done := n.fewEdges() && s.fold(x, dense) || n.leader != core.None && s.merge(x)
	n.folded = n.folded || done
	return done
}

// reduceDoubtful removes the node that is cheapest to spill for the registers that its neighbours can block. Keys
// rise as neighbours go, so a stale one is only brought up to date when it comes first.
func (s *Solver) reduceDoubtful() {
	if !s.heapReady {
		s.heapReady = true
		s.doubtful.Reset()
		for x := range core.ID(len(s.nodes)) {
			if !s.nodes[x].removed {
				s.doubtful.Push(x, s.spillKey(x))
			}
		}
	}
	x, old := s.doubtful.Pop()
	if s.nodes[x].removed {
		return
	}
	if key := s.spillKey(x); key > old {
		s.doubtful.Push(x, key)
	} else if !s.reduceExactly(x, true) {
		s.postpone(x, "spill", &s.counts.Spill)
	}
}

func (s *Solver) spillKey(x core.ID) float64 {
	return float64(s.vector(x)[graph.Spill]) / float64(max(s.nodes[x].threat, 1))
}

// postpone is RN with late decision: x will take what is best once its neighbours have chosen.
func (s *Solver) postpone(x core.ID, rule string, count *int) {
	s.nodes[x].late = true
	s.remove(x, rule, count)
}

func (s *Solver) remove(x core.ID, rule string, count *int) {
	c := &s.core
	*count++
	s.trace(rule, x)
	s.nodes[x].removed, s.nodes[x].lowThreat, s.nodes[x].lowArcs = true, math.MinInt32, math.MinInt32
	s.stack = append(s.stack, x)
	arcs, nodes, all := c.ArcsOf(x), s.nodes, c.Relations
	s.meter.Spend(len(arcs) + 8)
	for _, a := range arcs {
		n := &nodes[a.To]
		n.arcs--
		n.threat -= all[a.Relation.Reverse()].Worst()
		if n.threat < n.lowThreat || n.arcs < n.lowArcs {
			s.classify(a.To)
		}
	}
	for t := c.Nodes[x].Ties; t != core.None; t = c.Ties[t].Next {
		if s.inGraph(t) {
			s.nodes[c.Ties[t].To].ties--
			s.classify(c.Ties[t].To)
		}
	}
}

// inGraph reports whether tie t costs anything and leads to a node that is still in the graph.
func (s *Solver) inGraph(t core.TieID) bool {
	tie := &s.core.Ties[t]
	return tie.Live() && !s.nodes[tie.To].removed
}
