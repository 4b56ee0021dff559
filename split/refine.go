package split

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/mincut"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A refiner places one value's reloads exactly, given where the other values are. The sweep could only guess what
// lay ahead of a join or around a loop.
type refiner struct {
	spare   [target.MaxClasses][]int32 // by bank and peak: the lanes that no held gap takes
	firstOf []live.GapID               // by value: the head of a list of its gaps that end in a reload unless held
	nextOf  []live.GapID               // by gap
	work    int                        // what is left of the budget
	net     mincut.Network[live.GapID]
}

// refine places the reloads of each value that price has billed, costliest first, until the budget is spent.
func (s *Splitter) refine() {
	s.trim()
	s.measureSpare()
	s.Watch.Tick(len(s.All))
	s.sortBills()
	s.work = s.settings.Refinement * (len(s.Insts) + 256)
	for _, v := range s.billed {
		if s.bills[v].reloads == 0 || s.work < 0 {
			break
		}
		if s.IsWorthCutting(v, s.bills[v].reloads/s.Prices.Load) {
			s.placeReloads(v)
		}
	}
}

func (s *Splitter) measureSpare() {
	for bank, peaks := range s.Peaks {
		s.spare[bank] = mem.Zeroed(s.spare[bank], len(peaks)+1)
	}
	all := s.All
	for id, held := range s.Held[:len(all)] { // for now, the change from each peak to the next
		gap := &all[id]
		spare, lanes := s.spare[gap.Bank%target.MaxClasses], int32(gap.Lanes)*int32(mem.Bit(held))
		spare[gap.Lo] += lanes
		spare[gap.Hi] -= lanes
	}
	for bank, peaks := range s.Peaks {
		spare, taken := s.spare[bank], int32(0)
		for p := range peaks {
			taken += spare[p]
			spare[p] = s.room(machine.BankID(bank), &peaks[p]) - taken
		}
	}
}

// canHold reports whether a gap is held, or there is room for it.
func (s *Splitter) canHold(id live.GapID) bool {
	gap := &s.All[id]
	if s.Held[id] || id < live.FirstGap || gap.Flags&live.Barred != 0 {
		return s.Held[id]
	}
	return gap.Lo == gap.Hi || s.work >= 0 && s.firstFull(gap) < 0
}

// firstFull returns a peak that has no room for gap, or -1.
func (s *Splitter) firstFull(gap *live.Gap) live.PeakID {
	full := slices.IndexFunc(s.spare[gap.Bank][gap.Lo:gap.Hi], func(lanes int32) bool { return lanes < int32(gap.Lanes) })
	if full < 0 {
		return -1 // such a search is paid for by the room that the gap then takes
	}
	s.work -= full / 16
	return gap.Lo + live.PeakID(full)
}

func (s *Splitter) setHeld(id live.GapID, held bool) {
	if s.Held[id] == held {
		return
	}
	gap := &s.All[id]
	lanes, spare := int32(gap.Lanes), s.spare[gap.Bank][gap.Lo:gap.Hi]
	if s.Held[id] = held; held {
		lanes = -lanes
	}
	for p := range spare {
		spare[p] += lanes
	}
	if s.Watch.Tick(len(spare)); s.trading {
		s.journal = append(s.journal, id)
	}
}

func (s *Splitter) listUses() {
	s.firstOf, s.nextOf = mem.Zeroed(s.firstOf, len(s.Values)), mem.Sized(s.nextOf, len(s.All))
	for _, id := range s.Needed {
		if gap := &s.All[id]; gap.Reload > 0 {
			s.nextOf[id], s.firstOf[gap.Value] = s.firstOf[gap.Value], id
		}
	}
}

// placeReloads cuts every path from a gap that cannot hold v to a use of v, and holds the gaps between the cut and the
// uses.
func (s *Splitter) placeReloads(v ssa.Value) {
	net, price := &s.net, s.RestorePrice(v)
	net.Reset(len(s.All))
	work := 0
	for id := s.firstOf[v]; id != live.Dead; id = s.nextOf[id] {
		if s.canHold(id) {
			net.AddDemand(net.Node(id), s.All[id].Reload)
		}
	}
	for n := mincut.Node(0); n < net.Len(); n++ {
		id := net.Key(n)
		gap := &s.All[id]
		block := &s.Blocks[gap.Block]
		if cost := s.rematDefCost(gap); cost > 0 {
			net.AddSupply(n, cost-1) // the def wins a tie, since it is no edit
		}
		for e := block.In; e < block.InEnd && id < s.EntryEnd; e++ {
			switch c, cost := s.Into(e, id), s.EdgeCost(e, price); {
			case c.Copy:
			case s.canHold(c.From):
				net.AddArc(net.Node(c.From), n, cost)
			default:
				net.AddSupply(n, cost)
			}
			work++
		}
	}
	work += net.Solve(s.work)
	for n := range net.Len() {
		s.setHeld(net.Key(n), net.SinkSide(n))
	}
	s.Watch.Tick(8 * work)
	s.work -= work
}

// linger keeps a value that is not yet stored in its register for as long as there is room, though no use follows.
// That lets its store sink into a colder branch.
func (s *Splitter) linger() {
	s.work = len(s.All)
	all, held, defWeights := s.All, s.Held, s.DefWeights
	isHot := func(gap *live.Gap) bool {
		return 2*defWeights[gap.Value] > s.Blocks[gap.Block].Weight && s.IsStoreWorthSinking(gap.Value)
	}
	for id := live.GapID(len(all) - 1); id >= s.EntryEnd; id-- {
		gap := &all[id]
		if mem.And(!held[id], held[max(gap.Prev, live.Free)]) && isHot(gap) { // a def leaves its value in a register
			s.setHeld(id, s.canHold(id))
		}
	}
	crossings := s.Crossings
	for i := range crossings {
		if c := &crossings[i]; mem.And(!held[c.To], held[c.From]) && isHot(&all[c.To]) {
			s.setHeld(c.To, s.arrivesHeld(&s.Blocks[all[c.To].Block], c.To) && s.canHold(c.To))
		}
	}
	s.Watch.Tick(len(all))
}

func (s *Splitter) arrivesHeld(block *cfg.Block, id live.GapID) bool {
	for e := block.In; e < block.InEnd; e++ {
		if c := s.Into(e, id); !s.Held[c.From] || c.Copy {
			return false
		}
	}
	return true
}
