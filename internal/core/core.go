// Package core finds the part of a graph that is worth a solver's time, and holds what the solvers share.
//
// Most nodes of an allocator's graph want any register, and have more of them than their neighbours can block. Such a
// node can be set aside and coloured last at no cost: this is IRC's simplify step, and an exact PBQP reduction. Taken
// from the newest node to the oldest, the test needs no list of later neighbours. Only the nodes that stay, the core,
// get two-way edges:
//
//	c.Load(g, 0)
//	// set c.Choice[x] for each x in c.Nodes
//	selection := c.Finish()
package core

import (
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
	Weight     graph.Cost // what its preferences and affinities have at stake
	termWeight graph.Cost
	Origin     graph.Node
	Domain     graph.Domain
	Start, End int32 // its part of Core.Arcs
	Ties       TieID // the first of a list
	Terms      int32 // the first of a list in Core.Terms
	Threat     int32 // the most registers that its neighbours can block
	Options    int16
	bordering  bool // it has an earlier neighbour that was set aside
	Irregular  bool // it has no domain, or an edge that came from a matrix
}

// An Arc is one end of an interference edge.
type Arc struct {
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
	Graph     *graph.Graph
	Relations []graph.Relation
	Nodes     []Node
	Arcs      []Arc
	Ties      []Tie
	Terms     []Term
	Cells     []graph.Cost   // the tables of dense ties
	Choice    []graph.Option // Spill until a node is decided, so that it blocks nothing
	Trifle    graph.Cost     // as given to Load, or 0 in a small graph
	Postponed int            // after Finish: the nodes that were set aside though they had a light affinity or preference

	places    []place
	kept      []graph.Node
	taken     []int32 // by node: its option, as an index for Graph.Blocking
	selection []graph.Option
}

// Load makes c the core of g. Affinities and preferences that weigh less than trifle do not keep their nodes in the
// core, and only advise them when they are coloured last. With a trifle of 0, nothing is lost.
func (c *Core) Load(g *graph.Graph, trifle graph.Cost) {
	if len(g.Ties())+len(g.Terms()) < minNeglected {
		trifle = 0
	}
	c.Graph, c.Relations, c.Trifle = g, g.Relations(), trifle
	c.peel()
	c.addNodes()
	c.addArcs()
	c.addTerms()
	c.LinkTies()
	c.Choice = mem.Zeroed(c.Choice, len(c.Nodes))
}

// addNodes leaves each node room for all the arcs that it may get.
func (c *Core) addNodes() {
	g := c.Graph
	for _, e := range g.Conflicts() {
		c.places[e.A].later++
		c.places[e.B].later++
	}
	c.Nodes = mem.Sized(c.Nodes, len(c.kept))
	arcs := int32(0)
	for x := range c.Nodes {
		n, node := c.kept[len(c.kept)-1-x], &c.Nodes[x]
		c.places[n].id = ID(x)
		node.Allowed, node.Spill, node.termWeight = g.Allowed(n), g.SpillCost(n), 0
		node.Origin, node.Domain, node.Options = n, g.Domain(n), int16(g.NumOptions(n))
		node.Start, node.End, node.Terms, node.Threat = arcs, arcs, None, 0
		node.Irregular = node.Domain == graph.NoDomain
		arcs += int32(g.NumEarlier(n)) + c.places[n].later
	}
	c.Arcs = mem.Sized(c.Arcs, int(arcs))
}

func (c *Core) addArcs() {
	nodes, arcs, places, all := c.Nodes, c.Arcs, c.places, c.Relations
	for x := range nodes {
		node := &nodes[x]
		relations, end := c.Graph.RelationsOf(node.Domain), node.Start
		for _, m := range c.Graph.Earlier(node.Origin) {
			y := places[m].id
			arcs[end].To = y
			end += int32(uint32(^y) >> 31) // keeps it unless it is None, without a branch to mispredict
		}
		node.End, node.bordering = end, int(end-node.Start) < c.Graph.NumEarlier(node.Origin)
		for i := node.Start; i < end; i++ {
			other := &nodes[arcs[i].To]
			r := relations[other.Domain+1]
			arcs[i].Relation, arcs[other.End] = r, Arc{ID(x), r.Reverse()}
			other.End++
			node.Threat += all[r].Worst()
			other.Threat += all[r.Reverse()].Worst()
		}
	}
	conflicts := c.Graph.Conflicts()
	for i := range conflicts {
		e := &conflicts[i]
		x, y, r := places[e.A].id, places[e.B].id, e.Relation
		a, b := &nodes[x], &nodes[y]
		arcs[a.End], arcs[b.End] = Arc{y, r}, Arc{x, r.Reverse()}
		a.End, a.Threat, a.Irregular = a.End+1, a.Threat+all[r].Worst(), true
		b.End, b.Threat, b.Irregular = b.End+1, b.Threat+all[r.Reverse()].Worst(), true
	}
}

func (c *Core) addTerms() {
	terms, count := mem.Sized(c.Terms, len(c.Graph.Terms())), int32(0)
	for _, t := range c.Graph.Terms() {
		p := &c.places[t.Node]
		if p.id == None {
			p.advise(-int32(t.Option), -t.Cost)
			continue
		}
		node, term := &c.Nodes[p.id], &terms[count]
		term.Cost, term.Option, term.Next, term.Node = t.Cost, t.Option, node.Terms, p.id
		node.Terms, node.termWeight = count, Sum(node.termWeight, max(t.Cost, -t.Cost))
		count++
	}
	c.Terms = terms[:count]
}

// ArcsOf returns the interference edges of x. A solver may reorder them.
func (c *Core) ArcsOf(x ID) []Arc { return c.Arcs[c.Nodes[x].Start:c.Nodes[x].End] }

// Free returns the registers of x that no neighbour's choice blocks.
func (c *Core) Free(x ID) graph.Mask {
	free := c.Nodes[x].Allowed
	for _, a := range c.ArcsOf(x) {
		free &^= c.Relations[a.Relation].Blocks(c.Choice[a.To])
	}
	return free
}
