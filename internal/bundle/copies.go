package bundle

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// setEntries makes each edge leave a value at its meeting place. The edges also store it if the block wants it in its
// slot, unless some computed edge cannot: the block then stores it as it begins.
func (f *Finder) setEntries() {
	places := &f.out.Places
	for _, receive := range f.receives[1:] {
		id := receive.segment
		m := &f.meetings[f.meetingOf[id]]
		places.Entry[id], places.EntersInSlot[id] = m.place, m.place == ir.Nowhere || f.places.InSlot[id]
		for link := range f.computedLinks(id) {
			if m.place != ir.Nowhere && (link.Copy || m.delivered) {
				places.EntersInSlot[id] = false
			}
		}
	}
	f.copied = mem.Zeroed(f.copied, len(f.ranges.Segments))
}

// The kinds of copy that a segment needs at most one of.
const (
	stored = 1 << iota
	kept
)

func (f *Finder) listCopies(b cfg.BlockID) {
	out, in := &f.out, f.lastInst(b)
	out.byBlock[b].Start = int32(len(out.copies))
	for s := range f.sendsFrom(b) {
		switch m := &f.meetings[s.meeting]; {
		case m.place == ir.Nowhere:
		case s.def != noDef:
			out.Places.Operands[s.def].At = m.place
			out.Places.Operands[f.constraining(s)].At = m.place
		default:
			out.copies = append(out.copies, Copy{Web: f.ranges.Segments[s.segment].Web, To: m.place, Class: m.class})
			if m.isRef && in.Flags&constraint.Safepoint != 0 {
				out.Roots = append(out.Roots, ir.Root{Inst: in.Source, Place: m.place})
			}
		}
	}
	for k := in.FirstUse(); k < in.End(); k++ {
		if at := &out.Places.Operands[k].At; at.IsReg() && f.plan.Rules[k].Role == constraint.Cold &&
			f.isCollected(in, f.ranges.WebAt[k]) {
			*at = ir.Nowhere
		}
	}
	for _, e := range f.fn.CFG.Out(b) {
		links := f.ranges.On(e)
		f.meter.Tick(len(links))
		for k := range links {
			f.prepareLink(in, &links[k])
		}
	}
	out.byBlock[b].End = int32(len(out.copies))
}

// isCollected reports whether a collector may move a web during the instruction. Here it then does so in memory.
func (f *Finder) isCollected(in *constraint.Inst, w live.Web) bool {
	return in.Flags&constraint.Safepoint != 0 && f.ranges.Webs.Info[w].Flags&ssa.IsRef != 0
}

// prepareLink makes sure that the source of a link is where its edge will look for it.
func (f *Finder) prepareLink(in *constraint.Inst, link *live.Link) {
	if link.From == live.Spilled || in.Defs > 0 && f.defOf(link.From) != noDef {
		return
	}
	places, w := &f.out.Places, f.ranges.Segments[link.From].Web
	needsSlot := f.isCollected(in, w) || places.InSlot[link.From]
	switch exit := &places.Exit[link.From]; {
	case f.fn.CFG.Edges[link.Edge].Computed:
		needsSlot = needsSlot || places.EntersInSlot[link.To]
	case *exit == ir.Nowhere || f.isCollected(in, w) || f.isDisplaced(in, link.From):
		*exit, needsSlot = ir.Nowhere, true
	default:
		f.addCopy(link.From, kept, *exit)
	}
	if needsSlot {
		f.addCopy(link.From, stored, ir.Nowhere)
	}
}

func (f *Finder) addCopy(segment live.SegmentID, kind uint8, to ir.Place) {
	if f.copied[segment]&kind == 0 {
		f.copied[segment] |= kind
		w := f.ranges.Segments[segment].Web
		f.out.copies = append(f.out.copies, Copy{w, to, f.ranges.Webs.Info[w].Class, kind == kept})
	}
}

// isDisplaced reports whether an operand or another value's meeting has taken the register that a segment ends in.
func (f *Finder) isDisplaced(in *constraint.Inst, id live.SegmentID) bool {
	segment, place := &f.ranges.Segments[id], f.out.Places.Exit[id]
	for s := range f.sendsFrom(segment.Block) {
		taken := f.meetings[s.meeting].place
		if taken.IsReg() && f.fn.Machine.Overlaps(place.Reg()).Has(taken.Reg()) && (s.segment != id || taken != place) {
			return true
		}
	}
	return f.clashes(in, f.out.Places.Operands[in.First:in.End()], segment.Web, place)
}
