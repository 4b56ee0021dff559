package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// A fixed operand has no node. It blocks its register for the ranges that are live beside it, and a copy, which is a
// preference of its own range, settles the rest.

// avoidBlocked narrows or cuts each range that lives on into a constrained instruction.
func (b *Builder) avoidBlocked() {
	in := &b.inst
	for c := range b.machine.Classes {
		in.blocked[c] = in.Blocks(b.fn.Source, in.rules, &b.machine.Classes[c].List)
	}
	for _, w := range in.webs[in.defs:] {
		if state := &b.webs[w]; b.isLeaving(w) && state.readers == 0 && state.node != noRange {
			b.end(state.node) // the parallel copy is the last to read it
			state.node = noRange
		}
	}
	crowded := b.crowdedBanks()
	in.fullBanks, in.replaced = b.findFullBanks(), in.replaced[:0]
	for bank := range machine.BankID(len(b.machine.Banks)) {
		b.cutUnless(bank, func(n graph.Node) bool { return crowded>>bank&1 == 0 && b.narrow(n) })
		if b.leaversAreInTheWay(bank) {
			b.cutUnless(bank, func(n graph.Node) bool { return !b.isLeaving(b.layout.ranges[n].web) })
		}
	}
	// Those with the fewest registers to choose from begin first: the ones that must outlast the instruction.
	b.replace(false)
	for k := in.defs; k < len(in.webs); k++ {
		if w := in.webs[k]; !b.webs[w].leaving && !in.rules[k].NeedsNoRegister() {
			b.rangeFor(w)
		}
	}
	b.replace(true)
}

// cutUnless takes the ranges of a bank that are not to be kept out of those that are live, to be replaced.
func (b *Builder) cutUnless(bank machine.BankID, keep func(graph.Node) bool) {
	live := b.live[bank]
	b.live[bank] = live[:0]
	for _, n := range live {
		if keep(n) {
			b.resume(n)
		} else {
			b.inst.replaced = append(b.inst.replaced, n)
		}
	}
}

// leaversAreInTheWay reports whether the ranges that end at the instruction could take a register that is needed by
// one that is about to begin and must outlast it.
func (b *Builder) leaversAreInTheWay(bank machine.BankID) bool {
	in := &b.inst
	beginning, room := 0, 0
	count := func(w live.Web) {
		if info := b.info(w); info.Bank == bank && !b.isLeaving(w) {
			beginning++
			room = (b.usable[info.Class] &^ in.blocked[info.Class].Across()).Len()
		}
	}
	for _, n := range in.replaced {
		count(b.layout.ranges[n].web)
	}
	for k := in.defs; k < len(in.webs); k++ {
		if w := in.webs[k]; b.webs[w].node == noRange && !in.rules[k].NeedsNoRegister() {
			count(w)
		}
	}
	return beginning > 0 && len(b.live[bank])+beginning > room
}

// crowdedBanks returns the banks in which the live ranges could take every register that some operand accepts. Each
// of them is cut, so that it can step aside.
func (b *Builder) crowdedBanks() (banks uint32) {
	in := &b.inst
	related := len(in.Relations(b.fn.Source)) > 0
	for k, rule := range in.rules {
		if rule.Role == constraint.Fixed || rule.Marks&constraint.Restricted == 0 && !related {
			continue
		}
		info := b.info(in.webs[k])
		accepted := b.accepted(k).Len()
		if related {
			accepted /= 2
		}
		if len(b.live[info.Bank]) >= accepted {
			banks |= 1 << info.Bank
		}
	}
	return banks
}

// findFullBanks returns the banks whose values would not fit beside the registers of the fixed uses.
func (b *Builder) findFullBanks() (banks uint32) {
	in := &b.inst
	for k := in.defs; k < len(in.webs); k++ {
		info := b.info(in.webs[k])
		if b.isLeaving(in.webs[k]) || b.mayStayIn(k) == 0 {
			continue
		}
		room := (b.usable[info.Class] &^ in.blocked[info.Class].Across()).Len()
		if len(b.live[info.Bank])+b.rangesToBegin(info.Bank) > room {
			banks |= 1 << info.Bank
		}
	}
	return banks
}

// mayStayIn returns the register of use k, if it is fixed and the instruction leaves that register alone.
func (b *Builder) mayStayIn(k int) machine.Mask {
	place, c := b.inst.rules[k].Place, b.info(b.inst.webs[k]).Class
	if !place.IsReg() {
		return 0
	}
	return b.machine.Classes[c].Bit[place.Reg()] &^ b.inst.blocked[c].Written()
}

// rangesToBegin returns at most how many ranges of a bank the operands will add.
func (b *Builder) rangesToBegin(bank machine.BankID) (count int) {
	in := &b.inst
	for k, w := range in.webs {
		rule, state := &in.rules[k], &b.webs[w]
		switch {
		case b.info(w).Bank != bank:
		case k < in.defs:
			count += mem.Bit(rule.TakesRange())
		case rule.Role == constraint.Fixed:
			count += mem.Bit(state.node == noRange && !state.leaving)
		case rule.TakesRange():
			count += mem.Bit(state.node == noRange || rule.Marks&constraint.Overwritten != 0 && !state.leaving)
		}
	}
	return count
}

// coldBranch is how many times colder than its start a block must be for a range to be cut there, and not narrowed.
// Higher makes smaller graphs, and lets a rarer call decide a range's register.
const coldBranch = 2

// narrow takes the blocked registers from a whole range, unless it is better cut. That is so if its earlier neighbours
// could then take all it has left, or if they are blocked in a branch much colder than the range's start.
func (b *Builder) narrow(n graph.Node) bool {
	r, allowed := &b.layout.ranges[n], b.graph.Allowed(n)
	left := allowed & b.openTo(r.web)
	if left == allowed {
		return true
	}
	if left.Len() <= b.graph.NumEarlier(n) || coldBranch*b.weight < b.fn.CFG.Blocks[r.firstBlock].Weight {
		return false
	}
	b.graph.Restrict(n, left)
	return true
}

// replace begins new ranges for those that were cut, and that do or do not leave their registers here.
func (b *Builder) replace(leaving bool) {
	for _, old := range b.inst.replaced {
		w := b.layout.ranges[old].web
		if b.isLeaving(w) != leaving {
			continue
		}
		state := &b.webs[w]
		state.node = b.begin(w, b.openTo(w))
		b.layout.ranges[state.node].spansSegment = true
		b.layout.cuts = append(b.layout.cuts, cut{state.node, w, b.inst.id, state.since, b.endsSegment(w)})
		b.addCopy(old, state.node, b.weight, b.move)
	}
}

// endsSegment reports whether a use of the instruction ends the segment that brings w to it.
func (b *Builder) endsSegment(w live.Web) bool {
	in := &b.inst
	for k := in.defs; k < len(in.webs) && b.webs[w].used; k++ {
		if in.webs[k] == w && in.after[k] != live.Continues && in.rules[k].Role != constraint.Cold {
			return true
		}
	}
	return false
}

// openTo returns the registers in which the range of w can pass the instruction at hand.
func (b *Builder) openTo(w live.Web) machine.Mask {
	in, info, open := &b.inst, b.info(w), b.unblocked(w)
	if in.Flags&constraint.Safepoint != 0 && info.Flags&ssa.IsRef != 0 && !b.isLeaving(w) {
		open &= b.machine.Classes[info.Class].Among(b.fn.Source.ScannedRegs(in.Source))
	}
	return open
}

// unblocked is openTo, but for what a collector asks.
func (b *Builder) unblocked(w live.Web) machine.Mask {
	in, info := &b.inst, b.info(w)
	usable, state := b.usable[info.Class], &b.webs[w]
	if !in.isConstrained() {
		return usable
	}
	open := usable &^ in.blocked[info.Class].Across()
	if !state.used {
		return open
	}
	if state.leaving && !state.late {
		open = usable &^ in.blocked[info.Class].Reading()
	}
	var fixed machine.Mask
	for k := in.defs; k < len(in.webs); k++ {
		if in.webs[k] == w {
			fixed |= b.mayStayIn(k)
		}
	}
	open |= fixed
	if fixed != 0 && in.fullBanks>>info.Bank&1 != 0 {
		open = fixed
	}
	for k := in.defs; k < len(in.webs); k++ {
		rule := &in.rules[k]
		narrows := rule.Marks&constraint.Restricted != 0
		if rule.Marks&constraint.Overwritten != 0 {
			narrows = state.leaving // otherwise the use gets a private range
		}
		if in.webs[k] == w && rule.Role != constraint.Fixed && narrows && open&b.openToUse(k) != 0 {
			open &= b.openToUse(k)
		}
	}
	return open
}

// openToUse returns the registers in which a range can serve use k.
func (b *Builder) openToUse(k int) machine.Mask {
	in := &b.inst
	if !in.isConstrained() {
		return b.accepted(k)
	}
	return b.accepted(k) &^ in.blocked[b.info(in.webs[k]).Class].ToUse(in.rules[k].Marks)
}

// openToDef returns the registers in which a range can begin with def k.
func (b *Builder) openToDef(k int) machine.Mask {
	in := &b.inst
	if !in.isConstrained() {
		return b.accepted(k)
	}
	return b.accepted(k) &^ in.blocked[b.info(in.webs[k]).Class].ToDef(in.rules[k].Marks)
}

// accepted returns the usable registers that operand k accepts.
func (b *Builder) accepted(k int) machine.Mask {
	c := b.info(b.inst.webs[k]).Class
	if b.inst.rules[k].Marks&constraint.Restricted == 0 {
		return b.usable[c]
	}
	return b.usable[c] & b.inst.Subset(b.machine, b.fn.Source, k, &b.machine.Classes[c])
}
