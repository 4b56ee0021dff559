package avo

import (
	"maps"
	"slices"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A description is an avo function in the allocator's terms, with the way back.
type description struct {
	ir.Func
	*machine
	values map[reg.ID]ir.Value
	ids    []reg.ID                       // by value
	insts  map[ir.Inst]*avoir.Instruction // but for those that were made up
	blocks []block                        // by ir.Block, in the order of the code
}

// A block is a run of nodes, of which only the last may branch and no label follows an instruction.
type block []avoir.Node

func describe(fn *avoir.Function, m *machine) *description {
	d := &description{machine: m, values: map[reg.ID]ir.Value{}, insts: map[ir.Inst]*avoir.Instruction{}}
	d.Reset(fn.Name)
	d.addValues(fn)
	d.blocks = splitBlocks(fn.Nodes)
	labels := map[avoir.Label]ir.Block{}
	for _, nodes := range d.blocks {
		b := d.NewBlock()
		for _, node := range nodes {
			if label, ok := node.(avoir.Label); ok {
				labels[label] = b
				d.NameBlock(b, string(label))
			}
		}
	}
	for b, nodes := range d.blocks {
		if d.Start(ir.Block(b)); b == 0 {
			d.defineLiveIn(fn.Instructions()[0].LiveIn)
		}
		d.addBlock(ir.Block(b), nodes, labels)
	}
	return d
}

// splitBlocks starts with an empty block, since nothing may jump to the entry.
func splitBlocks(nodes []avoir.Node) []block {
	blocks, hasCode := []block{nil, nil}, false
	for _, node := range nodes {
		if _, isLabel := node.(avoir.Label); isLabel && hasCode {
			blocks, hasCode = append(blocks, nil), false
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], node)
		if inst, ok := node.(*avoir.Instruction); ok {
			if hasCode = !endsBlock(inst); !hasCode {
				blocks = append(blocks, nil)
			}
		}
	}
	return blocks
}

func endsBlock(inst *avoir.Instruction) bool { return inst.IsBranch || inst.IsTerminal }

// addValues gives each register a value of the widest class that it is seen at.
func (d *description) addValues(fn *avoir.Function) {
	for _, inst := range fn.Instructions() {
		// An output that completeEffects widened is no sign of the width that is used.
		isWidened := func(r reg.Register) bool { return r.Mask() == reg.S512.Mask() }
		implicit := slices.DeleteFunc(inst.OutputRegisters(), isWidened)
		for _, r := range slices.Concat(inst.Registers(), inst.InputRegisters(), implicit) {
			if v, known := d.values[r.ID()]; !known && isAllocatable(r) {
				d.values[r.ID()], d.ids = d.NewValue(classOf(r)), append(d.ids, r.ID())
			} else if known {
				d.SetClass(v, max(d.Class(v), classOf(r)))
			}
		}
	}
}

// defineLiveIn defines what is read before it is written: a physical register arrives, and a virtual one is garbage,
// which can be made anywhere for nothing.
func (d *description) defineLiveIn(live reg.MaskSet) {
	var arriving []ir.Operand
	var garbage []ir.Value
	for _, id := range slices.Sorted(maps.Keys(live)) {
		if v, ok := d.values[id]; ok && id.IsPhysical() {
			arriving = append(arriving, ir.Def(v).Fixed(d.regs[id]))
		} else if ok {
			garbage = append(garbage, v)
		}
	}
	d.Add("params", arriving...)
	for _, v := range garbage {
		undefined := d.NewValue(d.Class(v))
		d.MarkRemat(d.Add("undefined", ir.Def(undefined)), 0)
		d.Copy(v, undefined)
	}
}

func (d *description) addBlock(b ir.Block, nodes block, labels map[avoir.Label]ir.Block) {
	var last *avoir.Instruction
	for _, node := range nodes {
		if inst, ok := node.(*avoir.Instruction); ok {
			d.insts[d.addInst(inst)], last = inst, inst
		}
	}
	if last == nil || !endsBlock(last) {
		d.Add("fallthrough")
	} else if last.IsBranch {
		d.AddEdge(b, labels[*last.TargetLabel()])
	}
	if (last == nil || !last.IsTerminal && !last.IsUnconditionalBranch()) && int(b)+1 < len(d.blocks) {
		d.AddEdge(b, b+1)
	}
}

// addInst gives each register of inst at most one use and one def, which are tied.
func (d *description) addInst(inst *avoir.Instruction) ir.Inst {
	if to, from, ok := d.asCopy(inst); ok {
		return d.Copy(to, from)
	}
	read := reg.NewMaskSetFromRegisters(inst.InputRegisters())
	written := reg.NewMaskSetFromRegisters(inst.OutputRegisters())
	for id, mask := range written {
		if kept := inst.LiveOut[id] &^ mask; kept != 0 { // a partial write passes the rest on
			read.Add(id, kept)
		}
	}
	isOther := func(id reg.ID) bool { _, ok := d.values[id]; return !ok }
	uses := slices.DeleteFunc(slices.Sorted(maps.Keys(read)), isOther)
	var operands []ir.Operand
	for _, id := range uses {
		operands = append(operands, d.constrain(ir.Use(d.values[id]), id, inst))
	}
	for _, id := range slices.DeleteFunc(slices.Sorted(maps.Keys(written)), isOther) {
		def := d.constrain(ir.Def(d.values[id]), id, inst)
		if use := slices.Index(uses, id); use >= 0 {
			def = def.Tied(use)
		}
		if isGather(inst) { // it faults if two of its registers are one, even with equal contents
			def = def.Early()
		}
		operands = append(operands, def)
	}
	added := d.Add(inst.Opcode, operands...)
	if inst.Opcode == "CALL" {
		d.Clobber(added, d.AllRegs().Minus(d.Saved()))
	}
	return added
}

func (d *description) constrain(o ir.Operand, id reg.ID, inst *avoir.Instruction) ir.Operand {
	var hasHighByte, isByte bool
	for _, r := range inst.Registers() {
		hasHighByte = hasHighByte || r.Mask() == reg.S8H.Mask()
		isByte = isByte || r.ID() == id && r.Size() == 1
	}
	isEVEX := slices.ContainsFunc(inst.ISA, func(isa string) bool { return strings.HasPrefix(isa, "AVX512") })
	switch {
	case id.IsPhysical():
		return o.Fixed(d.regs[id])
	case id.Kind() == reg.KindGP && hasHighByte && isByte:
		return o.In(setABCD)
	case id.Kind() == reg.KindGP && hasHighByte:
		return o.In(setNoREX)
	case id.Kind() == reg.KindVector && !isEVEX:
		return o.In(setNoEVEX)
	default:
		return o
	}
}

var vectorMoves = strings.Fields("MOVO MOVOA MOVOU MOVAPS MOVAPD MOVUPS MOVUPD VMOVAPS VMOVAPD VMOVUPS VMOVUPD " +
	"VMOVDQA VMOVDQU VMOVDQA32 VMOVDQA64 VMOVDQU8 VMOVDQU16 VMOVDQU32 VMOVDQU64")

// asCopy recognises a move of the whole of one virtual register to the whole of another.
func (d *description) asCopy(inst *avoir.Instruction) (to, from ir.Value, ok bool) {
	var values []ir.Value
	var class target.Class
	for _, o := range inst.Operands {
		r, isVirtual := o.(reg.Virtual)
		if !isVirtual || r.Mask() != specs[d.Class(d.values[r.ID()])].Mask() || values != nil && classOf(r) != class {
			return 0, 0, false
		}
		values, class = append(values, d.values[r.ID()]), classOf(r)
	}
	if len(values) != 2 || (class != classGP || inst.Opcode != "MOVQ") && !slices.Contains(vectorMoves, inst.Opcode) {
		return 0, 0, false
	}
	return values[1], values[0], true
}
