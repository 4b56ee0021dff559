// Package core finds the part of a graph that is worth a solver's time, and holds what the solvers share.
//
// Most nodes of an allocator's graph want any register, and have more of them than their neighbours can block. Such a
// node can be set aside and coloured last at no cost: this is IRC's simplify step, and an exact PBQP reduction. Taken
// from the newest node to the oldest, the test needs no list of later neighbours. Only the nodes that are kept, the
// core, get two-way edges:
//
//	c.Load(g)
//	// set c.Choice[x] for each x in c.Nodes
//	selection := c.Finish()
//
// The core has two sorts of edge. An interference edge forbids some pairs of registers and is free otherwise. A cost
// edge puts a price on pairs of options, and is either an affinity or a dense table.
package core

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
)

// An ID is a node of the core. IDs keep the order of the graph's nodes.
type ID int32

// None ends a list.
const None = -1

// A Node is what is known of a node of the core before any solver has run.
type Node struct {
	Allowed    graph.Mask
	Spill      graph.Cost
	Weight     graph.Cost // what its terms and cost edges have at stake
	termWeight graph.Cost // the terms' part of that
	Origin     graph.Node
	Domain     graph.Domain
	Start, End int32  // its part of Core.Interferences
	FirstEdge  EdgeID // of a list in Core.CostEdges
	FirstTerm  int32  // of a list in Core.Terms
	Degree     int32  // the most of its registers that its neighbours can block
	Options    int16
	Irregular  bool // it has no domain, or an edge that came from a matrix

	hasAsideNeighbour bool // one of its earlier neighbours was set aside
}

// An Interference is one end of an interference edge.
type Interference struct {
	To       ID
	Relation graph.RelationID // what To's options mean for this end
}

// A Term is a cost on one option.
type Term struct {
	Cost   graph.Cost
	Option graph.Option
	Next   int32
	Node   ID
}

// A Core is a graph without the nodes that were set aside. The zero value is ready for Load.
type Core struct {
	Graph         *graph.Graph
	Relations     []graph.Relation
	Nodes         []Node
	Interferences []Interference
	CostEdges     []CostEdge
	Terms         []Term
	Cells         []graph.Cost   // the tables of dense edges
	Choice        []graph.Option // Spill until a node is decided, so that it blocks nothing
	MinWeight     graph.Cost     // as given to LoadSmaller, or 0 in a small graph
	Related       bool           // a matrix joins two register nodes
	Hinted        int            // after Finish: the nodes that were set aside despite a light affinity or preference

	verdicts  []verdict    // by node of the graph
	futile    []bool       // by cost edge of the graph: it is left out
	kept      []graph.Node // the nodes of the core, newest first
	taken     []int32      // by node of the graph: its option, as an index for Graph.Blocking
	selection []graph.Option
}

// smallGraph is the number of affinities and preferences below which none is ignored, since that would save no time.
const smallGraph = 32

// Load makes c the core of g. It has the same optimum.
func (c *Core) Load(g *graph.Graph) {
	c.futile = mem.Zeroed(c.futile, len(g.Ties()))
	c.load(g, 0)
}

// LoadSmaller is Load for a caller that will prove nothing. Affinities and preferences lighter than minWeight do not
// keep their nodes in the core, and are only hints for when those are coloured last. An affinity between nodes that
// interfere is left out, since only spilling both could satisfy it.
func (c *Core) LoadSmaller(g *graph.Graph, minWeight graph.Cost) {
	if len(g.Ties())+len(g.Terms()) < smallGraph {
		minWeight = 0
	}
	c.futile = mem.Sized(c.futile, len(g.Ties()))
	for i := range g.Ties() {
		e := &g.Ties()[i]
		c.futile[i] = slices.Contains(g.Earlier(max(e.A, e.B)), min(e.A, e.B)) &&
			e.Kind == graph.Affinity && e.Relation == g.Between(e.A, e.B)
	}
	c.load(g, minWeight)
}

func (c *Core) load(g *graph.Graph, minWeight graph.Cost) {
	c.Graph = g
	c.Relations = g.Relations()
	c.MinWeight = minWeight
	c.Related = false
	c.simplify()
	c.addNodes()
	c.addInterferences()
	c.addConflicts()
	c.addTerms()
	c.LinkCostEdges()
	c.Choice = mem.Zeroed(c.Choice, len(c.Nodes))
}

// addNodes leaves each node room for all the interference edges that it may get.
func (c *Core) addNodes() {
	g := c.Graph
	for _, e := range g.Conflicts() {
		c.verdicts[e.A].later++
		c.verdicts[e.B].later++
	}
	c.Nodes = mem.Sized(c.Nodes, len(c.kept))
	ends := int32(0)
	for x := range c.Nodes {
		n, node := c.kept[len(c.kept)-1-x], &c.Nodes[x]
		c.verdicts[n].id = ID(x)
		node.Origin = n
		node.Domain, node.Options = g.Domain(n), int16(g.NumOptions(n))
		node.Allowed, node.Spill = g.Allowed(n), g.SpillCost(n)
		node.Start, node.End = ends, ends
		node.Degree = 0
		node.FirstTerm, node.termWeight = None, 0
		node.Irregular = node.Domain == graph.NoDomain
		ends += int32(g.NumEarlier(n)) + c.verdicts[n].later
	}
	c.Interferences = mem.Sized(c.Interferences, int(ends))
}

// addInterferences joins each node to those of its earlier neighbours that are in the core.
func (c *Core) addInterferences() {
	nodes, ends := c.Nodes, c.Interferences
	verdicts, all := c.verdicts, c.Relations
	for x := range nodes {
		node := &nodes[x]
		relations, end := c.Graph.RelationsOf(node.Domain), node.Start
		for _, m := range c.Graph.Earlier(node.Origin) {
			y := verdicts[m].id
			ends[end].To = y
			end += int32(mem.Bit(y != None))
		}
		node.End = end
		node.hasAsideNeighbour = int(end-node.Start) < c.Graph.NumEarlier(node.Origin)
		for i := node.Start; i < end; i++ {
			other := &nodes[ends[i].To]
			r := relations[other.Domain+1]
			ends[i].Relation = r
			ends[other.End] = Interference{ID(x), r.Reverse()}
			other.End++
			node.Degree += all[r].Worst()
			other.Degree += all[r.Reverse()].Worst()
		}
	}
}

// addConflicts adds the interference edges that came from matrices.
func (c *Core) addConflicts() {
	for i := range c.Graph.Conflicts() {
		e := &c.Graph.Conflicts()[i]
		x, y := c.verdicts[e.A].id, c.verdicts[e.B].id
		c.addConflict(x, Interference{y, e.Relation})
		c.addConflict(y, Interference{x, e.Relation.Reverse()})
	}
}

func (c *Core) addConflict(x ID, end Interference) {
	node := &c.Nodes[x]
	c.Interferences[node.End] = end
	node.End++
	node.Degree += c.Relations[end.Relation].Worst()
	node.Irregular = true
	c.Related = c.Related || node.Domain != graph.NoDomain
}

func (c *Core) addTerms() {
	terms, count := mem.Sized(c.Terms, len(c.Graph.Terms())), int32(0)
	for _, t := range c.Graph.Terms() {
		v := &c.verdicts[t.Node]
		if v.id == None {
			v.hint(None, t.Option, -t.Cost)
			continue
		}
		node, term := &c.Nodes[v.id], &terms[count]
		term.Node, term.Option = v.id, t.Option
		term.Cost = t.Cost
		term.Next, node.FirstTerm = node.FirstTerm, count
		node.termWeight = Sum(node.termWeight, max(t.Cost, -t.Cost))
		count++
	}
	c.Terms = terms[:count]
}

// InterferencesOf returns the interference edges of x.
func (c *Core) InterferencesOf(x ID) []Interference {
	return c.Interferences[c.Nodes[x].Start:c.Nodes[x].End]
}

// Size is the measure by which solvers budget their work: the ends of all edges.
func (c *Core) Size() int64 { return int64(len(c.Interferences) + len(c.CostEdges)) }

// Free returns the registers of x that no neighbour's choice blocks.
func (c *Core) Free(x ID) graph.Mask {
	free := c.Nodes[x].Allowed
	for _, n := range c.InterferencesOf(x) {
		free &^= c.Relations[n.Relation].Blocks(c.Choice[n.To])
	}
	return free
}
