package draft

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// Build returns the function. It numbers the values in the order that its text names them and leaves out the rest,
// so that printing and parsing it changes no ID, and so no allocation.
func (d *Func) Build() *ir.Func {
	order := make([]int, len(d.Blocks))
	for b := range order {
		order[b] = b
	}
	return d.BuildInOrder(order)
}

// BuildInOrder is [Func.Build] as a host would do it that fills the blocks in another order, which text cannot say.
func (d *Func) BuildInOrder(order []int) *ir.Func {
	b := builder{Func: new(ir.Func), draft: d, ids: make([]ir.Value, len(d.Values))}
	b.Reset(d.Name)
	for _, block := range d.Blocks {
		b.declareBlock(block)
	}
	for _, k := range order {
		b.Start(ir.Block(k))
		for _, in := range d.Blocks[k].Insts {
			b.addInst(in)
		}
		for _, e := range d.Blocks[k].Edges {
			b.addEdge(ir.Block(k), e)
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
		b.ids[v] = id + 1
		if described.Ref {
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

// declareBlock makes the block, and the values that it names.
func (b builder) declareBlock(block Block) {
	id := b.NewBlock(b.values(block.Params)...)
	b.NameBlock(id, block.Name)
	if block.HasFreq {
		b.SetFreq(id, block.Freq)
	}
	if block.Cold {
		b.MarkCold(id)
	}
	for _, in := range block.Insts {
		for _, o := range slices.Concat(in.Defs, in.Uses) {
			b.value(o.Value)
		}
	}
	for _, e := range block.Edges {
		b.values(e.Args)
	}
}

func (b builder) addEdge(from ir.Block, e Edge) {
	edge := b.AddEdge(from, e.To, b.values(e.Args)...)
	if e.Unsplittable {
		b.MarkUnsplittable(edge)
	}
	if e.Computed {
		b.MarkComputed(edge)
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
	if !in.Scanned.IsEmpty() {
		b.ScanRegs(i, in.Scanned)
	}
	if in.Commutative {
		b.MarkCommutative(i, in.Commuting[0], in.Commuting[1])
	}
	if in.NoReturn {
		b.MarkNoReturn(i)
	}
	if in.ReportsLive {
		b.ReportLive(i)
	}
	for _, r := range in.Relations {
		b.Relate(i, r.Relation, r.First, r.Second)
	}
}
