package avo

import (
	"errors"
	"fmt"
	"slices"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A rewriter makes the allocated function's nodes.
type rewriter struct {
	*description
	result         *ir.Allocation
	labels         []avoir.Label
	slots          operand.Mem
	nodes, detours []avoir.Node
	endOfCode      int // in nodes
	borrowsBP      bool
	err            error
}

func rewrite(d *description, result *ir.Allocation) (*avoir.Function, error) {
	w := rewriter{description: d, result: result, labels: d.fn.Labels()}
	fn := *d.fn
	if result.Frame > 0 {
		fn.AllocLocal(-fn.LocalSize & 7)
		w.slots = fn.AllocLocal(result.Frame)
	}
	for b := range ir.Block(d.NumBlocks()) {
		if !result.Unreached[b] {
			w.block(b)
		} else {
			w.keepComments(b)
		}
	}
	if w.err != nil {
		return nil, w.err
	}
	fn.Nodes = slices.Insert(w.nodes, w.endOfCode, w.detours...)
	if fn.LocalSize == 0 && w.borrowsBP { // the assembler saves BP only if there is a frame
		fn.AllocLocal(8)
	}
	if grown := fn.LocalSize - d.fn.LocalSize; grown > 0 {
		if err := canGrowFrame(d.fn); err != nil {
			return nil, fmt.Errorf("it needs %d bytes to spill registers to, but %w", grown, err)
		}
	}
	return &fn, finishFrame(&fn, d.fn)
}

func (w *rewriter) block(b ir.Block) {
	rest := w.blocks[b]
	// copyNotes copies the labels and comments that come before a unit, or all of them for nil.
	copyNotes := func(before *unit) {
		for ; len(rest) > 0 && rest[0] != before; rest = rest[1:] {
			if !rest[0].isCode() {
				w.nodes = append(w.nodes, rest[0].steps[0].node)
			}
		}
	}
	first, _ := w.Insts(b)
	copyNotes(w.units[first])
	for step := range w.result.Block(b) {
		if step.IsEdit() {
			w.nodes = w.appendEdits(w.nodes, step.Edit)
		} else if u := w.units[step.Inst]; u != nil {
			copyNotes(u)
			w.appendUnit(u, step)
		}
	}
	copyNotes(nil)
	w.addDetours(b)
}

// keepComments is for a block that cannot run. One of them may be the #endif of an earlier function's #ifdef.
func (w *rewriter) keepComments(b ir.Block) {
	for _, u := range w.blocks[b] {
		if !u.isCode() && !u.steps[0].isLabel() {
			w.nodes = append(w.nodes, u.steps[0].node)
		}
	}
}

// addDetours puts the edits of a branch that is taken after the function's end, and those of falling through in line.
func (w *rewriter) addDetours(b ir.Block) {
	var exits []*step
	if _, end := w.Insts(b); w.units[end-1] != nil {
		exits = w.units[end-1].exits
	}
	first, end := w.Edges(b)
	for e := first; e < end; e++ {
		if edits := w.result.Detour(e); int(e-first) >= len(exits) {
			w.nodes = w.appendEdits(w.nodes, edits...)
		} else if len(edits) > 0 {
			label := avoir.Label(fmt.Sprint("regalloc_edge", e))
			for slices.Contains(w.labels, label) {
				label += "_"
			}
			branch := exits[e-first].inst
			jump, err := x86.JMP(branch.Operands[0])
			w.detours, w.err = append(w.appendEdits(append(w.detours, label), edits...), jump), errors.Join(w.err, err)
			branch.Operands[0] = operand.LabelRef(label)
		}
	}
}

// appendEdits leaves out remats, which only make garbage.
func (w *rewriter) appendEdits(nodes []avoir.Node, edits ...ir.Edit) []avoir.Node {
	for _, e := range edits {
		if e.Op == ir.Move {
			move, err := w.move(e.Class, w.operand(e.From, e.Class), w.operand(e.To, e.Class))
			nodes, w.err = append(nodes, move), errors.Join(w.err, err)
			w.borrowsBP = w.borrowsBP || !e.To.IsStack() && w.physical[e.To.Reg()] == reg.RBP.ID()
		}
	}
	return nodes
}

func (w *rewriter) operand(p ir.Place, class target.Class) operand.Op {
	if p.IsStack() {
		return w.slots.Offset(p.Offset())
	}
	return reg.LookupID(w.physical[p.Reg()], specs[class])
}

func (w *rewriter) appendUnit(u *unit, placed ir.Step) {
	chosen := reg.NewEmptyAllocation()
	for k, place := range slices.Concat(placed.Defs, placed.Uses) {
		id := w.ids[w.Operands(placed.Inst)[k].Value]
		chosen[id] = w.physical[place.Reg()]
		w.borrowsBP = w.borrowsBP || id.IsVirtual() && chosen[id] == reg.RBP.ID()
	}
	for _, s := range u.steps {
		if w.nodes = append(w.nodes, s.node); s.inst == nil {
			continue
		}
		for _, r := range s.inst.Registers() { // the inputs of XORQ x, x and its like can be any one register
			if _, isChosen := chosen[r.ID()]; !isChosen && r.ID().IsVirtual() {
				chosen[r.ID()] = w.physical[w.ClassRegs(classOf(r.ID(), r.Mask()))[0]]
			}
		}
		bind(s.inst, chosen)
	}
	w.endOfCode = len(w.nodes)
}

func bind(inst *avoir.Instruction, allocation reg.Allocation) {
	for _, list := range [][]operand.Op{inst.Operands, inst.Inputs, inst.Outputs} {
		for k, o := range list {
			list[k] = operand.ApplyAllocation(o, allocation)
		}
	}
}
