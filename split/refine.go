package split

import (
	"math"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/mincut"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// Refining places one web's reloads exactly, given where the other webs are. The sweep could only guess what lay ahead
// of a join or around a loop.
type refining struct {
	spare    [target.MaxClasses][]int32 // by bank and peak: the units that no segment takes
	firstUse []live.SegmentID           // by web: the head of a list of its segments that could end in a reload
	nextUse  []live.SegmentID           // by segment
	budget   int                        // what is left
	net      mincut.Network[live.SegmentID]
}

const (
	smallFunc       = 256 // instructions' worth of budget that every function gets, so that small ones finish
	peaksPerStep    = 16  // that a search for a full peak passes for one unit of the budget
	ticksPerCutStep = 8   // a step of a minimum cut takes about so many of the meter's
)

// A function with many edges for its instructions, such as an interpreter, has a reserve beyond its budget, with room
// to place each register's values everywhere. Only webs with enough at stake draw on it.
const (
	reservePerVisit = 2  // the steps that a cut usually takes at a block or an edge
	reserveStake    = 20 // as Settings.MinStake: lower places more reloads well, and slows every large function
)

// refine places the reloads of each web that has been priced, costliest first, until the budget is spent.
func (s *Splitter) refine() {
	s.dropUnused()
	s.measureSpare()
	s.costs.sort()
	budget, reserve := s.settings.Budget, 0
	if budget == 0 {
		budget = s.settings.Refinement * (len(s.fn.Insts) + smallFunc)
		reserve = int(min(reservePerVisit*s.fn.RegisterVisits(), int64(math.MaxInt-budget)))
	}
	s.refining.budget, s.plan.OverBudget = budget+reserve, false
	for _, w := range s.costs.webs {
		weight := s.costs.of[w].reloads / s.fn.Machine.Prices.Load
		if s.costs.of[w].reloads == 0 || s.refining.budget < 0 {
			break
		}
		switch entries := machine.Cost(s.ranges.Extents[w].Entries); {
		case !s.plan.isWorthCutting(s.ranges, w, weight):
		case s.refining.budget < reserve && weight < s.fn.MeanWeight*entries*reserveStake/1024:
			s.plan.OverBudget = true
		default:
			s.placeReloads(w)
		}
	}
	s.plan.OverBudget = s.plan.OverBudget || s.refining.budget < 0
}

func (s *Splitter) measureSpare() {
	segments, spares := s.ranges.Segments, &s.refining.spare
	for bank, peaks := range s.ranges.Peaks {
		spares[bank] = mem.Zeroed(spares[bank], len(peaks)+1)
	}
	for id, inRegister := range s.plan.InRegister[:len(segments)] { // for now, the change from each peak to the next
		segment := &segments[id]
		spare, units := spares[segment.Bank%target.MaxClasses], int32(segment.Units)*int32(mem.Bit(inRegister))
		spare[segment.Lo] += units
		spare[segment.Hi] -= units
	}
	for bank, peaks := range s.ranges.Peaks {
		spare, taken := spares[bank], int32(0)
		for p := range peaks {
			taken += spare[p]
			spare[p] = s.room(machine.BankID(bank), &peaks[p]) - taken
		}
	}
	s.meter.Tick(len(segments))
}

// fits reports whether a segment is in a register, or there is room for it.
func (s *Splitter) fits(id live.SegmentID) bool {
	segment := &s.ranges.Segments[id]
	if s.plan.InRegister[id] || id < live.FirstSegment || segment.Flags&live.MustSpill != 0 {
		return s.plan.InRegister[id]
	}
	return segment.Lo == segment.Hi || s.refining.budget >= 0 && s.firstFull(segment) < 0
}

// firstFull returns a peak that has no room for a segment, or -1.
func (s *Splitter) firstFull(segment *live.Segment) live.PeakID {
	spare := s.refining.spare[segment.Bank][segment.Lo:segment.Hi]
	full := slices.IndexFunc(spare, func(units int32) bool { return units < int32(segment.Units) })
	if full < 0 {
		return -1 // such a search is paid for by the room that the segment then takes
	}
	s.refining.budget -= full / peaksPerStep
	return segment.Lo + live.PeakID(full)
}

func (s *Splitter) setInRegister(id live.SegmentID, inRegister bool) {
	if s.plan.InRegister[id] == inRegister {
		return
	}
	s.plan.InRegister[id] = inRegister
	segment := &s.ranges.Segments[id]
	units, spare := int32(segment.Units), s.refining.spare[segment.Bank][segment.Lo:segment.Hi]
	if inRegister {
		units = -units
	}
	for p := range spare {
		spare[p] += units
	}
	s.meter.Tick(len(spare))
	if s.trading.open {
		s.trading.journal = append(s.trading.journal, id)
	}
}

func (s *Splitter) listUses() {
	r, w := s.ranges, &s.refining
	w.firstUse, w.nextUse = mem.Zeroed(w.firstUse, len(r.Webs.Info)), mem.Sized(w.nextUse, len(r.Segments))
	s.atUses = mem.Zeroed(s.atUses, len(r.Webs.Info))
	for _, id := range r.Needed {
		if segment := &r.Segments[id]; segment.Reload > 0 {
			w.nextUse[id], w.firstUse[segment.Web] = w.firstUse[segment.Web], id
			s.atUses[segment.Web] += segment.Reload
		}
	}
}

// placeReloads cuts every path from a segment that has no room for w to a use of w, and puts the segments between the
// cut and the uses in registers.
func (s *Splitter) placeReloads(w live.Web) {
	r, net := s.ranges, &s.refining.net
	net.Reset(len(r.Segments))
	for id := s.refining.firstUse[w]; id != live.Dead; id = s.refining.nextUse[id] {
		if s.fits(id) {
			net.AddDemand(net.Node(id), r.Segments[id].Reload)
		}
	}
	steps, price := 0, r.Webs.Info[w].Restore()
	for n := mincut.Node(0); n < net.Len(); n++ {
		id := net.Key(n)
		segment := &r.Segments[id]
		block := &s.fn.CFG.Blocks[segment.Block]
		if cost := s.rematDefCost(segment); cost > 0 {
			net.AddSupply(n, cost-1) // at equal cost the def wins, since it is no edit
		}
		for e := block.In; e < block.InEnd && id < r.EntryEnd; e++ {
			switch link, cost := r.Into(e, id), s.fn.EdgeCost(e, price); {
			case link.Copy:
			case s.fits(link.From):
				net.AddArc(net.Node(link.From), n, cost)
			default:
				net.AddSupply(n, cost)
			}
			steps++
		}
	}
	search := net.Solve(s.refining.budget)
	for n := mincut.Node(0); n < net.Len() && search <= s.refining.budget; n++ { // a cut that was cut short can do harm
		s.setInRegister(net.Key(n), net.SinkSide(n))
	}
	steps += search
	s.meter.Tick(ticksPerCutStep * steps)
	s.refining.budget -= steps
}

// linger keeps a value that is not yet stored in its register for as long as there is room, though no use follows.
// That lets its store sink into a colder branch.
func (s *Splitter) linger() {
	r, inRegister := s.ranges, s.plan.InRegister
	s.refining.budget = len(r.Segments)
	storeIsHot := func(segment *live.Segment) bool {
		return 2*s.plan.defWeights[segment.Web] > s.fn.CFG.Blocks[segment.Block].Weight &&
			s.plan.IsStoreWorthSinking(r, segment.Web)
	}
	for id := live.SegmentID(len(r.Segments) - 1); id >= r.EntryEnd; id-- {
		segment := &r.Segments[id]
		arrives := inRegister[max(segment.Prev, live.Short)] // a def leaves its value in a register
		if mem.And(!inRegister[id], arrives) && storeIsHot(segment) {
			s.setInRegister(id, s.fits(id))
		}
	}
	for i := range r.Links {
		if link := &r.Links[i]; mem.And(!inRegister[link.To], inRegister[link.From]) && storeIsHot(&r.Segments[link.To]) {
			s.setInRegister(link.To, s.arrivesInRegisters(link.To) && s.fits(link.To))
		}
	}
	s.meter.Tick(len(r.Segments))
}

func (s *Splitter) arrivesInRegisters(id live.SegmentID) bool {
	block := &s.fn.CFG.Blocks[s.ranges.Segments[id].Block]
	for e := block.In; e < block.InEnd; e++ {
		if link := s.ranges.Into(e, id); !s.plan.InRegister[link.From] || link.Copy {
			return false
		}
	}
	return true
}
