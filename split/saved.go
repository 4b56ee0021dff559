package split

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/mincut"
	"github.com/regalloc/regalloc/target"
)

// A callee-saved register costs one save for the whole function, however many pieces take it. That is no cost of a
// node or an edge, so the number to open is chosen here: those opened are free in the graph, and the rest are blocked.
// With shrink-wrapping each has a price of its own; see regions.go.

type savedChoice struct {
	searches []savedSearch // by bank
	best     []bool        // InRegister, for the best numbers so far
	net      mincut.Network[cfg.BlockID]
	wants    []want // by block, in the bank at hand
}

// A savedSearch looks for the number of a bank's closed registers to open. Each one opened avoids less spill cost than
// the one before, so the total is near convex in that number.
type savedSearch struct {
	closed []target.Reg
	units  []int32        // by number opened: the units gained
	spills []machine.Cost // by number opened: the spill cost, or unknown
	saves  []machine.Cost // by number opened: the cost of their saves and restores
	depth  []uint8        // by block: how many of them it may use; empty if each may use all
	least  int            // that the operands of single instructions need
	trying int
	best   int
}

const unknown machine.Cost = -1

const (
	// sweepExcess says that a sweep alone overstates spill costs by about one part in so many.
	sweepExcess = 4
	// savesThatProveWorth is the spill cost, in saves, above which each open register is taken to have paid for itself.
	// Higher tries fewer registers more often, which takes sweeps.
	savesThatProveWorth = 6
)

// chooseSavedRegisters sets Usable, and leaves InRegister as the sweep for those registers made it.
func (s *Splitter) chooseSavedRegisters() {
	paid := s.fn.Machine.SavedBy(s.fn.Written)
	// A sweep that leaves peaks to the solver cannot tell what they will cost.
	if s.startSearches(paid) && s.settings.Sweeps > 1 && !s.settings.OpenAllSaved && !s.settings.SkipPeaks {
		s.searchSavedRegisters()
	} else {
		s.sweepTrial()
		s.price()
	}
	for bank := range s.saved.searches {
		search := &s.saved.searches[bank]
		s.opened[bank], paid = search.units[search.best], paid.Union(target.SetOf(search.closed[:search.best]...))
	}
	s.plan.Usable = s.fn.Machine.UsableWith(paid)
	if s.settings.Regions {
		s.closeOutsideRegions()
	}
}

// saveSize says that a save and its restore take the bytes of about one in so many spills: they are a push and a pop.
const saveSize = 4

func (s *Splitter) savePrice() machine.Cost {
	graph, prices := &s.fn.CFG, &s.fn.Machine.Prices
	weight := graph.Blocks[0].Weight - graph.SizeWeight + graph.SizeWeight/saveSize
	return weight * (prices.Store + prices.Load)
}

func (s *Splitter) sweepTrial() {
	for bank := range s.saved.searches {
		s.opened[bank] = s.saved.searches[bank].units[s.saved.searches[bank].trying]
	}
	s.sweep()
}

// searchSavedRegisters sweeps with several numbers of registers open, all banks at once, and keeps the best of each.
func (s *Splitter) searchSavedRegisters() {
	for bank := 0; bank < len(s.saved.searches) && s.settings.Trading == 0; bank++ {
		s.saved.searches[bank].raisePrices()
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
		for bank := range s.saved.searches {
			search := &s.saved.searches[bank]
			improved[bank] = search.record(costs[bank])
			allImproved = allImproved && improved[bank]
			again = sweeps < s.settings.Sweeps && search.advance() || again
		}
		if !again && allImproved {
			return
		}
		s.keepBest(&improved, allImproved)
		if !again {
			copy(s.plan.InRegister, s.saved.best)
			s.price()
			return
		}
	}
}

func (s *Splitter) keepBest(improved *[target.MaxClasses]bool, all bool) {
	if all {
		s.saved.best = append(s.saved.best[:0], s.plan.InRegister...)
		return
	}
	if *improved == [target.MaxClasses]bool{} {
		return
	}
	segments := s.ranges.Segments
	best, inRegister := s.saved.best[:len(segments)], s.plan.InRegister[:len(segments)]
	for id := range segments {
		if improved[segments[id].Bank%target.MaxClasses] {
			best[id] = inRegister[id]
		}
	}
}

// startSearches lists the registers that each bank's worst peak could use, and reports whether there is any choice.
func (s *Splitter) startSearches(paid target.RegSet) (choice bool) {
	save := s.savePrice()
	s.saved.searches = slices.Grow(s.saved.searches[:0], len(s.fn.Machine.Banks))[:len(s.fn.Machine.Banks)]
	for id := range s.fn.Machine.Banks {
		bank, search := &s.fn.Machine.Banks[id], &s.saved.searches[id]
		*search = savedSearch{
			closed: search.closed[:0], units: append(search.units[:0], 0), spills: search.spills,
			saves: append(search.saves[:0], 0), depth: search.depth[:0],
		}
		useful, needed := int32(0), int32(0)
		for _, peak := range s.ranges.Peaks[id] {
			useful, needed = max(useful, peak.Live-int32(peak.Room)), max(needed, -int32(peak.Room))
		}
		open := bank.Among(s.ranges.Costless)
		base, units := open.Len(), int32(0)
		for _, r := range bank.Saved {
			if units >= useful || paid.Has(r) {
				continue
			}
			if units < needed {
				search.least++
			}
			open |= bank.Overlaps[r]
			units = int32(open.Len() - base)
			search.closed, search.units = append(search.closed, r), append(search.units, units)
			search.saves = append(search.saves, machine.Cost(len(search.closed))*save)
		}
		if s.settings.Regions && len(search.closed) > 0 {
			s.findRegions(search, machine.BankID(id))
		}
		search.spills = mem.Filled(search.spills, len(search.units), unknown)
		search.best = len(search.closed)
		if !s.settings.OpenAllSaved {
			search.best = s.guessOpened(search, s.ranges.Peaks[id])
		}
		search.trying, choice = search.best, choice || search.least < len(search.closed)
	}
	return choice
}

// priceOf returns what the nth register adds to the cost of the saves.
func (q *savedSearch) priceOf(n int) machine.Cost { return q.saves[n] - q.saves[n-1] }

// raisePrices overstates the saves as a sweep does the spills.
func (q *savedSearch) raisePrices() {
	before := machine.Cost(0)
	for n := 1; n < len(q.saves); n++ {
		price := q.saves[n] - before
		before = q.saves[n]
		q.saves[n] = q.saves[n-1] + price + price/sweepExcess
	}
}

// record notes the spill cost of the number being tried, and reports whether that number is the best so far.
func (q *savedSearch) record(spills machine.Cost) bool {
	q.spills[q.trying] = spills
	if spills+q.saves[q.trying] <= q.spills[q.best]+q.saves[q.best] {
		q.best = q.trying
	}
	return q.best == q.trying
}

// advance picks the middle of the wider stretch of untried numbers beside the best, and reports whether there is one.
func (q *savedSearch) advance() bool {
	below, above := 0, 0
	for n := q.best - 1; n >= q.least && q.spills[n] == unknown; n-- {
		below++
	}
	// More registers can avoid no more than all of the spill cost.
	affordable := q.saves[q.best] + q.spills[q.best]
	for n := q.best + 1; n < len(q.spills) && q.spills[n] == unknown && q.saves[n] < affordable; n++ {
		above++
	}
	if below > 0 && q.spills[q.best] > savesThatProveWorth*q.priceOf(q.best) {
		below = 0
	}
	q.trying = q.best
	switch {
	case below < above:
		q.trying += (above + 1) / 2
	case q.isFlatAbove():
		q.trying -= below
	default:
		q.trying -= (below + 1) / 2
	}
	return q.trying != q.best
}

// isFlatAbove reports whether the next number that was tried above the best avoided under half a save for each further
// register. Those below are then unlikely to pay either.
func (q *savedSearch) isFlatAbove() bool {
	for n := q.best + 1; n < len(q.spills); n++ {
		if q.spills[n] != unknown {
			return 2*(q.spills[q.best]-q.spills[n]) < q.saves[n]-q.saves[q.best]
		}
	}
	return false
}
