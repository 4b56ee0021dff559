package graph

import "github.com/regalloc/regalloc/internal/mem"

// A Node is a variable of the problem. Nodes count from 0 in order of creation.
type Node int32

// An Option is one of a node's choices.
type Option int32

const (
	// Spill is the option that takes no register. Option i+1 is register i of the node's domain.
	Spill Option = 0
	// NoOption stands where there is no option.
	NoOption Option = -1
)

type node struct {
	allowed    Mask
	spill      Cost
	start, end int32 // its part of Graph.earlier
	uses       int32
	domain     int16 // plus one
	options    int16
}

// A Term is a cost on one option of a node. A preference is a negative term.
type Term struct {
	Node   Node
	Option Option
	Cost   Cost
}

// A Kind is the shape of an edge's matrix.
type Kind uint8

// The kinds of edge.
const (
	Interference Kind = iota // infinite where the Relation blocks, and free elsewhere
	Affinity                 // Weight, unless the Relation says that both ends take the same place
	Dense                    // Weight times a table
)

// An Edge prices the pairs of options of two nodes. Edges between the same nodes add up.
type Edge struct {
	A, B     Node
	Relation RelationID // what B's options mean for A
	Cells    int32      // where a dense table starts in [Graph.Cells]; it has a row for each option of A
	Weight   Cost
	Kind     Kind
}

// A Graph is a problem. The zero value is empty. Solvers only read it, so several may share one.
type Graph struct {
	// Scale is how many units of Cost make up 1.0 in AddNode and AddEdge, which then round to the nearest unit.
	// If it is 0, they take whole numbers only.
	Scale float64

	nodes     []node
	earlier   []Node
	terms     []Term
	conflicts []Edge
	costEdges []Edge
	constant  Cost
	magnitude Cost // no sum of the costs given to AddNode and AddEdge is further from 0

	domains         []domain
	relations       []Relation
	domainRelations int // how many relations outlive Reset

	matrices []matrix
	cells    []Cost // the dense parts
	interned map[uint64]Matrix
	scratch  []Cost
}

// Reset removes all nodes, edges and matrices, and keeps the domains and the memory.
func (g *Graph) Reset() {
	g.nodes, g.earlier, g.terms = g.nodes[:0], g.earlier[:0], g.terms[:0]
	g.conflicts, g.costEdges = g.conflicts[:0], g.costEdges[:0]
	g.constant, g.magnitude = 0, 0
	if len(g.matrices) > 0 {
		g.relations = g.relations[:g.domainRelations]
		g.matrices, g.cells = g.matrices[:0], g.cells[:0]
		clear(g.interned)
	}
}

// Grow makes room for so many more nodes and interference edges.
func (g *Graph) Grow(nodes, edges int) {
	g.nodes, g.earlier = mem.Roomy(g.nodes, nodes), mem.Roomy(g.earlier, edges)
}

// AddRegisterNode adds a node whose allowed registers cost nothing, with an interference edge to each of the distinct
// earlier nodes in live, which it copies.
func (g *Graph) AddRegisterNode(d Domain, allowed Mask, spill Cost, live []Node) Node {
	start, domain := int32(len(g.earlier)), &g.domains[d+1]
	g.earlier = append(g.earlier, live...)
	n := mem.Push(&g.nodes)
	n.allowed, n.spill = allowed&domain.all, spill
	n.start, n.end = start, int32(len(g.earlier))
	n.domain, n.options = int16(d+1), domain.options
	return Node(len(g.nodes) - 1)
}

// AddUses adds to the number of times that n is read or written, which a spill heuristic may go by.
func (g *Graph) AddUses(n Node, count int) { g.nodes[n].uses += int32(count) }

// AddSpillCost is [Graph.AddCost] for the option Spill.
func (g *Graph) AddSpillCost(n Node, c Cost) { g.nodes[n].spill = g.nodes[n].spill.Plus(c) }

// Restrict forbids n every register outside allowed.
func (g *Graph) Restrict(n Node, allowed Mask) { g.nodes[n].allowed &= allowed }

// AddCost adds c, which may be Inf, to one option of n.
func (g *Graph) AddCost(n Node, o Option, c Cost) {
	switch {
	case o == Spill:
		g.AddSpillCost(n, c)
	case c >= Inf && o <= MaxRegisters:
		g.Restrict(n, ^MaskOf(o))
	case c != 0:
		g.terms = append(g.terms, Term{n, o, min(c, Inf)})
	}
}

// Prefer adds a finite weight to every option of n but o.
func (g *Graph) Prefer(n Node, o Option, weight Cost) {
	g.constant = min(g.constant+weight, Inf-1)
	g.terms = append(g.terms, Term{n, o, -weight})
}

// AddConstant adds c to the cost of every selection.
func (g *Graph) AddConstant(c Cost) { g.constant = g.constant.Plus(c) }

// AddAffinity charges weight, which is finite and not negative, unless a and b take the same register or both spill.
// The two are distinct, but may interfere or have an affinity already.
func (g *Graph) AddAffinity(a, b Node, weight Cost) {
	e := mem.Push(&g.costEdges)
	e.A, e.B = a, b
	e.Kind, e.Weight = Affinity, weight
	e.Relation = g.Between(a, b)
}
