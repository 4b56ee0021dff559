package ssa

import (
	"cmp"
	"slices"
	"sort"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/ir"
)

// A Mailbox is where every edge leaves the argument for a phi of a block that a sealed edge enters. The phi's own slot
// will not do: a sealed edge must write before its branch, when another edge may still need the phi's old value.
type Mailbox struct {
	Phi  Value
	Slot Value    // a value in memory, unless
	Reg  ir.Place // the last instruction of each sealed edge delivers the argument in this register
}

// endsSealing reports whether v is defined by an instruction with sealed edges.
func (p *Program) endsSealing(v Value) bool {
	def := p.Values[v].Def
	return def != AtEntry && def != AtExit && p.Insts[def].Flags&Sealing != 0
}

// DefinedBySealing reports whether the last instruction before the sealed edge e defines v.
func (p *Program) DefinedBySealing(v Value, e *cfg.Edge) bool {
	return e.Sealed && p.Values[v].Def == p.Starts[e.From+1]-1
}

// SurvivesUnwinding reports whether v stays in its register along e, since the last instruction before e defines it.
func (p *Program) SurvivesUnwinding(v Value, e *cfg.Edge) bool {
	info := &p.Values[v]
	_, end := p.Source.Insts(p.Blocks[e.From].Source)
	return e.Unwinds && info.Block == e.From && info.Def != AtEntry && p.Insts[info.Def].Source == end-1
}

// SealedError returns the error for a value that cannot cross e.
func (p *Program) SealedError(e *cfg.Edge, cause string) error {
	return p.Source.Errorf(p.Blocks[e.From].Source, p.Insts[p.Starts[e.From+1]-1].Source,
		"the edge to %s cannot be split, so %s", p.Source.BlockName(p.Blocks[e.To].Source), cause)
}

// MustBeDelivered is the cause for a value that is defined too late to be stored.
const MustBeDelivered = "a value defined here can cross it only as an argument, from a fixed register of its own " +
	"that is the same on each such edge"

func (p *Program) openMailboxes() error {
	p.Mail = p.Mail[:0]
	for _, phi := range p.Phis {
		if p.Blocks[p.Values[phi].Block].Landing {
			p.Mail = append(p.Mail, Mailbox{Phi: phi})
		}
	}
	slices.SortFunc(p.Mail, func(a, b Mailbox) int { return p.comparePhis(a, b.Phi) })
	for i := range p.Mail {
		if err := p.open(i); err != nil {
			return err
		}
	}
	for b := range p.Blocks {
		if last := p.Starts[b+1] - 1; last >= p.Starts[b] && p.Insts[last].Flags&Sealing != 0 {
			defs, _ := p.OperandsOf(&p.Insts[last])
			for _, def := range defs {
				p.Values[def.Value].Flags |= Indispensable
			}
		}
	}
	return nil
}

func (p *Program) comparePhis(box Mailbox, phi Value) int {
	return cmp.Or(cmp.Compare(p.Values[box.Phi].Block, p.Values[phi].Block), cmp.Compare(box.Phi, phi))
}

// MailboxOf returns the index in Mail of the mailbox for v, if v is a phi that has one.
func (p *Program) MailboxOf(v Value) (int, bool) {
	return sort.Find(len(p.Mail), func(i int) int { return -p.comparePhis(p.Mail[i], v) })
}

func (p *Program) open(i int) error {
	box := &p.Mail[i]
	block := p.Values[box.Phi].Block
	in, args, previous := p.In(block), p.ArgsOf(box.Phi), -1
	for k := range in {
		if !in[k].Sealed {
			continue
		}
		reg, ok := p.deliveredIn(args[k], &in[k])
		if !ok || previous >= 0 && reg != box.Reg {
			return p.SealedError(&in[k], MustBeDelivered)
		}
		if previous >= 0 && in[previous].From == in[k].From && args[previous] != args[k] {
			return p.SealedError(&in[k], "it must pass the same arguments as the other such edge to that block")
		}
		box.Reg, previous = reg, k
	}
	for j := i - 1; box.Reg != ir.Nowhere && j >= 0 && p.Values[p.Mail[j].Phi].Block == block; j-- {
		if p.Mail[j].Reg == box.Reg && !slices.Equal(args, p.ArgsOf(p.Mail[j].Phi)) {
			return p.SealedError(&in[previous], MustBeDelivered)
		}
	}
	box.Slot = Value(len(p.Values))
	slot := p.Values[box.Phi]
	slot.Same, slot.Block, slot.Def, slot.Reads, slot.Flags = box.Slot, cfg.Unreached, AtExit, 0, slot.Flags&IsRef|InMemory
	p.Values = append(p.Values, slot)
	return nil
}

// deliveredIn returns the register in which the last instruction before e defines v, if it defines v at all.
func (p *Program) deliveredIn(v Value, e *cfg.Edge) (reg ir.Place, ok bool) {
	if !p.DefinedBySealing(v, e) {
		return ir.Nowhere, true
	}
	in := &p.Insts[p.Values[v].Def]
	defs, _ := p.OperandsOf(in)
	k := slices.IndexFunc(defs, func(o Operand) bool { return o.Value == v })
	reg = p.Source.Defs(in.Source)[k].FixedPlace()
	return reg, reg.IsReg()
}
