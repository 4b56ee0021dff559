package isa

import (
	"errors"

	"github.com/regalloc/regalloc/ir"
)

// rewrite gives the instructions their registers, and adds the edits.
func (a *adapter) rewrite(allocation *ir.Allocation) error {
	m := a.m
	m.pendingInstructions = m.pendingInstructions[:0]
	for b := range ir.Block(a.f.NumBlocks()) {
		if allocation.Unreached[b] {
			return errors.New("wazero lowered a block that can never run")
		}
		a.rewriteBlock(allocation, b)
	}
	for e, detour := range a.detours {
		edits := allocation.Detour(ir.Edge(e))
		if len(edits) == 0 {
			continue
		}
		if detour == noBlock {
			return errors.New("wazero left a critical edge unsplit")
		}
		for _, edit := range edits {
			a.emitEdit(edit)
		}
		m.flushBefore(a.blocks[detour].pos.end)
	}
	for _, i := range a.packed {
		i.repack()
	}
	a.layOut()
	a.linkTraps(m.orderedSSABlockLabelPos[len(m.orderedSSABlockLabelPos)-1].end)

	const stackAlignment = 16
	m.spillSlotSize = int64(allocation.Frame+stackAlignment-1) &^ (stackAlignment - 1)
	for r := range allocation.Saved.All() {
		m.clobberedRegs = append(m.clobberedRegs, a.regs.theirs[r])
	}
	return nil
}

func (a *adapter) rewriteBlock(allocation *ir.Allocation, b ir.Block) {
	for step := range allocation.Block(b) {
		if step.IsEdit() {
			a.emitEdit(step.Edit)
			continue
		}
		u := &a.units[step.Inst]
		switch {
		case u.first == nil:
		case a.f.IsRemat(step.Inst):
			a.emitConstant(u.first, step.Defs[0])
		default:
			a.m.flushBefore(u.first)
			for _, x := range a.accesses[u.accesses.Start:u.accesses.End] {
				if x.mode&fixed != 0 {
					continue
				}
				places := step.Defs
				if x.mode&reads != 0 {
					places = step.Uses
				}
				*x.field = a.regs.at(places[x.index])
			}
		}
	}
}

func (a *adapter) emitEdit(e ir.Edit) {
	switch to, from := a.regs.at(e.To), a.regs.at(e.From); {
	case e.Op == ir.Remat:
		inst, _ := a.f.RematInst(e.Value)
		a.emitConstant(a.units[inst].first, e.To)
	case e.Op == ir.Swap:
		a.m.emitSwap(to, from)
	case e.From.IsStack():
		a.m.emitLoad(to, e.From.Offset())
	case e.To.IsStack():
		a.m.emitStore(e.To.Offset(), from)
	default:
		a.m.emitMove(to, from)
	}
}

func (a *adapter) emitConstant(original *instruction, to ir.Place) {
	i := a.m.allocateInstr()
	*i = *original
	*i.destination() = a.regs.at(to)
	i.spareFlags()
	a.m.insert(i)
}
