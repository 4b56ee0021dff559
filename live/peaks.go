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

// A Peak is a moment when the values of one bank want more lanes than the usable registers have.
type Peak struct {
	Block cfg.BlockID
	Live  int32 // the lanes of the gaps that cover it
	Clock int32 // for how long pressure was too high at the earlier peaks in the list
	Room  int16 // the lanes left for gaps by the instruction's own needs; negative if those are too many
	Call  bool  // the instruction clobbers some of the bank
}

// A call counts for more than one moment of pressure, since it leaves so few registers.
const callLength = 8

// A gauge follows the pressure on one bank.
type gauge struct {
	peaks    []Peak
	usable   machine.Mask
	capacity int32
	live     int32 // the lanes of the open gaps
	fresh    int32 // those of them that do not cover the latest peak
	demand   int32 // the lanes that the operands at hand need for themselves
	clock    int32
	slack    int32 // the room at the latest peak, or more than there is if that was in another block
	through  Gap   // what the gaps that span the whole block at hand have in common
}

// count returns the number of peaks so far, which is the ID of the next.
func (p *gauge) count() PeakID { return PeakID(len(p.peaks)) }

// lengthSince returns for how long pressure has been too high since a peak, or the one to come.
func (p *gauge) lengthSince(id PeakID) uint8 {
	if id == p.count() {
		return 0
	}
	return uint8(min(p.clock-p.peaks[id].Clock, 255))
}

// overfull reports whether the open gaps and the demand do not fit.
func (p *gauge) overfull() bool { return p.live+p.demand > p.capacity }

// followsFromLatest reports whether the gaps that fit the latest peak, and all that have opened since, are sure to fit
// beside the demand too. Such a moment is no new peak.
func (p *gauge) followsFromLatest() bool { return p.slack+p.fresh+p.demand <= p.capacity }

// record notes an overfull moment.
func (p *gauge) record(b cfg.BlockID, call bool) {
	if !call && p.followsFromLatest() {
		p.clock++
	} else {
		p.addPeak(b, call)
	}
}

func (p *gauge) addPeak(b cfg.BlockID, call bool) {
	room := p.capacity - p.demand
	peak := &mem.Extend(&p.peaks, 1)[0]
	peak.Block, peak.Live, peak.Clock, peak.Room, peak.Call = b, p.live, p.clock, int16(max(room, -target.MaxRegs)), call
	if p.clock++; call {
		p.clock += callLength - 1
	}
	p.slack, p.fresh = room, 0
}

// measure records the moment if it is overfull, and forgets the demand.
func (p *gauge) measure(b cfg.BlockID, call bool) {
	if p.overfull() {
		p.record(b, call)
	}
	p.demand = 0
}
