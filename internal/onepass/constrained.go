package onepass

import (
	"slices"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// An operandPlacer holds a constrained instruction while it is served. Units are first chosen for all its operands,
// whatever they hold. One parallel copy then brings the uses there, and saves the values that are in the way.
type operandPlacer struct {
	inst     constraint.Inst
	operands []operand
	rules    []constraint.Rule
	chosen   []unit // by operand; noUnit for the stack
	clobbers *clobbers

	uses, defs, lateUses, earlyDefs mask // the units chosen so far

	inMemory  []valueID // by operand: whose slot it is in
	displaced []displaced
}

// A displaced value lives on, and is in no register that will outlast the instruction.
type displaced struct {
	id    valueID
	worth float32
}

func (w *walker) placeConstrained(in *inst, operands []operand, nextUses []position) {
	w.inst = constraint.Inst{Source: in.source, Defs: in.defs, Uses: in.uses}
	w.operands, w.rules = operands, mem.Zeroed(w.rules, len(operands))
	w.clobbers = w.units.clobbersOf(w.f.Clobbers(in.source))
	for k, o := range operands {
		w.values[o.value].next = nextUses[k]
	}
	var dyingCold bool
	for _, o := range operands[in.defs:] {
		if v := &w.values[o.value]; o.at == onlyCold && v.next == never {
			v.next, dyingCold = onlyCold, true
		}
	}
	if err := w.chooseAll(w.at == w.blk.end-1 && len(w.graph.Out(w.block)) == 0); err != nil {
		w.budget.Fail(err)
		return
	}
	w.moveOperands()
	read := w.nameOperands(w.places[in.firstPlace:][:len(operands)], int(in.firstPlace))
	for k := int(in.defs); dyingCold && k < len(operands); k++ {
		w.values[operands[k].value].next = nextUses[k]
		if v := &w.values[operands[k].value]; v.unit != noUnit && !w.isLive(v) {
			w.release(v.unit.mask())
		}
	}
	for k, u := range w.chosen[:in.defs] {
		if u != noUnit {
			w.define(operands[k].value, u)
		}
	}
	w.open |= w.uses | w.defs
	w.run(read, w.defs)
}

// chooseAll chooses for one operand after another, and if that leaves one with nothing, asks the exact solver.
func (w *walker) chooseAll(leaves bool) error {
	if err := w.classifier.Classify(&w.inst, w.rules, leaves); err != nil || w.chooseGreedily() {
		return err
	}
	err := w.classifier.Pin(&w.inst, w.rules, w.units.regsOf(^w.open&w.units.saved))
	w.chooseGreedily()
	return err
}

func (w *walker) chooseGreedily() bool {
	w.chosen = mem.Sized(w.chosen, len(w.rules))
	w.uses, w.lateUses = 0, 0
	w.defs, w.earlyDefs = 0, 0
	free := false
	for k := range w.rules {
		w.chosen[k] = noUnit
		if rule := &w.rules[k]; rule.Place.IsReg() {
			w.claim(k, w.units.of[rule.Place.Reg()])
		} else {
			free = free || rule.TakesRange()
		}
	}
	return !free || w.chooseUses() && w.chooseDefs()
}

func (w *walker) claim(k int, u unit) {
	w.chosen[k] = u
	marked := u.maskIf(w.rules[k].Marks&(constraint.Early|constraint.Late) != 0)
	if k < int(w.inst.Defs) {
		w.defs, w.earlyDefs = w.defs|u.mask(), w.earlyDefs|marked
	} else {
		w.uses, w.lateUses = w.uses|u.mask(), w.lateUses|marked
	}
}

// allowed returns the units that operand k could have, were it not for the other operands of its own kind.
func (w *walker) allowed(k int) mask {
	c, marks := w.values[w.operands[k].value].class, w.rules[k].Marks
	allowed := w.units.class(c)
	if marks&constraint.Restricted != 0 {
		allowed = w.units.maskOfClass(c, w.inst.Subset(w.units.Machine, w.f, k, &w.units.Classes[c]))
	}
	switch {
	case marks&constraint.Early != 0:
		return allowed &^ w.uses
	case k < int(w.inst.Defs):
		return allowed &^ w.lateUses
	case marks&constraint.Late != 0:
		return allowed &^ (w.defs | w.clobbers.ofClass[c])
	case marks&constraint.Overwritten != 0:
		return allowed &^ w.defs
	default:
		return allowed &^ w.earlyDefs
	}
}

// chooseUses first leaves in place the uses that can stay, so that no other takes their units.
func (w *walker) chooseUses() bool {
	for k := int(w.inst.Defs); k < len(w.rules); k++ {
		if u := w.values[w.operands[k].value].unit; w.rules[k].TakesRange() && (w.allowed(k) &^ w.uses).has(u) {
			w.claim(k, u)
		}
	}
	for k := int(w.inst.Defs); k < len(w.rules); k++ {
		v, rule := &w.values[w.operands[k].value], &w.rules[k]
		if !rule.TakesRange() || w.chosen[k] != noUnit {
			continue
		}
		switch allowed := w.allowed(k) &^ w.uses; {
		case rule.Role == constraint.RegOrSlot && (allowed == 0 || v.unit == noUnit && w.staysInSlot(v, v.next)):
		case allowed == 0:
			return false
		default:
			w.claim(k, w.choose(v, allowed, w.occupied))
		}
	}
	return true
}

func (w *walker) chooseDefs() bool {
	busy := w.occupied &^ (w.clobbers.any | w.uses)
	for k := int(w.inst.Defs); k < len(w.rules); k++ {
		if v := &w.values[w.operands[k].value]; v.unit != noUnit && w.isLive(v) {
			busy |= v.unit.mask() &^ w.clobbers.any
		}
	}
	rules := w.rules[:w.inst.Defs]
	for k, rule := range rules {
		if rule.Role == constraint.Tied {
			w.claim(k, w.chosen[int(w.inst.Defs)+int(rule.Tie)])
		}
	}
	for k, rule := range rules {
		if !rule.TakesRange() {
			continue
		}
		if allowed := w.allowed(k) &^ w.defs; allowed != 0 {
			w.claim(k, w.choose(&w.values[w.operands[k].value], allowed, busy))
		} else if rule.Role != constraint.RegOrSlot {
			return false
		}
	}
	return true
}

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
	if w.inst.Flags&constraint.Safepoint != 0 && w.moves(id) {
		return
	}
	worth := w.worth(v)
	if v.unit != noUnit {
		worth = w.evictionCost(v.unit)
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
	var settled, tooDear mask
	for _, d := range w.displaced {
		v := &w.values[d.id]
		from := v.unit
		if settled.has(from) { // it was listed twice
			continue
		}
		lasting := w.units.class(v.class) &^ w.destroyed(v.class)
		to := w.passedIn(d.id, lasting&overwritten&^w.occupied)
		if to == noUnit && v.flags&isConstant == 0 {
			safe := lasting &^ (w.uses | settled | tooDear | leaving&w.occupied)
			if to = w.chooseShelter(safe, d.worth); to == noUnit {
				tooDear |= safe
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
