package ssa

import "github.com/regalloc/regalloc/internal/machine"

// Bans are the registers of one list that an instruction takes for itself, by when it takes them.
type Bans struct {
	Uses, LateUses  machine.Mask // pinned
	Defs, EarlyDefs machine.Mask // pinned
	Clobbers        machine.Mask
}

// BansOf returns the registers of list that in takes.
func (p *Program) BansOf(in *Inst, list *machine.List) (bans Bans) {
	if in.Flags&IsCopy == 0 && p.Source.HasClobbers(in.Source) {
		bans.Clobbers = list.Blocked(p.Source.Clobbers(in.Source))
	}
	defs, uses := p.OperandsOf(in)
	bans.Defs, bans.EarlyDefs = pinnedIn(list, defs)
	bans.Uses, bans.LateUses = pinnedIn(list, uses)
	return bans
}

func pinnedIn(list *machine.List, operands []Operand) (all, timed machine.Mask) {
	for i := range operands {
		if o := &operands[i]; o.Pin.IsReg() {
			if all |= list.Overlaps[o.Pin.Reg()]; o.Marks&(Early|Late) != 0 {
				timed |= list.Overlaps[o.Pin.Reg()]
			}
		}
	}
	return all, timed
}

// Reading returns the registers closed to a value that the instruction reads from its own piece.
func (b *Bans) Reading() machine.Mask { return b.Uses | b.EarlyDefs }

// Across returns the registers closed to a value that must outlast the instruction.
func (b *Bans) Across() machine.Mask { return b.Uses | b.Defs | b.Clobbers }
