package check

import (
	"math"

	"github.com/regalloc/regalloc/internal/mem"
)

// never is a position after all others.
const never position = math.MaxInt32

// A leap says how a segment is reached from above. The segments after its gate, up to itself or its reach, can be
// entered only from the gate. So the gate dominates it, and only those segments run between the two.
type leap struct {
	gate, reach position
	// A gate further up, spaced so that any is found in logarithmic steps (Myers, "An applicative random-access
	// stack", 1983), and the furthest reach on the way to it.
	far, farReach position
	depth         int32
}

func (l *layout) findLeaps() {
	n := position(len(l.segments))
	l.leaps, l.closed = mem.Zeroed(l.leaps, int(n)), l.closed[:0]
	for p := n - 1; p > 0; p-- {
		l.closeBelow(p)
	}
	for p := position(1); p < n; p++ {
		l.closeAbove(p)
	}
}

// closeBelow starts the leap of p from its predecessors. If it heads a loop, it takes in the segments up to the loop's
// end and their own loops. The stack l.closed has those later segments that no other has taken in.
func (l *layout) closeBelow(p position) {
	at := &l.leaps[p]
	at.gate = p
	for _, pred := range l.predsOf(p) {
		at.gate = min(at.gate, pred)
		if pred >= p {
			at.reach = max(at.reach, pred)
		}
	}
	for top := len(l.closed) - 1; top >= 0 && l.closed[top] <= at.reach; top-- {
		at.takeIn(&l.leaps[l.closed[top]])
		l.closed = l.closed[:top]
	}
	l.closed = append(l.closed, p)
}

func (at *leap) takeIn(other *leap) {
	at.gate, at.reach = min(at.gate, other.gate), max(at.reach, other.reach)
}

// closeAbove takes in the segments between p and its gate. Later segments skip those, so this is linear in all.
func (l *layout) closeAbove(p position) {
	at := &l.leaps[p]
	for q := p - 1; q > at.gate; q = l.leaps[q].gate {
		at.takeIn(&l.leaps[q])
	}
	up := &l.leaps[at.gate]
	at.far, at.farReach, at.depth = at.gate, at.reach, up.depth+1
	if far := &l.leaps[up.far]; up.depth-far.depth == far.depth-l.leaps[far.far].depth {
		at.far, at.farReach = far.far, max(at.reach, up.farReach, far.farReach)
	}
}

// climb returns the highest gate above p, or p itself, from whose entry to the entry of p only segments between two
// positions can run.
func (l *layout) climb(p, after, before position) position {
	for p > 0 {
		switch at := &l.leaps[p]; {
		case at.gate <= after || at.reach >= before:
			return p
		case at.far > after && at.farReach < before:
			p = at.far
		default:
			p = at.gate
		}
	}
	return p
}
