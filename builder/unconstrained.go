package builder

import (
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// addUnconstrained is addInst for the usual instruction, which needs no copy: it is unconstrained, its uses are in
// their ranges, and its one def, if it has any, goes on in a register. It adds nothing and returns false for any other.
func (b *Builder) addUnconstrained(id ssa.InstID) bool {
	in, inRegister := &b.plan.Insts[id], b.plan.InRegister
	if in.Flags&constraint.Constrained != 0 || in.Defs > 1 {
		return false
	}
	def, first, end := in.First, in.FirstUse(), in.End()
	webAt, after := b.ranges.WebAt[:end], b.plan.After[:end]
	hasCold := in.Flags&constraint.HasCold != 0
	isCold := func(k int32) bool { return hasCold && b.plan.Rules[k].Role == constraint.Cold }
	for k := first; k < end; k++ {
		if b.webs[webAt[k]].node == noRange && !isCold(k) {
			return false
		}
	}
	if def < first && !inRegister[after[def]] {
		return false
	}
	defRange := noRange
	if in.Flags&constraint.HasTie != 0 {
		tied := first + int32(b.plan.Rules[def].Tie)
		if inRegister[after[tied]] {
			return false
		}
		defRange = b.webs[webAt[tied]].node
	}
	for k := first; k < end; k++ {
		b.layout.operands[k] = operandRanges{noRange, noRange}
		if !isCold(k) {
			b.use(k, b.webs[webAt[k]].node)
		}
	}
	for k := first; k < end; k++ {
		switch state := &b.webs[webAt[k]]; {
		case after[k] == live.Continues || isCold(k):
		case inRegister[after[k]]:
			b.continueAfter(k, webAt[k], state.node)
		default:
			if state.node != defRange {
				b.end(state.node)
			}
			state.node = noRange
		}
	}
	if hasCold {
		b.placeColdUses(in)
	}
	if def < first && defRange == noRange {
		defRange = b.beginAnywhere(webAt[def])
	}
	if hasCold {
		b.endColdUses(in)
	}
	if def < first {
		b.layout.operands[def].at = defRange
		b.define(def, defRange)
	}
	return true
}
