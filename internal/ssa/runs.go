package ssa

import (
	"math"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A runLink holds the values that some instruction wants in the registers before and after a value's.
type runLink struct{ before, after Value }

// separateRuns gives an instruction in a loop its own copies of the values that it wants in a run, if an earlier one
// wants them beside other neighbours. Each copy is a phi of the loop's header, so it is made once, on the way in.
func (b *Builder) separateRuns() {
	fn := &b.fn
	b.links = b.links[:0]
	for block := range cfg.BlockID(len(fn.CFG.Blocks)) {
		for id := fn.Starts[block]; id < fn.Starts[block+1]; id++ {
			in := &fn.Insts[id]
			if in.Flags&constraint.Constrained == 0 || len(in.Relations(fn.Source)) == 0 {
				continue
			}
			b.meter.Tick(len(in.Relations(fn.Source)))
			if b.contradictsRuns(in) {
				b.copyRun(block, id)
			}
			b.linkRuns(in)
		}
	}
}

func (b *Builder) valuesOf(in *constraint.Inst, r ir.Related) (first, second Value) {
	fn := &b.fn
	clear(mem.Extend(&b.links, len(fn.Values)-len(b.links)))
	operands := fn.Operands[in.First:]
	return fn.Values[operands[r.First]].Canonical, fn.Values[operands[r.Second]].Canonical
}

// isOneToOne reports whether r leaves the second operand at most one register for each of the first's.
func (b *Builder) isOneToOne(r target.Relation, first, second Value) bool {
	m := b.fn.Machine
	for _, x := range m.Classes[b.fn.Values[first].Class].Regs {
		allowed := 0
		b.meter.Tick(len(m.Classes[b.fn.Values[second].Class].Regs))
		for _, y := range m.Classes[b.fn.Values[second].Class].Regs {
			allowed += mem.Bit(!math.IsInf(m.RelationCost(r, x, y), 1))
		}
		if allowed > 1 {
			return false
		}
	}
	return true
}

func (b *Builder) contradictsRuns(in *constraint.Inst) bool {
	for _, r := range in.Relations(b.fn.Source) {
		first, second := b.valuesOf(in, r)
		after, before := b.links[first].after, b.links[second].before
		if (after != None && after != second || before != None && before != first || b.links[second].after == first) &&
			b.isOneToOne(r.Relation, first, second) {
			return true
		}
	}
	return false
}

func (b *Builder) linkRuns(in *constraint.Inst) {
	for _, r := range in.Relations(b.fn.Source) {
		if first, second := b.valuesOf(in, r); b.links[first].after == None && b.links[second].before == None {
			b.links[first].after, b.links[second].before = second, first
		}
	}
}

func (b *Builder) copyRun(block cfg.BlockID, id InstID) {
	fn, firstCopy := &b.fn, Value(len(b.fn.Values))
	in := &fn.Insts[id]
	for _, r := range in.Relations(fn.Source) {
		for _, k := range [...]int{r.First, r.Second} {
			operand := &fn.Operands[int(in.First)+k]
			v := fn.Values[*operand].Canonical
			if k < int(in.Defs) || v >= firstCopy || fn.Values[v].Flags != 0 {
				continue
			}
			if header := b.loopWithout(block, v); header != cfg.Unreached {
				*operand = b.copyAt(header, v)
				b.addRead(*operand, block, id)
				fn.Values[*operand].LastUse = id
			}
		}
	}
}

// dominatorsClimbed bounds the search for a loop's header. More would find it from deeper in a long loop.
const dominatorsClimbed = 32

// loopWithout returns the header of the innermost loop around the block, if that comes after the def of v.
func (b *Builder) loopWithout(block cfg.BlockID, v Value) cfg.BlockID {
	g := &b.fn.CFG
	for header, climbed := block, 0; header > b.fn.Values[v].Block && climbed < dominatorsClimbed; climbed++ {
		if in := g.In(header); in[len(in)-1].From >= block && !g.Blocks[header].LandingPad {
			return header
		}
		header = g.Tree[header].Parent
	}
	return cfg.Unreached
}

func (b *Builder) copyAt(header cfg.BlockID, v Value) Value {
	fn := &b.fn
	phi := b.newPhi(fn.Values[v].Name, header)
	b.addArgs(phi)
	fn.Phis = append(fn.Phis, phi)
	for k, edge := range fn.CFG.In(header) {
		fn.ArgsOf(phi)[k] = v
		if fn.CFG.Dominates(header, edge.From) {
			fn.ArgsOf(phi)[k] = phi
		}
	}
	return phi
}
