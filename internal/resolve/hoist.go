package resolve

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Edits on a critical edge need a block of their own, and a jump. On the likely way out of a block, such as the back
// edge of a loop, it is cheaper to run them before the branch. The branch and the other ways out then find some values
// in new registers:
//
//	  branch -> back, done           rdx = rax; rax = rbx; rbx = rdx
//	back:                            branch -> loop, done
//	  rdx = rax; rax = rbx         done:
//	  rbx = rdx; jump -> loop        rax = rbx

// hoisting is the parallel copy that has been moved before the last instruction of the block at hand.
type hoisting struct {
	edge    cfg.EdgeID
	copies  []webCopy // empty if none has
	written target.RegSet
}

// relocated returns where the value that was in a place is after the hoisted copy, or false if it is lost.
func (h *hoisting) relocated(place ir.Place) (ir.Place, bool) {
	if !place.IsReg() || !h.written.Has(place.Reg()) {
		return place, true
	}
	i := slices.IndexFunc(h.copies, func(c webCopy) bool { return c.from.place == place })
	if i < 0 {
		return place, false
	}
	return h.copies[i].to.place, true
}

// walkEdges makes the parallel copies on the edges that leave the block at hand.
func (r *Resolver) walkEdges() {
	out, likely := r.fn.CFG.Out(r.walk.block), r.likelyCriticalEdge()
	r.hoisted.copies, r.hoisted.written = r.hoisted.copies[:0], target.RegSet{}
	if likely != noEdge {
		r.addEdgeCopies(likely)
		if !r.hoist(likely) {
			r.closeEdgeCopy(likely)
		}
	}
	for _, e := range out {
		if edge := &r.fn.CFG.Edges[e]; e != likely && !edge.Sealed && !edge.Computed {
			r.addEdgeCopies(e)
			r.closeEdgeCopy(e)
		}
	}
}

const noEdge cfg.EdgeID = -1

// likelyCriticalEdge returns the heaviest critical edge out of the block, if its last instruction only reads and can
// have edits before it.
func (r *Resolver) likelyCriticalEdge() cfg.EdgeID {
	graph, likely := &r.fn.CFG, noEdge
	for _, e := range graph.Out(r.walk.block) {
		edge := &graph.Edges[e]
		if graph.Blocks[edge.To].LandingPad || edge.Computed {
			return noEdge
		}
		if edge.Critical && (likely == noEdge || edge.Weight > graph.Edges[likely].Weight) {
			likely = e
		}
	}
	if likely == noEdge || !r.fn.CanPrecedeBranch(r.walk.block) {
		return noEdge
	}
	return likely
}

// hoist puts the pending copies, which are those of e, before the block's last instruction if that is cheaper.
func (r *Resolver) hoist(e cfg.EdgeID) bool {
	m, edge, h := r.fn.Machine, &r.fn.CFG.Edges[e], &r.hoisted
	pending, price := r.copies[r.walk.pending:], machine.Cost(0)
	if len(pending) == 0 || slices.ContainsFunc(pending, func(c webCopy) bool { return !c.to.place.IsReg() }) {
		return false
	}
	h.edge, h.copies = e, append(h.copies, pending...)
	for _, c := range pending {
		h.written = h.written.Union(m.Overlaps(c.to.place.Reg()))
		if c.from.place.IsReg() {
			price += m.Prices.Move
		} else {
			price += r.ranges.Webs.Info[c.from.web].Restore()
		}
	}
	inUseStart := len(r.inUse)
	repairs, possible := r.holdOtherWaysOut()
	cheaper := r.fn.CFG.Blocks[edge.From].Weight*price+repairs < edge.Weight*(price+m.Prices.Jump)
	if !possible || !cheaper || !r.relocateBranchOperands() {
		h.copies, h.written = h.copies[:0], target.RegSet{}
		r.inUse = r.inUse[:inUseStart]
		return false
	}
	r.holdEntries(edge.To)
	at := r.fn.Starts[edge.From+1]
	r.inBlock = append(r.inBlock, parallelCopy{
		before: r.fn.LastInst(edge.From), block: edge.From, copies: r.takeCopies(at, at),
		inUse: ir.Span{Start: int32(inUseStart), End: int32(len(r.inUse))},
	})
	return true
}

// holdOtherWaysOut lists the registers that the other edges will read, and returns what more those edges would cost.
func (r *Resolver) holdOtherWaysOut() (repairs machine.Cost, possible bool) {
	prices := &r.fn.Machine.Prices
	for _, e := range r.fn.CFG.Out(r.walk.block) {
		r.meter.Tick(len(r.ranges.On(e)))
		for _, link := range r.ranges.On(e) {
			from, to := r.places.Exit[link.From], r.places.Entry[link.To]
			if e == r.hoisted.edge || to == ir.Nowhere && !r.places.Stores(&link) {
				continue
			}
			place, kept := r.hoisted.relocated(from)
			if !kept {
				return 0, false
			}
			r.markInUse(r.ranges.Segments[link.From].Web, place)
			if place != from && to == from {
				repairs += r.fn.EdgeCost(e, prices.Move)
			}
		}
	}
	return repairs, true
}

// relocateBranchOperands lets the last instruction read its uses where the hoisted copy leaves them, if it can.
func (r *Resolver) relocateBranchOperands() bool {
	id, last := r.fn.Starts[r.walk.block+1]-1, r.fn.LastInst(r.walk.block)
	places := r.out.Uses(last)
	if len(places) == 0 {
		return true
	}
	in := &r.plan.Insts[id]
	for _, place := range places {
		moved, kept := r.hoisted.relocated(place)
		if !kept || moved != place && in.Flags&constraint.Constrained != 0 {
			return false
		}
	}
	for k, place := range places {
		places[k], _ = r.hoisted.relocated(place)
		r.markInUse(r.ranges.WebAt[int(in.FirstUse())+k], places[k])
	}
	return true
}
