package coalesce

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
)

// An Affinity is what a copy costs as a move, and so what it is worth for its two ends to share a register.
type Affinity machine.Cost

// At prices a copy that runs with that weight.
func At(fn *ssa.Func, weight machine.Cost) Affinity {
	return Affinity((weight + fn.CFG.MoveSizeWeight) * fn.Machine.Prices.Move)
}

// InBlock prices a copy in b.
func InBlock(fn *ssa.Func, b cfg.BlockID) Affinity { return At(fn, fn.CFG.Blocks[b].Weight) }

// OnEdge prices a copy on e.
func OnEdge(fn *ssa.Func, e cfg.EdgeID) Affinity {
	return At(fn, fn.CFG.Edges[e].Weight) + Affinity(fn.EdgeCost(e, 0))
}

// Between adds the affinity to the graph, for a copy from one node to another.
func (a Affinity) Between(g *graph.Graph, from, to graph.Node) {
	g.AddAffinity(from, to, graph.Cost(a))
}

// Toward adds the affinity to the graph, for a copy between a node of that class and a fixed place. It adds nothing if
// the node cannot be in that place.
func (a Affinity) Toward(g *graph.Graph, n graph.Node, class *machine.Class, place ir.Place) {
	if !place.IsReg() {
		return
	}
	if bit := class.Bit[place.Reg()]; bit&g.Allowed(n) != 0 {
		g.Prefer(n, bit.First(), graph.Cost(a))
	}
}
