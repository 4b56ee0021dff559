package avo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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
	labels         map[avoir.Label]*avoir.Instruction
	slots          operand.Mem
	nodes, detours []avoir.Node
	err            error
}

func rewrite(fn *avoir.Function, d *description, result *ir.Allocation) error {
	w := rewriter{description: d, result: result, labels: fn.LabelTarget}
	if result.Frame > 0 {
		if err := canSpill(fn); err != nil {
			return fmt.Errorf("it needs %d bytes to spill registers to, but %w", result.Frame, err)
		}
		fn.AllocLocal(-fn.LocalSize & 7)
		w.slots = fn.AllocLocal(result.Frame)
	}
	for b := range ir.Block(d.NumBlocks()) {
		if !result.Unreached[b] {
			w.block(b)
		}
	}
	w.nodes = append(w.nodes, w.detours...)
	fn.Nodes, fn.LabelTarget = w.nodes, nil
	return w.err
}

func canSpill(fn *avoir.Function) error {
	if fn.Attributes.NOFRAME() {
		return errors.New("a NOFRAME function has no frame: remove that attribute, or keep fewer values live")
	}
	isSP := func(r reg.Register) bool { return r.ID() == reg.RSP.ID() }
	for _, inst := range fn.Instructions() {
		pushes := slices.Contains(strings.Fields("PUSHQ PUSHW POPQ POPW"), inst.Opcode)
		if pushes || slices.ContainsFunc(inst.OutputRegisters(), isSP) {
			return fmt.Errorf("its %s moves the stack pointer, and the frame with it", inst.Opcode)
		}
	}
	return nil
}

func (w *rewriter) block(b ir.Block) {
	rest := w.blocks[b]
	// copyNotes copies the labels and comments that come before an instruction, or all of them for nil.
	copyNotes := func(before *avoir.Instruction) {
		for ; len(rest) > 0 && rest[0] != avoir.Node(before); rest = rest[1:] {
			if _, isInst := rest[0].(*avoir.Instruction); !isInst {
				w.nodes = append(w.nodes, rest[0])
			}
		}
	}
	first, _ := w.Insts(b)
	copyNotes(w.insts[first])
	for step := range w.result.Block(b) {
		if step.IsEdit() {
			w.nodes = w.appendEdits(w.nodes, step.Edit)
		} else if inst := w.insts[step.Inst]; inst != nil {
			copyNotes(inst)
			w.bind(inst, step)
			w.nodes = append(w.nodes, inst)
		}
	}
	copyNotes(nil)
	w.addDetours(b)
}

// addDetours puts the edits of a branch that is taken after the function's end, and those of falling through in line.
func (w *rewriter) addDetours(b ir.Block) {
	_, end := w.Insts(b)
	first, endEdge := w.Edges(b)
	for e := first; e < endEdge; e++ {
		edits, branch := w.result.Detour(e), w.insts[end-1]
		if e > first || branch == nil {
			w.nodes = w.appendEdits(w.nodes, edits...)
		} else if len(edits) > 0 {
			label := avoir.Label(fmt.Sprint("regalloc_edge", e))
			for w.labels[label] != nil {
				label += "_"
			}
			jump, err := x86.JMP(branch.Operands[0])
			w.detours, w.err = append(w.appendEdits(append(w.detours, label), edits...), jump), errors.Join(w.err, err)
			branch.Operands = []operand.Op{operand.LabelRef(label)}
		}
	}
}

// appendEdits leaves out remats, which only make garbage.
func (w *rewriter) appendEdits(nodes []avoir.Node, edits ...ir.Edit) []avoir.Node {
	for _, e := range edits {
		if e.Op == ir.Move {
			move, err := w.move(e.Class, w.operand(e.From, e.Class), w.operand(e.To, e.Class))
			nodes, w.err = append(nodes, move), errors.Join(w.err, err)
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

func (w *rewriter) bind(inst *avoir.Instruction, step ir.Step) {
	chosen := reg.NewEmptyAllocation()
	for _, r := range inst.Registers() { // the inputs of XORQ x, x and its like can be any one register
		if r.ID().IsVirtual() {
			chosen[r.ID()] = w.physical[w.ClassRegs(classOf(r))[0]]
		}
	}
	for k, place := range slices.Concat(step.Defs, step.Uses) {
		chosen[w.ids[w.Operands(step.Inst)[k].Value]] = w.physical[place.Reg()]
	}
	for _, list := range []*[]operand.Op{&inst.Operands, &inst.Inputs, &inst.Outputs} {
		*list = slices.Clone(*list) // a generator may pass one slice to several instructions
		for k, o := range *list {
			(*list)[k] = operand.ApplyAllocation(o, chosen)
		}
	}
}
