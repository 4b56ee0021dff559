package reduce

import (
	"slices"

	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/ir"
)

// without returns s less the elements that are chosen, asking once for each, in order.
func without[T any](s []T, chosen func(k int) bool) (kept []T) {
	for k, x := range s {
		if !chosen(k) {
			kept = append(kept, x)
		}
	}
	return kept
}

func eachEdge(d *draft.Func, visit func(*draft.Edge)) {
	for _, block := range d.Blocks {
		for k := range block.Edges {
			visit(&block.Edges[k])
		}
	}
}

func countPreds(d *draft.Func) []int {
	preds := make([]int, len(d.Blocks))
	eachEdge(d, func(e *draft.Edge) { preds[e.To]++ })
	return preds
}

func dropEdges(d *draft.Func, chosen func() bool) {
	for b, block := range d.Blocks {
		d.Blocks[b].Edges = without(block.Edges, func(int) bool { return chosen() })
	}
}

func dropBlocks(d *draft.Func, chosen func() bool) {
	removeBlocks(d, func(int) bool { return chosen() })
}

// removeBlocks removes blocks, and the edges that lead to them.
func removeBlocks(d *draft.Func, chosen func(b int) bool) {
	ids, kept := slices.Repeat([]ir.Block{ir.NoBlock}, len(d.Blocks)), []draft.Block(nil)
	for b, block := range d.Blocks {
		if !chosen(b) {
			ids[b], kept = ir.Block(len(kept)), append(kept, block)
		}
	}
	d.Blocks = kept
	eachEdge(d, func(e *draft.Edge) { e.To = ids[e.To] })
	for b, block := range d.Blocks {
		d.Blocks[b].Edges = slices.DeleteFunc(block.Edges, func(e draft.Edge) bool { return e.To == ir.NoBlock })
	}
}

// mergeBlocks appends a block to its only predecessor, if that leads nowhere else. Parameters become copies.
func mergeBlocks(d *draft.Func, chosen func() bool) {
	preds, merged := countPreds(d), make([]bool, len(d.Blocks))
	for b := range d.Blocks {
		block := &d.Blocks[b]
		if len(block.Edges) != 1 {
			continue
		}
		e := block.Edges[0]
		if merged[b] || int(e.To) == b || preds[e.To] != 1 || !chosen() {
			continue
		}
		next := d.Blocks[e.To]
		for k, param := range next.Params {
			block.Insts = append(block.Insts,
				draft.Inst{Opcode: "copy", Defs: []ir.Operand{ir.Def(param)}, Uses: []ir.Operand{ir.Use(e.Args[k])}})
		}
		block.Insts, block.Edges, merged[e.To] = append(block.Insts, next.Insts...), next.Edges, true
	}
	removeBlocks(d, func(b int) bool { return merged[b] })
}

// bypassBlocks removes a block with no parameters and one way out, and sends its predecessors that way.
func bypassBlocks(d *draft.Func, chosen func() bool) {
	removeBlocks(d, func(b int) bool {
		block := d.Blocks[b]
		if b == 0 || len(block.Params) > 0 || len(block.Edges) != 1 || !chosen() {
			return false
		}
		onward := block.Edges[0]
		eachEdge(d, func(e *draft.Edge) {
			if int(e.To) == b {
				e.To, e.Args = onward.To, onward.Args
			}
		})
		return true
	})
}

func dropParams(d *draft.Func, chosen func() bool) {
	dropped := make([][]bool, len(d.Blocks))
	for b, block := range d.Blocks {
		d.Blocks[b].Params = without(block.Params, func(k int) bool {
			dropped[b] = append(dropped[b], chosen())
			return dropped[b][k]
		})
	}
	eachEdge(d, func(e *draft.Edge) { e.Args = without(e.Args, func(k int) bool { return dropped[e.To][k] }) })
}
