package graph

import "iter"

// NumNodes returns the number of nodes.
func (g *Graph) NumNodes() int { return len(g.nodes) }

// NumEdges returns the number of edges.
func (g *Graph) NumEdges() int { return len(g.earlier) + len(g.conflicts) + len(g.costEdges) }

// NumOptions returns the number of options of n, Spill and the forbidden ones included.
func (g *Graph) NumOptions(n Node) int { return int(g.nodes[n].options) }

// Domain returns the domain of n.
func (g *Graph) Domain(n Node) Domain { return Domain(g.nodes[n].domain - 1) }

// Allowed returns the registers that n may take.
func (g *Graph) Allowed(n Node) Mask { return g.nodes[n].allowed }

// SpillCost returns the cost of n's option 0, without its terms.
func (g *Graph) SpillCost(n Node) Cost { return g.nodes[n].spill }

// Uses returns the sum given to AddUses.
func (g *Graph) Uses(n Node) int { return int(g.nodes[n].uses) }

// Earlier returns the nodes that were live when n was added. Like all slices that a Graph returns, it is the graph's
// own memory, to be read only.
func (g *Graph) Earlier(n Node) []Node { return g.earlier[g.nodes[n].start:g.nodes[n].end] }

// NumEarlier returns the length of [Graph.Earlier].
func (g *Graph) NumEarlier(n Node) int { return int(g.nodes[n].end - g.nodes[n].start) }

// Terms returns the costs on single options, beyond the spill costs and the allowed registers.
func (g *Graph) Terms() []Term { return g.terms }

// Constant returns what every selection pays.
func (g *Graph) Constant() Cost { return g.constant }

// Conflicts returns the interference edges that came from matrices.
func (g *Graph) Conflicts() []Edge { return g.conflicts }

// Ties returns the cost edges: the affinities and the dense edges.
func (g *Graph) Ties() []Edge { return g.costEdges }

// Cells returns the tables of the dense edges. No cell is negative.
func (g *Graph) Cells() []Cost { return g.cells }

// Edges yields every edge.
func (g *Graph) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for n := range Node(len(g.nodes)) {
			for _, m := range g.Earlier(n) {
				if !yield(Edge{A: m, B: n, Relation: g.Between(m, n)}) {
					return
				}
			}
		}
		for _, edges := range [][]Edge{g.conflicts, g.costEdges} {
			for _, e := range edges {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// Vectors returns the costs of each node's options, in new memory. [Graph.Constant] comes on top of them.
func (g *Graph) Vectors() [][]Cost {
	vectors := make([][]Cost, len(g.nodes))
	for n := range vectors {
		vectors[n] = make([]Cost, g.nodes[n].options)
		for o := range vectors[n] {
			vectors[n][o] = g.baseCost(Node(n), Option(o))
		}
	}
	for _, t := range g.terms {
		vectors[t.Node][t.Option] = vectors[t.Node][t.Option].Plus(t.Cost)
	}
	return vectors
}
