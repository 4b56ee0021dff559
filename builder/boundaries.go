package builder

import (
	"github.com/regalloc/regalloc/coalesce"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// enter gives a range to each web that is in a register as the block begins.
func (b *Builder) enter(id cfg.BlockID) {
	r, l, block := b.ranges, &b.layout, &b.fn.CFG.Blocks[id]
	b.block, b.weight = id, block.Weight
	b.load, b.store = b.weight*b.machine.Prices.Load, b.weight*b.machine.Prices.Store
	b.move = coalesce.InBlock(b.fn, id)
	if closed := b.plan.ClosedIn(id); closed != b.closed {
		b.useAllBut(closed)
	}
	in := &r.Blocks[id]
	b.meter.Tick(1 + int(in.EntryEnd-in.Entry))
	entering, n := mem.Sized(b.entering, int(in.EntryEnd-in.Entry)), 0
	for k, inRegister := range b.plan.InRegister[in.Entry:in.EntryEnd] {
		entering[n] = in.Entry + live.SegmentID(k)
		n += mem.Bit(inRegister)
	}
	b.entering = entering[:n]
	// A loop starts new ranges, so that what its body needs can be met ahead of it.
	if id > 0 && !block.LoopHeader && (!block.LandingPad || b.fn.CFG.Edges[block.In].Unwinds) {
		e := b.fn.CFG.HottestIn(id)
		b.inherit(e, false)
		if r.Copies[e] {
			b.inherit(e, true)
		}
	}
	for _, segment := range b.entering {
		w, n := r.Segments[segment].Web, l.entry[segment]
		if n == noRange {
			n = b.beginAnywhere(w)
			l.entry[segment] = n
			if block.LandingPad {
				b.addFixedCopy(noRange, n, b.deliveredIn(segment))
			}
		}
		l.ranges[n].web, l.ranges[n].spansSegment = w, true
		b.webs[w].node, b.webs[w].since.id = n, segment
	}
}

// deliveredIn returns the register in which the edges leave the value of an entry segment, if they all use one.
func (b *Builder) deliveredIn(id live.SegmentID) ir.Place {
	if len(b.fn.PadSlots) > 0 && b.fn.Values[b.ranges.Entering[id]].Block == b.ranges.Segments[id].Block {
		if i, ok := b.fn.PadSlotOf(b.ranges.Entering[id]); ok {
			return b.fn.PadSlots[i].Reg
		}
	}
	return ir.Nowhere
}

// inherit continues the ranges that arrive along e. A copy may take one over, once its own web has not.
func (b *Builder) inherit(e cfg.EdgeID, copies bool) {
	if b.plan.ClosedIn(b.fn.CFG.Edges[e].From) != b.closed {
		return // a range has the same registers to choose from throughout
	}
	l := &b.layout
	for _, id := range b.entering {
		link := b.ranges.Into(e, id)
		n := l.exit[link.From]
		if n == noRange || link.Copy != copies {
			continue
		}
		if r := &l.ranges[n]; r.lastBlock != b.block {
			r.lastBlock, l.entry[id] = b.block, n
			b.resume(n)
		}
	}
}

// leave notes the range of each web that is in a register as the block ends.
func (b *Builder) leave() {
	for bank := range b.machine.Banks {
		for _, n := range b.live[bank] {
			state := &b.webs[b.layout.ranges[n].web]
			b.layout.exit[state.since.id], state.node = n, noRange
		}
		b.live[bank] = b.live[bank][:0]
	}
}

// addEdge adds the copies that take each web from where one block leaves it to where the next expects it.
func (b *Builder) addEdge(e cfg.EdgeID) {
	edge, links := &b.fn.CFG.Edges[e], b.ranges.On(e)
	b.meter.Tick(1 + len(links))
	if edge.Sealed {
		return
	}
	affinity, exit := coalesce.OnEdge(b.fn, e), b.layout.exit
	entry := b.layout.entry[b.ranges.Blocks[edge.To].Entry:][:len(links)]
	if b.fn.CFG.Blocks[edge.To].LandingPad && !edge.Unwinds {
		for _, link := range links {
			if from := exit[link.From]; from != noRange {
				affinity.Toward(&b.graph, from, b.classOf(from), b.deliveredIn(link.To))
			}
		}
		return
	}
	for k, to := range entry {
		if from := exit[links[k].From]; mem.And(to != noRange, to != from) {
			b.addCopy(from, to, edge.Weight, affinity)
		}
	}
}
