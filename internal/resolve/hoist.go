package resolve

import (
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Edits on a critical edge need a block of their own, and a jump. On the likely way out of a block, such as the back
// edge of a loop, it is cheaper to run them before the branch, if the other ways out do not mind.

// addEdgeEdits adds the shuffles on the edges of one block.
func (r *Resolver) addEdgeEdits(out *ir.Allocation, shuffles []builder.Shuffle) {
	likely := -1
	for i := range shuffles {
		if e := &r.Edges[shuffles[i].Edge]; e.Critical && (likely < 0 || e.Weight > r.Edges[shuffles[likely].Edge].Weight) {
			likely = i
		}
	}
	if likely >= 0 && r.endsHarmlessly(r.Edges[shuffles[likely].Edge].From) {
		e, start := shuffles[likely].Edge, r.addEdits(out, &shuffles[likely])
		if _, end := r.Source.Insts(r.Blocks[r.Edges[e].From].Source); r.canHoist(out, e, end-1, out.Edits[start:]) {
			extend(&out.Before[end-1], start, out.Edits)
		} else {
			extend(&out.OnEdge[r.Edges[e].Source], start, out.Edits)
		}
	} else {
		likely = -1
	}
	for i := range shuffles {
		if i != likely {
			start := r.addEdits(out, &shuffles[i])
			extend(&out.OnEdge[r.Edges[shuffles[i].Edge].Source], start, out.Edits)
		}
	}
}

// endsHarmlessly reports whether the last instruction of b only reads, and can have edits before it.
func (r *Resolver) endsHarmlessly(b cfg.BlockID) bool {
	f := r.Source
	first, end := f.Insts(r.Blocks[b].Source)
	return len(f.Defs(end-1)) == 0 && !f.HasClobbers(end-1) && !f.IsSafepoint(end-1) && (b > 0 || end-1 > first)
}

func (r *Resolver) canHoist(out *ir.Allocation, e cfg.EdgeID, last ir.Inst, edits []ir.Edit) bool {
	var written target.RegSet
	price := machine.Cost(0)
	for _, edit := range edits {
		if edit.Op == ir.Swap || !edit.To.IsReg() {
			return false
		}
		if written = written.Union(r.Overlaps(edit.To.Reg())); edit.From.IsReg() {
			price += r.Prices.Move
		} else {
			price += r.Prices.Load
		}
	}
	edge := &r.Edges[e]
	if r.Blocks[edge.From].Weight*price >= edge.Weight*(price+r.Prices.Jump) {
		return false
	}
	for _, place := range out.Uses(last) {
		if place.IsReg() && written.Has(place.Reg()) {
			return false
		}
	}
	for _, other := range r.Out(edge.From) {
		for _, c := range r.On(other) {
			if n := r.Exits[c.From]; other != e && n != builder.NoPiece && written.Has(r.regs[n].Reg()) {
				return false
			}
		}
	}
	return true
}
