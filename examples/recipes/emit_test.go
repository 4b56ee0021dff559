package recipes

import (
	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

// The spill area is followed by two tables with a word for each register: one of scratch slots, and one for the
// callee-saved registers.
const tableSize = word * numRegisters

func (f *function) scratchSlot(r target.Reg) ir.Place {
	return ir.StackPlace(ir.Spill, f.result.Frame+word*int(r))
}

func (f *function) savedSlot(r target.Reg) ir.Place {
	return ir.StackPlace(ir.Spill, f.scratchSlot(r).Offset()+tableSize)
}

// compile allocates and emits the function, and returns a way to call it.
func (f *function) compile() func(args ...int64) int64 {
	a := f.rt.a
	allocator := regalloc.New(a.Target)
	allocator.Options = f.options
	result, err := allocator.Allocate(f.rt.Context(), &f.Func, f.level)
	f.rt.must(err)
	f.rt.Log(text.Listing(a.Target, &result.Allocation, nil))
	f.result = result
	for range f.NumBlocks() {
		f.labels = append(f.labels, a.NewLabel())
	}

	entry, spill := f.rt.here(), -result.Frame-2*tableSize
	a.Areas = map[ir.Area]int{ir.Incoming: 2 * word, ir.Spill: spill, ir.Outgoing: spill - f.OutgoingSize(a.Target)}
	a.Prologue(-a.Areas[ir.Outgoing]) // no callee here needs the stack to be aligned
	for r := range result.Saved.All() {
		a.Move(target.GPR, f.savedSlot(r), ir.RegPlace(r))
	}
	for b, label := range f.labels {
		a.Bind(label)
		for step := range result.Block(ir.Block(b)) {
			if step.IsEdit() {
				f.edits(step.Edit)
			} else {
				f.emitters[step.Inst](step)
			}
		}
	}
	for _, emit := range f.later {
		emit()
	}
	return f.rt.load(entry)
}

func (f *function) edits(edits ...ir.Edit) {
	for _, e := range edits {
		if e.Op == ir.Move {
			f.rt.a.Move(e.Class, e.To, e.From)
			continue
		}
		i, _ := f.RematInst(e.Value) // the target has no swap
		f.emitters[i](ir.Step{Inst: i, Defs: []ir.Place{e.To}})
	}
}

func (f *function) follow(e ir.Edge) {
	_, to := f.Ends(e)
	f.edits(f.result.Detour(e)...)
	f.rt.a.Jump(f.labels[to])
}

// outOfLine returns the label of code that is emitted after all the blocks.
func (f *function) outOfLine(emit func()) amd64.Label {
	label := f.rt.a.NewLabel()
	f.later = append(f.later, func() {
		f.rt.a.Bind(label)
		emit()
	})
	return label
}

func (f *function) epilogue() {
	for r := range f.result.Saved.All() {
		f.rt.a.Move(target.GPR, ir.RegPlace(r), f.savedSlot(r))
	}
	f.rt.a.Leave()
}
