package pbqp_test

import (
	"testing"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/pbqp"
)

const registers = 8

// liveTogether makes so many nodes that all interfere, and a matrix that charges price unless the second of two nodes
// has the register after the first's.
func liveTogether(nodes int, price graph.Cost) (*graph.Graph, graph.Matrix) {
	g := new(graph.Graph)
	d := g.AddDomain(registers)
	var live []graph.Node
	for range nodes {
		live = append(live, g.AddRegisterNode(d, ^graph.Mask(0), 1e6, live))
	}
	var cells []graph.Cost
	for first := range registers + 1 {
		for second := range registers + 1 {
			if first == 0 || second == 0 || second == first+1 {
				cells = append(cells, 0)
			} else {
				cells = append(cells, price)
			}
		}
	}
	return g, g.AddMatrix(registers+1, registers+1, cells)
}

// Two runs of three and two other nodes fill the registers, and the runs' nodes are not in order.
func TestRunsArePlacedWhole(t *testing.T) {
	for _, price := range []graph.Cost{graph.Inf, 1000} {
		g, next := liveTogether(registers, price)
		for _, pair := range [][2]graph.Node{{6, 0}, {0, 3}, {1, 7}, {7, 4}} {
			g.AddMatrixEdge(pair[0], pair[1], next, 1)
		}
		if selection, err := new(pbqp.Solver).Select(t.Context(), g); err != nil || g.Cost(selection) != 0 {
			t.Errorf("price %d: %v costs %d, %v", price, selection, g.Cost(selection), err)
		}
	}
}

// The preferences of a run's nodes add up: two light ones that agree beat a heavier one.
func TestARunGoesWhereItsNodesGainMost(t *testing.T) {
	g, next := liveTogether(4, graph.Inf)
	for n := range graph.Node(3) {
		g.AddMatrixEdge(n, n+1, next, 1)
	}
	g.Prefer(0, 1, 5)
	g.Prefer(1, 5, 3)
	g.Prefer(3, 7, 3)
	if selection, err := new(pbqp.Solver).Select(t.Context(), g); err != nil || g.Cost(selection) != 5 {
		t.Errorf("%v costs %d, %v", selection, g.Cost(selection), err)
	}
}
