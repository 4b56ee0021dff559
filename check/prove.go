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
	p.seen.reset(len(m.pending))
	// Claims that have been proved only save work, so they can be forgotten to keep the memory linear.
	limit := 1<<16 + 4*(m.f.NumInsts()+len(m.a.Edits))
	for _, d := range m.pending {
		if p.seen.count > limit {
			p.seen.reset(limit)
		}
		if v, where := p.prove(d.claim); v != proved {
			return m.blame(d.read, d.at, v, where)
		}
	}
	return nil
}

func (p *prover) prove(c claim) (_ verdict, where position) {
	for p.work = append(p.work[:0], c); len(p.work) > 0; {
		c, p.work = p.work[len(p.work)-1], p.work[:len(p.work)-1]
		after, before := p.quietSpan(c)
		if c.at = p.layout.climb(c.at, after, before); c.at == 0 {
			return unwritten, 0
		}
		if !p.seen.add(c) {
			continue
		}
		sources := p.layout.predsOf(c.at)
		if up := &p.layout.leaps[c.at]; up.gate == after && up.reach < before {
			sources = []position{after}
		}
		for _, at := range sources {
			if v := p.cross(claim{at, c.value, c.place}); v > open {
				return v, at
			}
		}
	}
	return proved, 0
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
	if _, isRef := p.demands(c.value); isRef {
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

// cross carries a claim from the exit of its segment to the entry.
func (p *prover) cross(c claim) verdict {
	value, _ := p.left(c.value, c.at)
	held, written := p.left(c.place, c.at)
	if !written {
		if _, isRef := p.demands(c.value); isRef {
			_, held.stale = p.left(p.collector, c.at)
		}
		if c.place >= p.firstOutgoing {
			if _, called := p.left(p.callee, c.at); called {
				held.source = garbage
			}
		}
	}
	v := p.settle(c.value, value.source, held)
	if v == open {
		p.work = append(p.work, claim{c.at, value.source, held.source})
	}
	return v
}
