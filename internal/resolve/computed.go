package resolve

import (
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// Computed edges get no copies: package bundle has given the values that cross them places to meet.

func (r *Resolver) agree() (err error) {
	r.agreement, err = r.bundles.Agree(r.fn, r.ranges, r.plan, r.places, r.meter)
	if err != nil {
		return err
	}
	r.places, r.pinnedBytes = &r.agreement.Places, r.agreement.Reserved
	r.out.Roots = append(r.out.Roots, r.agreement.Roots...)
	return nil
}

// copyBeforeComputedEdges is copyUses for the instruction that has such edges. It leaves in registers only what its
// operands, the meetings and the other edges need.
func (r *Resolver) copyBeforeComputedEdges(id ssa.InstID, in *constraint.Inst) {
	w, copies := &r.walk, r.agreement.Before(r.walk.block)
	for len(w.cuts) > 0 && w.cuts[0].Inst == id {
		w.cuts = w.cuts[1:]
	}
	for k := in.FirstUse(); k < in.End(); k++ {
		switch web, at := r.ranges.WebAt[k], r.places.Operands[k].At; {
		case web == live.NoWeb:
		case at == ir.Nowhere && r.slotOwner(in, k) != web:
			r.addLink(location{web, w.webs[web].register}, location{web: r.slotOwner(in, k)})
		default:
			r.bring(location{web, at}, r.operandClass(in, k))
		}
	}
	for _, c := range copies {
		r.bring(location{c.Web, c.To}, c.Class)
	}
	for _, web := range w.holders[:r.fn.Machine.NumRegs()] {
		w.webs[web].register = ir.Nowhere
	}
	for _, c := range copies {
		if c.Stays {
			w.put(c.Web, c.To)
		}
	}
	p := r.closeCopy(in.Source, id, in)
	if p.inUse.Len() == 0 {
		p.inUse.Start = int32(len(r.inUse))
	}
	for _, c := range copies {
		r.markInUse(c.Web, c.To)
	}
	p.inUse.End = int32(len(r.inUse))
	r.inBlock = append(r.inBlock, p)
}

// bring copies a web to a place, or makes sure that it is in its slot.
func (r *Resolver) bring(to location, class target.Class) {
	switch state := &r.walk.webs[to.web]; {
	case to.place == ir.Nowhere && !state.inSlot && state.register != ir.Nowhere:
		r.addCopy(to.web, state.register, ir.Nowhere)
		state.inSlot = true
	case to.place != ir.Nowhere && to.place != state.register:
		r.addCopyOfClass(location{to.web, state.register}, to, class)
	}
}

// leaveMeetings makes the parallel copy with which a block that computed edges enter begins.
func (r *Resolver) leaveMeetings() {
	in := &r.ranges.Blocks[r.walk.block]
	for id := in.Entry; id < in.EntryEnd; id++ {
		web, met := r.ranges.Segments[id].Web, r.places.Entry[id]
		if register := r.atStart[id]; register != met && register != ir.Nowhere {
			r.addCopy(web, met, register)
		}
		if r.places.InSlot[id] && !r.places.EntersInSlot[id] {
			r.addCopy(web, met, ir.Nowhere)
		}
	}
	r.closeCopyAtStart()
}
