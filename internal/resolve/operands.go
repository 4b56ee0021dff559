package resolve

import (
	"slices"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// slotOwner returns the web whose slot operand k is in, if it is in one. A use that is overwritten is in its def's.
func (r *Resolver) slotOwner(in *constraint.Inst, k int32) live.Web {
	if rule := &r.plan.Rules[k]; rule.Marks&constraint.Overwritten != 0 {
		k = in.First + int32(rule.Tie)
	}
	return r.ranges.WebAt[k]
}

func (r *Resolver) placeOperands(id ssa.InstID, in *constraint.Inst) {
	places := r.places.Operands[in.First:in.End()]
	index := r.fn.Source.FirstOperand(in.Source)
	out := r.out.Places[index:][:len(places)]
	for k := range places {
		out[k] = places[k].At
		if operand := int(in.First) + k; r.ranges.WebAt[operand] == live.NoWeb {
			constant := r.fn.Values[r.fn.Operands[operand]].Canonical
			r.out.Constants = append(r.out.Constants, ir.Constant{Operand: index + k, Value: r.fn.Values[constant].Name})
		} else if places[k].At == ir.Nowhere {
			w := r.slotOwner(in, in.First+int32(k))
			r.slotOperands = append(r.slotOperands, slotOperand{index + k, w})
			r.frame.Touch(w, id)
		}
	}
	if in.Flags&(constraint.Pinned|constraint.Sending) != 0 {
		r.notePinnedSlots(in, out)
	}
}

// notePinnedSlots makes room for the operands that are pinned on the stack. A cold reference among them is a root.
func (r *Resolver) notePinnedSlots(in *constraint.Inst, places []ir.Place) {
	f := r.fn.Source
	for k, o := range f.Operands(in.Source) {
		if places[k].Area() != ir.Spill {
			continue
		}
		r.pinnedBytes = max(r.pinnedBytes, places[k].Offset()+r.fn.Machine.Classes[f.Class(o.Value)].Size)
		if in.Flags&constraint.Safepoint != 0 && o.IsCold() && f.IsRef(o.Value) {
			r.out.Roots = append(r.out.Roots, ir.Root{Inst: in.Source, Place: places[k]})
		}
	}
}

// noteRoots lists each place that holds a reference across a safepoint.
func (r *Resolver) noteRoots(id ssa.InstID) {
	w := &r.walk
	for ; len(w.roots) > 0 && w.roots[0].Inst == id; w.roots = w.roots[1:] {
		root := w.roots[0]
		state := w.webs[root.Web]
		if r.ranges.Webs.Info[root.Web].Flags&ssa.InMemory != 0 {
			state = webState{inSlot: true} // the walk does not follow it
		}
		if state.register != ir.Nowhere {
			r.out.Roots = append(r.out.Roots, ir.Root{Inst: r.fn.Insts[id].Source, Place: state.register})
		}
		if state.register == ir.Nowhere || state.inSlot {
			r.frame.Touch(root.Web, id)
			r.slotRoots = append(r.slotRoots, root)
		}
	}
}

// byMemory returns the commutative uses of an instruction, of which the second may be in a slot if either may.
func (r *Resolver) byMemory(in *constraint.Inst) (first, second int32) {
	first, second, _ = in.Commuting(r.fn.Source, r.plan.Rules)
	if r.plan.Rules[first].MayBeInSlot() {
		return second, first
	}
	return first, second
}

// dropReload takes back the reload of a commutative use, if it serves nothing else and the other position could read
// the slot.
func (r *Resolver) dropReload(in *constraint.Inst) bool {
	loaded, other := r.byMemory(in)
	w, places := r.ranges.WebAt[loaded], r.places.Operands
	inSlot := func(p builder.OperandPlaces) bool { return p.At == ir.Nowhere }
	if !r.plan.Rules[other].MayBeInSlot() || in.MemLimit == 0 || places[loaded].After != ir.Nowhere || r.isRemat(w) ||
		slices.ContainsFunc(places[in.First:in.End()], inSlot) {
		return false
	}
	for k := in.FirstUse(); k < in.End(); k++ {
		if k != loaded && r.ranges.WebAt[k] == w {
			return false
		}
	}
	i := slices.IndexFunc(r.copies[r.walk.pending:], func(c webCopy) bool { return c.from == location{web: w} })
	if i >= 0 {
		r.copies = slices.Delete(r.copies, r.walk.pending+i, r.walk.pending+i+1)
	}
	return i >= 0
}

// commuteIntoSlot trades the uses of an instruction whose reload has been taken back.
func (r *Resolver) commuteIntoSlot(id ssa.InstID, in *constraint.Inst) {
	loaded, other := r.byMemory(in)
	index := r.fn.Source.FirstOperand(in.Source) - int(in.First)
	r.out.Places[index+int(loaded)], r.out.Places[index+int(other)] = r.places.Operands[other].At, ir.Nowhere
	r.slotOperands = append(r.slotOperands, slotOperand{index + int(other), r.ranges.WebAt[loaded]})
	r.frame.Touch(r.ranges.WebAt[loaded], id)
	r.out.Commuted[in.Source] = true
}
