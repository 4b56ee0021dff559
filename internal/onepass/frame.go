package onepass

import (
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/slots"
	"github.com/regalloc/regalloc/ir"
)

// A frame is the slots of a function.
type frame struct {
	slots       []slot           // by slotID
	intervals   []slots.Interval // by slotID
	storedAtDef []valueID        // in order
	size        int
}

type slot struct {
	atDef    bool // one store after the def takes the place of all that are logged
	prunable bool // each store must show that something reads it
}

// A framer gives out slots by the intervals over which they are in use. It does so twice: first as bits for the
// pruner, and then as bytes, to those that are still needed.
type framer struct {
	frame frame
	layer slots.Layer
}

// unlaid is the place of a slot that is to have none.
var unlaid = ir.StackPlace(ir.Incoming, ir.MaxFrame-1)

// number decides where each value is stored, and gives each prunable slot a byte, whose offset is its bit.
func (r *framer) number(j job, p *program, l *log) *frame {
	f := &r.frame
	f.slots, f.intervals = mem.Zeroed(f.slots, len(l.readers)), mem.Sized(f.intervals, len(l.readers))
	f.size = 0
	for id, reader := range l.readers {
		spill, s := &l.spills[reader], &f.slots[id]
		if spill.defUnit != noUnit {
			blk := &p.blocks[p.values[reader].block]
			s.atDef = spill.stores >= blk.weight && p.values[reader].def < blk.end-1
		}
		s.prunable = reader != 0 && spill.kind == storedByMoves && !s.atDef
		f.intervals[id] = slots.Interval{Size: 1, Slot: ir.StackPlace(ir.Spill, f.size)}
		f.size += mem.Bit(s.prunable)
	}
	if f.size > 64 { // fewer fit one word as they are
		r.measure(j, p, l, nil)
		for id, s := range f.slots {
			if s.prunable {
				f.intervals[id].Slot = ir.Nowhere
			}
		}
		f.size = r.layer.Lay(f.intervals, 0)
	}
	return f
}

// lay gives a place to each slot that a needed move touches.
func (r *framer) lay(j job, p *program, l *log, needs *needs) *frame {
	f := &r.frame
	r.measure(j, p, l, needs.moves)
	f.storedAtDef = f.storedAtDef[:0]
	for id, reader := range l.readers {
		interval, spill := &f.intervals[id], &l.spills[reader]
		interval.Size, interval.Slot = int32(j.units.Classes[spill.class].Size), spill.home
		if reader == 0 || interval.Last < interval.First {
			interval.Slot = unlaid
		} else if f.slots[id].atDef {
			f.storedAtDef = append(f.storedAtDef, reader)
		}
	}
	slices.Sort(f.storedAtDef)
	f.size = r.layer.Lay(f.intervals, 0)
	return f
}

// measure finds the interval of each slot: from its first store to its last touch by a needed move, and on to the end
// of each loop that starts between. A slot is written on every path to a read, so no loop leads back before the first.
func (r *framer) measure(j job, p *program, l *log, needed []bool) {
	f := &r.frame
	for id := range f.intervals {
		f.intervals[id].First, f.intervals[id].Last = int32(never), 0
	}
	touch := func(id valueID, touches bool, at position) { // with no branch: slot 0 takes what is no touch
		interval := &f.intervals[l.spills[id].slot*slotID(mem.Bit(touches))]
		interval.First, interval.Last = min(interval.First, int32(at)), max(interval.Last, int32(at))
	}
	for k := range l.copies {
		c := &l.copies[k]
		for n := c.moves.Start; n < c.moves.End; n++ {
			m, counts := &l.moves[n], needed == nil || needed[n]
			touch(m.source, mem.And(counts, m.from == noUnit), c.at)
			touch(m.dest*valueID(mem.Bit(m.to == noUnit)), counts, c.at)
		}
	}
	for id := 1; id < len(f.slots) && j.budget.Running(); id++ {
		interval, s := &f.intervals[id], f.slots[id]
		if s.atDef && interval.First <= interval.Last {
			interval.First = int32(p.values[l.readers[id]].def + 1)
		}
		loop := p.loopAt(position(interval.Last))
		for ; loop != 0 && int32(p.blocks[loop].first) > interval.First; loop = p.blocks[loop].outerLoop {
			interval.Last = int32(p.blocks[p.blocks[loop].loopEnd].end - 1)
			j.budget.Spend(1)
		}
	}
}
