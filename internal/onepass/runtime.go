package onepass

import (
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// A rootFinder lists the references that are live at each safepoint, which all go to their slots. It does nothing
// until it meets a safepoint.
type rootFinder struct {
	refsKnown   bool
	refGlobals  globalSet
	refs        []valueID // those of this block that may still be live
	listedUpTo  position  // refs has the defs before this instruction
	nextOperand int32     // the first of that instruction
	assigned    []valueID // the phis that were assigned ahead of a sealed edge
}

const unlisted position = -1

func (w *walker) startRoots() { w.listedUpTo, w.assigned = unlisted, w.assigned[:0] }

// isMovable reports whether a collector may move what a value refers to.
func (w *walker) isMovable(id valueID) bool {
	v := &w.p.values[id]
	return w.f.IsRef(v.name) && v.flags&isConstant == 0
}

func (w *walker) refUnits() (refs mask) {
	for left := w.occupied; left != 0; left = left.rest() {
		if w.isMovable(w.holders[left.first()]) {
			refs |= left.first().mask()
		}
	}
	return refs
}

func (w *walker) storeRefs()   { w.clean(w.refUnits()) }
func (w *walker) releaseRefs() { w.release(w.refUnits()) }

// logRoots logs the roots of the safepoint at hand.
func (w *walker) logRoots() {
	w.listRefs()
	w.refs = slices.DeleteFunc(w.refs, func(id valueID) bool { return !w.isMovable(id) || !w.isLive(&w.values[id]) })
	w.meter.Tick(len(w.refs))
	ownSlots := true
	for k, o := range w.operands {
		if o.at == onlyCold && w.inMemory[k] != 0 && w.isMovable(o.value) {
			w.wantSlot(w.inMemory[k], toRoot, 0)
			ownSlots = false
		}
	}
	for _, id := range w.refs {
		// A cold use is moved out of its home only if the instruction leaves the function, and overwrites the homes.
		if ownSlots || w.log.spills[id].home == ir.Nowhere {
			w.wantSlot(id, toRoot, 0)
		}
	}
	for _, id := range w.assigned {
		if w.isMovable(id) {
			w.wantSlot(id, toRoot, 0)
		}
	}
}

// listRefs adds to refs what has been live or defined in the block since the last safepoint.
func (w *walker) listRefs() {
	p := w.p
	if !w.refsKnown {
		w.refsKnown, w.refGlobals = true, mem.Zeroed(w.refGlobals, len(w.liveIn))
		for _, id := range p.globals[1:] {
			if w.isMovable(id) {
				w.refGlobals.add(p.values[id].global)
			}
		}
	}
	if w.listedUpTo == unlisted {
		w.refs = w.live.appendLive(w.refs[:0], p, w.block, w.refGlobals)
		w.listedUpTo, w.nextOperand = w.blk.first, w.blk.firstOperand
	}
	for ; w.listedUpTo < w.at; w.listedUpTo++ {
		in := &p.insts[w.listedUpTo]
		for _, def := range p.operands[w.nextOperand:][:in.defs] {
			w.refs = append(w.refs, def.value)
		}
		w.nextOperand += int32(in.defs) + int32(in.uses)
	}
}

// prepareToUnwind runs before a last instruction after which an unwinder may destroy the registers. It stores every
// value, and makes the copies of the sealed edges, which can have no moves.
func (w *walker) prepareToUnwind(defs []operand) {
	w.clean(w.occupied)
	w.endCopy()
	for _, e := range w.graph.Out(w.block) {
		edge := &w.graph.Edges[e]
		if !edge.Sealed {
			continue
		}
		w.budget.Spend(w.live.addTo(w.liveIn, edge.To) + len(defs))
		for _, def := range defs {
			if w.liveIn.has(w.values[def.value].global) {
				w.budget.Fail(errUndelivered)
			}
		}
		for _, c := range w.copiesOn(e) {
			switch from := &w.p.values[c.from]; {
			case w.values[c.to].flags&isDelivered != 0:
			case from.def == w.at && from.flags&(isPhi|isConstant) == 0:
				w.budget.Fail(errUndelivered)
			default:
				w.addMove(c.from, w.values[c.from].unit, c.to, noUnit)
				w.assigned = append(w.assigned, c.to)
			}
		}
		w.endCopyKeeping(w.holders[:], w.occupied, false)
		w.live.wipe(w.liveIn, edge.To)
	}
}

// enterLandingPad starts a block with nothing in registers but what its sealed edges deliver.
func (w *walker) enterLandingPad() {
	w.release(w.occupied)
	for id := valueID(w.blk.params.Start); id < valueID(w.blk.params.End); id++ {
		if v := &w.values[id]; v.flags&isDelivered != 0 {
			w.hold(id, w.p.values[id].hint, true)
		}
	}
}

// definedLast returns the units of the defs of the last instruction before a position, which survive an unwinder.
func (w *walker) definedLast(end position) mask {
	in := &w.p.insts[end-1]
	return w.unitsOf(w.places[in.firstPlace:][:in.defs])
}
