package onepass

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
)

// needs says which moves of a log lead to something that an instruction reads.
type needs struct {
	moves     []bool
	liveAfter []mask // by copyID
	written   mask   // by the needed moves
}

// A pruner finds the needs, by a backward analysis of the units and slots that will be read. A move reads its source
// only if it is needed itself, so whole chains go at once: a store, for a reload, for a use that found the value
// in a register after all.
type pruner struct {
	needs   needs
	log     *log
	frame   *frame
	pending worklist
	words   int
	units   []mask   // by cfg.BlockID: those that are live into it
	slots   []uint64 // likewise, so many words for each
	here    []uint64 // the slots that are live at the point at hand
	onEdge  []uint64
}

func (r *pruner) prune(j job, p *program, l *log, f *frame) *needs {
	blocks := len(j.graph.Blocks)
	r.log, r.frame = l, f
	r.words = (f.size + 63) / 64
	r.needs = needs{mem.Zeroed(r.needs.moves, len(l.moves)), mem.Sized(r.needs.liveAfter, len(l.copies)), 0}
	j.budget.Spend(blocks * r.words)
	if len(l.moves) == 0 || !j.budget.Running() {
		return &r.needs
	}
	r.units, r.slots = mem.Zeroed(r.units, blocks), mem.Zeroed(r.slots, blocks*r.words)
	r.here, r.onEdge = mem.Sized(r.here, r.words), mem.Sized(r.onEdge, r.words)
	r.pending.reset(blocks)
	for b := range cfg.BlockID(blocks) {
		if p.blocks[b].first < p.blocks[b].end {
			r.pending.push(b)
		}
	}
	for b, ok := r.pending.pop(j.budget); ok; b, ok = r.pending.pop(j.budget) {
		if r.update(b, r.throughBlock(j, b)) {
			in := j.graph.In(b)
			for k := range in {
				r.pending.push(in[k].From)
			}
		}
	}
	return &r.needs
}

func (r *pruner) slotsInto(b cfg.BlockID) []uint64 { return r.slots[int(b)*r.words:][:r.words] }

// update records what is live into b, and reports whether that has grown.
func (r *pruner) update(b cfg.BlockID, units mask) bool {
	grown := uint64(units &^ r.units[b])
	r.units[b] = units
	slots := r.slotsInto(b)
	for k, word := range r.here {
		grown |= word &^ slots[k]
		slots[k] = word
	}
	return grown != 0
}

// throughBlock returns the units that are live into b, and leaves the slots in here.
func (r *pruner) throughBlock(j job, b cfg.BlockID) (live mask) {
	for k := range r.here {
		r.here[k] = 0
	}
	out, record := j.graph.Out(b), &r.log.blocks[b]
	j.budget.Spend(len(out)*(1+r.words) + int(record.end-record.first))
	for _, e := range out {
		to := j.graph.Edges[e].To
		units, slots := r.units[to], r.slotsInto(to)
		if c := r.log.onEdge[e]; c != noCopy {
			slots = append(r.onEdge[:0], slots...)
			units = r.throughCopy(c, units, slots)
		}
		live |= units
		for k, word := range slots {
			r.here[k] |= word
		}
	}
	live = record.tail.before(live)
	for c := record.end - 1; c >= record.first; c-- {
		live = r.log.copies[c].lead.before(r.throughCopy(c, live, r.here))
	}
	return live
}

// throughCopy marks the needed moves of a parallel copy, and carries what is live from its end to its start.
func (r *pruner) throughCopy(c copyID, live mask, slots []uint64) mask {
	f, spills := r.frame, r.log.spills
	span := r.log.copies[c].moves
	moves, needed := r.log.moves[span.Start:span.End], r.needs.moves[span.Start:span.End]
	r.needs.liveAfter[c] = live
	var read, written mask
	for k, m := range moves {
		switch {
		case m.to >= 0:
			needed[k] = (live&^written)&m.to.mask() != 0
			written |= m.to.mask()
		case m.to != noUnit:
			needed[k] = true
		case f.slots[spills[m.dest].slot].prunable:
			bit := f.intervals[spills[m.dest].slot].Slot.Offset()
			needed[k] = slots[bit>>6]>>(bit&63)&1 != 0
			slots[bit>>6] &^= 1 << (bit & 63)
		default:
			needed[k] = spills[m.dest].kind == bornInSlot
		}
		read |= m.from.maskIf(mem.And(needed[k], m.from != noUnit))
	}
	for k, m := range moves {
		if slot := spills[m.source].slot; mem.And(mem.And(needed[k], m.from == noUnit), f.slots[slot].prunable) {
			bit := f.intervals[slot].Slot.Offset()
			slots[bit>>6] |= 1 << (bit & 63)
		}
	}
	r.needs.written |= live & written
	return live&^written | read
}
