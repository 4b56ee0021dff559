package isa

import (
	"errors"
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// rewrite gives the instructions their registers, and adds the edits.
func (a *adapter) rewrite(allocation *ir.Allocation) error {
	m := a.m
	m.pendingInstructions = m.pendingInstructions[:0]
	if slices.Contains(allocation.Unreached, true) {
		return errors.New("wazero lowered a block that can never run")
	}
	for _, x := range a.accesses {
		skipped := len(a.f.Defs(x.inst)) * int(x.mode&reads) // a use comes after the defs
		*x.field = a.regs.at(allocation.Places[a.f.FirstOperand(x.inst)+skipped+int(x.index)])
	}
	a.insertEdits(allocation)
	for e := range ir.Edge(a.f.NumEdges()) {
		if err := a.insertEdgeEdits(e, allocation.EditsOn(e)); err != nil {
			return err
		}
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

// insertEdits adds the edits that go before instructions, and the constants that run where they were defined.
// It reads the allocation's tables, since most instructions have neither and need not be touched.
func (a *adapter) insertEdits(allocation *ir.Allocation) {
	for k, first := range a.units {
		i := ir.Inst(k)
		a.emitEdits(allocation.EditsBefore(i))
		switch {
		case first == nil || allocation.Dropped[i]:
		case a.f.IsRemat(i):
			a.emitConstant(first, allocation.Defs(i)[0])
		case len(a.m.pendingInstructions) > 0:
			a.m.flushBefore(first)
		}
	}
}

func (a *adapter) insertEdgeEdits(e ir.Edge, edits []ir.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	a.emitEdits(edits)
	switch from, to := a.f.Ends(e); {
	case a.f.Site(e) == ir.BeforeLast:
		_, end := a.f.Insts(from)
		a.m.flushBefore(a.units[end-1])
	case a.f.Site(e) == ir.AtStart:
		a.m.flushBefore(a.starts[to].next)
	case a.detours[e] == noBlock:
		return errors.New("wazero left a critical edge unsplit")
	default:
		a.m.flushBefore(a.blocks[a.detours[e]].pos.end)
	}
	return nil
}

func (a *adapter) emitEdits(edits []ir.Edit) {
	for k := range edits {
		a.emitEdit(&edits[k])
	}
}

func (a *adapter) emitEdit(e *ir.Edit) {
	switch to, from := a.regs.at(e.To), a.regs.at(e.From); {
	case e.Op == ir.Remat:
		inst, _ := a.f.RematInst(e.Value)
		a.emitConstant(a.units[inst], e.To)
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
