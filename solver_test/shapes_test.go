package solver_test

import (
	"maps"
	"slices"

	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A census counts shapes. It has a key for each one that was looked for, found or not.
type census map[string]int

func (c census) note(shapes map[string]bool) {
	for shape, found := range shapes {
		if c[shape] += 0; found {
			c[shape]++
		}
	}
}

func (c census) countTarget(t *target.Target) {
	d := t.Description()
	var shared, overlapping, halfSaved bool
	for r := range t.ClassSet(0).All() {
		shared = shared || t.NumClasses() > 1 && t.ClassSet(1).Has(r)
		overlapping = overlapping || t.Overlaps(r).Len() > 2
		halfSaved = halfSaved || t.Saved().Has(r) && !t.Overlaps(r).Minus(t.Saved()).IsEmpty()
	}
	c.note(map[string]bool{
		"two registers": t.NumRegs() == 2, "a class of 64": len(t.ClassRegs(0)) == 64, "four classes": t.NumClasses() == 4,
		"pairs": len(d.Parts) > 0, "runs that overlap": overlapping, "a register in two classes": shared,
		"a half-saved register": halfSaved, "all saved": len(d.Saved) == t.NumRegs(), "reserved": len(d.Reserved) > 0,
		"swap": d.Costs.CanSwap, "no swap": !d.Costs.CanSwap, "free loads": t.Costs().Load == 0,
	})
}

// reachableWithout returns the blocks that can be reached from start without passing through avoided.
func reachableWithout(d *draft.Func, start, avoided ir.Block) map[ir.Block]bool {
	reached := map[ir.Block]bool{}
	for work := []ir.Block{start}; len(work) > 0; work = work[1:] {
		if b := work[0]; b != avoided && !reached[b] {
			reached[b] = true
			for _, e := range d.Blocks[b].Edges {
				work = append(work, e.To)
			}
		}
	}
	return reached
}

// isIrreducible reports whether a cycle is left once each edge to a dominator is gone.
func isIrreducible(d *draft.Func) bool {
	forward := &draft.Func{Blocks: make([]draft.Block, len(d.Blocks))}
	for b := range reachableWithout(d, 0, ir.NoBlock) {
		for _, e := range d.Blocks[b].Edges {
			if reachableWithout(d, 0, e.To)[b] {
				forward.Blocks[b].Edges = append(forward.Blocks[b].Edges, e)
			}
		}
	}
	for b, block := range forward.Blocks {
		for _, e := range block.Edges {
			if reachableWithout(forward, e.To, ir.NoBlock)[ir.Block(b)] {
				return true
			}
		}
	}
	return false
}

func (c census) countFunc(t *target.Target, f *ir.Func) {
	d := draft.From(f)
	reached := reachableWithout(d, 0, ir.NoBlock)
	redefines := false
	for v := range ir.Value(f.NumValues()) {
		redefines = redefines || f.NumDefs(v) > 1
	}
	c.note(map[string]bool{
		"one block": f.NumBlocks() == 1, "unreachable block": len(reached) < f.NumBlocks(), "SSA": !redefines,
		"irreducible, and not SSA": redefines && isIrreducible(d), "no frequencies": !f.HasFreqs(),
		"edges on the first instruction": len(d.Blocks[0].Insts) == 1 && len(d.Blocks[0].Edges) > 0,
	})
	for _, b := range slices.Sorted(maps.Keys(reached)) {
		block := d.Blocks[b]
		c.note(map[string]bool{
			"cold block": block.Cold, "frequency 0": block.Freq == 0, "frequency 1e30": block.Freq == 1e30,
		})
		for e, end := f.Edges(b); e < end; e++ {
			c.countEdge(t, f, d, e)
		}
		for k := range block.Insts {
			c.countInst(site{t, f, block.Insts[k], block.Insts[k+1:]})
		}
	}
}

func (c census) countEdge(t *target.Target, f *ir.Func, d *draft.Func, e ir.Edge) {
	from, to := f.Ends(e)
	block, args, params := d.Blocks[from], f.Args(e), f.Params(to)
	last := block.Insts[len(block.Insts)-1]
	passesDef := slices.ContainsFunc(args, func(v ir.Value) bool { return mentions(last.Defs, v) })
	ownParams := 0
	for k, arg := range args {
		if arg != params[k] && slices.Contains(params, arg) && f.Class(arg) == 0 {
			ownParams++
		}
	}
	_, endEdge := f.Edges(from)
	c.note(map[string]bool{
		"critical edge": f.Site(e) == ir.NewBlock, "edits after the last instruction": f.Site(e) == ir.AfterLast,
		"block that loops to itself": from == to, "a switch": len(block.Edges) > 3,
		"two edges to one block":                e == endEdge-1 && len(block.Edges) > 1 && block.Edges[0].To == to,
		"terminator defines argument":           passesDef,
		"sealed edge with arguments":            f.IsSealed(e) && len(args) > 0,
		"sealed edge from a safepoint":          f.IsSealed(e) && last.Safepoint,
		"sealed edge passes its def":            f.IsSealed(e) && passesDef,
		"unsplittable edge that is not sealed":  f.IsUnsplittable(e) && !f.IsSealed(e),
		"more parameters than registers rotate": ownParams > len(t.ClassRegs(0)),
		"one path to a join destroys everything": f.NumPreds(to) > 1 && f.NumPreds(from) == 1 &&
			slices.ContainsFunc(block.Insts, func(in draft.Inst) bool { return t.ClassSet(0).Minus(in.Clobbers).IsEmpty() }),
	})
}

func mentions(operands []ir.Operand, v ir.Value) bool {
	return slices.ContainsFunc(operands, func(o ir.Operand) bool { return o.Value == v })
}

// A site is an instruction and the rest of its block.
type site struct {
	t *target.Target
	f *ir.Func
	draft.Inst
	rest []draft.Inst
}

// livesOn reports whether the block goes on to read v as it is after the instruction.
func livesOn(v ir.Value, rest []draft.Inst) bool {
	k := slices.IndexFunc(rest, func(in draft.Inst) bool { return mentions(in.Uses, v) || mentions(in.Defs, v) })
	return k >= 0 && mentions(rest[k].Uses, v)
}

func (s site) survives(use ir.Operand) bool {
	return !mentions(s.Defs, use.Value) && livesOn(use.Value, s.rest)
}

func (s site) regs(o ir.Operand) target.RegSet { return o.Regs(s.t, s.f.Class(o.Value)) }

func (s site) countUses(test func(ir.Operand) bool) (n int) {
	for _, o := range s.Uses {
		if test(o) {
			n++
		}
	}
	return n
}

func (c census) countInst(s site) {
	inRegisters := map[ir.Value]bool{}
	for _, use := range s.Uses {
		if use.Constraint() <= ir.InSet && s.f.Class(use.Value) == 0 {
			inRegisters[use.Value] = true
		}
		c.countUse(s, use)
	}
	for _, def := range s.Defs {
		c.countDef(s, def, len(inRegisters))
	}
	overwritten := slices.IndexFunc(s.rest, func(in draft.Inst) bool {
		return s.Opcode == "copy" && mentions(in.Defs, s.Uses[0].Value)
	})
	c.note(map[string]bool{
		"relation": len(s.Relations) > 0, "remat": s.Remat, "commutative": s.Commutative,
		"exit that never returns": s.NoReturn, "live registers": s.ReportsLive, "scanned registers": !s.Scanned.IsEmpty(),
		"a use in every register": len(inRegisters) == len(s.t.ClassRegs(0)),
		"one memory operand of two": s.HasMemLimit && s.MemLimit == 1 &&
			s.countUses(func(o ir.Operand) bool { return o.Constraint() == ir.Anywhere && !o.IsCold() }) > 1,
		"copy whose source is overwritten": overwritten >= 0 && livesOn(s.Defs[0].Value, s.rest[overwritten+1:]),
	})
}

func (c census) countUse(s site, use ir.Operand) {
	others := func(test func(ir.Operand) bool) bool {
		return s.countUses(func(o ir.Operand) bool { return o != use && test(o) }) > 0
	}
	within := func(inner, outer ir.Operand) bool {
		return inner.Constraint() == ir.InSet && s.regs(inner) != s.regs(outer) &&
			s.regs(inner).Minus(s.regs(outer)).IsEmpty()
	}
	c.note(map[string]bool{
		"late use and clobbers": use.IsLate() && !s.Clobbers.IsEmpty(), "cold use": use.IsCold(),
		"cold use and clobbers":         use.IsCold() && !s.Clobbers.IsEmpty(),
		"cold reference at a safepoint": use.IsCold() && s.Safepoint && s.f.IsRef(use.Value),
		"stack argument":                use.Constraint() == ir.InOutgoing, "stack result": use.Constraint() == ir.InIncoming,
		"reference across a safepoint": s.Safepoint && s.f.IsRef(use.Value) && s.survives(use),
		"all is clobbered, and a use survives": s.survives(use) &&
			s.t.ClassSet(s.f.Class(use.Value)).Minus(s.Clobbers).IsEmpty(),
		"nested subsets": use.Constraint() == ir.InSet &&
			others(func(o ir.Operand) bool { return within(o, use) }),
		"one value in two registers and a slot": use.Constraint() == ir.InReg &&
			others(func(o ir.Operand) bool { return o.Value == use.Value && o.Constraint() == ir.InReg }) &&
			others(func(o ir.Operand) bool { return o.Value == use.Value && o.Constraint() == ir.OnStack }),
	})
}

func (c census) countDef(s site, def ir.Operand, usesInRegisters int) {
	var tied ir.Operand
	isTied := def.Constraint() == ir.TiedToUse
	if isTied {
		tied = s.Uses[def.TiedUse()]
	}
	c.note(map[string]bool{
		"incoming home":                 def.Constraint() == ir.InIncoming,
		"result of a call on the stack": def.Constraint() == ir.InOutgoing,
		"early and tied":                isTied && def.IsEarly(), "tied to a late use": isTied && tied.IsLate(),
		"tied in memory":      isTied && tied.Constraint() == ir.Anywhere,
		"tied across classes": isTied && s.f.Class(tied.Value) != s.f.Class(def.Value),
		"tied to a value that is used twice and survives": isTied && s.survives(tied) &&
			s.countUses(func(o ir.Operand) bool { return o.Value == tied.Value }) > 1,
		"fixed in and out, and the input survives": def.Constraint() == ir.InReg &&
			s.countUses(func(o ir.Operand) bool { return o.FixedPlace() == def.FixedPlace() && s.survives(o) }) > 0,
		"early wide def among narrow uses": def.IsEarly() && s.f.Class(def.Value) == 1 && usesInRegisters > 1 &&
			len(s.t.Description().Parts) > 0,
		"dead early def takes the last register": def.IsEarly() && def.Constraint() == ir.InClass &&
			s.f.Class(def.Value) == 0 && usesInRegisters == len(s.t.ClassRegs(0))-1 &&
			len(s.rest) > 0 && !livesOn(def.Value, s.rest),
	})
}
