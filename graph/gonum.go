package graph

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
)

// The limits of a problem built by AddNode and AddEdge.
const (
	MaxOptions      = 1 << 10 // of one node
	MaxTotal   Cost = 1 << 59 // the sum, over all vectors and matrices, of the finite cost that is furthest from 0
)

// ErrOverflow says that the costs of a problem add up to more than MaxTotal.
var ErrOverflow = errors.New("the costs could add up to more than 2^59")

// AddNode adds a node with an option for each of the costs, which may be negative or +Inf. After an error the graph
// is as it was.
func (g *Graph) AddNode(costs mat.Vector) (Node, error) {
	if costs == nil {
		return 0, fmt.Errorf("node %d: no costs", len(g.nodes))
	}
	if err := g.convert(costs); err != nil {
		return 0, fmt.Errorf("node %d: %w", len(g.nodes), err)
	}
	return g.AddVector(g.scratch)
}

// AddVector is AddNode for costs in whole units.
func (g *Graph) AddVector(costs []Cost) (Node, error) {
	n := Node(len(g.nodes))
	if len(costs) == 0 || len(costs) > MaxOptions {
		return 0, fmt.Errorf("node %d: %d options, where 1 to %d are allowed", n, len(costs), MaxOptions)
	}
	if err := g.account(costs); err != nil {
		return 0, fmt.Errorf("node %d: %w", n, err)
	}
	g.prepare()
	g.nodes = append(g.nodes, node{allowed: firstRegisters(len(costs) - 1), options: int16(len(costs))})
	for o, c := range costs {
		g.AddCost(n, Option(o), c)
	}
	return n, nil
}

// AddEdge charges costs.At(i, j) when a takes option i and b takes option j. The costs may be negative or +Inf.
// After an error the graph is as it was.
func (g *Graph) AddEdge(a, b Node, costs mat.Matrix) error {
	if costs == nil {
		return fmt.Errorf("edge %d-%d: no costs", a, b)
	}
	rows, cols := costs.Dims()
	if err := g.checkShape(a, b, rows, cols); err != nil {
		return err
	}
	if err := g.convert(costs); err != nil {
		return fmt.Errorf("edge %d-%d: %w", a, b, err)
	}
	return g.AddTable(a, b, cols, g.scratch)
}

// AddTable is AddEdge for costs in whole units, given in rows of cols.
func (g *Graph) AddTable(a, b Node, cols int, costs []Cost) error {
	if cols <= 0 || len(costs)%cols != 0 {
		return fmt.Errorf("edge %d-%d: %d costs do not make rows of %d", a, b, len(costs), cols)
	}
	if err := g.checkShape(a, b, len(costs)/cols, cols); err != nil {
		return err
	}
	if err := g.account(costs); err != nil {
		return fmt.Errorf("edge %d-%d: %w", a, b, err)
	}
	g.AddMatrixEdge(a, b, g.AddMatrix(len(costs)/cols, cols, costs), 1)
	return nil
}

func (g *Graph) checkShape(a, b Node, rows, cols int) error {
	switch {
	case min(a, b) < 0 || int(max(a, b)) >= len(g.nodes):
		return fmt.Errorf("edge %d-%d: the graph has %d nodes", a, b, len(g.nodes))
	case a == b:
		return fmt.Errorf("edge %d-%d: both ends are the same node", a, b)
	case rows != g.NumOptions(a) || cols != g.NumOptions(b):
		return fmt.Errorf("edge %d-%d: the matrix is %d×%d, but the nodes have %d and %d options",
			a, b, rows, cols, g.NumOptions(a), g.NumOptions(b))
	}
	return nil
}

// account makes sure that no sum of costs can overflow once these are among them.
func (g *Graph) account(costs []Cost) error {
	furthest := Cost(0)
	for _, c := range costs {
		if c < Inf {
			furthest = max(furthest, c, -max(c, -Inf))
		}
	}
	if g.magnitude+furthest > MaxTotal {
		return ErrOverflow
	}
	g.magnitude += furthest
	return nil
}

// convert leaves m in g.scratch, row by row.
func (g *Graph) convert(m mat.Matrix) error {
	if g.Scale < 0 || math.IsNaN(g.Scale) || math.IsInf(g.Scale, 0) {
		return fmt.Errorf("the graph's Scale is %v", g.Scale)
	}
	rows, cols := m.Dims()
	g.scratch = g.scratch[:0]
	for i := range rows {
		for j := range cols {
			c, err := g.units(m.At(i, j))
			if err != nil {
				return fmt.Errorf("row %d, column %d: %w", i, j, err)
			}
			g.scratch = append(g.scratch, c)
		}
	}
	return nil
}

func (g *Graph) units(x float64) (Cost, error) {
	switch {
	case math.IsInf(x, 1):
		return Inf, nil
	case math.IsNaN(x) || math.IsInf(x, -1):
		return 0, fmt.Errorf("%v is not a cost", x)
	case g.Scale != 0:
		x = math.Round(x * g.Scale)
	case x != math.Trunc(x):
		return 0, fmt.Errorf("%v is not a whole number, and the graph has no Scale", x)
	}
	if math.Abs(x) > float64(MaxTotal) {
		return 0, ErrOverflow
	}
	return Cost(x), nil
}

// Float returns c in the terms of AddNode and AddEdge.
func (g *Graph) Float(c Cost) float64 {
	switch {
	case c >= Inf:
		return math.Inf(1)
	case g.Scale != 0:
		return float64(c) / g.Scale
	}
	return float64(c)
}

// View returns the matrix of e, with a row for each option of e.A. It stores no cells.
func (g *Graph) View(e Edge) mat.Matrix { return view{g, e} }

type view struct {
	g *Graph
	e Edge
}

func (v view) Dims() (rows, cols int) { return v.g.NumOptions(v.e.A), v.g.NumOptions(v.e.B) }
func (v view) At(i, j int) float64    { return v.g.Float(v.g.EdgeCost(v.e, Option(i), Option(j))) }
func (v view) T() mat.Matrix          { return mat.Transpose{Matrix: v} }
