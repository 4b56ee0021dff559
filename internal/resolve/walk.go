package resolve

import (
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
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
	roots   []live.WebAt             // those still ahead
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
	registers, inSlot := r.atStart[in.Entry:][:len(segments)], r.places.InSlot[in.Entry:][:len(segments)]
	for k := range segments {
		w.put(segments[k].Web, registers[k])
		w.webs[segments[k].Web].inSlot = inSlot[k]
	}
	r.meter.Tick(len(segments))
	if r.fn.CFG.Blocks[b].LandingPad {
		r.emptyPadSlots()
	} else if r.fn.CFG.Blocks[b].ComputedTarget {
		r.leaveMeetings()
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

// passWithoutCopies is walkInst for the usual instruction: it is unconstrained, and each operand is in the register
// that its web has before and after it. It does nothing that matters and returns false for any other.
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
			stored := inSlot[after[k]] || r.ranges.Webs.Info[webAt[k]].Flags&ssa.StoredAtDef != 0
			if !goesOn || stored || p.At == ir.Nowhere {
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
	if in.Flags&constraint.Sending != 0 {
		r.copyBeforeComputedEdges(id, in)
	} else {
		r.copyUses(id, in)
	}
	commuted := in.Flags&^(constraint.HasMemoryOperand|constraint.HasCold) == constraint.Commutes && r.dropReload(in)
	if r.walk.pending < len(r.copies) {
		r.inBlock = append(r.inBlock, r.closeCopy(in.Source, id, in))
	}
	if in.Flags&constraint.IsCopy == 0 {
		r.placeOperands(id, in)
	}
	if commuted {
		r.commuteIntoSlot(id, in)
	}
	if in.Flags&constraint.Safepoint != 0 {
		r.noteRoots(id)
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
			r.addLink(location{web, state.register}, location{web: r.slotOwner(in, k)})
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
			r.addCopyOfClass(location{web, state.register}, location{web, p.At}, r.operandClass(in, k))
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
