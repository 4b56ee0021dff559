package pbqp

import (
	"math"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// A node is the state of a node of the core while the graph is being reduced.
type node struct {
	vector   int32 // where its costs start in Solver.vectors; None until something needs them
	k        int32 // its allowed registers
	cheapest int32 // how many of them are known to cost nothing

	interferences, costEdges int32 // its edges to nodes that are still in the graph
	degree                   int32 // the most of its registers that those can block

	// A new rule can apply only when a count falls below one of these, so most removals need not classify it again.
	wakeDegree, wakeInterferences int32

	leader     core.EdgeID // an edge to a neighbour whose option settles its own, or None
	general    bool        // it came from a cost vector, and not from a domain of registers
	irregular  bool        // it has a dense edge, one from a matrix or a cheap spill, which the planner does not see
	planned    bool        // R1 and R2 leave it to the planner, which does as well for it in less time
	queued     bool        // in Solver.reducible
	colourable bool        // its degree is below k, and so it is in Solver.colourable
	removed    bool
	folded     bool // its vector holds costs of other nodes, or theirs hold its own
	late       bool // RN removed it, so its neighbours' vectors know nothing of its edges
}

// The most edges of each sort that are looked through to see whether they lead to just two neighbours.
const (
	maxSideInterferences = 2
	maxSideCostEdges     = 4
)

// fewEdges reports whether the edges of n could all lead to two neighbours.
func (n *node) fewEdges() bool {
	return n.interferences <= maxSideInterferences && n.costEdges <= maxSideCostEdges
}

// costsNothing reports whether n will have one of its cheapest registers whatever its neighbours take.
func (n *node) costsNothing() bool { return n.costEdges == 0 && n.degree < n.cheapest }

// mayReduce reports whether an exact rule is worth trying. A register node waits until it is colourable, so that its
// neighbours are not priced out of their registers, and it leaves a dense R2 for RN, which takes far less time.
func (n *node) mayReduce() bool {
	if n.costsNothing() || n.leader != core.None {
		return true
	}
	if n.general {
		return n.fewEdges()
	}
	return !n.planned && n.colourable && (n.interferences+n.costEdges <= 1 || n.interferences == 0 && n.costEdges == 2)
}

// start counts the edges of each node, normalises the dense edges of a general problem, and fills the worklists.
func (s *Solver) start() {
	c := &s.core
	s.counts = Reductions{SetAside: c.Graph.NumNodes() - len(c.Nodes)}
	s.bound = c.Graph.Constant()
	s.largeR2Spent = 0
	s.firstDerived = core.EdgeID(len(c.CostEdges))
	s.nodes = mem.Sized(s.nodes, len(c.Nodes))
	s.vectors, s.stack = s.vectors[:0], s.stack[:0]
	s.reducible, s.awaitingTable = s.reducible[:0], s.awaitingTable[:0]
	s.colourable.Reset()
	s.candidatesReady = false
	for x := range core.ID(len(s.nodes)) {
		s.startNode(x)
	}
	for e := range c.CostEdges {
		if edge := &c.CostEdges[e]; edge.Active() {
			n := &s.nodes[edge.To]
			n.costEdges++
			n.irregular = n.irregular || edge.Dense()
		}
	}
	for e := core.EdgeID(0); int(e) < len(c.CostEdges) && s.meter.Running(); e += 2 {
		if c.CostEdges[e].Dense() && s.nodes[c.CostEdges[e].To].general {
			s.normaliseCopy(e)
		}
	}
	for x := range core.ID(len(s.nodes)) {
		s.classify(x)
	}
}

func (s *Solver) startNode(x core.ID) {
	from, n := &s.core.Nodes[x], &s.nodes[x]
	*n = node{vector: core.None, leader: core.None}
	n.k = int32(from.Allowed.Len())
	n.interferences, n.degree = from.End-from.Start, from.Degree
	n.general = from.Domain == graph.NoDomain
	n.irregular = from.Irregular && !n.general || from.Spill < from.Weight || from.Options > graph.MaxRegisters+1
	n.planned = !s.proving && !n.general && !n.irregular && n.interferences > 0
	if n.general {
		s.vector(x)
	} else if from.FirstTerm == core.None && from.Spill >= 0 {
		n.cheapest = n.k
	}
}

// classify queues x for the rules that may now apply to it.
func (s *Solver) classify(x core.ID) {
	n := &s.nodes[x]
	if !n.colourable && n.degree < n.k {
		n.colourable = true
		s.colourable.Push(x, s.core.Nodes[x].Weight)
	}
	if !n.queued && n.mayReduce() {
		n.queued = true
		s.reducible = append(s.reducible, x)
	}
	n.wakeDegree, n.wakeInterferences = 0, 0
	switch {
	case !n.colourable:
		n.wakeDegree = n.k
	case n.costEdges == 0 && n.planned:
		n.wakeDegree = n.cheapest
	case n.costEdges == 0:
		n.wakeDegree, n.wakeInterferences = n.cheapest, 2
	case n.costEdges <= 2 && !n.planned:
		n.wakeInterferences = 1
	}
	if n.general {
		n.wakeInterferences = maxSideInterferences + 1
	}
}

// nodeWork is the work of a step on one node, beside that on its edges.
const nodeWork = 8

// remove takes x out of the graph and pushes it on the stack.
func (s *Solver) remove(x core.ID, rule string) {
	c, nodes := &s.core, s.nodes
	s.trace(rule, x)
	nodes[x].removed = true
	nodes[x].wakeDegree, nodes[x].wakeInterferences = math.MinInt32, math.MinInt32
	s.stack = append(s.stack, x)
	neighbours, all := c.InterferencesOf(x), c.Relations
	s.meter.Spend(len(neighbours) + nodeWork)
	for _, neighbour := range neighbours {
		n := &nodes[neighbour.To]
		n.interferences--
		n.degree -= all[neighbour.Relation.Reverse()].Worst()
		if n.degree < n.wakeDegree || n.interferences < n.wakeInterferences {
			s.classify(neighbour.To)
		}
	}
	for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		if s.inGraph(e) {
			n := &nodes[c.CostEdges[e].To]
			n.costEdges--
			if n.costEdges == 0 || !n.planned {
				s.classify(c.CostEdges[e].To)
			}
		}
	}
}

// inGraph reports whether e costs anything and leads to a node that is still in the graph.
func (s *Solver) inGraph(e core.EdgeID) bool {
	edge := &s.core.CostEdges[e]
	return edge.Active() && !s.nodes[edge.To].removed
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

// normaliseVector moves the least cost of x into the bound, after its vector has risen.
func (s *Solver) normaliseVector(x core.ID) {
	costs := s.vector(x)
	s.bound = s.bound.Plus(core.Normalise(costs))
	s.nodes[x].cheapest = int32(freeOfCharge(costs).Len())
	s.nodes[x].folded = true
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
