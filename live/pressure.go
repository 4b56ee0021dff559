package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/target"
)

// A PeakID is an index into the peaks of one bank. They are in the order of their blocks, and within a block last
// first. Peak 0 is a placeholder that nothing covers.
type PeakID int32

// A Peak is a moment when the values of one bank want more register units than the usable registers have.
type Peak struct {
	Block cfg.BlockID
	Live  int32 // the units of the segments that cover it
	Clock int32 // for how long pressure was too high at the earlier peaks in the list
	Room  int16 // the units left for segments by the instruction's own needs; negative if those are too many
	Call  bool  // the instruction clobbers some of the bank
}

// callLength is how many moments of pressure a call counts for. Higher evicts sooner what must cross several calls.
const callLength = 8

// A pressure follows how many units of one bank are wanted.
type pressure struct {
	peaks    []Peak
	usable   machine.Mask
	capacity int32
	live     int32 // the units of the open segments
	fresh    int32 // those of them that do not cover the latest peak
	demand   int32 // the units that the operands at hand need for themselves
	clock    int32
	slack    int32   // the room at the latest peak, or more than there is if that was in another block
	through  Segment // what the segments that span the whole block at hand have in common
}

// count returns the number of peaks so far, which is the ID of the next.
func (p *pressure) count() PeakID { return PeakID(len(p.peaks)) }

// lengthSince returns for how long pressure has been too high since a peak, or the one to come.
func (p *pressure) lengthSince(id PeakID) uint8 {
	if id == p.count() {
		return 0
	}
	return uint8(min(p.clock-p.peaks[id].Clock, 255))
}

// overfull reports whether the open segments and the demand do not fit.
func (p *pressure) overfull() bool { return p.live+p.demand > p.capacity }

// record notes an overfull moment. It is no new peak if the segments that fit the latest one, and all that have opened
// since, are sure to fit beside the demand too.
func (p *pressure) record(b cfg.BlockID, call bool) {
	if !call && p.slack+p.fresh+p.demand <= p.capacity {
		p.clock++
		return
	}
	room := p.capacity - p.demand
	peak := &mem.Extend(&p.peaks, 1)[0]
	peak.Block, peak.Call = b, call
	peak.Live, peak.Room = p.live, int16(max(room, -target.MaxRegs))
	peak.Clock = p.clock
	p.clock++
	if call {
		p.clock += callLength - 1
	}
	p.slack, p.fresh = room, 0
}

// measure records the moment if it is overfull, and forgets the demand.
func (p *pressure) measure(b cfg.BlockID, call bool) {
	if p.overfull() {
		p.record(b, call)
	}
	p.demand = 0
}
