package check

import (
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

const noEdge ir.Edge = -1

// A position numbers the segments in reverse postorder.
type position int32

// A segment is straight code: a block with the edges that always run just before and after it, or a critical edge.
type segment struct {
	in    ir.Edge
	block ir.Block
	out   ir.Edge
}

// A layout is the control flow graph of the code that can run.
type layout struct {
	reached   []bool // by block
	order     []ir.Block
	path      []visit
	positions []position // by block
	segments  []segment
	preds     table[position]
	leaps     []leap
	closed    []position
}

type visit struct {
	block ir.Block
	left  ir.Edge // the edges before this one are still to be followed
}

// findBlocks lists the blocks that can run in reverse postorder. Following the last edge first keeps the usual loop,
// whose exit comes second, in one piece.
func (l *layout) findBlocks(f *ir.Func) {
	l.reached, l.order = mem.Zeroed(l.reached, f.NumBlocks()), l.order[:0]
	enter := func(b ir.Block) {
		_, end := f.Edges(b)
		l.reached[b], l.path = true, append(l.path, visit{b, end})
	}
	for enter(0); len(l.path) > 0; {
		top := &l.path[len(l.path)-1]
		if first, _ := f.Edges(top.block); top.left == first {
			l.order, l.path = append(l.order, top.block), l.path[:len(l.path)-1]
			continue
		}
		top.left--
		if _, to := f.Ends(top.left); !l.reached[to] {
			enter(to)
		}
	}
	slices.Reverse(l.order)
}

func (l *layout) findSegments(a *ir.Allocation) {
	l.positions, l.segments = mem.Sized(l.positions, a.Func.NumBlocks()), l.segments[:0]
	for _, b := range l.order {
		l.positions[b] = position(len(l.segments))
		l.segments = append(l.segments, segment{noEdge, b, noEdge})
		for e, end := a.Func.Edges(b); e < end; e++ {
			if isCriticalWithWork(a, e) {
				l.segments = append(l.segments, segment{e, ir.NoBlock, noEdge})
			}
		}
	}
	l.preds.reset(len(l.segments))
	for _, b := range l.order {
		l.linkEdges(a, b)
	}
	l.preds.group()
}

func isCriticalWithWork(a *ir.Allocation, e ir.Edge) bool {
	f := a.Func
	from, to := f.Ends(e)
	first, end := f.Edges(from)
	return end-first > 1 && f.NumPreds(to) > 1 && (a.OnEdge[e].Len() > 0 || len(f.Args(e)) > 0 || f.IsUnsplittable(e))
}

func (l *layout) linkEdges(a *ir.Allocation, b ir.Block) {
	here := l.positions[b]
	detour := here
	first, end := a.Func.Edges(b)
	for e := first; e < end; e++ {
		_, to := a.Func.Ends(e)
		from, there := here, l.positions[to]
		switch {
		case end-first == 1:
			l.segments[here].out = e
		case a.Func.NumPreds(to) == 1:
			l.segments[there].in = e
		case isCriticalWithWork(a, e):
			detour++
			from = detour
			l.preds.add(int32(detour), here)
		}
		l.preds.add(int32(there), from)
	}
}

func (l *layout) predsOf(p position) []position { return l.preds.row(int32(p)) }

// blockAt returns the block of a segment, or the one that it leaves.
func (l *layout) blockAt(p position) ir.Block {
	for l.segments[p].block == ir.NoBlock {
		p--
	}
	return l.segments[p].block
}
