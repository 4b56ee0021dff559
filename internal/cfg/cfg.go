// Package cfg orders a function's blocks, and finds their dominators and frequencies.
//
// Blocks that can run are renumbered in reverse postorder, so each comes after its dominators, and an edge closes a
// cycle only if it leads to a block with a number no higher than its own:
//
//	entry -> loop -> body -> loop, loop -> done      entry 0, loop 1, body 2, done 3; only 2 -> 1 retreats
package cfg

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
)

// A BlockID is a block's position in reverse postorder.
type BlockID int32

// An EdgeID is an index into [Graph.Edges].
type EdgeID int32

// Unreached is the ID of a block that can never run.
const Unreached BlockID = -1

// A Block is a block that can run.
type Block struct {
	Source         ir.Block
	In, InEnd      EdgeID       // its incoming edges
	Weight         machine.Cost // its frequency as a whole number from 1 to MaxWeight, plus Graph.SizeWeight
	LoopHeader     bool         // some edge retreats to it
	LandingPad     bool         // some unsplittable edge leads to it
	ComputedTarget bool         // some computed edge leads to it
	out            ir.Span      // into Graph.outs
}

// An Edge joins two blocks that can run.
type Edge struct {
	Source   ir.Edge
	From, To BlockID
	Critical bool    // edits on it need a block of their own
	Sealed   bool    // it can have no edits
	Computed bool    // it can have no edits, but registers survive it
	Unwinds  bool    // it can have edits, but they run once the registers are lost
	Share    float32 // of the weight of all the edges that enter its block
	Weight   machine.Cost
}

// Retreats reports whether e can close a cycle.
func (e *Edge) Retreats() bool { return e.To <= e.From }

// A Graph is the control flow of one function.
type Graph struct {
	Blocks         []Block
	Edges          []Edge       // ordered by the block that they enter
	IDs            []BlockID    // by ir.Block
	Freqs          []float64    // by ir.Block: as given, or estimated
	SizeWeight     machine.Cost // the part of each weight that stands for an edit's bytes
	MoveSizeWeight machine.Cost // more for a move, which is far quicker than a load and almost as long
	Tree           []TreeNode   // the dominator tree, by BlockID
	outs           []EdgeID
}

// A Builder keeps the memory for finding graphs.
type Builder struct {
	*Graph
	dominators
	estimator
	stack []visit
	found []ir.Block // in preorder
}

type visit struct {
	block       ir.Block
	first, next ir.Edge
}

// Build makes out the graph of f, which is valid.
func (g *Builder) Build(out *Graph, f *ir.Func, meter *work.Meter) {
	g.Graph = out
	pass := 4 * (f.NumBlocks() + f.NumEdges())
	g.order(f)
	meter.Tick(pass)
	g.link(f)
	if f.HasComputedEdges() {
		g.markComputed(f)
	}
	meter.Tick(pass)
	g.findDominators()
	meter.Tick(pass)
	g.weigh(f)
	meter.Tick(pass)
}

// Taken returns every edge that leaves some block: all but those that [Graph.Bypass] has replaced.
func (g *Graph) Taken() []EdgeID { return g.outs }

// Bypass takes out each block for which idle is set, if it has one way in and one way out. Its outgoing edge then
// comes straight from the block before, and nothing leads to it. Hosts that split their edges have many such blocks.
func (g *Graph) Bypass(idle []bool) {
	for b := range BlockID(len(g.Blocks)) {
		idle[b] = idle[b] && len(g.In(b)) == 1 && len(g.Out(b)) == 1 && g.canTakeEdits(b)
	}
	kept := int32(0)
	for from := range BlockID(len(g.Blocks)) {
		start := kept
		for _, e := range g.Out(from) {
			if idle[from] {
				break
			}
			for idle[g.Edges[e].To] { // such a block comes later, so its edges have not been moved yet
				e = g.Out(g.Edges[e].To)[0]
			}
			g.Edges[e].From, g.outs[kept] = from, e
			kept++
		}
		g.Blocks[from].out = ir.Span{Start: start, End: kept}
	}
	g.outs = g.outs[:kept]
}

// canTakeEdits reports whether the one edge into b and the one out of it are both of the usual kind.
func (g *Graph) canTakeEdits(b BlockID) bool {
	out := &g.Edges[g.Out(b)[0]]
	return !g.Blocks[b].LandingPad && !g.Blocks[b].ComputedTarget && !g.Blocks[out.To].LandingPad && !out.Computed
}

// Out returns the edges that leave b.
func (g *Graph) Out(b BlockID) []EdgeID { return g.outs[g.Blocks[b].out.Start:g.Blocks[b].out.End] }

// In returns the edges that enter b. The first has the ID Blocks[b].In.
func (g *Graph) In(b BlockID) []Edge { return g.Edges[g.Blocks[b].In:g.Blocks[b].InEnd] }

// order searches depth first. It takes the last edge first, which keeps the result near the host's own order.
func (g *Builder) order(f *ir.Func) {
	g.IDs = mem.Filled(g.IDs, f.NumBlocks(), Unreached)
	g.found, g.parents = g.found[:0], g.parents[:0]
	finished := BlockID(0)
	enter := func(b ir.Block, parent preorder) {
		first, end := f.Edges(b)
		g.IDs[b] = BlockID(len(g.found)) // until it is finished
		g.found, g.parents = append(g.found, b), append(g.parents, parent)
		g.stack = append(g.stack, visit{b, first, end})
	}
	g.stack = g.stack[:0]
	for enter(0, 0); len(g.stack) > 0; {
		top := &g.stack[len(g.stack)-1]
		if top.next == top.first {
			g.IDs[top.block], finished = finished, finished+1
			g.stack = g.stack[:len(g.stack)-1]
			continue
		}
		top.next--
		if _, to := f.Ends(top.next); g.IDs[to] == Unreached {
			enter(to, preorder(g.IDs[top.block]))
		}
	}
	g.Blocks = mem.Sized(g.Blocks, len(g.found))
	for _, b := range g.found {
		g.IDs[b] = finished - 1 - g.IDs[b]
		g.Blocks[g.IDs[b]] = Block{Source: b}
	}
}

// link sorts the edges by the block that they enter.
func (g *Builder) link(f *ir.Func) {
	for b := range g.Blocks {
		for e, end := f.Edges(g.Blocks[b].Source); e < end; e++ {
			_, to := f.Ends(e)
			g.Blocks[g.IDs[to]].InEnd++
		}
	}
	total := EdgeID(0)
	for b := range g.Blocks {
		block := &g.Blocks[b]
		count := block.InEnd
		block.In, block.InEnd = total, total
		total += count
	}
	g.Edges, g.outs = mem.Sized(g.Edges, int(total)), g.outs[:0]
	for from := range BlockID(len(g.Blocks)) {
		start := int32(len(g.outs))
		first, end := f.Edges(g.Blocks[from].Source)
		for e := first; e < end; e++ {
			_, source := f.Ends(e)
			to := g.IDs[source]
			block := &g.Blocks[to]
			edge := &g.Edges[block.InEnd]
			edge.Source = e
			edge.Sealed, edge.Computed = f.IsSealed(e), false
			edge.From, edge.To = from, to
			edge.Critical = end-first > 1 && f.NumPreds(source) > 1
			g.outs = append(g.outs, block.InEnd)
			block.InEnd++
			block.LoopHeader = block.LoopHeader || edge.Retreats()
			edge.Unwinds = f.IsUnsplittable(e) && f.Site(e) == ir.AtStart
			block.LandingPad = block.LandingPad || f.IsUnsplittable(e)
		}
		g.Blocks[from].out = ir.Span{Start: start, End: int32(len(g.outs))}
	}
}

// HottestIn returns the heaviest edge that enters b, which is not the entry.
func (g *Graph) HottestIn(b BlockID) EdgeID {
	block := &g.Blocks[b]
	hottest := block.In
	for e := hottest + 1; e < block.InEnd; e++ {
		if g.Edges[e].Weight > g.Edges[hottest].Weight {
			hottest = e
		}
	}
	return hottest
}
