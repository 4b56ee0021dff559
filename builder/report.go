package builder

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
)

// A Refusal is a piece of a value that a solver gave no register.
type Refusal struct {
	Round  int
	Value  ir.Value // or a copy of it; -1 if the piece only joins other values at a block's start
	Block  ir.Block // where the piece begins
	Cost   float64  // the estimate of spilling it, in the target's unit, for one call of the function
	Pinned bool     // it serves one instruction, whose operands are placed exactly instead
}

// AppendRefusals appends what selection refused.
func (b *Builder) AppendRefusals(list []Refusal, round int, selection []graph.Option) []Refusal {
	if !slices.Contains(selection, graph.Spill) {
		return list
	}
	b.names = mem.Filled(b.names, len(b.Values), -1)
	for _, in := range slices.Backward(b.Insts) {
		if in.Flags&ssa.IsCopy == 0 {
			for k, o := range b.Source.Operands(in.Source) {
				if v := b.Operands[int(in.First)+k].Value; v >= 0 {
					b.names[v] = o.Value
				}
			}
		}
	}
	for n, option := range selection {
		if p := &b.Pieces[n]; option == graph.Spill {
			cost := b.Prices.InUnit(p.spill) / float64(b.Blocks[0].Weight)
			list = append(list, Refusal{round, b.names[p.value], b.Blocks[p.founded].Source, cost, !p.holds})
		}
	}
	return list
}
