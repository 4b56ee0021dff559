package onepass

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// placeUnconstrained serves the usual instruction, one operand after another.
func (w *walker) placeUnconstrained(in *inst, operands []operand, nextUses []position) {
	var unseen [2]ir.Place
	places := unseen[:]
	if in.kind != unfoldedCopy {
		places = w.places[in.firstPlace:][:len(operands)]
	}
	var read, readAfter, dying mask
	nextUses, places = nextUses[:len(operands)], places[:len(operands)]
	values, liveOut := w.values, w.liveOut
	for k := int(in.defs); k < len(operands); k++ {
		o, next := operands[k], nextUses[k]
		v := &values[o.value]
		inUnit := v.unit != noUnit || w.fetch(in, k, o, next, read)
		v.next = next
		if inUnit {
			places[k] = w.units.place(v.class, v.unit)
			read |= v.unit.mask()
			readAfter |= v.unit.maskIf(o.at == onlyCold)
			dying |= v.unit.maskIf(!mem.Or(next != never, liveOut.has(v.global)))
		}
	}
	w.release(dying)
	if in.defs == 0 {
		w.run(read, 0)
		return
	}
	id := operands[0].value
	v := &w.values[id]
	v.next = nextUses[0]
	u := w.units.of[places[in.tie].Reg()]
	if in.tie == 0 {
		u = w.take(v, w.units.class(v.class)&^readAfter)
	} else if !(dying &^ readAfter).has(u) {
		u = w.duplicate(operands[in.tie].value, u, v, w.units.class(v.class)&^readAfter&^(read&^u.mask()))
		places[in.tie] = w.units.place(v.class, u)
		read = w.unitsOf(places[1:])
	}
	places[0] = w.units.place(v.class, u)
	w.define(id, u)
	if in.kind == unfoldedCopy {
		w.log.spills[id].defUnit = noUnit // the moves that bring it there may be pruned
	} else {
		w.run(read, u.mask())
	}
}

func (w *walker) unitsOf(places []ir.Place) (units mask) {
	for _, place := range places {
		if place.IsReg() {
			units |= w.units.of[place.Reg()].mask()
		}
	}
	return units
}

// fetch serves operand k, whose value is in no register. It reports whether it reloaded it.
func (w *walker) fetch(in *inst, k int, o operand, next position, read mask) bool {
	v := &w.values[o.value]
	inMemory := o.at == onlyCold
	if !inMemory && in.kind == unconstrained && k == int(in.defs+in.uses)-1 && k != int(in.tie) {
		limit, _ := w.f.MemLimit(in.source)
		inMemory = limit > 0 && w.f.Operands(in.source)[k].Constraint() == ir.Anywhere && w.staysInSlot(v, next)
	}
	if inMemory {
		w.wantSlot(o.value, toOperand, int(in.firstPlace)+k)
	} else {
		u := w.take(v, w.units.class(v.class)&^read)
		w.addMove(o.value, noUnit, o.value, u)
		w.hold(o.value, u, false)
	}
	w.endCopy()
	return !inMemory
}

// take returns an empty unit for v among those allowed, and evicts its holder if it must.
func (w *walker) take(v *valueState, allowed mask) unit {
	if free := allowed &^ (w.occupied | w.units.saved); free != 0 && v.isTemporary() {
		return free.first()
	}
	u := w.choose(v, allowed, w.occupied)
	if w.occupied&u.mask() != 0 {
		w.evict(u.mask())
		w.endCopy()
	}
	return u
}

// duplicate returns a unit in which def can overwrite a value that is still needed, which is in from.
func (w *walker) duplicate(id valueID, from unit, def *valueState, allowed mask) unit {
	u := w.take(def, allowed)
	if u != from {
		w.addMove(id, from, id, u)
		w.endCopy()
	}
	return u
}
