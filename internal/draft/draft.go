// Package draft holds a function as a plain tree, which unlike an [ir.Func] can be changed at will.
//
//	d := draft.From(f)
//	d.Blocks[0].Insts = d.Blocks[0].Insts[1:]
//	f = d.Build()
package draft

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Func is a function. Its operands and edges index Values and Blocks.
type Func struct {
	Name   string
	Values []Value
	Blocks []Block
}

// A Value is a virtual register.
type Value struct {
	Name  string
	Class target.Class
	Ref   bool
}

// A Block is a basic block.
type Block struct {
	Name          string
	Params        []ir.Value
	Insts         []Inst
	Edges         []Edge
	Freq          float64
	HasFreq, Cold bool
}

// An Inst is an instruction.
type Inst struct {
	Opcode                        string
	Defs, Uses                    []ir.Operand
	Clobbers                      target.RegSet
	Relations                     []ir.Related
	RematCost                     float64
	MemLimit                      int
	Remat, HasMemLimit, Safepoint bool
}

// An Edge leaves a block.
type Edge struct {
	To           ir.Block
	Args         []ir.Value
	Unsplittable bool
}

// From returns a draft that shares no memory with f.
func From(f *ir.Func) *Func {
	d := &Func{Name: f.Name()}
	for v := range ir.Value(f.NumValues()) {
		d.Values = append(d.Values, Value{f.ValueName(v), f.Class(v), f.IsRef(v)})
	}
	for b := range ir.Block(f.NumBlocks()) {
		block := Block{Name: f.BlockName(b), Params: slices.Clone(f.Params(b)), Cold: f.IsCold(b)}
		block.Freq, block.HasFreq = f.Freq(b)
		for i, end := f.Insts(b); i < end; i++ {
			block.Insts = append(block.Insts, instFrom(f, i))
		}
		for e, end := f.Edges(b); e < end; e++ {
			_, to := f.Ends(e)
			block.Edges = append(block.Edges, Edge{to, slices.Clone(f.Args(e)), f.IsUnsplittable(e)})
		}
		d.Blocks = append(d.Blocks, block)
	}
	return d
}

func instFrom(f *ir.Func, i ir.Inst) Inst {
	in := Inst{
		Opcode: f.Opcode(i), Defs: slices.Clone(f.Defs(i)), Uses: slices.Clone(f.Uses(i)), Clobbers: f.Clobbers(i),
		Relations: slices.Clone(f.Relations(i)), Remat: f.IsRemat(i), RematCost: f.RematCost(i), Safepoint: f.IsSafepoint(i),
	}
	in.MemLimit, in.HasMemLimit = f.MemLimit(i)
	return in
}

// Build returns the function. It numbers the values in the order that its text names them and leaves out the rest,
// so that printing and parsing it changes no ID, and so no allocation.
func (d *Func) Build() *ir.Func {
	b := builder{Func: new(ir.Func), draft: d, ids: make([]ir.Value, len(d.Values))}
	b.Reset(d.Name)
	args := make([][][]ir.Value, len(d.Blocks))
	for k, block := range d.Blocks {
		b.addBlock(block)
		for _, e := range block.Edges {
			args[k] = append(args[k], b.values(e.Args))
		}
	}
	for from, block := range d.Blocks {
		for k, e := range block.Edges {
			if edge := b.AddEdge(ir.Block(from), e.To, args[from][k]...); e.Unsplittable {
				b.MarkUnsplittable(edge)
			}
		}
	}
	return b.Func
}

type builder struct {
	*ir.Func
	draft *Func
	ids   []ir.Value // plus one
}

func (b builder) value(v ir.Value) ir.Value {
	if b.ids[v] == 0 {
		described := b.draft.Values[v]
		id := b.NewValue(described.Class)
		b.NameValue(id, described.Name)
		if b.ids[v] = id + 1; described.Ref {
			b.MarkRef(id)
		}
	}
	return b.ids[v] - 1
}

func (b builder) values(values []ir.Value) []ir.Value {
	ids := make([]ir.Value, len(values))
	for k, v := range values {
		ids[k] = b.value(v)
	}
	return ids
}

func (b builder) addBlock(block Block) {
	id := b.NewBlock(b.values(block.Params)...)
	b.NameBlock(id, block.Name)
	if block.HasFreq {
		b.SetFreq(id, block.Freq)
	}
	if block.Cold {
		b.MarkCold(id)
	}
	b.Start(id)
	for _, in := range block.Insts {
		b.addInst(in)
	}
}

func (b builder) addInst(in Inst) {
	operands := slices.Concat(in.Defs, in.Uses)
	for k := range operands {
		operands[k].Value = b.value(operands[k].Value)
	}
	i := b.Add(in.Opcode, operands...)
	b.Clobber(i, in.Clobbers)
	if in.Remat {
		b.MarkRemat(i, in.RematCost)
	}
	if in.HasMemLimit {
		b.LimitMem(i, in.MemLimit)
	}
	if in.Safepoint {
		b.MarkSafepoint(i)
	}
	for _, r := range in.Relations {
		b.Relate(i, r.Relation, r.First, r.Second)
	}
}
