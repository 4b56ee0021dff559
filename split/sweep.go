package split

import (
	"cmp"
	"math"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

type sweeping struct {
	listed     []live.SegmentID // the memory of waiting
	waiting    []live.SegmentID // in registers in the block at hand, and yet to start
	candidates []candidate      // some of which may have ended
	change     []int32          // by peak of the block, plus one: in the units taken, from the peak before
	evicted    []bool           // by web: it has a store already, so to evict it again costs less
	reloads    []float32        // by entry segment of the block at hand: the cost of the reloads on its edges
}

// A candidate is a segment in a register that may be evicted.
type candidate struct {
	segment live.SegmentID
	lo      live.PeakID
	clock   int32 // as it ends
	units   int32
	saving  float32
	worth   float32 // at the peak at hand
}

// sweep chooses the segments in registers so that every peak fits.
func (s *Splitter) sweep() {
	r := s.ranges
	s.sweeping.evicted = mem.Zeroed(s.sweeping.evicted, len(r.Webs.Info))
	s.keepAll()
	var passed [target.MaxClasses]live.PeakID // by bank: the last peak of the earlier blocks
	for b := range cfg.BlockID(len(r.Blocks)) {
		s.enter(b)
		for bank, peaks := range r.Peaks {
			first, last := passed[bank]+1, passed[bank]
			overfull := false
			for ; int(last)+1 < len(peaks) && peaks[last+1].Block == b; last++ {
				overfull = overfull || peaks[last+1].Live > s.room(machine.BankID(bank), &peaks[last+1])
			}
			passed[bank] = last
			if overfull {
				s.relieve(b, machine.BankID(bank), first, last)
			}
		}
		s.meter.Tick(1 + int(r.Blocks[b].EntryEnd-r.Blocks[b].Entry))
	}
}

// enter keeps the values that arrive in registers, and those that are worth a reload on the edges where they do not.
func (s *Splitter) enter(b cfg.BlockID) {
	r, inRegister := s.ranges, s.plan.InRegister
	in, block := &r.Blocks[b], &s.fn.CFG.Blocks[b]
	entering, segments := inRegister[in.Entry:in.EntryEnd], r.Segments[in.Entry:in.EntryEnd]
	s.sweeping.reloads = s.sweeping.reloads[:0]
	if block.InEnd-block.In == 1 {
		links := r.On(block.In)[:len(entering)]
		for k := range links {
			entering[k] = mem.And(entering[k], inRegister[links[k].From])
		}
		return
	}
	reloads := mem.Zeroed(s.sweeping.reloads, len(segments))
	for e := block.In; e < block.InEnd; e++ {
		if edge := &s.fn.CFG.Edges[e]; edge.From < b {
			weights, links := [2]float32{0, float32(edge.Weight)}, r.On(e)[:len(reloads)]
			for k := range links {
				reloads[k] += weights[mem.Bit(!inRegister[links[k].From])&mem.Bit(!links[k].Copy)]
			}
		}
	}
	for k, saving := range s.next.Saving[in.Entry:in.EntryEnd] {
		reloads[k] = float32(reloads[k] * float32(r.Webs.Info[segments[k].Web].RestorePrice))
		entering[k] = mem.And(entering[k], reloads[k] <= float32(saving*live.Fading(int32(segments[k].Length))))
	}
	s.sweeping.reloads = reloads
}

// relieve goes forward through a block's peaks, from last down to first, and evicts at each that is overfull.
func (s *Splitter) relieve(b cfg.BlockID, bank machine.BankID, first, last live.PeakID) {
	w, in, peaks := &s.sweeping, &s.ranges.Blocks[b], s.ranges.Peaks[bank]
	segments, inRegister := s.ranges.Segments, s.plan.InRegister
	// The segments in registers that meet a peak, in the order in which they start.
	listed, n := mem.Sized(w.listed, int(in.EntryEnd-in.Entry+in.InnerEnd-in.Inner)), 0
	list := func(id live.SegmentID) {
		segment := &segments[id]
		listed[n] = id
		n += mem.Bit(inRegister[id]) & mem.Bit(segment.Bank == bank) & mem.Bit(segment.Lo < segment.Hi)
	}
	for id := in.Entry; id < in.EntryEnd; id++ {
		list(id)
	}
	for id := in.InnerEnd - 1; id >= in.Inner; id-- {
		list(id)
	}
	w.listed, w.waiting = listed, listed[:n]
	w.change, w.candidates = mem.Zeroed(w.change, int(last-first)+2), w.candidates[:0]
	for _, id := range w.waiting {
		segment := &segments[id]
		w.change[segment.Hi-first] += int32(segment.Units)
		w.change[segment.Lo-first] -= int32(segment.Units)
	}
	for p, taken := last, int32(0); p >= first; p-- {
		taken += w.change[p+1-first]
		if excess := taken - s.room(bank, &peaks[p]); excess > 0 {
			s.admit(b, peaks, p)
			taken -= s.evict(p, first, peaks[p].Clock, excess)
		}
	}
}

// admit makes candidates of the waiting segments that have started by peak p.
func (s *Splitter) admit(b cfg.BlockID, peaks []live.Peak, p live.PeakID) {
	w, r := &s.sweeping, s.ranges
	weight, storePrice := s.fn.CFG.Blocks[b].Weight, s.fn.Machine.Prices.Store
	started := 0
	for _, id := range w.waiting {
		segment := &r.Segments[id]
		if segment.Hi <= p {
			break
		}
		store := min(s.plan.defWeights[segment.Web], weight) * storePrice * machine.Cost(mem.Bit(!w.evicted[segment.Web]))
		c := &mem.Extend(&w.candidates, 1)[0]
		c.segment, c.units = id, int32(segment.Units)
		c.lo, c.clock = segment.Lo, peaks[segment.Lo].Clock
		c.saving = s.next.Saving[id] + float32(store)
		if k := int(id - r.Blocks[b].Entry); id < r.EntryEnd && k < len(w.reloads) {
			c.saving -= w.reloads[k]
		}
		started++
	}
	w.waiting = w.waiting[started:]
}

// sortAbove is the excess from which sorting the candidates is quicker than a search for each.
const sortAbove = 16

// evict spills the least worthy segments that cover peak p, until they come to excess units, and returns those units.
func (s *Splitter) evict(p, first live.PeakID, clock, excess int32) (freed int32) {
	w := &s.sweeping
	kept, n := w.candidates, 0
	for i := range kept {
		c := kept[i]
		c.worth = float32(c.saving * live.Fading(max(clock-c.clock, 0)))
		kept[n] = c
		n += mem.Bit(c.lo <= p)
	}
	kept = kept[:n]
	s.meter.Tick(n)
	sorted := excess > sortAbove
	if sorted {
		slices.SortStableFunc(kept, func(a, b candidate) int { return cmp.Compare(b.worth, a.worth) })
	}
	for freed < excess {
		last := len(kept) - 1
		worst, least := last, order(kept[last].worth)
		for i := 0; i < last && !sorted; i++ {
			if worth := order(kept[i].worth); worth < least {
				worst, least = i, worth
			}
		}
		c := &kept[worst]
		s.plan.InRegister[c.segment] = false
		w.evicted[s.ranges.Segments[c.segment].Web] = true
		w.change[c.lo-first] += c.units
		freed += c.units
		*c, kept = kept[last], kept[:last]
	}
	w.candidates = kept
	return freed
}

// order maps a number that is not negative to an integer in the same order, which compares with no branch.
func order(x float32) int32 { return int32(math.Float32bits(x)) }
