package resolve

import (
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/parallel"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A walk follows where each web is within a block.
type walk struct {
	block   cfg.BlockID
	webs    []webState
	holders [target.MaxRegs]live.Web // by register: the latest web to take it in the block
	cuts    []builder.Cut            // those still ahead
	pending int                      // the copies before this one belong to a parallel copy already
	leaving parallelCopy             // what follows the block's last instruction
}

type webState struct {
	register ir.Place
	inSlot   bool
}

func (w *walk) reset(webs int, cuts []builder.Cut) {
	w.webs, w.cuts = mem.Sized(w.webs, webs), cuts
	w.webs[live.NoWeb] = webState{}
	w.pending = 0
}

func (w *walk) put(web live.Web, register ir.Place) {
	w.webs[web].register = register
	if register != ir.Nowhere {
		w.holders[register.Reg()] = web
	}
}

func (r *Resolver) walkBlock(b cfg.BlockID) {
	w, in := &r.walk, &r.ranges.Blocks[b]
	w.block, w.leaving = b, parallelCopy{}
	clear(w.holders[:r.fn.Machine.NumRegs()])
	segments := r.ranges.Segments[in.Entry:in.EntryEnd]
	registers, inSlot := r.places.Entry[in.Entry:][:len(segments)], r.places.InSlot[in.Entry:][:len(segments)]
	for k := range segments {
		w.put(segments[k].Web, registers[k])
		w.webs[segments[k].Web].inSlot = inSlot[k]
	}
	r.meter.Tick(len(segments))
	if r.fn.CFG.Blocks[b].LandingPad {
		r.emptyPadSlots()
	}
	for id := r.fn.Starts[b]; id < r.fn.Starts[b+1]; id++ {
		in := &r.plan.Insts[id]
		r.meter.Tick(2 * int(in.Uses+1))
		if in.Flags&^(constraint.HasTie|constraint.HasMemoryOperand) != 0 || !r.passWithoutCopies(in) {
			r.walkInst(id, in)
		}
	}
	r.walkEdges()
}

// passWithoutCopies is walkInst for the usual instruction: it is unconstrained, and each operand is in the register that
// its web has before and after it. It does nothing that matters and returns false for any other.
func (r *Resolver) passWithoutCopies(in *constraint.Inst) bool {
	first, end := int(in.First), int(in.End())
	places, states := r.places.Operands[first:end], r.walk.webs
	webAt, after := r.ranges.WebAt[first:][:len(places)], r.plan.After[first:][:len(places)]
	out := r.out.Places[r.fn.Source.FirstOperand(in.Source):][:len(places)]
	defs, inSlot := int(in.Defs), r.places.InSlot
	for k, p := range places {
		out[k] = p.At
		goesOn := p.After == p.At || p.After == ir.Nowhere && after[k] != live.Short
		if state := &states[webAt[k]]; k < defs {
			if !goesOn || inSlot[after[k]] || r.ranges.Webs.Info[webAt[k]].Flags&ssa.StoredAtDef != 0 || p.At == ir.Nowhere {
				return false
			}
		} else if !goesOn || p.At != state.register || p.At == ir.Nowhere || inSlot[after[k]] && !state.inSlot {
			return false
		}
	}
	for k := len(places) - 1; k >= defs; k-- {
		if after[k] != live.Continues {
			states[webAt[k]].register = places[k].After
		}
	}
	for k, p := range places[:defs] {
		states[webAt[k]] = webState{register: p.After}
		r.walk.holders[p.At.Reg()], r.written[p.At.Reg()] = webAt[k], true
	}
	return true
}

func (r *Resolver) walkInst(id ssa.InstID, in *constraint.Inst) {
	if in.Flags&constraint.Droppable != 0 && r.drop(in) {
		return
	}
	if in.Flags&constraint.Sealing != 0 {
		r.fillPadSlots(id)
	}
	r.copyUses(id, in)
	if r.walk.pending < len(r.copies) {
		r.inBlock = append(r.inBlock, r.closeCopy(in.Source, id, in))
	}
	if in.Flags&constraint.IsCopy == 0 {
		r.placeOperands(id, in)
	}
	for k := in.FirstUse(); k < in.End() && in.Flags&constraint.HasCold != 0; k++ {
		if r.fn.Rules[k].Role == constraint.Cold && r.plan.After[k] != live.Continues {
			r.walk.put(r.ranges.WebAt[k], ir.Nowhere)
		}
	}
	r.copyDefs(in)
	if r.walk.pending == len(r.copies) {
		return
	}
	switch {
	case in.Flags&constraint.IsCopy != 0:
		r.inBlock = append(r.inBlock, r.closeCopy(in.Source, id, nil))
	case in.Source < r.fn.LastInst(r.walk.block):
		r.inBlock = append(r.inBlock, r.closeCopy(in.Source+1, id, nil))
	default:
		r.walk.leaving = r.closeCopy(ir.NoInst, id, nil)
	}
}

// drop leaves out an instruction whose value is dead, or will be made where it is needed.
func (r *Resolver) drop(in *constraint.Inst) bool {
	w := r.ranges.WebAt[in.First]
	if r.plan.After[in.First] != live.Dead && (r.places.Operands[in.First].After != ir.Nowhere || !r.isRemat(w)) {
		return false
	}
	r.out.Dropped[in.Source], r.walk.webs[w] = true, webState{inSlot: true}
	return true
}

func (r *Resolver) addCopy(w live.Web, from, to ir.Place) {
	r.copies = append(r.copies, webCopy{location{w, from}, location{w, to}})
}

// needsSlot reports whether a web's slot must hold it in the segment after an operand.
func (r *Resolver) needsSlot(k int32) bool {
	after := r.plan.After[k]
	return r.places.InSlot[after] || after == live.Short && r.places.Operands[k].After == ir.Nowhere
}

// copyUses makes the parallel copy before an instruction: it stores what must be in its slot from here, brings each use
// to its place, and moves what is cut.
func (r *Resolver) copyUses(id ssa.InstID, in *constraint.Inst) {
	w, first, end := &r.walk, in.FirstUse(), in.End()
	webAt, places, after := r.ranges.WebAt[:end], r.places.Operands[:end], r.plan.After[:end]
	isCold := func(k int32) bool {
		return in.Flags&constraint.HasCold != 0 && r.plan.Rules[k].Role == constraint.Cold
	}
	for k := first; k < end; k++ {
		web, p := webAt[k], places[k]
		state := &w.webs[web]
		if isCold(k) {
			continue
		}
		readsSlot := p.At == ir.Nowhere
		if readsSlot && r.slotOwner(in, k) != web {
			r.copies = append(r.copies, webCopy{location{web, state.register}, location{web: r.slotOwner(in, k)}})
			readsSlot = false
		}
		if !state.inSlot && (readsSlot || r.needsSlot(k)) && state.register != ir.Nowhere {
			r.addCopy(web, state.register, ir.Nowhere)
			state.inSlot = true
		}
		if p.After != state.register && p.After != ir.Nowhere && p.After != p.At {
			r.addCopy(web, state.register, p.After)
		}
		if p.At != state.register && p.At != ir.Nowhere {
			r.addCopy(web, state.register, p.At)
		}
	}
	for ; len(w.cuts) > 0 && w.cuts[0].Inst == id; w.cuts = w.cuts[1:] {
		if cut := &w.cuts[0]; cut.To != w.webs[cut.Web].register {
			r.addCopy(cut.Web, w.webs[cut.Web].register, cut.To)
			w.put(cut.Web, cut.To)
		}
	}
	for k := first; k < end; k++ {
		if after[k] != live.Continues && places[k].After != w.webs[webAt[k]].register && !isCold(k) {
			w.put(webAt[k], places[k].After)
		}
	}
}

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
		if places[k].At == ir.Nowhere {
			w := r.slotOwner(in, in.First+int32(k))
			r.slotOperands = append(r.slotOperands, slotOperand{index + k, w})
			r.frame.Touch(w, id)
		}
	}
	if in.Flags&constraint.Pinned != 0 {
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

// copyDefs makes the parallel copy after an instruction: it takes each def to its register, and to its slot if that
// must hold it from here.
func (r *Resolver) copyDefs(in *constraint.Inst) {
	for k := in.First; k < in.FirstUse(); k++ {
		web, p := r.ranges.WebAt[k], r.places.Operands[k]
		flags := r.ranges.Webs.Info[web].Flags
		inSlot := p.At == ir.Nowhere || flags&ssa.Remat != 0
		if !inSlot && (r.needsSlot(k) || flags&ssa.StoredAtDef != 0 && r.plan.After[k] != live.Dead) {
			r.addCopy(web, p.At, ir.Nowhere)
			inSlot = true
		}
		if p.After != p.At && p.After != ir.Nowhere {
			r.addCopy(web, p.At, p.After)
		}
		if p.At.IsReg() {
			r.written[p.At.Reg()] = true
		}
		r.walk.put(web, p.After)
		r.walk.webs[web].inSlot = inSlot
	}
}

// closeCopy makes a parallel copy of the copies since the last one. If it comes before an instruction that reads, in is
// that instruction.
func (r *Resolver) closeCopy(before ir.Inst, at ssa.InstID, in *constraint.Inst) parallelCopy {
	p := parallelCopy{before: before, block: r.walk.block, copies: r.takeCopies(at, at)}
	if !r.mayNeedSpare(p.copies) {
		return p
	}
	p.held.Start = int32(len(r.held))
	for reg, web := range r.walk.holders[:r.fn.Machine.NumRegs()] {
		if place := r.walk.webs[web].register; place == ir.RegPlace(target.Reg(reg)) {
			r.hold(web, place)
		}
	}
	if in != nil {
		for k := in.FirstUse(); k < in.End(); k++ {
			r.hold(r.ranges.WebAt[k], r.places.Operands[k].At)
		}
	}
	p.held.End = int32(len(r.held))
	return p
}

func (r *Resolver) hold(w live.Web, place ir.Place) {
	if place.IsReg() {
		r.held = append(r.held, parallel.Holding{Reg: place.Reg(), Class: r.ranges.Webs.Info[w].Class})
	}
}

// takeCopies returns the copies since the last parallel copy, and notes when they read and write their slots.
func (r *Resolver) takeCopies(read, written ssa.InstID) ir.Span {
	for _, c := range r.copies[r.walk.pending:] {
		if c.from.place == ir.Nowhere && !r.isRemat(c.from.web) {
			r.frame.Touch(c.from.web, read)
		}
		if c.to.place == ir.Nowhere {
			r.frame.Touch(c.to.web, written)
		}
	}
	span := ir.Span{Start: int32(r.walk.pending), End: int32(len(r.copies))}
	r.walk.pending = len(r.copies)
	return span
}

// mayNeedSpare reports whether the copies could form a cycle, or go from stack to stack.
func (r *Resolver) mayNeedSpare(copies ir.Span) bool {
	for _, c := range r.copies[copies.Start:copies.End] {
		if c.from.place.IsReg() && copies.Len() > 1 || !c.from.place.IsReg() && !c.to.place.IsReg() {
			return true
		}
	}
	return false
}
