package split

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/live"
)

// Trading is a local search over pairs of webs. Placing one web's reloads cannot take room from another, so a trade
// takes a rival out, places the web, places the rival in what is left, and keeps that if the two now cost less.
type trading struct {
	segments []live.SegmentID // grouped by web
	starts   []int32          // by web, and one more: where its group starts
	votes    []float32        // by web: how much of the cost at hand it stands in the way of
	rivals   []live.Web
	journal  []live.SegmentID // the segments that have gone into or out of registers in this trade
	open     bool
}

const (
	rivalsTried     = 4    // for each web: more finds a few more trades, and reaches fewer webs within the budget
	smallTradedFunc = 1024 // instructions' worth of budget that every function gets
	segmentsPerStep = 8    // that a search for rivals passes for one unit of the budget
	leastVote       = 1e-20
)

func (s *Splitter) trade() {
	t := &s.trading
	t.group(s.ranges)
	t.votes = mem.Zeroed(t.votes, len(s.ranges.Webs.Info))
	s.refining.budget = s.settings.Trading * (len(s.fn.Insts) + smallTradedFunc)
	for improved := true; improved && s.refining.budget > 0; {
		improved = false
		s.price()
		s.costs.sort()
		for _, w := range s.costs.webs {
			if s.costs.of[w].reloads == 0 || s.refining.budget < 0 {
				break
			}
			s.findRivals(w)
			for _, rival := range t.rivals[:min(len(t.rivals), rivalsTried)] {
				improved = s.tryTrade(w, rival) || improved
			}
		}
	}
}

func (t *trading) group(r *live.Ranges) {
	t.starts, t.segments = mem.Zeroed(t.starts, len(r.Webs.Info)+1), mem.Sized(t.segments, len(r.Segments))
	for id := range r.Segments {
		t.starts[r.Segments[id].Web]++
	}
	for w := range r.Webs.Info {
		t.starts[w+1] += t.starts[w]
	}
	for id := range live.SegmentID(len(r.Segments)) {
		w := r.Segments[id].Web
		t.starts[w]--
		t.segments[t.starts[w]] = id
	}
}

func (t *trading) segmentsOf(w live.Web) []live.SegmentID {
	return t.segments[t.starts[w]:t.starts[w+1]]
}

// findRivals ranks the webs that have registers where w has no room, by how hot those places are and how little the
// rival would lose there.
func (s *Splitter) findRivals(w live.Web) {
	r, t := s.ranges, &s.trading
	t.rivals = t.rivals[:0]
	for _, id := range t.segmentsOf(w) {
		segment := &r.Segments[id]
		s.refining.budget--
		if s.refining.budget < 0 {
			break
		}
		if s.plan.InRegister[id] || segment.Flags&live.MustSpill != 0 {
			continue
		}
		full := s.firstFull(segment)
		if full < 0 {
			continue
		}
		in, weight := &r.Blocks[segment.Block], float32(s.fn.CFG.Blocks[segment.Block].Weight)
		for other := range in.All {
			if o := &r.Segments[other]; s.plan.InRegister[other] && o.Bank == segment.Bank && o.Lo <= full && full < o.Hi {
				t.vote(o.Web, s.next.Saving[id]/(1+s.next.Saving[other]/weight))
			}
		}
		s.refining.budget -= int(in.EntryEnd-in.Entry+in.InnerEnd-in.Inner) / segmentsPerStep
	}
	slices.SortFunc(t.rivals, func(a, b live.Web) int {
		return cmp.Or(cmp.Compare(t.votes[b], t.votes[a]), cmp.Compare(a, b))
	})
	for _, rival := range t.rivals {
		t.votes[rival] = 0
	}
}

func (t *trading) vote(rival live.Web, weight float32) {
	if t.votes[rival] == 0 {
		t.rivals = append(t.rivals, rival)
	}
	t.votes[rival] += max(float32(weight), leastVote)
}

func (s *Splitter) tryTrade(w, rival live.Web) (kept bool) {
	t, before := &s.trading, s.costOf(w)+s.costOf(rival)
	t.journal, t.open = t.journal[:0], true
	for _, id := range t.segmentsOf(rival) {
		s.setInRegister(id, false)
	}
	s.placeReloads(w)
	if cost := s.costOf(w); cost < before {
		s.placeReloads(rival)
		kept = cost+s.costOf(rival) < before
	}
	t.open = false
	for i := len(t.journal) - 1; i >= 0 && !kept; i-- {
		s.setInRegister(t.journal[i], !s.plan.InRegister[t.journal[i]])
	}
	return kept
}

// costOf is price for one web.
func (s *Splitter) costOf(w live.Web) machine.Cost {
	r, inRegister, segments := s.ranges, s.plan.InRegister, s.trading.segmentsOf(w)
	var cost spillCost
	for _, id := range segments {
		if inRegister[id] {
			cost.reloads += s.rematDefCost(&r.Segments[id])
		} else {
			cost.add(s.costInMemory(id))
		}
		block := &s.fn.CFG.Blocks[r.Segments[id].Block]
		for e := block.In; id < r.EntryEnd && e < block.InEnd; e++ {
			if link := r.Into(e, id); inRegister[link.From] != inRegister[id] {
				cost.add(s.costOfLink(link))
			}
		}
	}
	s.refining.budget -= len(segments) / 2
	s.meter.Tick(len(segments))
	return s.total(w, cost)
}
