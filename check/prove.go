package check

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// A prover carries claims backwards through the writes that a machine has noted.
type prover struct {
	*machine
	work      []claim
	seen      claimSet
	lastFound []int32 // by variable
}

func (p *prover) proveAll(m *machine) *ir.Error {
	p.machine, p.lastFound = m, mem.Zeroed(p.lastFound, m.count())
	p.seen.start(len(m.pending), 1<<16+4*(m.f.NumInsts()+len(m.a.Edits)))
	for _, d := range m.pending {
		if v, where := p.prove(d.claim); v != proved {
			return m.blame(d.read, d.at, v, where)
		}
		p.seen.trim()
	}
	return nil
}

func (p *prover) prove(c claim) (_ verdict, where position) {
	for p.work = append(p.work[:0], c); len(p.work) > 0; {
		c, p.work = p.work[len(p.work)-1], p.work[:len(p.work)-1]
		var onlyGate bool
		c.at, onlyGate = p.leap(c)
		if c.at == 0 {
			return unwritten, 0
		}
		if !p.seen.add(c) {
			continue
		}
		sources := p.layout.predsOf(c.at)
		if onlyGate {
			sources = []position{p.layout.leaps[c.at].gate}
		}
		for _, at := range sources {
			if v, earlier := p.cross(c, at); v == open {
				p.work = append(p.work, earlier)
			} else if v != proved {
				return v, at
			}
		}
	}
	return proved, 0
}

// leap returns the earliest position at which c means the same, and whether it does so at the exit of that one's gate.
func (p *prover) leap(c claim) (at position, onlyGate bool) {
	after, before := p.quietSpan(c)
	// A write further down a loop is no obstacle if it makes the claim true. Looking past a few of those keeps a claim
	// from visiting each header of a deep nest.
	for lookahead := 4; ; lookahead-- {
		c.at = p.layout.climb(c.at, after, before)
		up := &p.layout.leaps[c.at]
		if up.reach < before || up.gate < after || lookahead == 0 || c.at == 0 {
			return c.at, up.gate == after && up.reach < before
		}
		if v, _ := p.cross(c, before); v != proved {
			return c.at, false
		}
		_, before = p.quietSpan(claim{before + 1, c.value, c.place, c.need})
	}
}

// quietSpan returns the nearest segments, before that of c and from it on, that write anything c depends on.
func (p *prover) quietSpan(c claim) (after, before position) {
	after, before = -1, never
	narrow := func(x variable) {
		writes, k := p.search(x, c.at)
		if k > 0 {
			after = max(after, writes[k-1].at)
		}
		if k < len(writes) {
			before = min(before, writes[k].at)
		}
	}
	narrow(c.value)
	narrow(c.place)
	if c.kind == freshCopy {
		narrow(p.collector)
	}
	if c.place >= p.firstOutgoing {
		narrow(p.callee)
	}
	return after, before
}

// search returns the writes of x, and the index of the first at or after a position.
func (p *prover) search(x variable, at position) ([]write, int) {
	writes := p.writes.row(int32(x))
	// Claims move in short steps, so the last answer for x is often right again.
	low, high, last := 0, len(writes), int(p.lastFound[x])
	if last == 0 || writes[last-1].at < at {
		low = last
	}
	if last == len(writes) || writes[last].at >= at {
		high = last
	}
	for low < high {
		if middle := int(uint(low+high) / 2); writes[middle].at < at {
			low = middle + 1
		} else {
			high = middle
		}
	}
	p.lastFound[x] = int32(low)
	return writes, low
}

// left returns what a segment leaves in x, and whether it writes x at all.
func (p *prover) left(x variable, at position) (content, bool) {
	if writes, k := p.search(x, at); k < len(writes) && writes[k].at == at {
		return writes[k].content, true
	}
	return content{source: x, width: whole}, false
}

// cross carries c from the exit of a segment to its entry, where it is another claim if it is still open.
func (p *prover) cross(c claim, at position) (verdict, claim) {
	value, _ := p.left(c.value, at)
	held, written := p.left(c.place, at)
	if !written {
		if c.kind == freshCopy {
			_, held.stale = p.left(p.collector, at)
		}
		if c.place >= p.firstOutgoing {
			if _, called := p.left(p.callee, at); called {
				held.source = garbage
			}
		}
	}
	v, n := p.settle(c.need, value.source, held)
	return v, claim{at, value.source, held.source, n}
}
