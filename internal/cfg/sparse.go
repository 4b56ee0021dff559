package cfg

import (
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// BatchSize is how many variables a [SparseLiveness] follows at once.
const BatchSize = 64

// A Batch is a set of the variables at hand, with a bit for each.
type Batch uint64

// SparseLiveness finds which variables are live into the entry and out of some watched blocks, without visiting all the
// blocks in which they live. It serves the variables that the budget cannot afford to follow.
//
// It is backward dataflow, with one shortcut. A dominator reaches a block through blocks that lie between the two in
// reverse postorder. If none of those writes a variable, what is live into the block is live into the dominator, and
// the search leaps there, unless it would miss a watched block.
type SparseLiveness struct {
	graph  *Graph
	limits []BlockID // by block: its highest dominator with no watched block on any path between them

	blocks  []blockLiveness
	visited []BlockID
	writers []BlockID
	pending []BlockID // a heap, negated so that the last block comes first
}

type blockLiveness struct {
	written, in, out Batch
	passed           Batch // that part of in which has been passed on
	visited          bool
}

// Start prepares for the batches of one graph. Watched is by block, or empty.
func (l *SparseLiveness) Start(g *Graph, watched []bool) {
	l.graph = g
	l.blocks, l.visited = mem.Zeroed(l.blocks, len(g.Blocks)), l.visited[:0]
	l.limits = mem.Zeroed(l.limits, len(g.Blocks))
	for b := BlockID(1); int(b) < len(watched); b++ {
		in := g.In(b)
		shared := l.limits[in[0].From]
		differs := func(e Edge) bool { return e.Retreats() || watched[e.From] || l.limits[e.From] != shared }
		l.limits[b] = shared
		if slices.ContainsFunc(in, differs) {
			l.limits[b] = b
		}
	}
}

// NewBatch forgets the variables at hand.
func (l *SparseLiveness) NewBatch() {
	for _, b := range l.visited {
		l.blocks[b] = blockLiveness{}
	}
	l.visited, l.writers = l.visited[:0], l.writers[:0]
	l.pending = l.pending[:0]
}

// Read notes that b reads variables. A block's reads and writes of each must be noted in order.
func (l *SparseLiveness) Read(b BlockID, variables Batch) {
	l.makeLiveIn(b, variables&^l.blocks[b].written)
}

// Write notes that b writes variables.
func (l *SparseLiveness) Write(b BlockID, variables Batch) {
	block := l.visit(b)
	if block.written == 0 {
		l.writers = append(l.writers, b)
	}
	block.written |= variables
}

// Solve follows each read back to the writes that reach it.
func (l *SparseLiveness) Solve(meter *work.Meter) {
	const ticksPerStep = 8
	slices.Sort(l.writers)
	for len(l.pending) > 0 {
		var negated BlockID
		negated, l.pending = mem.PopHeap(l.pending)
		b, block := -negated, &l.blocks[-negated]
		live := block.in &^ block.passed
		block.passed = block.in
		meter.Tick(ticksPerStep)
		if above := l.leap(b); above != b {
			l.makeLiveIn(above, live)
			continue
		}
		in := l.graph.In(b)
		for k := range in {
			l.visit(in[k].From).out |= live
			l.Read(in[k].From, live)
		}
		meter.Tick(ticksPerStep * len(in))
	}
}

// Undefined returns the variables that are live into the entry.
func (l *SparseLiveness) Undefined() Batch { return l.blocks[0].in }

// Visited returns some blocks, among which is each watched one that a variable is live out of.
func (l *SparseLiveness) Visited() []BlockID { return l.visited }

// LiveOut returns the variables that are live out of a watched block.
func (l *SparseLiveness) LiveOut(b BlockID) Batch { return l.blocks[b].out }

// leap returns the highest dominator of b that the shortcut reaches, which may be b.
func (l *SparseLiveness) leap(b BlockID) BlockID {
	limit, tree := l.limits[b], l.graph.Tree
	if earlier, _ := slices.BinarySearch(l.writers, b); earlier > 0 {
		limit = max(limit, l.writers[earlier-1]+1)
	}
	for b != 0 && tree[b].Parent >= limit {
		if tree[b].Jump >= limit {
			b = tree[b].Jump
		} else {
			b = tree[b].Parent
		}
	}
	return b
}

func (l *SparseLiveness) makeLiveIn(b BlockID, variables Batch) {
	if variables&^l.blocks[b].in == 0 {
		return
	}
	block := l.visit(b)
	if block.in == block.passed {
		l.pending = mem.PushHeap(l.pending, -b)
	}
	block.in |= variables
}

func (l *SparseLiveness) visit(b BlockID) *blockLiveness {
	block := &l.blocks[b]
	if !block.visited {
		block.visited, l.visited = true, append(l.visited, b)
	}
	return block
}
