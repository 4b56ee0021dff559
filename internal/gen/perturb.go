package gen

import (
	"slices"

	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Perturbed returns the function of [Valid] after some changes that heed no rule but those of [ir.Func.Validate].
// It may have no allocation, and otherwise has shapes that the generator is too careful to make.
func Perturbed(seed uint64) (*target.Target, *ir.Func) {
	t, f := Valid(seed)
	d := newDice(^seed)
	for range d.between(1, 12) {
		p := perturber{d, draft.From(f), t}
		block := &p.Blocks[d.IntN(len(p.Blocks))]
		pick(d, p.changeInst, p.changeEdges, p.changeParams)(block)
		if changed := p.Build(); changed.Validate(t) == nil {
			f = changed
		}
	}
	return t, f
}

type perturber struct {
	dice
	*draft.Func
	t *target.Target
}

// nearby returns a value that the block names, or else the function's first.
func (p perturber) nearby(block *draft.Block) ir.Value {
	values := append([]ir.Value{0}, block.Params...)
	for _, in := range block.Insts[max(len(block.Insts)-3, 0):] {
		for _, o := range slices.Concat(in.Defs, in.Uses) {
			values = append(values, o.Value)
		}
	}
	return pick(p.dice, values...)
}

func (p perturber) changeInst(block *draft.Block) {
	in, v := &block.Insts[len(block.Insts)-p.mostlySmall(1, len(block.Insts))], p.nearby(block)
	reg := pick(p.dice, p.t.ClassRegs(p.Values[v].Class)...)
	def, use, offset := ir.Def(v), ir.Use(v), p.IntN(12)
	switch p.IntN(5) {
	case 0:
		def = pick(p.dice, def, def.Any(), def.Fixed(reg), def.Early(), def.Tied(0), def.Outgoing(offset))
		in.Defs = append(in.Defs, def)
	case 1:
		use = pick(p.dice, use, use.Cold().Late(), use.Fixed(reg), use.Outgoing(offset), use.Incoming(offset))
		in.Uses = append(in.Uses, use)
	case 2:
		in.Safepoint = true
	case 3:
		in.Clobbers = p.t.AllRegs()
	default:
		if len(in.Defs) > 0 {
			in.Defs[p.IntN(len(in.Defs))].Value = v
		}
	}
}

func (p perturber) changeEdges(block *draft.Block) {
	if len(block.Edges) == 0 || p.chance(25) {
		e := draft.Edge{To: ir.Block(p.IntN(len(p.Blocks)))}
		for range p.Blocks[e.To].Params {
			e.Args = append(e.Args, p.nearby(block))
		}
		block.Edges = append(block.Edges, e)
	}
	e := &block.Edges[p.IntN(len(block.Edges))]
	e.Computed = p.chance(30)
	e.Unsplittable = p.chance(60)
	if len(e.Args) > 0 && p.chance(50) {
		e.Args[p.IntN(len(e.Args))] = p.nearby(block)
	}
}

// changeParams adds a parameter, which may be one that the block has already.
func (p perturber) changeParams(block *draft.Block) {
	param := p.nearby(block)
	block.Params = append(block.Params, param)
	for b := range p.Blocks {
		from := &p.Blocks[b]
		for k, e := range from.Edges {
			if &p.Blocks[e.To] == block {
				from.Edges[k].Args = append(from.Edges[k].Args, p.nearby(from))
			}
		}
	}
}
