package onepass

import (
	"slices"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// moveOperands logs the parallel copy before the instruction, and leaves in the registers what outlasts it.
func (w *walker) moveOperands() {
	source := w.f.Operands(w.inst.Source)
	w.inMemory = mem.Zeroed(w.inMemory, len(source))
	if w.inst.Flags&constraint.Safepoint != 0 {
		w.storeRefs()
	}
	overwritesHomes := slices.Contains(w.chosen, noUnit) && w.passOnStack(source)
	var overwritten, dying mask
	w.displaced = w.displaced[:0]
	for k := int(w.inst.Defs); k < len(source); k++ {
		id, to := w.operands[k].value, w.chosen[k]
		v := &w.values[id]
		if to != noUnit && to != v.unit {
			w.addMove(id, v.unit, id, to)
			overwritten |= to.mask()
			if v.unit == noUnit && w.isLive(v) {
				w.displace(id)
			}
		}
		if v.unit != noUnit && !w.isLive(v) {
			dying |= v.unit.mask()
		}
	}
	kept := w.occupied
	w.release(dying)
	if w.inst.Flags&constraint.Safepoint != 0 {
		w.releaseRefs()
	}
	var leaving mask
	for left := w.occupied & (overwritten | w.defs | w.clobbers.any); left != 0; left = left.rest() {
		if u := left.first(); (overwritten | w.destroyed(w.holder(u).class)).has(u) {
			w.displace(w.holders[u])
			leaving |= u.mask()
		}
	}
	w.shelter(overwritten, leaving)
	w.endCopyKeeping(w.holders[:], kept, overwritesHomes)
}

// destroyed returns the units in which a value of class c does not outlast the instruction.
func (w *walker) destroyed(c target.Class) mask { return w.defs | w.clobbers.ofClass[c] }

// passOnStack finds a slot for each operand that has no unit, and moves the uses there. Cold uses can mostly wait.
// It reports whether some go to the incoming area, where other values may have their homes.
func (w *walker) passOnStack(source []ir.Operand) (overwritesHomes bool) {
	defs := int(w.inst.Defs)
	for _, o := range source[defs:] {
		overwritesHomes = overwritesHomes || o.Constraint() == ir.InIncoming
	}
	for k, o := range source {
		if w.chosen[k] != noUnit {
			continue
		}
		id := w.operands[k].value
		v, class := &w.values[id], w.f.Class(o.Value)
		switch {
		case k < defs:
			w.inMemory[k], w.log.spills[id].kind = id, bornInSlot
			if o.Constraint() == ir.TiedToUse {
				w.inMemory[defs+o.TiedUse()] = id
			}
			continue
		case w.inMemory[k] != 0: // the slot of a def must hold the use too
			if s := &w.log.spills[w.inMemory[k]]; w.units.Classes[class].Size > w.units.Classes[s.class].Size {
				s.class = class
			}
		case o.FixedPlace() != ir.Nowhere, v.flags&isConstant != 0 && !o.IsCold(),
			overwritesHomes && w.log.spills[id].home != ir.Nowhere:
			w.inMemory[k] = valueID(len(w.log.spills))
			w.log.spills = append(w.log.spills, spill{home: o.FixedPlace(), class: class, defUnit: noUnit, kind: bornInSlot})
		case o.IsCold():
			continue
		default:
			w.inMemory[k] = id
			if v.unit != noUnit {
				w.clean(v.unit.mask())
			}
			continue
		}
		w.log.add(id, v.unit, w.inMemory[k], noUnit, class)
	}
	return overwritesHomes
}

// displace lists a value, with the worthiest first.
func (w *walker) displace(id valueID) {
	v := &w.values[id]
	if w.inst.Flags&constraint.Safepoint != 0 && w.isMovable(id) {
		return
	}
	var worth float32
	if v.unit == noUnit {
		worth = w.worth(v, unbounded)
	} else {
		worth = w.evictionCost(v.unit, unbounded)
	}
	k := len(w.displaced)
	w.displaced = append(w.displaced, displaced{})
	for ; k > 0 && w.displaced[k-1].worth < worth; k-- {
		w.displaced[k] = w.displaced[k-1]
	}
	w.displaced[k] = displaced{id, worth}
}

// shelter gives each displaced value a unit that outlasts the instruction, or else leaves it in its slot.
func (w *walker) shelter(overwritten, leaving mask) {
	var settled, tooCostly mask
	for _, d := range w.displaced {
		v := &w.values[d.id]
		from := v.unit
		if settled.has(from) { // it was listed twice
			continue
		}
		lasting := w.units.class(v.class) &^ w.destroyed(v.class)
		to := w.passedIn(d.id, lasting&overwritten&^w.occupied)
		if to == noUnit && v.flags&isConstant == 0 {
			safe := lasting &^ (w.uses | settled | tooCostly | leaving&w.occupied)
			to = w.chooseShelter(safe, d.worth)
			if to == noUnit {
				tooCostly |= safe
			} else {
				w.evict(w.occupied & to.mask())
				w.addMove(d.id, from, d.id, to)
			}
		}
		dirty := w.dirty.has(from)
		if from != noUnit && to == noUnit {
			w.clean(from.mask())
		}
		if from != noUnit {
			w.release(from.mask())
		}
		if to != noUnit {
			w.hold(d.id, to, dirty)
			settled |= to.mask()
		}
	}
}

// passedIn returns a unit among some in which the instruction reads a value.
func (w *walker) passedIn(id valueID, among mask) unit {
	for k := int(w.inst.Defs); among != 0 && k < len(w.operands); k++ {
		if w.operands[k].value == id && among.has(w.chosen[k]) {
			return w.chosen[k]
		}
	}
	return noUnit
}

// nameOperands writes the places of the operands, or logs those in slots, and returns the units that are read.
func (w *walker) nameOperands(places []ir.Place, firstPlace int) (read mask) {
	for k, o := range w.operands {
		v, u := &w.values[o.value], w.chosen[k]
		switch {
		case w.inMemory[k] != 0:
			w.wantSlot(w.inMemory[k], toOperand, firstPlace+k)
		case u != noUnit:
			places[k] = w.units.place(v.class, u)
		case v.unit != noUnit:
			places[k] = w.units.place(v.class, v.unit)
			read |= v.unit.mask()
		default:
			w.wantSlot(o.value, toOperand, firstPlace+k)
		}
	}
	if w.inst.Flags&constraint.Safepoint != 0 {
		w.logRoots()
	}
	w.endCopy()
	return read | w.uses
}
