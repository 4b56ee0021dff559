package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A pinned operand has no node. It bans its register from the pieces that are live beside it, and a transfer, which
// is a preference of its own piece, settles the rest.

// A ruleTable holds the bans of a constrained instruction.
type ruleTable struct {
	bans     [target.MaxClasses]ssa.Bans // by class
	full     uint32                      // the banks in which a value that lives on must stay in the register of its fixed use
	replaced []graph.Node                // the pieces that it cuts
}

// obeyBans narrows or cuts each piece that lives on into a constrained instruction.
func (b *Builder) obeyBans() {
	for c := range b.Classes {
		b.rules.bans[c] = b.BansOf(b.inst, &b.Classes[c].List)
	}
	for k := range b.uses {
		if state := &b.values[b.uses[k].Value]; state.used && state.leaving && state.readers == 0 && state.piece != NoPiece {
			b.end(state.piece) // the shuffle is the last to read it
			state.piece = NoPiece
		}
	}
	crowded := b.crowdedBanks()
	b.rules.full = b.fullBanks()
	b.rules.replaced = b.rules.replaced[:0]
	for bank := range b.Banks {
		b.cutUnless(bank, func(n graph.Node) bool { return crowded>>bank&1 == 0 && b.narrow(n) })
		if b.leaversAreInTheWay(bank) {
			b.cutUnless(bank, func(n graph.Node) bool { return !b.isLeaving(b.Pieces[n].value) })
		}
	}
	// Those with the fewest registers to choose from begin first: the ones that must outlast the instruction.
	b.replace(false)
	for k := range b.uses {
		if use := &b.uses[k]; !b.values[use.Value].leaving && !use.IsBystander() {
			b.pieceFor(use.Value)
		}
	}
	b.replace(true)
}

// cutUnless takes the pieces of a bank that are not to be kept out of those that are live, to be replaced.
func (b *Builder) cutUnless(bank int, keep func(graph.Node) bool) {
	live := b.live[bank]
	b.live[bank] = live[:0]
	for _, n := range live {
		if keep(n) {
			b.resume(n)
		} else {
			b.rules.replaced = append(b.rules.replaced, n)
		}
	}
}

func (b *Builder) isLeaving(v ssa.Value) bool { return b.values[v].used && b.values[v].leaving }

// leaversAreInTheWay reports whether the pieces that end at the instruction could take a register that is needed by
// one that is about to begin and must outlast it.
func (b *Builder) leaversAreInTheWay(bank int) bool {
	beginning, room := 0, 0
	count := func(v ssa.Value) {
		if info := &b.Values[v]; int(info.Bank) == bank && !b.isLeaving(v) {
			beginning, room = beginning+1, (b.usable[info.Class] &^ b.rules.bans[info.Class].Across()).Len()
		}
	}
	for _, n := range b.rules.replaced {
		count(b.Pieces[n].value)
	}
	for k := range b.uses {
		if use := &b.uses[k]; b.values[use.Value].piece == NoPiece && !use.IsBystander() {
			count(use.Value)
		}
	}
	return beginning > 0 && len(b.live[bank])+beginning > room
}

// crowdedBanks returns the banks in which the live pieces could take every register that some operand accepts. Each
// of them is cut, so that it can step aside.
func (b *Builder) crowdedBanks() (banks uint32) {
	related := len(b.relationsOf(b.inst)) > 0
	for k, o := range b.Operands[b.inst.First:][:len(b.defs)+len(b.uses)] {
		if o.Role == ssa.Pinned || o.Marks&ssa.Restricted == 0 && !related {
			continue
		}
		info := &b.Values[o.Value]
		accepted := (b.subset(k) & b.usable[info.Class]).Len()
		if related {
			accepted /= 2
		}
		if len(b.live[info.Bank]) >= accepted {
			banks |= 1 << info.Bank
		}
	}
	return banks
}

// fullBanks returns the banks whose values would not fit beside the registers of the fixed uses.
func (b *Builder) fullBanks() (banks uint32) {
	for k := range b.uses {
		use := &b.uses[k]
		info := &b.Values[use.Value]
		bans := &b.rules.bans[info.Class]
		if !use.Pin.IsReg() || b.isLeaving(use.Value) || b.Classes[info.Class].Bit[use.Pin.Reg()]&(bans.Defs|bans.Clobbers) != 0 {
			continue
		}
		wanted := len(b.live[info.Bank])
		for _, o := range b.uses {
			state := &b.values[o.Value]
			begins := o.Role == ssa.Pinned && state.piece == NoPiece && !state.leaving ||
				o.MayTakePiece() && (state.piece == NoPiece || o.Marks&ssa.Overwritten != 0 && !state.leaving)
			if begins && b.Values[o.Value].Bank == info.Bank {
				wanted++
			}
		}
		for _, o := range b.defs {
			if o.MayTakePiece() && b.Values[o.Value].Bank == info.Bank {
				wanted++
			}
		}
		if wanted > (b.usable[info.Class] &^ bans.Across()).Len() {
			banks |= 1 << info.Bank
		}
	}
	return banks
}

// narrow bans registers from a whole piece, unless it is better cut. That is so if its elders could then take all it
// has left, or if the ban is in a branch much colder than the piece's start.
func (b *Builder) narrow(n graph.Node) bool {
	piece, allowed := &b.Pieces[n], machine.Mask(b.Graph.Allowed(n))
	left := allowed & b.openTo(piece.value)
	if left == allowed {
		return true
	}
	if left.Len() <= int(piece.elders) || 2*b.weight < b.Blocks[piece.founded].Weight {
		return false
	}
	b.Graph.Restrict(n, graph.Mask(left))
	return true
}

func (b *Builder) replace(leaving bool) {
	for _, old := range b.rules.replaced {
		v := b.Pieces[old].value
		if state := &b.values[v]; b.isLeaving(v) == leaving {
			state.piece = b.begin(v, b.openTo(v))
			b.Pieces[state.piece].holds = true
			b.cuts = append(b.cuts, cut{state.piece, state.gap})
			b.move(inPiece(v, old), inPiece(v, state.piece))
		}
	}
}

// openTo returns the registers in which the piece of v can pass the instruction at hand.
func (b *Builder) openTo(v ssa.Value) machine.Mask {
	c := b.Values[v].Class
	if b.inst.Flags&ssa.Constrained == 0 {
		return b.usable[c]
	}
	state, bans := &b.values[v], &b.rules.bans[c]
	open := b.usable[c] &^ bans.Across()
	if !state.used {
		return open
	}
	if state.leaving && !state.late {
		open = b.usable[c] &^ bans.Reading()
	}
	var fixed machine.Mask
	for k := range b.uses {
		if use := &b.uses[k]; use.Value == v && use.Pin.IsReg() {
			fixed |= b.Classes[c].Bit[use.Pin.Reg()] &^ (bans.Defs | bans.Clobbers)
		}
	}
	if open |= fixed; fixed != 0 && b.rules.full>>b.Values[v].Bank&1 != 0 {
		open = fixed
	}
	for k := range b.uses {
		use := &b.uses[k]
		choosy := use.Marks&ssa.Restricted != 0
		if use.Marks&ssa.Overwritten != 0 {
			choosy = state.leaving // otherwise the use gets a private piece
		}
		if use.Value == v && use.Role != ssa.Pinned && choosy && open&b.openToUse(k) != 0 {
			open &= b.openToUse(k)
		}
	}
	return open
}

// openToUse returns the registers in which a piece can serve use k.
func (b *Builder) openToUse(k int) machine.Mask {
	use := &b.uses[k]
	c := b.Values[use.Value].Class
	if b.inst.Flags&ssa.Constrained == 0 {
		return b.usable[c]
	}
	bans := &b.rules.bans[c]
	banned := bans.Reading()
	if use.Marks&ssa.Late != 0 {
		banned = bans.Across()
	} else if use.Marks&ssa.Overwritten != 0 {
		banned |= bans.Defs
	}
	return b.usable[c] & b.subset(len(b.defs)+k) &^ banned
}

// openToDef returns the registers in which a piece can begin with def k.
func (b *Builder) openToDef(k int) machine.Mask {
	c := b.Values[b.defs[k].Value].Class
	if b.inst.Flags&ssa.Constrained == 0 {
		return b.usable[c]
	}
	bans := &b.rules.bans[c]
	banned := bans.Defs | bans.LateUses
	if b.defs[k].Marks&ssa.Early != 0 {
		banned |= bans.Uses
	}
	return b.usable[c] & b.subset(k) &^ banned
}

// subset returns the registers of its class that operand k accepts.
func (b *Builder) subset(k int) machine.Mask {
	o := &b.Operands[int(b.inst.First)+k]
	class := &b.Classes[b.Values[o.Value].Class]
	if o.Marks&ssa.Restricted == 0 {
		return class.All
	}
	accepted := class.All
	if source := b.Source.Operands(b.inst.Source)[k]; source.Constraint() == ir.InSet {
		accepted = class.Among(b.SetRegs(source.Set()))
	}
	if b.inst.Flags&ssa.Unsaved != 0 {
		accepted &^= class.Blocked(b.Saved())
	}
	return accepted
}
