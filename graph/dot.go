package graph

import (
	"bufio"
	"fmt"
	"io"
)

// WriteDot draws g for Graphviz. A node shows its spill cost and its number of allowed registers. Interference is a
// plain line, an affinity is dashed and shows its weight, and a dense edge is bold.
func (g *Graph) WriteDot(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "graph pbqp {")
	for n := range Node(len(g.nodes)) {
		spill, registers := g.Float(g.SpillCost(n)), g.Allowed(n).Len()
		fmt.Fprintf(out, "\tn%d [label=\"%d\\nspill %g\\n%d registers\"];\n", n, n, spill, registers)
	}
	for e := range g.Edges() {
		switch e.Kind {
		case Interference:
			fmt.Fprintf(out, "\tn%d -- n%d;\n", e.A, e.B)
		case Affinity:
			fmt.Fprintf(out, "\tn%d -- n%d [style=dashed, label=\"%g\"];\n", e.A, e.B, g.Float(e.Weight))
		case Dense:
			fmt.Fprintf(out, "\tn%d -- n%d [style=bold];\n", e.A, e.B)
		}
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}
