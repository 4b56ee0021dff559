package split

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

type sweeper struct {
	holders []holder  // the held gaps that have started, and some that have ended
	ending  []int32   // by peak of the block at hand: the lanes of the holders that it is the last of
	evicted []bool    // by value: it has a store already, so to evict it again costs less
	misses  []float32 // by entry gap of the block at hand: the cost of the reloads on its edges
	wanted  []bool    // by gap: a held gap follows it
}

type holder struct {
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
	var passed [target.MaxClasses]int // by bank: the peaks of earlier blocks
	for b := range cfg.BlockID(len(s.Blocks)) {
		in := &s.In[b]
		s.enter(b)
		for id := in.Inner; id < in.InnerEnd; id++ {
			s.Held[id] = s.All[id].Flags&live.Barred == 0
		}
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
	in, block, all, isHeld := &s.In[b], &s.Blocks[b], s.All, s.Held
	gaps := all[in.Entry:in.EntryEnd]
	held := isHeld[in.Entry:][:len(gaps)]
	if s.misses = s.misses[:0]; block.InEnd-block.In == 1 {
		for k, from := range s.Inflows(block.In)[:len(gaps)] {
			held[k] = isHeld[from] && gaps[k].Flags&live.Barred == 0
		}
		return
	}
	misses := mem.Zeroed(s.misses, len(gaps))
	for e := block.In; e < block.InEnd; e++ {
		if edge := &s.Edges[e]; edge.From < b {
			weight, copies := float32(edge.Weight), s.Copies[e]
			for k, from := range s.Inflows(e)[:len(gaps)] {
				if !isHeld[from] && (!copies || all[from].Value == gaps[k].Value) {
					misses[k] += weight
				}
			}
		}
	}
	for k, saving := range s.next.AtEntry[in.Entry:][:len(gaps)] {
		if misses[k] > 0 {
			misses[k] = float32(misses[k] * float32(s.RestorePrice(gaps[k].Value)))
		}
		held[k] = gaps[k].Flags&live.Barred == 0 && misses[k] <= saving
	}
	s.misses = misses
}

// relieve goes forward through a block's peaks, from last down to first, and evicts at each that is overfull.
func (s *Splitter) relieve(b cfg.BlockID, bank machine.BankID, first, last live.PeakID) {
	in, peaks, all, held := &s.In[b], s.Peaks[bank], s.All, s.Held
	s.holders, s.ending = s.holders[:0], mem.Zeroed(s.ending, int(last-first)+1)
	taken, weight := int32(0), s.Blocks[b].Weight
	start := func(id live.GapID, miss float32) {
		gap := &all[id]
		saving, lanes := s.next.Saving[id]-miss, int32(gap.Lanes)
		if !s.evicted[gap.Value] {
			saving += float32(min(s.DefWeights[gap.Value], weight) * s.Prices.Store)
		}
		s.holders = append(s.holders, holder{id, gap.Lo, peaks[gap.Lo].Clock, lanes, saving, 0})
		s.ending[gap.Lo-first] += lanes
		taken += lanes
	}
	for id := in.Entry; id < in.EntryEnd; id++ {
		if held[id] && all[id].Bank == bank && all[id].Lo <= last {
			miss := float32(0)
			if len(s.misses) > 0 {
				miss = s.misses[id-in.Entry]
			}
			start(id, miss)
		}
	}
	inner := in.InnerEnd - 1
	for p := last; p >= first; p-- {
		if room := s.room(bank, &peaks[p]); peaks[p].Live > room {
			for ; inner >= in.Inner && (all[inner].Hi > p || all[inner].Bank != bank); inner-- {
				if held[inner] && all[inner].Bank == bank && all[inner].Lo <= p {
					start(inner, 0)
				}
			}
			if taken > room {
				taken -= s.evict(p, first, peaks[p].Clock, taken-room)
			}
		}
		taken -= s.ending[p-first]
	}
}

// evict drops the least worthy gaps that cover peak p, until they come to excess lanes, and returns those lanes.
func (s *Splitter) evict(p, first live.PeakID, clock, excess int32) (freed int32) {
	kept := s.holders[:0]
	for _, h := range s.holders {
		if h.lo <= p {
			h.worth = live.Fade(h.saving, clock-h.clock)
			kept = append(kept, h)
		}
	}
	s.Watch.Tick(len(kept))
	sorted := excess > 16
	if sorted {
		slices.SortStableFunc(kept, func(a, b holder) int { return cmp.Compare(b.worth, a.worth) })
	}
	for freed < excess {
		last := len(kept) - 1
		worst, least := last, kept[last].worth
		for i := 0; i < last && !sorted; i++ {
			if kept[i].worth < least {
				worst, least = i, kept[i].worth
			}
		}
		h := &kept[worst]
		s.Held[h.gap], s.evicted[s.All[h.gap].Value] = false, true
		s.ending[h.lo-first] -= h.lanes
		freed += h.lanes
		*h, kept = kept[last], kept[:last]
	}
	s.holders = kept
	return freed
}

// trim lets go of each gap that leads only to gaps that are not held, and so saves nothing.
func (s *Splitter) trim() {
	s.wanted = mem.Zeroed(s.wanted, len(s.All))
	all, isHeld, wanted := s.All, s.Held, s.wanted
	for b := cfg.BlockID(len(s.Blocks) - 1); b >= 0; b-- {
		for _, e := range s.Out(b) {
			inflows := s.Inflows(e)
			for k, held := range isHeld[s.In[s.Edges[e].To].Entry:][:len(inflows)] {
				if held {
					wanted[inflows[k]] = true
				}
			}
		}
		for _, span := range s.In[b].Spans() {
			for id := span.First; id < span.End; id++ {
				if isHeld[id] && !wanted[id] && all[id].Reload == 0 && all[id].Flags&live.ToExit != 0 {
					isHeld[id] = false
				}
			}
		}
	}
}
