package onepass

import (
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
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
	if err := w.classifier.Classify(&w.inst, w.rules, leaves); err != nil {
		return err
	}
	if w.chooseGreedily() {
		return nil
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
	var shared mask // only read, so another use of the value may join
	for k := int(w.inst.Defs); k < len(w.rules); k++ {
		u, taken := w.values[w.operands[k].value].unit, w.uses
		onlyRead := w.rules[k].Marks&constraint.Overwritten == 0
		if onlyRead {
			taken &^= shared
		}
		if w.rules[k].TakesRange() && (w.allowed(k) &^ taken).has(u) {
			w.claim(k, u)
			shared |= u.maskIf(onlyRead)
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
