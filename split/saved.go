package split

import (
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/target"
)

// A callee-saved register costs one save for the whole function, however many pieces take it. That is no cost of a
// node or an edge, so the number to open is chosen here: those opened are free in the graph, and the rest are banned.

type opener struct {
	searches []savedSearch // by bank
	best     []bool        // Held, for the best numbers so far
}

// A savedSearch looks for the number of a bank's closed registers to open. Each one opened avoids less spill cost than
// the one before, so the total is near convex in that number.
type savedSearch struct {
	closed []target.Reg
	lanes  []int32        // by number opened: the lanes gained
	spills []machine.Cost // by number opened: the spill cost, or unknown
	least  int            // that the operands of single instructions need
	trying int
	best   int
}

const unknown machine.Cost = -1

// chooseSavedRegisters sets Usable, and leaves Held as the sweep for those registers made it.
func (s *Splitter) chooseSavedRegisters() {
	paid := s.SavedBy(s.Written)
	save := s.Blocks[0].Weight * (s.Prices.Store + s.Prices.Load)
	// A sweep that leaves peaks to the solver cannot tell what they will cost.
	if s.startSearches(paid, save) && s.settings.Sweeps > 1 && !s.settings.OpenAllSaved && !s.settings.SkipPeaks {
		s.searchSavedRegisters(save)
	} else if s.sweepTrial(); s.settings.Refinement > 0 {
		s.price()
	}
	for bank := range s.searches {
		search := &s.searches[bank]
		s.opened[bank], paid = search.lanes[search.best], paid.Union(target.SetOf(search.closed[:search.best]...))
	}
	s.Usable = s.UsableWith(paid)
}

func (s *Splitter) sweepTrial() {
	for bank := range s.searches {
		s.opened[bank] = s.searches[bank].lanes[s.searches[bank].trying]
	}
	s.sweep()
}

// searchSavedRegisters sweeps with several numbers of registers open, all banks at once, and keeps the best of each.
func (s *Splitter) searchSavedRegisters(save machine.Cost) {
	if s.settings.Trading == 0 {
		save += save / 4 // the sweep alone overstates spill costs by about that much
	}
	for sweeps := 1; ; sweeps++ {
		s.sweepTrial()
		costs := s.price()
		if s.settings.Trading > 0 {
			s.refine()
			s.linger()
			costs = s.price()
		}
		var improved [target.MaxClasses]bool
		again, allImproved := false, true
		for bank := range s.searches {
			search := &s.searches[bank]
			improved[bank] = search.record(costs[bank], save)
			allImproved = allImproved && improved[bank]
			again = sweeps < s.settings.Sweeps && search.advance(save) || again
		}
		if !again && allImproved {
			return
		}
		if s.keepBest(&improved, allImproved); !again {
			copy(s.Held, s.best)
			s.price()
			return
		}
	}
}

func (s *Splitter) keepBest(improved *[target.MaxClasses]bool, all bool) {
	if all {
		s.best = append(s.best[:0], s.Held...)
		return
	}
	if *improved == [target.MaxClasses]bool{} {
		return
	}
	gaps := s.All
	best, held := s.best[:len(gaps)], s.Held[:len(gaps)]
	for id := range gaps {
		if improved[gaps[id].Bank%target.MaxClasses] {
			best[id] = held[id]
		}
	}
}

// startSearches lists the registers that each bank's worst peak could use, and reports whether there is any choice.
func (s *Splitter) startSearches(paid target.RegSet, save machine.Cost) (choice bool) {
	s.searches = slices.Grow(s.searches[:0], len(s.Banks))[:len(s.Banks)]
	for id := range s.Banks {
		bank, search := &s.Banks[id], &s.searches[id]
		*search = savedSearch{closed: search.closed[:0], lanes: append(search.lanes[:0], 0), spills: search.spills}
		useful, needed := int32(0), int32(0)
		for _, peak := range s.Peaks[id] {
			useful, needed = max(useful, peak.Live-int32(peak.Room)), max(needed, -int32(peak.Room))
		}
		open := bank.Among(s.Costless)
		base, lanes := open.Len(), int32(0)
		for _, r := range bank.Saved {
			if lanes >= useful || paid.Has(r) {
				continue
			}
			if lanes < needed {
				search.least++
			}
			open |= bank.Overlaps[r]
			lanes = int32(open.Len() - base)
			search.closed, search.lanes = append(search.closed, r), append(search.lanes, lanes)
		}
		search.spills = mem.Filled(search.spills, len(search.lanes), unknown)
		if search.best = len(search.closed); !s.settings.OpenAllSaved {
			search.best = s.guessOpened(search, s.Peaks[id], save)
		}
		search.trying, choice = search.best, choice || search.least < len(search.closed)
	}
	return choice
}

// record notes the spill cost of the number being tried, and reports whether that number is the best so far.
func (q *savedSearch) record(spills, save machine.Cost) bool {
	q.spills[q.trying] = spills
	if spills+machine.Cost(q.trying)*save <= q.spills[q.best]+machine.Cost(q.best)*save {
		q.best = q.trying
	}
	return q.best == q.trying
}

// advance picks the middle of the wider stretch of untried numbers beside the best, and reports whether there is one.
func (q *savedSearch) advance(save machine.Cost) bool {
	below, above := 0, 0
	for n := q.best - 1; n >= q.least && q.spills[n] == unknown; n-- {
		below++
	}
	// More registers can avoid no more than all of the spill cost.
	affordable := (q.spills[q.best] - 1) / save
	for n := q.best + 1; n < len(q.spills) && q.spills[n] == unknown && machine.Cost(above) < affordable; n++ {
		above++
	}
	if q.spills[q.best] > 6*save {
		below = 0 // so much spilling is left that each register is sure to have paid
	}
	q.trying = q.best
	if below >= above {
		q.trying -= (below + 1) / 2
	} else {
		q.trying += (above + 1) / 2
	}
	return q.trying != q.best
}
