package ssa

import (
	"cmp"
	"slices"
	"sort"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/ir"
)

// A PadSlot is where every edge leaves the argument for a phi of a landing pad. The phi's own slot will not do: a
// sealed edge must write before its branch, when another edge may still need the phi's old value.
type PadSlot struct {
	Phi  Value
	Slot Value    // a value in memory, unless
	Reg  ir.Place // the last instruction of each sealed edge delivers the argument in this register
}

// endsSealing reports whether v is defined by an instruction with sealed edges.
func (fn *Func) endsSealing(v Value) bool {
	def := fn.Values[v].Def
	return def != AtEntry && def != AtExit && fn.Insts[def].Flags&constraint.Sealing != 0
}

// DefinedLast reports whether the last instruction before e defines v.
func (fn *Func) DefinedLast(v Value, e *cfg.Edge) bool {
	info := &fn.Values[v]
	if info.Block != e.From || info.Def == AtEntry {
		return false
	}
	def := &fn.Insts[info.Def]
	return def.Source == fn.LastInst(e.From) && def.Flags&constraint.IsCopy == 0
}

// UndeliveredError returns the error for a value that is defined too late to be stored before the sealed edge e.
func (fn *Func) UndeliveredError(e *cfg.Edge) error {
	return fn.sealedError(e, "a value defined here can cross it only as an argument, from a fixed register of its own "+
		"that is the same on each such edge")
}

func (fn *Func) sealedError(e *cfg.Edge, cause string) error {
	return fn.Source.Errorf(fn.CFG.Blocks[e.From].Source, fn.LastInst(e.From),
		"the edge to %s cannot be split, so %s", fn.Source.BlockName(fn.CFG.Blocks[e.To].Source), cause)
}

// PadSlotOf returns the index in PadSlots of that for v, if v is a phi that has one.
func (fn *Func) PadSlotOf(v Value) (int, bool) {
	return sort.Find(len(fn.PadSlots), func(i int) int { return -fn.comparePhis(fn.PadSlots[i].Phi, v) })
}

func (fn *Func) comparePhis(a, b Value) int {
	return cmp.Or(cmp.Compare(fn.Values[a].Block, fn.Values[b].Block), cmp.Compare(a, b))
}

func (b *Builder) addPadSlots() error {
	fn := &b.fn
	fn.PadSlots = fn.PadSlots[:0]
	for _, phi := range fn.Phis {
		if fn.CFG.Blocks[fn.Values[phi].Block].LandingPad {
			fn.PadSlots = append(fn.PadSlots, PadSlot{Phi: phi})
		}
	}
	slices.SortFunc(fn.PadSlots, func(a, b PadSlot) int { return fn.comparePhis(a.Phi, b.Phi) })
	for i := range fn.PadSlots {
		if err := b.openPadSlot(i); err != nil {
			return err
		}
	}
	for block := range fn.CFG.Blocks {
		last := fn.Starts[block+1] - 1
		if last < fn.Starts[block] || fn.Insts[last].Flags&(constraint.Sealing|constraint.Sending) == 0 {
			continue
		}
		for _, def := range fn.Operands[fn.Insts[last].First:fn.Insts[last].FirstUse()] {
			fn.Values[def].Flags |= Delivered
		}
	}
	return nil
}

func (b *Builder) openPadSlot(i int) error {
	fn := &b.fn
	pad := &fn.PadSlots[i]
	block := fn.Values[pad.Phi].Block
	in, args := fn.CFG.In(block), fn.ArgsOf(pad.Phi)
	previous := -1
	for k := range in {
		if !in[k].Sealed {
			continue
		}
		reg, ok := fn.deliveredIn(args[k], &in[k])
		if !ok || previous >= 0 && reg != pad.Reg {
			return fn.UndeliveredError(&in[k])
		}
		if previous >= 0 && in[previous].From == in[k].From && args[previous] != args[k] {
			return fn.sealedError(&in[k], "it must pass the same arguments as the other such edge to that block")
		}
		pad.Reg, previous = reg, k
	}
	for k := 0; pad.Reg != ir.Nowhere && k < len(in); k++ {
		if !in[k].Sealed && fn.Source.IsUnsplittable(in[k].Source) {
			return fn.sealedError(&in[k], "it cannot bring its argument in the register that another such edge delivers")
		}
	}
	for j := i - 1; pad.Reg != ir.Nowhere && j >= 0 && fn.Values[fn.PadSlots[j].Phi].Block == block; j-- {
		if fn.PadSlots[j].Reg == pad.Reg && !slices.Equal(args, fn.ArgsOf(fn.PadSlots[j].Phi)) {
			return fn.UndeliveredError(&in[previous])
		}
	}
	pad.Slot = b.newValue(fn.Values[pad.Phi].Name, cfg.Unreached, AtExit)
	fn.Values[pad.Slot].Flags |= InMemory
	if pad.Reg != ir.Nowhere {
		fn.Values[pad.Phi].Flags |= Delivered
	}
	return nil
}

// deliveredIn returns the register in which the last instruction before e defines v, if it defines v at all.
func (fn *Func) deliveredIn(v Value, e *cfg.Edge) (reg ir.Place, ok bool) {
	if !fn.DefinedLast(v, e) {
		return ir.Nowhere, true
	}
	in := &fn.Insts[fn.Values[v].Def]
	k := slices.Index(fn.Operands[in.First:in.FirstUse()], v)
	reg = fn.Source.Defs(in.Source)[k].FixedPlace()
	return reg, reg.IsReg()
}
