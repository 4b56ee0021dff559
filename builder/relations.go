package builder

import (
	"math"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// relationTables turns what colouring cannot say, a cost for each pair of registers, into matrices.
type relationTables struct {
	matrices []relationMatrix
	cells    []graph.Cost
}

type matrixKey struct {
	relation      target.Relation
	first, second target.Class
}

type relationMatrix struct {
	key matrixKey
	pairMatrix
}

type pairMatrix struct {
	matrix   graph.Matrix
	maxPrice machine.Cost // of its finite cells
}

// A PairCost prices two registers, in the target's unit.
type PairCost func(first, second target.Reg) float64

// A location is where an operand is: in a range, or else at a fixed place.
type location struct {
	node  graph.Node
	place ir.Place
}

func (b *Builder) locationOf(operand int32) location {
	return location{b.layout.operands[operand].at, b.plan.Rules[operand].Place}
}

func (b *Builder) addRelations() {
	tables := &b.relations
	for _, r := range b.inst.Relations(b.fn.Source) {
		cost := func(first, second target.Reg) float64 { return b.machine.RelationCost(r.Relation, first, second) }
		first, second := b.locationOf(b.inst.First+int32(r.First)), b.locationOf(b.inst.First+int32(r.Second))
		if b.relateToOne(first, second, cost) {
			continue
		}
		key := matrixKey{r.Relation, b.layout.ranges[first.node].class, b.layout.ranges[second.node].class}
		i := slices.IndexFunc(tables.matrices, func(m relationMatrix) bool { return m.key == key })
		if i < 0 {
			i = len(tables.matrices)
			tables.matrices = append(tables.matrices, relationMatrix{key, b.tabulate(first.node, second.node, cost)})
		}
		b.join(first.node, second.node, tables.matrices[i].pairMatrix)
	}
}

// relateToOne reports whether two operands leave at most one choice between them, and if so adds the costs to it.
func (b *Builder) relateToOne(first, second location, cost PairCost) bool {
	switch {
	case first.node == noRange && second.node == noRange:
	case first.node == noRange:
		b.priceRegisters(second.node, func(r target.Reg) float64 { return cost(first.place.Reg(), r) })
	case second.node == noRange:
		b.priceRegisters(first.node, func(r target.Reg) float64 { return cost(r, second.place.Reg()) })
	case first.node == second.node:
		b.priceRegisters(first.node, func(r target.Reg) float64 { return cost(r, r) })
	default:
		return false
	}
	return true
}

func (b *Builder) priceRegisters(n graph.Node, cost func(target.Reg) float64) {
	maxPrice := machine.Cost(0)
	for i, r := range b.classOf(n).Regs {
		if price := b.price(cost(r)); price == graph.Inf {
			b.graph.Restrict(n, ^(1 << i))
		} else if price > 0 {
			b.graph.AddCost(n, graph.Option(i+1), price*b.weight)
			maxPrice = max(maxPrice, price)
		}
	}
	b.layout.ranges[n].spillCost += maxPrice * b.weight // its operand would pay as much after a reload
}

func (b *Builder) price(cost float64) graph.Cost {
	switch {
	case math.IsInf(cost, 1):
		return graph.Inf
	case cost > 0:
		return b.machine.Prices.Of(cost)
	default:
		return 0
	}
}

func (b *Builder) tabulate(first, second graph.Node, cost PairCost) (m pairMatrix) {
	rows, columns := b.classOf(first).Regs, b.classOf(second).Regs
	cells := b.relations.cells[:0]
	for range len(columns) + 1 {
		cells = append(cells, 0)
	}
	for _, row := range rows {
		cells = append(cells, 0)
		for _, column := range columns {
			price := b.price(cost(row, column))
			cells = append(cells, price)
			if price != graph.Inf {
				m.maxPrice = max(m.maxPrice, price)
			}
		}
	}
	b.meter.Tick(4 * len(cells))
	b.relations.cells, m.matrix = cells, b.graph.AddMatrix(len(rows)+1, len(columns)+1, cells)
	return m
}

func (b *Builder) join(first, second graph.Node, m pairMatrix) {
	b.graph.AddMatrixEdge(first, second, m.matrix, b.weight)
	b.layout.ranges[first].spillCost += m.maxPrice * b.weight
	b.layout.ranges[second].spillCost += m.maxPrice * b.weight
}
