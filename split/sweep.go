package split

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/live"
)

type sweeper struct {
	holders []holder  // the held gaps that have started, of all banks
	evicted []bool    // by value: it has a store already, so to evict it again costs less
	misses  []float32 // by entry gap of the block at hand: the price of the reloads on its edges, for each run
	wanted  []bool    // by gap: a held gap follows it
}

type holder struct {
	gap    live.GapID
	lo     live.PeakID
	saving float32
	worth  float32 // at the peak at hand
}

// sweep sets Held so that every peak fits.
func (s *Splitter) sweep() {
	s.evicted = mem.Zeroed(s.evicted, len(s.Values))
	for b := range cfg.BlockID(len(s.Blocks)) {
		in := &s.In[b]
		s.enter(b)
		for id := in.Inner; id < in.InnerEnd; id++ {
			s.Held[id] = s.All[id].Flags&live.Barred == 0
		}
		s.relievePeaks(b)
		s.Watch.Tick(1 + int(in.EntryEnd-in.Entry))
	}
}

// enter holds the values that arrive in registers, and those that are worth a reload on the edges where they do not.
func (s *Splitter) enter(b cfg.BlockID) {
	in, block := &s.In[b], &s.Blocks[b]
	gaps, held := s.All[in.Entry:in.EntryEnd], s.Held[in.Entry:in.EntryEnd]
	s.misses = s.misses[:0]
	if block.InEnd-block.In == 1 {
		for k, from := range s.Inflows(block.In) {
			held[k] = s.Held[from] && gaps[k].Flags&live.Barred == 0
		}
		return
	}
	s.misses = mem.Zeroed(s.misses, len(gaps))
	for e := block.In; e < block.InEnd; e++ {
		if edge := &s.Edges[e]; edge.From < b {
			share := float32(edge.Weight) / float32(block.Weight)
			for k, from := range s.Inflows(e) {
				if !s.Held[from] && s.All[from].Value == gaps[k].Value {
					s.misses[k] += share
				}
			}
		}
	}
	for k := range gaps {
		if s.misses[k] > 0 {
			s.misses[k] = float32(s.misses[k] * float32(s.RestorePrice(gaps[k].Value)))
		}
		held[k] = gaps[k].Flags&live.Barred == 0 && s.misses[k] <= s.next.ByGap[in.Entry+live.GapID(k)].Saving*0.9
	}
}

func (s *Splitter) relievePeaks(b cfg.BlockID) {
	in := &s.In[b]
	started, inner := false, in.InnerEnd-1
	for p := in.PeakEnd - 1; p >= in.Peak; p-- {
		peak := &s.Peaks[p]
		room := s.room(peak)
		if peak.Live <= room {
			continue
		}
		if !started {
			s.holders, started = s.holders[:0], true
			for id := in.Entry; id < in.EntryEnd; id++ {
				s.start(b, id, p)
			}
		}
		for ; inner >= in.Inner && s.All[inner].Hi > p; inner-- {
			s.start(b, inner, p)
		}
		s.evict(p, room)
	}
}

// start lists a gap that has begun by peak p, if it is held and has not ended.
func (s *Splitter) start(b cfg.BlockID, id live.GapID, p live.PeakID) {
	gap := &s.All[id]
	if !s.Held[id] || gap.Lo > p {
		return
	}
	saving := s.next.ByGap[id].Saving
	if k := int(id - s.In[b].Entry); id < s.EntryEnd && k < len(s.misses) {
		saving -= s.misses[k]
	}
	if !s.evicted[gap.Value] {
		weight := s.Blocks[b].Weight
		saving += float32(min(s.defWeights[gap.Value], weight)*s.Prices.Store) / float32(weight)
	}
	s.holders = append(s.holders, holder{gap: id, lo: gap.Lo, saving: saving})
}

// evict drops the least worthy gaps that cover peak p, until the rest fit in room.
func (s *Splitter) evict(p live.PeakID, room int32) {
	bank, kept, excess := s.Peaks[p].Bank, s.holders[:0], -room
	for _, h := range s.holders {
		if h.lo <= p {
			kept = append(kept, h)
			if gap := &s.All[h.gap]; gap.Bank == bank {
				excess += int32(gap.Lanes)
			}
		}
	}
	s.holders = kept
	s.Watch.Tick(len(kept))
	if excess <= 0 {
		return
	}
	const otherBank = 1e30
	for i := range kept {
		h := &kept[i]
		if h.worth = otherBank; s.All[h.gap].Bank == bank {
			h.worth = h.saving / (s.next.ByGap[h.gap].Distance + s.next.Distance(h.lo, p))
		}
	}
	sorted := excess > 16
	if sorted {
		slices.SortStableFunc(kept, func(a, b holder) int { return cmp.Compare(b.worth, a.worth) })
	}
	for excess > 0 {
		last := len(s.holders) - 1
		worst := last
		for i := 0; i < last && !sorted; i++ {
			if s.holders[i].worth < s.holders[worst].worth {
				worst = i
			}
		}
		gap := &s.All[s.holders[worst].gap]
		s.Held[s.holders[worst].gap], s.evicted[gap.Value] = false, true
		s.holders[worst], s.holders = s.holders[last], s.holders[:last]
		excess -= int32(gap.Lanes)
	}
}

// trim lets go of each gap that leads only to gaps that are not held, and so saves nothing.
func (s *Splitter) trim() {
	s.wanted = mem.Zeroed(s.wanted, len(s.All))
	for b := cfg.BlockID(len(s.Blocks) - 1); b >= 0; b-- {
		for _, e := range s.Out(b) {
			held := s.Held[s.In[s.Edges[e].To].Entry:]
			for k, from := range s.Inflows(e) {
				s.wanted[from] = s.wanted[from] || held[k]
			}
		}
		in := &s.In[b]
		for _, span := range [2][2]live.GapID{{in.Entry, in.EntryEnd}, {in.Inner, in.InnerEnd}} {
			for id := span[0]; id < span[1]; id++ {
				if gap := &s.All[id]; s.Held[id] && !s.wanted[id] && gap.Reload == 0 && gap.Flags&live.ToExit != 0 {
					s.Held[id] = false
				}
			}
		}
	}
}
