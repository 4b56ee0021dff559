package pbqp

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// maxEdgeScan bounds the search for an edge to add to. Missing it only leaves two edges side by side.
const maxEdgeScan = 256

// addTable adds a table, with a row for each option of y, to the edge between y and z.
func (s *Solver) addTable(y, z core.ID, table []graph.Cost) {
	c := &s.core
	rows, cols := int(c.Nodes[y].Options), int(c.Nodes[z].Options)
	if slices.Max(table) == 0 {
		s.counts.Normalised++
		return
	}
	if old := s.edgeBetween(z, y); old != core.None {
		for j := range rows {
			c.Charge(table[j*cols:][:cols], old, graph.Option(j))
		}
		s.dropEdge(old)
	}
	start := len(c.Cells)
	c.Cells = append(c.Cells, table...)
	s.nodes[y].costEdges++
	s.nodes[z].costEdges++
	s.normalise(c.AddCostEdge(y, z, 1, 0, int32(start)))
}

// edgeBetween returns the end at x of a cost edge to y, or None.
func (s *Solver) edgeBetween(x, y core.ID) core.EdgeID {
	c := &s.core
	e, f := c.Nodes[x].FirstEdge, c.Nodes[y].FirstEdge
	for range maxEdgeScan {
		switch {
		case e == core.None || f == core.None:
			return core.None
		case c.CostEdges[e].To == y && c.CostEdges[e].Active():
			return e
		case c.CostEdges[f].To == x && c.CostEdges[f].Active():
			return f.Reverse()
		}
		e, f = c.CostEdges[e].Next, c.CostEdges[f].Next
	}
	return core.None
}

func (s *Solver) dropEdge(e core.EdgeID) {
	for _, end := range [2]core.EdgeID{e, e.Reverse()} {
		edge := &s.core.CostEdges[end]
		*edge = core.CostEdge{To: edge.To, Next: edge.Next, Cells: core.None}
		s.nodes[edge.To].costEdges--
	}
}

// normaliseCopy gives a dense edge of the graph a table of its own, and normalises that.
func (s *Solver) normaliseCopy(e core.EdgeID) {
	c := &s.core
	edge, back := &c.CostEdges[e], &c.CostEdges[e.Reverse()]
	start, size := len(c.Cells), int(c.Nodes[edge.To].Options)*int(c.Nodes[back.To].Options)
	mem.Extend(&c.Cells, size)
	for i, cell := range c.Cells[edge.Cells:][:size] {
		c.Cells[start+i] = cell.Times(edge.Weight)
	}
	edge.Cells, back.Cells = int32(start), int32(start)
	edge.Weight, back.Weight = 1, 1
	s.normalise(e)
}

// normalise moves the least cost of each row and each column of the newest table into the vectors at its ends. It
// drops the edge if nothing is left, and offers an end to RM if the other settles it.
func (s *Solver) normalise(e core.EdgeID) {
	c := &s.core
	y := c.From(e)
	z := c.CostEdges[e].To
	start := c.CostEdges[e].Cells
	s.vector(z)
	ys := s.vector(y)
	zs := s.vector(z)
	table := c.Cells[start:]
	s.meter.Spend(6 * len(table))
	_, zFollows := extractMinima(table, ys, zs, len(zs), 1)
	empty, yFollows := extractMinima(table, zs, ys, 1, len(zs))
	switch {
	case empty:
		s.counts.Normalised++
		s.dropEdge(e)
		c.Cells = c.Cells[:start]
	case zFollows:
		s.nodes[z].leader = e.Reverse()
	case yFollows:
		s.nodes[y].leader = e
	}
	for _, x := range [2]core.ID{y, z} {
		s.normaliseVector(x)
		s.classify(x)
	}
}

// extractMinima moves the least cost of each line of a table into mine, leaving out forbidden options. It reports
// whether only zeros are left, and whether each line has at most one finite cell.
func extractMinima(table, mine, theirs []graph.Cost, line, step int) (empty, settles bool) {
	empty, settles = true, true
	for i := range mine {
		if mine[i] >= graph.Inf {
			continue
		}
		least := graph.Inf
		most := graph.Cost(0)
		finite := 0
		for j := range theirs {
			if cell := table[i*line+j*step]; theirs[j] < graph.Inf {
				least, most = min(least, cell), max(most, cell)
				if cell < graph.Inf {
					finite++
				}
			}
		}
		empty, settles = empty && most <= least, settles && finite <= 1
		mine[i] = core.Sum(mine[i], least)
		for j := 0; least > 0 && j < len(theirs); j++ {
			if cell := &table[i*line+j*step]; *cell < graph.Inf {
				*cell = max(*cell-least, 0)
			}
		}
	}
	return empty, settles
}
