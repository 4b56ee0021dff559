package split

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// A trader is a local search over pairs of values. Placing one value's reloads cannot take room from another, so it
// takes a rival out, places the value, places the rival in what is left, and keeps that if the two now cost less.
type trader struct {
	gapsOf  []live.GapID // grouped by value
	gapsAt  []int32      // by value, and one more: where its group starts
	votes   []float32    // by value: how much of the cost at hand it stands in the way of
	rivals  []ssa.Value
	journal []live.GapID // the gaps whose Held has flipped in this trade
	trading bool
}

const rivalsTried = 4

func (s *Splitter) trade() {
	s.groupGaps()
	s.votes = mem.Zeroed(s.votes, len(s.Values))
	s.work = s.settings.Trading * (len(s.Insts) + 1024)
	for improved := true; improved && s.work > 0; {
		improved = false
		s.price()
		s.sortBills()
		for _, v := range s.billed {
			if s.bills[v].reloads == 0 || s.work < 0 {
				break
			}
			s.findRivals(v)
			for _, rival := range s.rivals[:min(len(s.rivals), rivalsTried)] {
				improved = s.tryTrade(v, rival) || improved
			}
		}
	}
}

func (s *Splitter) groupGaps() {
	s.gapsAt, s.gapsOf = mem.Zeroed(s.gapsAt, len(s.Values)+1), mem.Sized(s.gapsOf, len(s.All))
	for _, gap := range s.All {
		s.gapsAt[gap.Value]++
	}
	for v := range s.Values {
		s.gapsAt[v+1] += s.gapsAt[v]
	}
	for id := range live.GapID(len(s.All)) {
		v := s.All[id].Value
		s.gapsAt[v]--
		s.gapsOf[s.gapsAt[v]] = id
	}
}

func (s *Splitter) gapsOfValue(v ssa.Value) []live.GapID { return s.gapsOf[s.gapsAt[v]:s.gapsAt[v+1]] }

// findRivals ranks the values that are held where v has no room, by how hot those places are and how little the value
// would lose there.
func (s *Splitter) findRivals(v ssa.Value) {
	s.rivals = s.rivals[:0]
	for _, id := range s.gapsOfValue(v) {
		gap := &s.All[id]
		if s.work--; s.Held[id] || gap.Flags&live.Barred != 0 {
			continue
		}
		full := s.firstFull(gap)
		if full < 0 {
			continue
		}
		in, gain := &s.In[gap.Block], s.next.Saving[id]
		for _, span := range in.Spans() {
			for other := span.First; other < span.End; other++ {
				if o := &s.All[other]; s.Held[other] && o.Bank == gap.Bank && o.Lo <= full && full < o.Hi {
					s.vote(o.Value, gain/(1+s.next.Saving[other]/float32(s.Blocks[gap.Block].Weight)))
				}
			}
			s.work -= int(span.End-span.First) / 8
		}
	}
	slices.SortFunc(s.rivals, func(a, b ssa.Value) int {
		return cmp.Or(cmp.Compare(s.votes[b], s.votes[a]), cmp.Compare(a, b))
	})
	for _, rival := range s.rivals {
		s.votes[rival] = 0
	}
}

func (s *Splitter) vote(rival ssa.Value, weight float32) {
	if s.votes[rival] == 0 {
		s.rivals = append(s.rivals, rival)
	}
	s.votes[rival] += max(float32(weight), 1e-20)
}

func (s *Splitter) tryTrade(v, rival ssa.Value) (kept bool) {
	before := s.costOf(v) + s.costOf(rival)
	s.journal, s.trading = s.journal[:0], true
	for _, id := range s.gapsOfValue(rival) {
		s.setHeld(id, false)
	}
	s.placeReloads(v)
	if cost := s.costOf(v); cost < before {
		s.placeReloads(rival)
		kept = cost+s.costOf(rival) < before
	}
	s.trading = false
	for i := len(s.journal) - 1; i >= 0 && !kept; i-- {
		s.setHeld(s.journal[i], !s.Held[s.journal[i]])
	}
	return kept
}

// costOf is price for one value.
func (s *Splitter) costOf(v ssa.Value) machine.Cost {
	var total bill
	for _, id := range s.gapsOfValue(v) {
		gap := &s.All[id]
		if !s.Held[id] {
			total.add(s.billDropped(id))
		} else {
			total.reloads += s.rematDefCost(gap)
		}
		for block, e := &s.Blocks[gap.Block], s.Blocks[gap.Block].In; id < s.EntryEnd && e < block.InEnd; e++ {
			if c := s.Into(e, id); s.Held[c.From] != s.Held[id] {
				total.add(s.billCrossing(c))
			}
		}
	}
	s.work -= len(s.gapsOfValue(v)) / 2
	s.Watch.Tick(len(s.gapsOfValue(v)))
	return s.total(v, total)
}
