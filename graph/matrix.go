package graph

import (
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
)

// A Matrix is a table of costs that many edges can share.
type Matrix int32

// A matrix is a table taken apart: a constant, plus an interference, plus an affinity or a dense rest.
type matrix struct {
	rows, cols int
	least      Cost
	relation   RelationID
	interferes bool
	weight     Cost  // of the affinity, or 0
	cells      int32 // where the dense rest starts, or -1
}

// AddMatrix copies and interns a table of costs, given row by row, spill options included.
func (g *Graph) AddMatrix(rows, cols int, costs []Cost) Matrix {
	g.prepare()
	if g.interned == nil {
		g.interned = map[uint64]Matrix{}
	}
	key := uint64(rows)
	for _, c := range costs {
		key = (key ^ key>>29 ^ uint64(c)) * 0x9e3779b97f4a7c15
	}
	if id, ok := g.interned[key]; ok {
		m := &g.matrices[id]
		if m.rows == rows && m.cols == cols && g.holds(m, costs) {
			return id
		}
	}
	id := Matrix(len(g.matrices))
	g.interned[key] = id
	g.matrices = append(g.matrices, g.classify(rows, cols, costs))
	return id
}

// holds reports whether the parts of m add up to costs.
func (g *Graph) holds(m *matrix, costs []Cost) bool {
	r := &g.relations[m.relation]
	for a := range m.rows {
		for b, want := range costs[a*m.cols:][:m.cols] {
			c := m.least
			switch {
			case r.Blocks(Option(b)).Has(Option(a)):
				c = Inf
			case m.cells >= 0:
				c = c.Plus(g.cells[int(m.cells)+a*m.cols+b])
			case r.Mate(Option(b)) != Option(a):
				c = c.Plus(m.weight)
			}
			if c != min(want, Inf) {
				return false
			}
		}
	}
	return true
}

// AddMatrixEdge charges scale times m[option of a][option of b]. The nodes are distinct, and scale is not negative.
func (g *Graph) AddMatrixEdge(a, b Node, m Matrix, scale Cost) {
	parts := &g.matrices[m]
	g.AddConstant(parts.least.Times(scale))
	if parts.interferes {
		g.conflicts = append(g.conflicts, Edge{A: a, B: b, Relation: parts.relation})
	}
	if parts.weight > 0 {
		weight := parts.weight.Times(scale)
		g.costEdges = append(g.costEdges, Edge{A: a, B: b, Relation: parts.relation, Weight: weight, Kind: Affinity})
	} else if parts.cells >= 0 {
		g.costEdges = append(g.costEdges, Edge{A: a, B: b, Cells: parts.cells, Weight: scale, Kind: Dense})
	}
}

func (g *Graph) classify(rows, cols int, costs []Cost) matrix {
	m := matrix{rows: rows, cols: cols, least: min(slices.Min(costs), Inf), cells: -1}
	if m.least == Inf {
		return m
	}
	if !fitsRelation(rows, cols, costs) {
		m.cells = g.addCells(costs, m.least, Inf)
		return m
	}
	m.relation = g.addRelation()
	forward, back := &g.relations[m.relation], &g.relations[m.relation.Reverse()]
	forward.same[Spill], back.same[Spill] = int8(NoOption), int8(NoOption)
	even, matched := true, true // the other finite cells are all alike; the cheapest share no row or column
	for i, c := range costs {
		a, b := Option(i/cols), Option(i%cols)
		switch {
		case c >= Inf:
			m.interferes = true
			forward.set(b, forward.blocks[b]|MaskOf(a), forward.Mate(b))
			back.set(a, back.blocks[a]|MaskOf(b), back.Mate(a))
		case c == m.least:
			matched = matched && forward.Mate(b) == NoOption && back.Mate(a) == NoOption
			forward.same[b], back.same[a] = int8(a), int8(b)
		default:
			even = even && (m.weight == 0 || m.weight == c-m.least)
			m.weight = c - m.least
		}
	}
	if m.weight > 0 && (!even || !matched) {
		m.weight, m.cells = 0, g.addCells(costs, m.least, 0)
	}
	return m
}

// fitsRelation reports whether masks can hold the table's infinite cells.
func fitsRelation(rows, cols int, costs []Cost) bool {
	if max(rows, cols) > MaxRegisters+1 || slices.Max(costs[:cols]) >= Inf {
		return false
	}
	for row := range rows {
		if costs[row*cols] >= Inf {
			return false
		}
	}
	return true
}

// addCells stores a table less its least cell, with forbidden in place of each infinite cell.
func (g *Graph) addCells(costs []Cost, least, forbidden Cost) int32 {
	start := len(g.cells)
	g.cells = mem.Roomy(g.cells, len(costs))
	for _, c := range costs {
		if c >= Inf {
			g.cells = append(g.cells, forbidden)
		} else {
			g.cells = append(g.cells, c.Plus(-least))
		}
	}
	return int32(start)
}
