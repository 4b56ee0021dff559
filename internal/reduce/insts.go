package reduce

import (
	"slices"

	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

func eachInst(d *draft.Func, visit func(*draft.Inst)) {
	for _, block := range d.Blocks {
		for k := range block.Insts {
			visit(&block.Insts[k])
		}
	}
}

// dropInsts leaves each block at least one instruction.
func dropInsts(d *draft.Func, chosen func() bool) {
	for b, block := range d.Blocks {
		left := len(block.Insts)
		d.Blocks[b].Insts = without(block.Insts, func(int) bool {
			if left == 1 || !chosen() {
				return false
			}
			left--
			return true
		})
	}
}

func dropOperands(d *draft.Func, chosen func() bool) {
	eachInst(d, func(in *draft.Inst) {
		for k := len(in.Defs) + len(in.Uses) - 1; k >= 0 && in.Opcode != "copy"; k-- {
			if chosen() {
				removeOperand(in, k)
			}
		}
	})
}

// removeOperand removes operand k with its ties and relations, and renumbers the others'.
func removeOperand(in *draft.Inst, k int) {
	renumber := func(index, removed int) int {
		if index > removed {
			return index - 1
		}
		return index
	}
	in.Relations = slices.DeleteFunc(in.Relations, func(r ir.Related) bool { return r.First == k || r.Second == k })
	for n, r := range in.Relations {
		in.Relations[n].First, in.Relations[n].Second = renumber(r.First, k), renumber(r.Second, k)
	}
	use := k - len(in.Defs)
	if use < 0 {
		in.Defs = slices.Delete(in.Defs, k, k+1)
		return
	}
	in.Uses = slices.Delete(in.Uses, use, use+1)
	in.Commutative = in.Commutative && !slices.Contains(in.Commuting[:], use)
	in.Commuting = [2]int{renumber(in.Commuting[0], use), renumber(in.Commuting[1], use)}
	for n, def := range in.Defs {
		if def.Constraint() != ir.TiedToUse {
			continue
		}
		in.Defs[n] = def.Tied(renumber(def.TiedUse(), use))
		if def.TiedUse() == use {
			in.Defs[n] = ir.Def(def.Value)
		}
	}
}

func dropAttributes(d *draft.Func, chosen func() bool) {
	drop := func(marks ...*bool) {
		for _, mark := range marks {
			*mark = *mark && !chosen()
		}
	}
	for v := range d.Values {
		drop(&d.Values[v].Ref)
	}
	for b := range d.Blocks {
		drop(&d.Blocks[b].HasFreq, &d.Blocks[b].Cold)
	}
	eachEdge(d, func(e *draft.Edge) { drop(&e.Unsplittable, &e.Computed) })
	eachInst(d, func(in *draft.Inst) {
		drop(&in.Remat, &in.HasMemLimit, &in.Commutative, &in.NoReturn, &in.ReportsLive)
		if in.Scanned.IsEmpty() { // which would make it a safepoint again
			drop(&in.Safepoint)
		}
		in.Relations = without(in.Relations, func(int) bool { return chosen() })
		for _, regs := range []*target.RegSet{&in.Clobbers, &in.Scanned} {
			if !regs.IsEmpty() && chosen() {
				*regs = target.RegSet{}
			}
		}
	})
}

func loosenOperands(d *draft.Func, chosen func() bool) {
	loosen := func(operands []ir.Operand, plain func(ir.Value) ir.Operand) {
		for k, o := range operands {
			if o != plain(o.Value) && chosen() {
				operands[k] = plain(o.Value)
			}
		}
	}
	eachInst(d, func(in *draft.Inst) {
		loosen(in.Defs, ir.Def)
		loosen(in.Uses, ir.Use)
	})
}

// useFirstValues makes a use or an argument name the first value of its kind to be defined, so that other defs can go.
func useFirstValues(d *draft.Func, chosen func() bool) {
	firsts := map[draft.Value]ir.Value{}
	kind := func(v ir.Value) draft.Value { return draft.Value{Class: d.Values[v].Class, Ref: d.Values[v].Ref} }
	eachInst(d, func(in *draft.Inst) {
		for _, def := range in.Defs {
			if _, known := firsts[kind(def.Value)]; !known {
				firsts[kind(def.Value)] = def.Value
			}
		}
	})
	replace := func(v *ir.Value) {
		if first, known := firsts[kind(*v)]; known && first != *v && chosen() {
			*v = first
		}
	}
	eachInst(d, func(in *draft.Inst) {
		for k := range in.Uses {
			replace(&in.Uses[k].Value)
		}
	})
	eachEdge(d, func(e *draft.Edge) {
		for k := range e.Args {
			replace(&e.Args[k])
		}
	})
}
