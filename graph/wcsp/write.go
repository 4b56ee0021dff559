package wcsp

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/regalloc/regalloc/graph"
)

// bound is above every sum of finite costs, and within what toulbar2 accepts.
const bound = graph.MaxTotal + 1

// Write writes g with one function for each node and each pair of neighbours. The form has no negative costs, so it
// is an error if those of g are not made up for by others that every selection pays.
func Write(w io.Writer, name string, g *graph.Graph) error {
	vectors, constant, largest := g.Vectors(), g.Constant(), 0
	for _, costs := range vectors {
		least := slices.Min(costs)
		for o := range costs {
			costs[o] = costs[o].Plus(-least)
		}
		constant, largest = constant.Plus(least), max(largest, len(costs))
	}
	if constant < 0 {
		return errors.New("the graph has negative costs, which a .wcsp file cannot hold")
	}
	out, pairs := bufio.NewWriter(w), edgesByPair(g)
	name = cmp.Or(strings.Join(strings.Fields(name), "_"), "pbqp")
	if len(vectors) == 0 { // no node can carry the constant, so a function of no variables does
		fmt.Fprintln(out, name, 0, 0, 1, bound)
		fmt.Fprintln(out, 0, min(constant, bound), 0)
		return out.Flush()
	}
	for o, c := range vectors[0] {
		vectors[0][o] = c.Plus(constant)
	}
	fmt.Fprintln(out, name, len(vectors), largest, len(vectors)+len(pairs), bound)
	for _, costs := range vectors {
		fmt.Fprint(out, len(costs), " ")
	}
	fmt.Fprintln(out)
	for n, costs := range vectors {
		fmt.Fprint(out, "1 ", n, " ")
		writeTuples(out, costs, func(cell int) { fmt.Fprint(out, cell, " ") })
	}
	for _, edges := range pairs {
		writeEdge(out, g, edges)
	}
	return out.Flush()
}

// edgesByPair groups the edges that have the same ends.
func edgesByPair(g *graph.Graph) (pairs [][]graph.Edge) {
	index := map[[2]graph.Node]int{}
	for e := range g.Edges() {
		ends := [2]graph.Node{min(e.A, e.B), max(e.A, e.B)}
		if i, ok := index[ends]; ok {
			pairs[i] = append(pairs[i], e)
		} else {
			index[ends], pairs = len(pairs), append(pairs, []graph.Edge{e})
		}
	}
	return pairs
}

func writeEdge(out *bufio.Writer, g *graph.Graph, edges []graph.Edge) {
	a, b := edges[0].A, edges[0].B
	cols := g.NumOptions(b)
	costs := make([]graph.Cost, g.NumOptions(a)*cols)
	for _, e := range edges {
		for cell := range costs {
			i, j := graph.Option(cell/cols), graph.Option(cell%cols)
			if e.A != a {
				i, j = j, i
			}
			costs[cell] = costs[cell].Plus(g.EdgeCost(e, i, j))
		}
	}
	fmt.Fprint(out, "2 ", a, b, " ")
	writeTuples(out, costs, func(cell int) { fmt.Fprint(out, cell/cols, cell%cols, " ") })
}

// writeTuples writes the median cost as the default, and the cells that differ from it.
func writeTuples(out *bufio.Writer, costs []graph.Cost, values func(cell int)) {
	sorted := slices.Sorted(slices.Values(costs))
	usual := sorted[len(sorted)/2]
	fmt.Fprintln(out, min(usual, bound), len(slices.DeleteFunc(sorted, func(c graph.Cost) bool { return c == usual })))
	for cell, c := range costs {
		if c != usual {
			values(cell)
			fmt.Fprintln(out, min(c, bound))
		}
	}
}
