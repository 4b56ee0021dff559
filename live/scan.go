package live

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/target"
)

// A Scanner goes backward through each block, opening a segment at each use and closing it at the use or def before.
// At each instruction it measures pressure twice: as the defs are written, and as the uses are read.
// It keeps its memory between functions, and the latest ranges.
type Scanner struct {
	out          Ranges
	fn           *ssa.Func
	meter        *work.Meter
	spillAtCalls bool

	block     cfg.BlockID
	weight    machine.Cost
	tracks    []track    // by web
	pressures []pressure // by bank: the start of banks
	banks     [target.MaxClasses]pressure
	touched   uint32 // the banks whose pressure may have risen since it was measured
	// destroyedAt is, by class and then for references, the nearest instruction ahead that no register survives.
	destroyedAt  [referencesInMemory + 1]ssa.InstID
	anyDestroyed ssa.InstID // the nearest of those
	refs         []Web      // includes each live reference
	carried      []Web      // by link that leaves the block: the web that it starts from
	irregular    []bool     // by block: it may have a phi, or a value in memory at all boundaries
}

const (
	references         = target.MaxClasses + iota
	referencesInMemory // which no register carries across a safepoint, even one that can scan it
)

// A track is the open segment of a web, and all else that the scan needs to know of it.
type track struct {
	end     ssa.InstID
	peaks   PeakID    // how many its bank had as it opened
	next    SegmentID // the web's following segment in the block, until a def is met
	liveOut SegmentID // its segment that ends with the block
	idle    SegmentID // what follows an operand where none is open: Dead, or Spilled for a value in memory
	units   uint8
	bank    machine.BankID
	class   target.Class
	facts   ssa.ValueFlags
	live    bool
	listed  bool // in refs
	served  bool // the instruction at hand has taken a register for it
	flags   SegmentFlags
}

// Scan needs the live-in sets and the webs of a function, and gives its segments and peaks, which last until the next
// call. Pressure is measured against the registers that cost nothing. It fails if a value cannot cross a sealed edge.
//
// With spillAtCalls, a segment must spill if an instruction in it destroys its whole class, which saves a round.
func (s *Scanner) Scan(fn *ssa.Func, sets *Sets, webs *Webs, spillAtCalls bool, meter *work.Meter) (*Ranges, error) {
	out := &s.out
	s.fn, s.meter = fn, meter
	s.spillAtCalls = spillAtCalls
	out.Webs, out.OverBudget = webs, len(sets.InMemory) > 0
	s.addEntrySegments(sets)
	s.layLinks()
	out.WebAt, out.After = mem.Sized(out.WebAt, len(fn.Operands)), mem.Sized(out.After, len(fn.Operands))
	out.Needed, out.RematDefs = mem.Emptied(out.Needed, len(fn.Operands)/3), out.RematDefs[:0]
	out.MustSpill, out.MustBeInSlot = out.MustSpill[:0], out.MustBeInSlot[:0]
	out.SlotReads = out.SlotReads[:0]
	out.Roots, out.Commuted = out.Roots[:0], out.Commuted[:0]
	for _, root := range sets.Roots {
		out.Roots = append(out.Roots, WebAt{webs.Of[root.Value], root.Inst})
	}
	out.Copies = mem.Zeroed(out.Copies, len(fn.CFG.Edges))
	out.Extents = mem.Zeroed(out.Extents, len(webs.Info))
	s.start()
	for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
		if err := s.scanBlock(b); err != nil {
			return nil, err
		}
	}
	s.priceCopies()
	slices.SortFunc(out.Roots, func(a, b WebAt) int { return cmp.Or(int(a.Inst-b.Inst), int(a.Web-b.Web)) })
	out.Peaks = out.Peaks[:0]
	for bank := range s.pressures {
		out.Peaks = append(out.Peaks, s.pressures[bank].peaks)
	}
	return out, nil
}

func (s *Scanner) start() {
	m, webs := s.fn.Machine, s.out.Webs.Info
	tracks := mem.Zeroed(s.tracks, len(webs))
	for w := range tracks {
		info, t := &webs[w], &tracks[w]
		t.units, t.bank = info.Units, info.Bank
		t.class, t.facts = info.Class, info.Flags
		if info.Flags&ssa.InMemory != 0 {
			t.idle = Spilled
		}
	}
	tracks[NoWeb].liveOut, tracks[NoWeb].live = Spilled, true // so that no edge opens it
	s.tracks, s.refs = tracks, s.refs[:0]
	s.meter.Tick(len(tracks))
	s.out.Costless = m.UsableWith(m.SavedBy(s.fn.Written))
	s.pressures = s.banks[:len(m.Banks)]
	for bank := range s.pressures {
		p, usable := &s.pressures[bank], m.Banks[bank].Among(s.out.Costless)
		*p = pressure{peaks: append(p.peaks[:0], Peak{}), usable: usable, capacity: int32(usable.Len())}
	}
	s.anyDestroyed = ssa.AtEntry
}

// pressureOn returns the pressure of t's bank.
func (s *Scanner) pressureOn(t *track) *pressure { return &s.banks[t.bank%target.MaxClasses] }

func (s *Scanner) scanBlock(b cfg.BlockID) error {
	fn, in := s.fn, &s.out.Blocks[b]
	s.block, s.weight = b, fn.CFG.Blocks[b].Weight
	in.Inner = SegmentID(len(s.out.Segments))
	for c := 0; c < len(s.destroyedAt) && s.anyDestroyed != ssa.AtExit; c++ {
		s.destroyedAt[c] = ssa.AtExit
	}
	s.anyDestroyed = ssa.AtExit
	for bank := range s.pressures {
		p := &s.pressures[bank]
		p.live, p.fresh = 0, 0
		p.slack = 2 * target.MaxRegs
		p.through.Block, p.through.Bank = b, machine.BankID(bank)
		p.through.Flags, p.through.Lo = LiveOut, p.count()
	}
	s.openLiveOuts()
	for id := fn.Starts[b+1] - 1; id >= fn.Starts[b]; id-- {
		s.meter.Tick(4 * int(fn.Insts[id].Uses+1))
		s.scanInst(id, &fn.Insts[id])
	}
	s.touchAll()
	s.measure()
	s.closeEntries()
	in.InnerEnd = SegmentID(len(s.out.Segments))
	s.meter.Tick(4 * int(in.EntryEnd-in.Entry))
	return s.linkLiveOuts()
}

func (s *Scanner) measure() {
	for ; s.touched != 0; s.touched &= s.touched - 1 {
		s.banks[bits.TrailingZeros32(s.touched)%target.MaxClasses].measure(s.block, false)
	}
}

func (s *Scanner) touchAll() { s.touched = 1<<len(s.pressures) - 1 }

func (s *Scanner) open(w Web, end ssa.InstID, flags SegmentFlags) {
	t := &s.tracks[w]
	p := s.pressureOn(t)
	t.end, t.peaks = end, p.count()
	t.live, t.served = true, false
	t.flags = flags
	p.live += int32(t.units)
	p.fresh += int32(t.units)
	if t.facts&ssa.IsRef != 0 && !t.listed {
		s.refs, t.listed = append(s.refs, w), true
	}
}

// cut closes the open segment of a web at an operand, and returns it.
func (s *Scanner) cut(w Web, t *track) SegmentID {
	if !t.live {
		return t.idle
	}
	return s.cutOpen(w, t)
}

func (s *Scanner) cutOpen(w Web, t *track) SegmentID {
	if p := s.pressureOn(t); t.flags&(LiveOut|MustSpill|ReadsSlot) == 0 && t.peaks == p.count() && !s.isDestroyed(t) {
		p.live -= int32(t.units)
		p.fresh -= int32(t.units)
		t.live = false
		return Short
	}
	id := SegmentID(len(s.out.Segments))
	s.close(w, id, mem.Push(&s.out.Segments))
	if t.flags&LiveOut != 0 {
		s.extend(w)
	}
	return id
}

func (s *Scanner) isDestroyed(t *track) bool {
	return s.anyDestroyed < t.end && (s.destroyedAt[t.class] < t.end || t.facts&ssa.IsRef != 0 && s.isCollected(t))
}

func (s *Scanner) isCollected(t *track) bool {
	return s.destroyedAt[references+mem.Bit(t.facts&ssa.InMemory != 0)] < t.end
}

func (s *Scanner) mustSpill(id SegmentID) {
	s.out.Segments[id].Flags |= MustSpill
	s.out.MustSpill = append(s.out.MustSpill, id)
}

func (s *Scanner) close(w Web, id SegmentID, segment *Segment) {
	out, t := &s.out, &s.tracks[w]
	p := s.pressureOn(t)
	segment.Web, segment.Block = w, s.block
	segment.Lo, segment.Hi = t.peaks, p.count()
	segment.Bank, segment.Units = t.bank, t.units
	segment.Flags, segment.Length = t.flags, p.lengthSince(t.peaks)
	segment.Reload, segment.Prev = 0, Dead
	p.live -= int32(t.units)
	if t.peaks == p.count() {
		p.fresh -= int32(t.units)
	}
	if t.flags&MustSpill != 0 || s.isDestroyed(t) {
		s.mustSpill(id)
	}
	if t.flags&ReadsSlot != 0 {
		out.SlotReads = append(out.SlotReads, id)
	}
	if t.flags&LiveOut != 0 {
		t.liveOut = id
	} else {
		out.Needed = append(out.Needed, id)
		if t.flags&Reloads != 0 {
			segment.Reload = s.weight * out.Webs.Info[w].Restore()
		}
		if t.next >= out.Blocks[s.block].Inner {
			out.Segments[t.next].Prev = id
		}
	}
	t.next, t.live = id, false
}
