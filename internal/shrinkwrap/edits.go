package shrinkwrap

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// noteEdits records the saves and restores at the border of the region, which is that of reg.
func (w *Wrapper) noteEdits(reg target.Reg) {
	w.slots[reg] = ir.Nowhere
	for i := range w.region.stretches {
		s := &w.region.stretches[i]
		saves, restores := w.region.edits(s)
		if !saves && !restores {
			continue
		}
		site := &w.inBlocks[s.block()]
		if s.edge != noEdge {
			site = &w.onEdges[s.edge]
		}
		if saves {
			site.saves.Add(reg)
		}
		if restores {
			site.restores.Add(reg)
		}
		s.jump = 0 // the next register finds it paid for
		if w.slots[reg] == ir.Nowhere {
			class, _ := w.machine.WidestClass(reg)
			w.slots[reg] = machine.ReserveSlot(&w.out.Frame, w.machine.ClassSize(class))
		}
	}
}

// insertEdits lays out all edits again, with the saves first in their stretch and the restores last.
func (w *Wrapper) insertEdits() {
	a, f := w.out, w.out.Func
	w.unwrapped, a.Edits = append(w.unwrapped[:0], a.Edits...), a.Edits[:0]
	for b := range ir.Block(f.NumBlocks()) {
		for i, end := f.Insts(b); i < end; i++ {
			var here wrapping
			if i == saveSite(f, b) {
				here.saves = w.inBlocks[b].saves
			}
			if i == end-1 {
				here.restores = w.inBlocks[b].restores
			}
			w.rewrite(&a.Before[i], &here)
		}
		for e, end := f.Edges(b); e < end; e++ {
			w.rewrite(&a.OnEdge[e], &w.onEdges[e])
		}
	}
}

func (w *Wrapper) rewrite(site *ir.Span, with *wrapping) {
	if site.Len() == 0 && with.saves.IsEmpty() && with.restores.IsEmpty() {
		*site = ir.Span{}
		return
	}
	a := w.out
	start := len(a.Edits)
	for reg := range with.saves.All() {
		w.addEdit(ir.Save, reg, ir.RegPlace(reg), w.slots[reg])
	}
	a.Edits = append(a.Edits, w.unwrapped[site.Start:site.End]...)
	for reg := range with.restores.All() {
		w.addEdit(ir.Restore, reg, w.slots[reg], ir.RegPlace(reg))
	}
	*site = ir.Span{Start: int32(start), End: int32(len(a.Edits))}
}

func (w *Wrapper) addEdit(role ir.EditRole, reg target.Reg, from, to ir.Place) {
	class, _ := w.machine.WidestClass(reg)
	w.out.Edits = append(w.out.Edits, ir.Edit{Op: ir.Move, Class: class, Role: role, From: from, To: to, Value: -1})
}
