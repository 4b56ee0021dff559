package bundle

import (
	"iter"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A meeting is a set of entry segments that get the same value from each block that they are reached from, and so
// can share a place. In a threaded interpreter, it is one variable in all the handlers.
type meeting struct {
	place     ir.Place // ir.Nowhere until it has a register or a slot, and for good if that is its web's slot
	class     target.Class
	web       live.Web
	manyWebs  bool // its segments and their sources are not all of one web
	isRef     bool
	delivered bool // some last instruction defines its value
	stacked   bool // no register can deliver it, so its defs, which may be anywhere, write its slot

	weight    machine.Cost // of the blocks that want it in a register
	hottest   machine.Cost
	preferred ir.Place // where the hottest of its blocks wants it

	sends    sendID
	receives receiveID
}

// These count from 1, and 0 ends a list.
type (
	meetingID int32
	sendID    int32
	receiveID int32
)

// A send is what one block brings to a meeting.
type send struct {
	meeting                    meetingID
	block                      cfg.BlockID
	segment                    live.SegmentID
	def                        int32 // the operand of the last instruction that defines it, or noDef
	nextOfBlock, nextOfMeeting sendID
}

const noDef = -1

// A receive is an entry segment of a meeting.
type receive struct {
	segment live.SegmentID
	next    receiveID
}

type blockState struct {
	sends           sendID
	atEntry, atExit target.RegSet // what overlaps the meeting places there
}

func (f *Finder) sendsFrom(b cfg.BlockID) iter.Seq[*send] {
	return func(yield func(*send) bool) {
		for id := f.blocks[b].sends; id != 0 && yield(&f.sends[id]); {
			id = f.sends[id].nextOfBlock
		}
	}
}

func (f *Finder) sendsTo(m *meeting) iter.Seq[*send] {
	return func(yield func(*send) bool) {
		for id := m.sends; id != 0 && yield(&f.sends[id]); {
			id = f.sends[id].nextOfMeeting
		}
	}
}

func (f *Finder) findMeetings() error {
	r, graph := f.ranges, &f.fn.CFG
	f.meetings = append(f.meetings[:0], meeting{})
	f.sends, f.receives = append(f.sends[:0], send{}), append(f.receives[:0], receive{})
	f.blocks = mem.Zeroed(f.blocks, len(graph.Blocks))
	f.meetingOf, f.sentAs = mem.Zeroed(f.meetingOf, len(r.Segments)), mem.Zeroed(f.sentAs, len(r.Segments))
	for b := range cfg.BlockID(len(graph.Blocks)) {
		for id := r.Blocks[b].Entry; id < r.Blocks[b].EntryEnd && graph.Blocks[b].ComputedTarget; id++ {
			if err := f.receive(b, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// computedLinks yields the links that bring an entry segment along computed edges.
func (f *Finder) computedLinks(id live.SegmentID) iter.Seq[*live.Link] {
	return func(yield func(*live.Link) bool) {
		block := &f.fn.CFG.Blocks[f.ranges.Segments[id].Block]
		f.meter.Tick(int(block.InEnd - block.In))
		for e := block.In; e < block.InEnd; e++ {
			if link := f.ranges.Into(e, id); f.fn.CFG.Edges[e].Computed && link.From != live.Spilled && !yield(link) {
				return
			}
		}
	}
}

// receive puts an entry segment in the meeting that one of its sources has, if that will do, or else in a new one.
func (f *Finder) receive(b cfg.BlockID, id live.SegmentID) error {
	joined, crosses := meetingID(0), false
	for link := range f.computedLinks(id) {
		crosses, joined = true, f.sentAs[link.From]
		if joined != 0 {
			break
		}
	}
	if !crosses {
		return nil
	}
	if joined == 0 || !f.mayJoin(joined, b, id) {
		joined = meetingID(len(f.meetings))
		f.meetings = append(f.meetings, meeting{web: f.ranges.Segments[id].Web, class: f.ranges.WebOf(id).Class})
	}
	m, weight := &f.meetings[joined], f.fn.CFG.Blocks[b].Weight
	f.receives = append(f.receives, receive{id, m.receives})
	m.receives, f.meetingOf[id] = receiveID(len(f.receives)-1), joined
	m.manyWebs = m.manyWebs || f.ranges.Segments[id].Web != m.web
	m.isRef = m.isRef || f.ranges.WebOf(id).Flags&ssa.IsRef != 0
	m.weight += weight * machine.Cost(mem.Bit(f.places.Entry[id] != ir.Nowhere))
	if weight > m.hottest {
		m.hottest, m.preferred = weight, f.places.Entry[id]
	}
	for link := range f.computedLinks(id) {
		m.manyWebs = m.manyWebs || link.Copy
		switch sent := f.sentTo(joined, link); sent {
		case link.From:
		case live.Dead:
			f.addSend(joined, link.From)
		default:
			return f.refuse(f.ranges.Segments[link.From].Block, "two to the same block must pass the same arguments")
		}
	}
	return nil
}

func (f *Finder) mayJoin(id meetingID, b cfg.BlockID, segment live.SegmentID) bool {
	m := &f.meetings[id]
	if m.class != f.ranges.WebOf(segment).Class || f.ranges.Segments[f.receives[m.receives].segment].Block == b {
		return false
	}
	for link := range f.computedLinks(segment) {
		if sent := f.sentTo(id, link); sent != live.Dead && sent != link.From {
			return false
		}
	}
	return true
}

// sentTo returns the segment that the block which a link leaves sends to a meeting, or live.Dead.
func (f *Finder) sentTo(id meetingID, link *live.Link) live.SegmentID {
	if f.sentAs[link.From] == id {
		return link.From
	}
	for s := range f.sendsFrom(f.ranges.Segments[link.From].Block) {
		f.meter.Tick(1)
		if s.meeting == id {
			return s.segment
		}
	}
	return live.Dead
}

func (f *Finder) addSend(id meetingID, segment live.SegmentID) {
	m, b := &f.meetings[id], f.ranges.Segments[segment].Block
	s := send{id, b, segment, f.defOf(segment), f.blocks[b].sends, m.sends}
	m.delivered = m.delivered || s.def != noDef
	m.sends, f.blocks[b].sends = sendID(len(f.sends)), sendID(len(f.sends))
	f.sends, f.sentAs[segment] = append(f.sends, s), id
}

// defOf returns the operand of its block's last instruction that a segment follows, if that is a def.
func (f *Finder) defOf(segment live.SegmentID) int32 {
	in := f.lastInst(f.ranges.Segments[segment].Block)
	for k := in.First; k < in.FirstUse(); k++ {
		if f.plan.After[k] == segment {
			return k
		}
	}
	return noDef
}
