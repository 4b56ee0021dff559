package builder

import (
	"math"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A relater turns what colouring cannot say, a cost for each pair of registers, into a dense matrix.
type relater struct {
	matrices []relationMatrix
	table    []graph.Cost
}

type matrixKey struct {
	relation      target.Relation
	first, second target.Class
}

type relationMatrix struct {
	matrixKey
	matrix  graph.Matrix
	dearest machine.Cost
}

// A PairCost prices two registers, in the target's unit.
type PairCost func(first, second target.Reg) float64

func (b *Builder) relationsOf(in *ssa.Inst) []ir.Related {
	if in.Flags&(ssa.AllPinned|ssa.IsCopy) != 0 {
		return nil
	}
	return b.Source.Relations(in.Source)
}

func (b *Builder) addRelations() {
	for _, r := range b.relationsOf(b.inst) {
		cost := func(first, second target.Reg) float64 { return b.RelationCost(r.Relation, first, second) }
		first, second := b.spotOf(int(b.inst.First)+r.First), b.spotOf(int(b.inst.First)+r.Second)
		if b.relateToOne(first, second, cost) {
			continue
		}
		want := relationMatrix{matrixKey: matrixKey{r.Relation, b.Pieces[first.Piece].Class, b.Pieces[second.Piece].Class}}
		i := slices.IndexFunc(b.matrices, func(m relationMatrix) bool { return m.matrixKey == want.matrixKey })
		if i < 0 {
			i = len(b.matrices)
			want.matrix, want.dearest = b.tabulate(want.first, want.second, cost)
			b.matrices = append(b.matrices, want)
		}
		b.join(first.Piece, second.Piece, b.matrices[i].matrix, b.matrices[i].dearest)
	}
}

func (b *Builder) spotOf(operand int) Spot {
	return Spot{b.Operands[operand].Value, b.OperandIn[operand].At, b.Operands[operand].Pin}
}

// relateToOne reports whether two operands leave at most one choice between them, and if so adds the costs to it.
func (b *Builder) relateToOne(first, second Spot, cost PairCost) bool {
	switch {
	case first.Piece < 0 && second.Piece < 0:
	case first.Piece < 0:
		b.priceRegisters(second.Piece, func(r target.Reg) float64 { return cost(first.Pin.Reg(), r) })
	case second.Piece < 0:
		b.priceRegisters(first.Piece, func(r target.Reg) float64 { return cost(r, second.Pin.Reg()) })
	case first.Piece == second.Piece:
		b.priceRegisters(first.Piece, func(r target.Reg) float64 { return cost(r, r) })
	default:
		return false
	}
	return true
}

func (b *Builder) priceRegisters(n graph.Node, cost func(target.Reg) float64) {
	dearest := machine.Cost(0)
	for i, r := range b.Classes[b.Pieces[n].Class].Regs {
		if price := b.price(cost(r)); price == graph.Inf {
			b.Graph.Restrict(n, ^(1 << i))
		} else if price > 0 {
			b.Graph.AddCost(n, graph.Option(i+1), price*graph.Cost(b.weight))
			dearest = max(dearest, machine.Cost(price))
		}
	}
	b.Pieces[n].spill += dearest * b.weight // its operand would pay as much after a reload
}

func (b *Builder) price(cost float64) graph.Cost {
	switch {
	case math.IsInf(cost, 1):
		return graph.Inf
	case cost > 0:
		return graph.Cost(b.Prices.Of(cost))
	default:
		return 0
	}
}

func (b *Builder) tabulate(first, second target.Class, cost PairCost) (m graph.Matrix, dearest machine.Cost) {
	rows, columns := b.Classes[first].Regs, b.Classes[second].Regs
	b.table = b.table[:0]
	for range len(columns) + 1 {
		b.table = append(b.table, 0)
	}
	for _, row := range rows {
		b.table = append(b.table, 0)
		for _, column := range columns {
			price := b.price(cost(row, column))
			if b.table = append(b.table, price); price != graph.Inf {
				dearest = max(dearest, machine.Cost(price))
			}
		}
	}
	b.Watch.Tick(4 * len(b.table))
	return b.Graph.AddMatrix(len(rows)+1, len(columns)+1, b.table), dearest
}

func (b *Builder) join(first, second graph.Node, m graph.Matrix, dearest machine.Cost) {
	b.Graph.AddMatrixEdge(first, second, m, graph.Cost(b.weight))
	b.Pieces[first].spill += dearest * b.weight
	b.Pieces[second].spill += dearest * b.weight
}
