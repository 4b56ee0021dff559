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

type sweeper struct {
	listed     []live.GapID // the memory of holders
	holders    []live.GapID // of the block at hand, yet to contend
	contenders []contender  // some of which may have ended
	change     []int32      // by peak of the block, plus one: in the lanes held, from the peak before
	evicted    []bool       // by value: it has a store already, so to evict it again costs less
	misses     []float32    // by entry gap of the block at hand: the cost of the reloads on its edges
	wanted     []bool       // by gap: a held gap follows it
}

// A contender is a held gap that may be evicted.
type contender struct {
	gap    live.GapID
	lo     live.PeakID
	clock  int32 // as it ends
	lanes  int32
	saving float32
	worth  float32 // at the peak at hand
}

// sweep sets Held so that every peak fits.
func (s *Splitter) sweep() {
	s.evicted = mem.Zeroed(s.evicted, len(s.Values))
	s.holdAll()
	var passed [target.MaxClasses]int // by bank: the peaks of earlier blocks
	for b := range cfg.BlockID(len(s.Blocks)) {
		in := &s.In[b]
		s.enter(b)
		for bank, peaks := range s.Peaks {
			first, last, tight := passed[bank]+1, passed[bank], false
			for ; last+1 < len(peaks) && peaks[last+1].Block == b; last++ {
				tight = tight || peaks[last+1].Live > s.room(machine.BankID(bank), &peaks[last+1])
			}
			if passed[bank] = last; tight {
				s.relieve(b, machine.BankID(bank), live.PeakID(first), live.PeakID(last))
			}
		}
		s.Watch.Tick(1 + int(in.EntryEnd-in.Entry))
	}
}

// enter holds the values that arrive in registers, and those that are worth a reload on the edges where they do not.
func (s *Splitter) enter(b cfg.BlockID) {
	in, block, held := &s.In[b], &s.Blocks[b], s.Held
	if s.misses = s.misses[:0]; block.InEnd-block.In == 1 {
		crossings := s.On(block.In)
		entering := held[in.Entry:][:len(crossings)]
		for k := range crossings {
			entering[k] = mem.And(entering[k], held[crossings[k].From])
		}
		return
	}
	gaps := s.All[in.Entry:in.EntryEnd]
	misses := mem.Zeroed(s.misses, len(gaps))
	for e := block.In; e < block.InEnd; e++ {
		if edge := &s.Edges[e]; edge.From < b {
			weights, crossings := [2]float32{0, float32(edge.Weight)}, s.On(e)[:len(misses)]
			for k := range crossings {
				c := &crossings[k]
				misses[k] += weights[mem.Bit(!held[c.From])&mem.Bit(!c.Copy)]
			}
		}
	}
	entering := held[in.Entry:][:len(gaps)]
	for k, saving := range s.next.Saving[in.Entry:][:len(gaps)] {
		misses[k] = float32(misses[k] * float32(s.RestorePrice(gaps[k].Value)))
		entering[k] = mem.And(entering[k], misses[k] <= float32(saving*live.Fading(int32(gaps[k].Length))))
	}
	s.misses = misses
}

// relieve goes forward through a block's peaks, from last down to first, and evicts at each that is overfull.
func (s *Splitter) relieve(b cfg.BlockID, bank machine.BankID, first, last live.PeakID) {
	in, peaks, all, held := &s.In[b], s.Peaks[bank], s.All, s.Held
	// A list of the held gaps that meet a peak, in the order in which they start, and the change in lanes at each peak.
	holders, n := mem.Sized(s.listed, int(in.EntryEnd-in.Entry+in.InnerEnd-in.Inner)), 0
	change := mem.Zeroed(s.change, int(last-first)+2)
	list := func(id live.GapID) {
		gap := &all[id]
		holders[n] = id
		n += mem.Bit(held[id]) & mem.Bit(gap.Bank == bank) & mem.Bit(gap.Lo < gap.Hi)
	}
	for id := in.Entry; id < in.EntryEnd; id++ {
		list(id)
	}
	for id := in.InnerEnd - 1; id >= in.Inner; id-- {
		list(id)
	}
	for _, id := range holders[:n] {
		gap := &all[id]
		change[gap.Hi-first] += int32(gap.Lanes)
		change[gap.Lo-first] -= int32(gap.Lanes)
	}
	s.listed, s.holders, s.change, s.contenders = holders, holders[:n], change, s.contenders[:0]
	for p, taken := last, int32(0); p >= first; p-- {
		if taken += change[p+1-first]; taken > s.room(bank, &peaks[p]) {
			s.admit(b, peaks, p)
			taken -= s.evict(p, first, peaks[p].Clock, taken-s.room(bank, &peaks[p]))
		}
	}
}

// admit makes contenders of the holders that have started by peak p.
func (s *Splitter) admit(b cfg.BlockID, peaks []live.Peak, p live.PeakID) {
	weight, entry, started := s.Blocks[b].Weight, s.In[b].Entry, 0
	contenders, n := mem.Roomy(s.contenders, len(s.holders)), len(s.contenders)
	contenders = contenders[:n+len(s.holders)]
	for _, id := range s.holders {
		gap := &s.All[id]
		if gap.Hi <= p {
			break
		}
		store := min(s.DefWeights[gap.Value], weight) * s.Prices.Store * machine.Cost(mem.Bit(!s.evicted[gap.Value]))
		saving := s.next.Saving[id] + float32(store)
		if k := int(id - entry); id < s.EntryEnd && k < len(s.misses) {
			saving -= s.misses[k]
		}
		c := &contenders[n]
		c.gap, c.lo, c.clock, c.lanes, c.saving = id, gap.Lo, peaks[gap.Lo].Clock, int32(gap.Lanes), saving
		n, started = n+1, started+1
	}
	s.contenders, s.holders = contenders[:n], s.holders[started:]
}

// evict drops the least worthy gaps that cover peak p, until they come to excess lanes, and returns those lanes.
func (s *Splitter) evict(p, first live.PeakID, clock, excess int32) (freed int32) {
	kept, n := s.contenders, 0
	for i := range kept {
		c, to := &kept[i], &kept[n]
		to.gap, to.lo, to.clock, to.lanes, to.saving = c.gap, c.lo, c.clock, c.lanes, c.saving
		to.worth = float32(c.saving * live.Fading(max(clock-c.clock, 0)))
		n += mem.Bit(c.lo <= p)
	}
	kept = kept[:n]
	s.Watch.Tick(n)
	sorted := excess > 16
	if sorted {
		slices.SortStableFunc(kept, func(a, b contender) int { return cmp.Compare(b.worth, a.worth) })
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
		s.Held[c.gap], s.evicted[s.All[c.gap].Value] = false, true
		s.change[c.lo-first] += c.lanes
		freed += c.lanes
		*c, kept = kept[last], kept[:last]
	}
	s.contenders = kept
	return freed
}

// order maps a number that is not negative to an integer in the same order, which compares with no branch.
func order(x float32) int32 { return int32(math.Float32bits(x)) }

// trim lets go of each gap that leads only to gaps that are not held, and so saves nothing.
func (s *Splitter) trim() {
	all, crossings := s.All, s.Crossings
	held, wanted := s.Held[:len(all)], mem.Zeroed(s.wanted, len(all))
	wanted[live.Free], wanted[live.Again] = true, true
	for _, id := range s.Needed {
		wanted[id] = true
	}
	for i := len(crossings) - 1; i >= 0; i-- {
		c := &crossings[i]
		wanted[c.From] = mem.Or(wanted[c.From], mem.And(held[c.To], mem.Or(wanted[c.To], c.Back)))
	}
	for id := range held {
		held[id] = mem.And(held[id], wanted[id])
	}
	s.wanted = wanted
	s.Watch.Tick(len(crossings) + len(all))
}
