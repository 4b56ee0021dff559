package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/live"
)

// surveyUses notes what becomes of each web that is used.
func (b *Builder) surveyUses() {
	in := &b.inst
	for k := in.defs; k < len(in.webs); k++ {
		rule, state := &in.rules[k], &b.webs[in.webs[k]]
		if rule.Role == constraint.Cold {
			continue
		}
		if !state.used {
			state.useState = useState{origin: state.node, used: true}
		}
		state.leaving = state.leaving || !b.plan.InRegister[in.after[k]]
		if rule.TakesRange() {
			state.readers++
			state.late = state.late || rule.Marks&constraint.Late != 0
		}
	}
}

func (b *Builder) isLeaving(w live.Web) bool { return b.webs[w].used && b.webs[w].leaving }

// cutSurvivors begins a new range for a web that lives on though its use is overwritten. One move is needed either
// way, and the solver can then choose whether the result or the old value makes it.
func (b *Builder) cutSurvivors() {
	in := &b.inst
	for _, rule := range in.rules[:in.defs] {
		if rule.Role != constraint.Tied {
			continue
		}
		w := in.webs[in.defs+int(rule.Tie)]
		if state := &b.webs[w]; !state.leaving && state.node != noRange && state.node == state.origin {
			b.end(state.node)
			state.node = b.beginAnywhere(w)
			b.addCopy(state.origin, state.node, b.weight, b.move)
		}
	}
}

// placeUses gives each use its range, and begins one with a reload for a web that is in none.
func (b *Builder) placeUses() {
	in := &b.inst
	in.privates = in.privates[:0]
	for k := in.defs; k < len(in.webs); k++ {
		w, rule := in.webs[k], &in.rules[k]
		if rule.Role == constraint.Cold {
			continue
		}
		if after := in.after[k]; after != live.Continues && b.plan.InRegister[after] {
			b.continueAfter(in.First+int32(k), w, b.rangeFor(w))
		}
		switch {
		case rule.Role == constraint.Fixed:
			b.addFixedCopy(b.webs[w].origin, noRange, rule.Place)
		case in.inSlot[k]:
		case rule.Marks&(constraint.Overwritten|constraint.Restricted) != 0:
			b.use(in.First+int32(k), b.rangeForMarkedUse(k))
		default:
			b.use(in.First+int32(k), b.rangeFor(w))
		}
	}
}

func (b *Builder) use(operand int32, n graph.Node) {
	b.layout.operands[operand].at = n
	r := &b.layout.ranges[n]
	r.spillCost += b.load
	r.uses++
}

// rangeFor returns the range of a web that is used, which a reload begins if need be.
func (b *Builder) rangeFor(w live.Web) graph.Node {
	state := &b.webs[w]
	if state.node == noRange {
		state.node = b.begin(w, b.openTo(w))
	}
	return state.node
}

// rangeForMarkedUse serves a use that is overwritten or takes a subset of its class. If its web's range will not do, it
// gets a private one.
func (b *Builder) rangeForMarkedUse(k int) graph.Node {
	w, overwritten := b.inst.webs[k], b.inst.rules[k].Marks&constraint.Overwritten != 0
	state, open := &b.webs[w], b.openToUse(k)
	if (!overwritten || b.mayOverwrite(state, k)) && b.staysWithin(w, open) {
		state.taken = state.taken || overwritten
		return b.rangeFor(w)
	}
	private := b.begin(w, open)
	b.addCopy(state.origin, private, b.weight, b.move)
	if !overwritten {
		b.inst.privates = append(b.inst.privates, k)
	}
	return private
}

// staysWithin reports whether the range of w, or the one that a reload would begin, can take only those registers.
func (b *Builder) staysWithin(w live.Web, registers machine.Mask) bool {
	switch n := b.webs[w].node; {
	case !b.inst.isConstrained():
		return true
	case n == noRange:
		return b.openTo(w)&^registers == 0
	default:
		return b.graph.Allowed(n)&^registers == 0
	}
}

// mayOverwrite reports whether the def that is tied to use k can take over the range of its web.
func (b *Builder) mayOverwrite(state *webState, k int) bool {
	if !state.leaving || state.taken || state.late {
		return false
	}
	return state.readers <= 1 || b.inst.rules[b.inst.rules[k].Tie].Marks&constraint.Early == 0
}

// placeColdUses reads each cold use where its web is as the instruction ends.
func (b *Builder) placeColdUses(in *constraint.Inst) {
	for k := in.FirstUse(); k < in.End(); k++ {
		if w := b.ranges.WebAt[k]; b.plan.Rules[k].Role == constraint.Cold && !b.isLeaving(w) {
			b.layout.operands[k].at = b.webs[w].node
		}
	}
}

// endColdUses ends the ranges that lived on only for a cold use.
func (b *Builder) endColdUses(in *constraint.Inst) {
	for k := in.FirstUse(); k < in.End(); k++ {
		n := b.layout.operands[k].at
		if b.plan.Rules[k].Role == constraint.Cold && b.plan.After[k] != live.Continues && n != noRange {
			b.end(n)
			b.webs[b.ranges.WebAt[k]].node = noRange
		}
	}
}
