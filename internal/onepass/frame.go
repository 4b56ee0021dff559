package onepass

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/slots"
	"github.com/regalloc/regalloc/ir"
)

// A slotID names the slot of a value or a web, before it has a place. 0 is none: nothing reads it.
type slotID int32

// A frame is the slots of a function.
type frame struct {
	slotOf      []slotID // by valueID
	slots       []slot
	intervals   []slots.Interval // by slotID
	storedAtDef []valueID        // in order
	size        int
}

type slot struct {
	value     valueID // one of those that are in it
	atDef     bool    // one store after the def takes the place of all that are logged
	prunable  bool    // each store must show that something reads it
	lastBlock cfg.BlockID
}

func (f *frame) place(id valueID) ir.Place { return f.intervals[f.slotOf[id]].Slot }

// A framer gives out slots by the intervals over which they are in use. It does so twice: first as bits for the
// pruner, and then as bytes, to those that are still needed.
type framer struct {
	frame  frame
	ofWebs []slotID // by webID
	layer  slots.Layer
}

// unlaid is the place of a slot that is to have none.
var unlaid = ir.StackPlace(ir.Incoming, ir.MaxFrame-1)

// number finds the slots that the log reads, and gives each prunable one a byte, whose offset is its bit.
func (r *framer) number(j job, p *program, l *log) *frame {
	f := &r.frame
	f.slotOf, f.slots = mem.Zeroed(f.slotOf, len(l.spills)), append(f.slots[:0], slot{})
	r.ofWebs = mem.Zeroed(r.ofWebs, len(p.values)+1)
	for _, m := range l.moves {
		if m.from == noUnit && f.slotOf[m.source] == 0 && l.spills[m.source].kind != neverStored {
			r.addSlot(p, l, m.source)
		}
	}
	for _, m := range l.moves {
		if m.to == noUnit && f.slotOf[m.dest] == 0 {
			f.slotOf[m.dest] = r.ofWebs[l.spills[m.dest].web]
		}
	}
	f.intervals = mem.Sized(f.intervals, len(f.slots))
	prunable := 0
	for id, s := range f.slots {
		f.intervals[id] = slots.Interval{Size: 1, Slot: unlaid}
		if s.prunable {
			f.intervals[id].Slot = ir.StackPlace(ir.Spill, prunable)
			prunable++
		}
	}
	if f.size = prunable; prunable > 64 { // fewer fit one word as they are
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

func (r *framer) addSlot(p *program, l *log, id valueID) {
	f, s := &r.frame, &l.spills[id]
	if f.slotOf[id] = r.ofWebs[s.web]; f.slotOf[id] != 0 {
		return
	}
	added := slot{value: id}
	if s.defUnit != noUnit {
		blk := &p.blocks[p.values[id].block]
		added.atDef = s.stores >= blk.weight && p.values[id].def < blk.end-1
	}
	added.prunable = s.kind == storedByMoves && !added.atDef
	f.slotOf[id], f.slots = slotID(len(f.slots)), append(f.slots, added)
	if s.web != 0 {
		r.ofWebs[s.web] = f.slotOf[id]
	}
}

// lay gives a place to each slot that a needed move touches.
func (r *framer) lay(j job, p *program, l *log, needs *needs) *frame {
	f := &r.frame
	r.measure(j, p, l, needs.moves)
	f.storedAtDef = f.storedAtDef[:0]
	for id := 1; id < len(f.slots); id++ {
		interval, s := &f.intervals[id], f.slots[id]
		spill := &l.spills[s.value]
		interval.Size, interval.Slot = int32(j.units.Classes[spill.class].Size), spill.home
		if interval.Last < interval.First {
			interval.Slot = unlaid
		} else if s.atDef {
			f.storedAtDef = append(f.storedAtDef, s.value)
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
	touch := func(id valueID, c *parallelCopy) {
		interval := &f.intervals[f.slotOf[id]]
		interval.First = min(interval.First, int32(c.at))
		if int32(c.at) >= interval.Last {
			interval.Last, f.slots[f.slotOf[id]].lastBlock = int32(c.at), c.block
		}
	}
	for k := range l.copies {
		c := &l.copies[k]
		for n := c.moves.Start; n < c.moves.End; n++ {
			if needed != nil && !needed[n] {
				continue
			}
			if l.moves[n].from == noUnit {
				touch(l.moves[n].source, c)
			}
			if l.moves[n].to == noUnit {
				touch(l.moves[n].dest, c)
			}
		}
	}
	for id := 1; id < len(f.slots) && j.budget.Running(); id++ {
		interval, s := &f.intervals[id], f.slots[id]
		if s.atDef && interval.First <= interval.Last {
			interval.First = int32(p.values[s.value].def + 1)
		}
		loop := p.blocks[s.lastBlock].loop
		for ; loop != 0 && int32(p.blocks[loop].first) > interval.First; loop = p.blocks[loop].outerLoop {
			interval.Last = int32(p.blocks[p.blocks[loop].loopEnd].end - 1)
			j.budget.Spend(1)
		}
	}
}
