package check

import (
	"math"

	"github.com/regalloc/regalloc/internal/mem"
)

// never is a position after all others.
const never position = math.MaxInt32

// A leap says how a segment's entry is reached from above. All code that can run between the exit of its dominator
// and its entry lies after the dominator, and either before the segment or no further on than reach.
//
// Dominators are found from the forward edges alone. That is right but for loops with two ways in, whose reach is
// never, so that no claim leaps over them.
type leap struct {
	dominator, reach position
	// A higher dominator, spaced so that any is found in logarithmic steps (Myers, "An applicative random-access
	// stack", 1983), and the furthest reach on the way to it.
	far, farReach position
	depth         int32
}

func (l *layout) findLeaps() {
	n := position(len(l.segments))
	l.leaps = mem.Zeroed(l.leaps, int(n))
	for p := position(1); p < n; p++ {
		l.findDominator(p)
	}
	l.loops = l.loops[:0]
	for p := n - 1; p > 0; p-- {
		l.findLoopEnd(p)
	}
	for p := position(1); p < n; p++ {
		l.findReach(p)
	}
}

func (l *layout) findDominator(p position) {
	dominator := never
	for _, pred := range l.predsOf(p) {
		switch {
		case pred >= p:
		case dominator == never:
			dominator = pred
		default:
			dominator = l.commonDominator(dominator, pred)
		}
	}
	up := l.leaps[dominator]
	l.leaps[p] = leap{dominator: dominator, far: dominator, depth: up.depth + 1}
	if far := l.leaps[up.far]; up.depth-far.depth == far.depth-l.leaps[far.far].depth {
		l.leaps[p].far = far.far
	}
}

// ancestor returns the dominator of p at a depth, or p if it is no deeper, and the furthest reach on the way.
func (l *layout) ancestor(p position, depth int32) (_, reach position) {
	for at := &l.leaps[p]; at.depth > depth; at = &l.leaps[p] {
		if l.leaps[at.far].depth >= depth {
			p, reach = at.far, max(reach, at.farReach)
		} else {
			p, reach = at.dominator, max(reach, at.reach)
		}
	}
	return p, reach
}

func (l *layout) commonDominator(p, q position) position {
	p, _ = l.ancestor(p, l.leaps[q].depth)
	q, _ = l.ancestor(q, l.leaps[p].depth)
	for p != q {
		if a, b := &l.leaps[p], &l.leaps[q]; a.far != b.far {
			p, q = a.far, b.far
		} else {
			p, q = a.dominator, b.dominator
		}
	}
	return p
}

// findLoopEnd starts the reach of a loop's header at the loop's end, which takes in the loops that start within it.
// Those are on the stack l.loops, since the segments come last to first.
func (l *layout) findLoopEnd(header position) {
	var end position
	for _, latch := range l.predsOf(header) {
		if latch < header {
			continue
		}
		if above, _ := l.ancestor(latch, l.leaps[header].depth); above != header {
			latch = never
		}
		end = max(end, latch)
	}
	if end == 0 {
		return
	}
	for top := len(l.loops) - 1; top >= 0 && l.loops[top] <= end; top-- {
		end, l.loops = max(end, l.leaps[l.loops[top]].reach), l.loops[:top]
	}
	l.leaps[header].reach, l.loops = end, append(l.loops, header)
}

// findReach adds the loops that lie on the way from the dominator of p.
func (l *layout) findReach(p position) {
	at := &l.leaps[p]
	for _, pred := range l.predsOf(p) {
		if pred < p {
			_, reach := l.ancestor(pred, at.depth-1)
			at.reach = max(at.reach, reach)
		}
	}
	if at.farReach = at.reach; at.far != at.dominator {
		up := &l.leaps[at.dominator]
		at.farReach = max(at.reach, up.farReach, l.leaps[up.far].farReach)
	}
}

// climb returns the highest dominator of p from whose entry to the entry of p only segments between two positions run.
func (l *layout) climb(p, after, before position) position {
	for p > 0 {
		switch at := &l.leaps[p]; {
		case at.dominator <= after || at.reach >= before:
			return p
		case at.far > after && at.farReach < before:
			p = at.far
		default:
			p = at.dominator
		}
	}
	return p
}
