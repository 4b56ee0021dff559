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
	Opcode                             string
	Defs, Uses                         []ir.Operand
	Clobbers, Scanned                  target.RegSet
	Relations                          []ir.Related
	RematCost                          float64
	MemLimit                           int
	Commuting                          [2]int // the uses, if it is commutative
	Remat, HasMemLimit, Safepoint      bool
	Commutative, NoReturn, ReportsLive bool
}

// An Edge leaves a block.
type Edge struct {
	To                     ir.Block
	Args                   []ir.Value
	Unsplittable, Computed bool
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
			block.Edges = append(block.Edges, Edge{to, slices.Clone(f.Args(e)), f.IsUnsplittable(e), f.IsComputed(e)})
		}
		d.Blocks = append(d.Blocks, block)
	}
	return d
}

func instFrom(f *ir.Func, i ir.Inst) Inst {
	in := Inst{
		Opcode: f.Opcode(i), Defs: slices.Clone(f.Defs(i)), Uses: slices.Clone(f.Uses(i)), Clobbers: f.Clobbers(i),
		Relations: slices.Clone(f.Relations(i)), Remat: f.IsRemat(i), RematCost: f.RematCost(i), Safepoint: f.IsSafepoint(i),
		Scanned: f.ScannedRegs(i), NoReturn: f.IsNoReturn(i), ReportsLive: f.ReportsLive(i),
	}
	in.MemLimit, in.HasMemLimit = f.MemLimit(i)
	in.Commuting[0], in.Commuting[1], in.Commutative = f.Commutative(i)
	return in
}
