package avo

import (
	"fmt"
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
	fn     *avoir.Function
	values map[reg.ID]ir.Value
	ids    []reg.ID          // by value
	units  map[ir.Inst]*unit // but for the instructions that were made up
	blocks []block           // by ir.Block, in the order of the code
}

// A block is a run of units, of which only the last may branch and no label follows code.
type block []*unit

func describe(f *flow) (*description, error) {
	m, err := newMachine(f)
	if err != nil {
		return nil, err
	}
	d := &description{machine: m, fn: f.fn, values: map[reg.ID]ir.Value{}, units: map[ir.Inst]*unit{}}
	d.Reset(f.fn.Name)
	d.addValues(f)
	d.blocks = splitBlocks(f.units())
	labels := map[avoir.Label]ir.Block{}
	for _, units := range d.blocks {
		b := d.NewBlock()
		for _, u := range units {
			if label, ok := u.steps[0].node.(avoir.Label); ok {
				labels[label] = b
				d.NameBlock(b, string(label))
			}
		}
	}
	for b := range ir.Block(len(d.blocks)) {
		if d.Start(b); b == 0 {
			d.defineLiveIn(f.liveAtEntry())
		}
		if err := d.addBlock(b, labels); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// splitBlocks starts with an empty block, since nothing may jump to the entry.
func splitBlocks(units []*unit) []block {
	blocks, hasCode := []block{nil, nil}, false
	for _, u := range units {
		if u.steps[0].isLabel() && hasCode {
			blocks, hasCode = append(blocks, nil), false
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], u)
		if hasCode = hasCode || u.isCode(); u.endsBlock() {
			blocks, hasCode = append(blocks, nil), false
		}
	}
	return blocks
}

// addValues gives each register a value of the widest class that it is named or read at.
func (d *description) addValues(f *flow) {
	for _, s := range f.instructions {
		seen := s.reads.Clone()
		add(seen, s.inst.Registers()...)
		for id := range s.writes { // how much a write clears is no sign of how much is used
			seen.Add(id, reg.S8L.Mask())
		}
		for _, id := range sortedIDs(seen) {
			if v, known := d.values[id]; known {
				d.SetClass(v, max(d.Class(v), classOf(id, seen[id])))
			} else {
				d.values[id], d.ids = d.NewValue(classOf(id, seen[id])), append(d.ids, id)
			}
		}
	}
}

// defineLiveIn defines what is read before it is written: a physical register arrives, and a virtual one is garbage,
// which can be made anywhere for nothing.
func (d *description) defineLiveIn(live reg.MaskSet) {
	var arriving []ir.Operand
	var garbage []ir.Value
	for _, id := range sortedIDs(live) {
		if id.IsPhysical() {
			arriving = append(arriving, ir.Def(d.values[id]).Fixed(d.regs[id]))
		} else {
			garbage = append(garbage, d.values[id])
		}
	}
	d.Add("params", arriving...)
	for _, v := range garbage {
		undefined := d.NewValue(d.Class(v))
		d.MarkRemat(d.Add("undefined", ir.Def(undefined)), 0)
		d.Copy(v, undefined)
	}
}

// addBlock gives a block an edge for each exit of its last unit, and then the one that falls through.
func (d *description) addBlock(b ir.Block, labels map[avoir.Label]ir.Block) error {
	var last *unit
	for _, u := range d.blocks[b] {
		if u.isCode() {
			added, err := d.addUnit(u)
			if err != nil {
				return err
			}
			d.units[added], last = u, u
		}
	}
	if last == nil || !last.endsBlock() {
		d.Add("fallthrough")
	} else {
		for _, exit := range last.exits {
			d.AddEdge(b, labels[*exit.inst.TargetLabel()])
		}
	}
	if (last == nil || last.goesOn) && int(b)+1 < len(d.blocks) {
		d.AddEdge(b, b+1)
	}
	return nil
}

// addUnit gives each register of u at most one use and one def, which are tied.
func (d *description) addUnit(u *unit) (ir.Inst, error) {
	if to, from, ok := d.asCopy(u); ok {
		return d.Copy(to, from), nil
	}
	uses, defs := u.usesAndDefs()
	if err := d.refuseIfOverfull(u, slices.Concat(uses, defs)); err != nil {
		return 0, err
	}
	steps := u.instructions()
	writesEarly := len(steps) > 1 || len(steps) == 1 && needsDistinctRegisters(steps[0].inst)
	var operands []ir.Operand
	for _, id := range uses {
		operands = append(operands, d.constrain(ir.Use(d.values[id]), id, u))
	}
	for _, id := range defs {
		def := d.constrain(ir.Def(d.values[id]), id, u)
		if use := slices.Index(uses, id); use >= 0 {
			def = def.Tied(use)
		}
		if writesEarly {
			def = def.Early()
		}
		operands = append(operands, def)
	}
	added := d.Add(u.name(), operands...)
	if u.destroysAll() {
		clobbers := d.AllRegs().Minus(d.Saved())
		for _, id := range defs {
			if writesEarly && id.IsPhysical() { // its def destroys it already, and must outlast the clobbers
				clobbers = clobbers.Minus(target.SetOf(d.regs[id]))
			}
		}
		d.Clobber(added, clobbers)
	}
	return added, nil
}

// refuseIfOverfull says, in the generator's terms, why u cannot have all these in registers from start to end.
func (d *description) refuseIfOverfull(u *unit, ids []reg.ID) error {
	hasEVEX := u.has(func(s *step) bool { return isEVEX(s.inst) })
	counts := map[reg.Kind]int{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		room := len(d.ClassRegs(d.Class(d.values[id])))
		if !hasEVEX {
			room = min(room, limitNoEVEX)
		}
		if id.IsVirtual() || id.Index() < limitNoEVEX {
			counts[id.Kind()]++
		}
		if counts[id.Kind()] > room {
			return fmt.Errorf("%s needs more than %d values in registers at once, and would miss those that were spilled",
				u.name(), room)
		}
	}
	if u.destroysAll() && slices.ContainsFunc(ids, reg.ID.IsVirtual) && len(u.instructions()) > 1 {
		return fmt.Errorf("%s has virtual registers and a call, and no spill may go inside it", u.name())
	}
	return nil
}

func (d *description) constrain(o ir.Operand, id reg.ID, u *unit) ir.Operand {
	if id.IsPhysical() {
		return o.Fixed(d.regs[id])
	}
	limit := reg.Index(noLimit)
	for _, s := range u.instructions() {
		if s.touches(id) || reg.NewMaskSetFromRegisters(s.inst.Registers())[id] != 0 {
			limit = min(limit, limitOf(id, s.inst))
		}
	}
	switch limit {
	case limitABCD:
		return o.In(setABCD)
	case limitNoREX:
		return o.In(setNoREX)
	case limitNoEVEX:
		return o.In(setNoEVEX)
	default:
		return o
	}
}

var vectorMoves = strings.Fields("MOVO MOVOA MOVOU MOVAPS MOVAPD MOVUPS MOVUPD VMOVAPS VMOVAPD VMOVUPS VMOVUPD " +
	"VMOVDQA VMOVDQU VMOVDQA32 VMOVDQA64 VMOVDQU8 VMOVDQU16 VMOVDQU32 VMOVDQU64")

// asCopy recognises a move of the whole of one virtual register to the whole of another.
func (d *description) asCopy(u *unit) (to, from ir.Value, ok bool) {
	inst := u.steps[0].inst
	if len(u.steps) > 1 || u.endsBlock() || len(inst.Operands) != 2 {
		return 0, 0, false
	}
	var values []ir.Value
	for _, o := range inst.Operands {
		r, isVirtual := o.(reg.Virtual)
		if !isVirtual || r.Mask() != specs[d.Class(d.values[r.ID()])].Mask() {
			return 0, 0, false
		}
		values = append(values, d.values[r.ID()])
	}
	class := d.Class(values[0])
	isMove := class == classGP && inst.Opcode == "MOVQ" || slices.Contains(vectorMoves, inst.Opcode)
	return values[1], values[0], isMove && class == d.Class(values[1])
}
