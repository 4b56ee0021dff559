// Package core finds the part of a graph that is worth a solver's time, and holds what the solvers share.
//
// Most nodes of an allocator's graph want any register, and have more of them than their neighbours can block. Such a
// node can be set aside and coloured last at no cost: this is IRC's simplify step, and an exact PBQP reduction. Taken
// from the newest node to the oldest, the test needs no list of later neighbours. Only the nodes that stay, the core,
// get two-way edges:
//
//	c.Load(g)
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

	places    []place
	kept      []graph.Node
	selection []graph.Option
}

// A place is what becomes of one node of the graph.
type place struct {
	blocked graph.Mask // by later nodes of the core
	id      ID         // None if it is set aside
	later   int32      // its later neighbours in the core
	taken   int32      // its option, as an index for Graph.Blocking
}

// Load makes c the core of g.
func (c *Core) Load(g *graph.Graph) {
	c.Graph, c.Relations = g, g.Relations()
	c.peel()
	c.addNodes()
	c.addArcs()
	c.addTerms()
	c.LinkTies()
	c.Choice = mem.Zeroed(c.Choice, len(c.Nodes))
}

// peel sets aside each plain node that its earlier neighbours and the later ones that stay cannot block.
func (c *Core) peel() {
	g := c.Graph
	places, kept := mem.Zeroed(c.places, g.NumNodes()), c.kept[:0]
	for n := graph.Node(len(places) - 1); n >= 0; n-- {
		earlier := g.Earlier(n)
		if g.Plain(n) && (len(earlier)+int(places[n].later))*int(g.Worst(g.Domain(n))) < g.Allowed(n).Len() {
			places[n].id = None
			continue
		}
		kept = append(kept, n)
		for _, m := range earlier {
			places[m].later++
		}
	}
	c.places, c.kept = places, kept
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
		node.Allowed, node.Spill, node.Weight = g.Allowed(n), g.SpillCost(n), 0
		node.Origin, node.Domain, node.Options = n, g.Domain(n), int16(g.NumOptions(n))
		node.Start, node.End, node.Terms, node.Threat = arcs, arcs, None, 0
		node.Irregular = node.Domain == graph.NoDomain
		arcs += int32(len(g.Earlier(n))) + c.places[n].later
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
		node.End, node.bordering = end, int(end-node.Start) < len(c.Graph.Earlier(node.Origin))
		for i := node.Start; i < end; i++ {
			other := &nodes[arcs[i].To]
			r := relations[other.Domain+1]
			arcs[i].Relation, arcs[other.End] = r, Arc{ID(x), r.Reverse()}
			other.End++
			node.Threat += all[r].Worst()
			other.Threat += all[r.Reverse()].Worst()
		}
	}
	for _, e := range c.Graph.Conflicts() {
		x, y := c.places[e.A].id, c.places[e.B].id
		c.addArc(&c.Nodes[x], y, e.Relation)
		c.addArc(&c.Nodes[y], x, e.Relation.Reverse())
		c.Nodes[x].Irregular, c.Nodes[y].Irregular = true, true
	}
}

func (c *Core) addArc(from *Node, to ID, r graph.RelationID) {
	c.Arcs[from.End] = Arc{to, r}
	from.End++
	from.Threat += c.Relations[r].Worst()
}

func (c *Core) addTerms() {
	c.Terms = mem.Sized(c.Terms, len(c.Graph.Terms()))
	for i, t := range c.Graph.Terms() {
		node := &c.Nodes[c.places[t.Node].id]
		c.Terms[i] = Term{t.Cost, t.Option, node.Terms}
		node.Terms = int32(i)
	}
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

// Finish gives the nodes that were set aside their lowest free register, and returns the whole selection.
func (c *Core) Finish() []graph.Option {
	g, places := c.Graph, c.places
	selection := mem.Sized(c.selection, len(places))
	for x := range c.Nodes {
		c.announce(&c.Nodes[x], c.Choice[x])
		selection[c.Nodes[x].Origin] = c.Choice[x]
	}
	for n := range graph.Node(len(places)) {
		p := &places[n]
		if p.id != None {
			continue
		}
		blocked := p.blocked
		blocks, first := g.Blocking(g.Domain(n))
		for _, m := range g.Earlier(n) {
			blocked |= blocks[places[m].taken]
		}
		selection[n] = (g.Allowed(n) &^ blocked).First()
		p.blocked, p.taken = 0, first+int32(selection[n])
	}
	c.selection = selection
	return selection
}

// announce tells the earlier neighbours that were set aside of a node's choice.
func (c *Core) announce(node *Node, o graph.Option) {
	g, places := c.Graph, c.places
	if node.Domain == graph.NoDomain {
		places[node.Origin].taken = 0
		return
	}
	_, taken := g.Blocking(node.Domain)
	taken += int32(o)
	places[node.Origin].taken = taken
	if !node.bordering {
		return
	}
	for _, m := range g.Earlier(node.Origin) {
		blocks, _ := g.Blocking(g.Domain(m))
		places[m].blocked |= blocks[taken]
	}
}

// IDOf returns the ID of a node that has a term or an Edge.
func (c *Core) IDOf(n graph.Node) ID { return c.places[n].id }
