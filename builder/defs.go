package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/live"
)

// placeDefs begins the ranges of the defs and ends those of the uses, in the order in which the instruction works.
func (b *Builder) placeDefs() {
	if !b.inst.isConstrained() {
		b.endUses(false)
		b.beginDefs(0)
		return
	}
	b.beginDefs(constraint.Early)
	b.endUses(false)
	b.beginDefs(0)
	b.endUses(true)
}

func (b *Builder) beginDefs(timing constraint.Marks) {
	in := &b.inst
	for k := range in.defs {
		switch rule := &in.rules[k]; {
		case rule.Marks&constraint.Early != timing:
		case rule.Role == constraint.Tied:
			in.ranges[k].at = in.ranges[in.defs+int(rule.Tie)].at
		case rule.TakesRange() && !in.inSlot[k]:
			in.ranges[k].at = b.begin(in.webs[k], b.openToDef(k))
		}
	}
}

func (b *Builder) endUses(late bool) {
	in := &b.inst
	for _, k := range in.privates {
		if (in.rules[k].Marks&constraint.Late != 0) == late {
			b.end(in.ranges[k].at)
		}
	}
	for _, w := range in.webs[in.defs:] {
		state := &b.webs[w]
		if !state.used || state.late != late {
			continue
		}
		state.used = false
		if state.leaving && state.node != noRange {
			if !state.taken {
				b.end(state.node)
			}
			state.node = noRange
		}
	}
}

// settleDefs makes each def the range of its web, if that goes on in a register.
func (b *Builder) settleDefs() {
	in := &b.inst
	for k := range in.defs {
		switch n := in.ranges[k].at; {
		case n == noRange:
		case b.plan.InRegister[in.after[k]]:
			b.define(in.First+int32(k), n)
		default:
			b.end(n)
		}
	}
	for k := 0; k < in.defs && in.isConstrained(); k++ {
		if rule := &in.rules[k]; rule.Role == constraint.Fixed && b.plan.InRegister[in.after[k]] {
			n := b.beginAnywhere(in.webs[k])
			b.define(in.First+int32(k), n)
			b.addFixedCopy(noRange, n, rule.Place)
		}
	}
}

// define makes n the range of a def's web through the segment after it.
func (b *Builder) define(def int32, n graph.Node) {
	w := b.ranges.WebAt[def]
	r := &b.layout.ranges[n]
	r.web = w
	r.spillCost += b.store
	b.continueAfter(def, w, n)
}

// continueAfter makes n the range of w through the segment that starts at an operand.
func (b *Builder) continueAfter(operand int32, w live.Web, n graph.Node) {
	state := &b.webs[w]
	state.node, state.since = n, segmentStart{b.plan.After[operand], operand}
	b.layout.ranges[n].spansSegment = true
	b.layout.operands[operand].after = n
}
