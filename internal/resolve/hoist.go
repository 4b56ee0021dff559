package resolve

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Edits on a critical edge need a block of their own, and a jump. On the likely way out of a block, such as the back
// edge of a loop, it is cheaper to run them before the branch, if the other ways out do not mind.

// addEdgeEdits adds the parallel copies on the edges of one block.
func (r *Resolver) addEdgeEdits(copies []parallelCopy) {
	edges, likely := r.fn.CFG.Edges, -1
	for i := range copies {
		if e := &edges[copies[i].edge]; e.Critical && (likely < 0 || e.Weight > edges[copies[likely].edge].Weight) {
			likely = i
		}
	}
	if likely >= 0 && r.endsHarmlessly(copies[likely].block) {
		e, start := copies[likely].edge, r.addEdits(&copies[likely])
		site := &r.out.OnEdge[edges[e].Source]
		if r.canHoist(e, r.out.Edits[start:]) {
			site = &r.out.Before[r.fn.LastInst(edges[e].From)]
		}
		r.extend(site, start)
	} else {
		likely = -1
	}
	for i := range copies {
		if i != likely {
			r.extend(&r.out.OnEdge[edges[copies[i].edge].Source], r.addEdits(&copies[i]))
		}
	}
}

// endsHarmlessly reports whether the last instruction of b only reads, and can have edits before it.
func (r *Resolver) endsHarmlessly(b cfg.BlockID) bool {
	f := r.fn.Source
	first, end := f.Insts(r.fn.CFG.Blocks[b].Source)
	return len(f.Defs(end-1)) == 0 && !f.HasClobbers(end-1) && !f.IsSafepoint(end-1) && (b > 0 || end-1 > first)
}

func (r *Resolver) canHoist(e cfg.EdgeID, edits []ir.Edit) bool {
	m, graph := r.fn.Machine, &r.fn.CFG
	var written target.RegSet
	price := machine.Cost(0)
	for _, edit := range edits {
		if edit.Op == ir.Swap || !edit.To.IsReg() {
			return false
		}
		written = written.Union(m.Overlaps(edit.To.Reg()))
		if edit.From.IsReg() {
			price += m.Prices.Move
		} else {
			price += m.Prices.Load
		}
	}
	edge := &graph.Edges[e]
	if graph.Blocks[edge.From].Weight*price >= edge.Weight*(price+m.Prices.Jump) {
		return false
	}
	isWritten := func(place ir.Place) bool { return place.IsReg() && written.Has(place.Reg()) }
	for _, place := range r.out.Uses(r.fn.LastInst(edge.From)) {
		if isWritten(place) {
			return false
		}
	}
	for _, other := range graph.Out(edge.From) {
		for _, link := range r.ranges.On(other) {
			if other != e && isWritten(r.places.Exit[link.From]) {
				return false
			}
		}
	}
	return true
}
