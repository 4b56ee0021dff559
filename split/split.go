// Package split decides where each value is in a register, so that pressure fits before the graph is built.
//
// It chooses which of the segments between a value's uses are in registers, in three steps:
//
//  1. A sweep goes forward through the function. At each call or peak of pressure that is overfull, it evicts the
//     values whose next use is least likely and furthest away (after Belady, and Braun and Hack).
//  2. The sweep is repeated with fewer callee-saved registers while that is cheaper, since each costs a save.
//  3. Each evicted value, costliest first, has its reloads placed by a minimum cut through the room that the others
//     have left. That lifts a reload ahead of a loop, or sinks it into the cold branch that caused it.
//
// A run of segments in registers becomes a live range, and a node of the graph:
//
//	v = load     ┐ live range 1
//	use v        ┘
//	call           in memory
//	use v        ┐ live range 2, which starts with a reload
//	use v        ┘
//
// Splitting only suggests. Each live range keeps its spill option, and the plan changes if a solver takes it.
//
// This package is a stage of the allocator, and may change.
package split

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// Settings say how hard to work, and where to split.
type Settings struct {
	SkipPeaks, SkipCalls bool // leave those to the solver
	OpenAllSaved         bool // use callee-saved registers as if they were free
	Regions              bool // open each only in the blocks that pay for its saves, which will be shrink-wrapped
	ReloadAsSwept        bool // move no reload from where the sweep put it
	Sweeps               int  // how many numbers of callee-saved registers to try, at most

	// Refinement is the budget for placing reloads, in units of work for each instruction.
	Refinement int
	// Budget, if above 0, is that budget for the whole function instead, and the one for placing stores.
	Budget int
	// Trading is as Refinement, for trading room between values. With it, each sweep is also refined before it is priced.
	Trading int
	// MinStake is how much a value must have at stake, for each block that it enters, to be worth a minimum cut.
	// It is in 1024ths of the average instruction's weight.
	MinStake int
}

// A Splitter keeps the memory for making plans, and the latest of them.
type Splitter struct {
	plan     Plan
	fn       *ssa.Func
	ranges   *live.Ranges
	meter    *work.Meter
	settings Settings

	next      live.NextUses
	pending   []live.SegmentID
	atUses    []machine.Cost           // by web: the cost of a reload at each use
	abandoned []bool                   // by web
	wanted    []bool                   // by segment
	opened    [target.MaxClasses]int32 // by bank: the units that callee-saved registers add

	sweeping sweeping
	costs    spillCosts
	saved    savedChoice
	refining refining
	trading  trading
	spilling spilling
}

// Split needs the ranges of a function, and gives a plan in which every peak fits. It lasts until the next call.
func (s *Splitter) Split(fn *ssa.Func, ranges *live.Ranges, settings Settings, meter *work.Meter) *Plan {
	s.fn, s.ranges = fn, ranges
	s.settings, s.meter = settings, meter
	// Blocks that share computed edges must agree on their registers.
	s.settings.Regions = settings.Regions && !fn.Source.HasComputedEdges()
	plan := &s.plan
	plan.After = ranges.After
	plan.Insts, plan.Rules = fn.Insts, fn.Rules
	plan.Budget, plan.OverBudget = settings.Budget, false
	plan.closed = plan.closed[:0]
	s.spilling.copied = false
	s.weighDefs()
	roomForAll := !ranges.HasPeaks() && len(ranges.MustSpill) == 0
	if roomForAll && (settings.Refinement == 0 || len(ranges.RematDefs) == 0) {
		plan.Usable, plan.minStake = ranges.Costless, 0
		s.keepAll()
		return plan
	}
	plan.minStake = fn.MeanWeight * machine.Cost(settings.MinStake) / 1024
	s.next.Find(&fn.CFG, ranges)
	meter.Tick(len(ranges.Links))
	s.listUses()
	s.chooseSavedRegisters()
	if settings.ReloadAsSwept {
		return plan
	}
	s.reloadAtUses()
	if settings.Refinement == 0 {
		return plan
	}
	s.refine()
	if settings.Trading > 0 {
		s.trade()
		s.price()
		s.refine()
	}
	s.linger()
	return plan
}

// keepAll puts in a register each segment that one can last through.
func (s *Splitter) keepAll() {
	inRegister := mem.Filled(s.plan.InRegister, len(s.ranges.Segments), true)
	inRegister[live.Dead], inRegister[live.Spilled] = false, false
	for _, id := range s.ranges.MustSpill {
		inRegister[id] = false
	}
	s.plan.InRegister = inRegister
}

// skippedRoom is the room at a peak that is left to the solver, in banks' worth. It keeps the graph linear in size.
const skippedRoom = 4

// room returns the units that segments may take at a peak.
func (s *Splitter) room(bank machine.BankID, peak *live.Peak) int32 {
	if peak.Call && s.settings.SkipCalls || !peak.Call && s.settings.SkipPeaks {
		return skippedRoom * int32(len(s.fn.Machine.Banks[bank].Regs))
	}
	opened := s.opened[bank]
	if search := &s.saved.searches[bank]; len(search.depth) > 0 {
		opened = min(opened, search.units[search.depth[peak.Block]])
	}
	return max(int32(peak.Room)+opened, 0)
}

// A Plan says which segments are in registers. It is all that the allocator's loop changes.
type Plan struct {
	InRegister []bool        // by segment
	Usable     target.RegSet // the registers that live ranges may take
	Budget     int           // as in the settings
	OverBudget bool          // it ran out before all reloads were placed

	// These are those of the ranges and of the function, until [Splitter.Spill] spills a short segment or pins an
	// instruction. It does so in copies.
	After []live.SegmentID
	Insts []constraint.Inst
	Rules []constraint.Rule

	closed     []target.RegSet // by block, or empty
	defWeights []machine.Cost  // by web: how often it would be stored, if after each def
	minStake   machine.Cost    // the weight that pays for a search through one block
}

// ClosedIn returns the callee-saved registers that b must leave alone, though other blocks may use them.
func (p *Plan) ClosedIn(b cfg.BlockID) target.RegSet {
	if len(p.closed) == 0 {
		return target.RegSet{}
	}
	return p.closed[b]
}

// isWorthCutting reports whether edits of a web that run with that weight are worth the search for better places.
func (p *Plan) isWorthCutting(ranges *live.Ranges, w live.Web, weight machine.Cost) bool {
	return weight >= p.minStake*machine.Cost(ranges.Extents[w].Entries)
}

// IsStoreWorthSinking reports whether the stores after the defs of a web are worth the search for better places.
func (p *Plan) IsStoreWorthSinking(ranges *live.Ranges, w live.Web) bool {
	return p.isWorthCutting(ranges, w, p.defWeights[w]/2)
}
