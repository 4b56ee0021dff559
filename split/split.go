// Package split decides where each value is in a register, so that pressure fits before the graph is built.
//
// It chooses which of the gaps between a value's uses to hold, in three steps:
//
//  1. A sweep goes forward through the function. At each call or peak of pressure that is overfull, it evicts the
//     values whose next use is least likely and furthest away (after Belady, and Braun and Hack).
//  2. The sweep is repeated with fewer callee-saved registers while that is cheaper, since each costs a save.
//  3. Each evicted value, costliest first, has its reloads placed by a minimum cut through the room that the others
//     have left. That lifts a reload ahead of a loop, or sinks it into the cold branch that caused it.
//
// A run of held gaps becomes a piece, and a node of the graph:
//
//	v = load     ┐ piece 1
//	use v        ┘
//	call           in memory
//	use v        ┐ piece 2, which starts with a reload
//	use v        ┘
//
// Splitting only suggests. Each piece keeps its spill option, and a solver may refuse it.
//
// This package is a stage of the allocator, and may change.
package split

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A Plan says which gaps are held in a register.
type Plan struct {
	live.Gaps
	Held       []bool         // by gap
	Usable     target.RegSet  // the registers that the pieces may take
	DefWeights []machine.Cost // by value: how often it would be stored, if after each def
	trifle     machine.Cost   // the weight that pays for a search through one block
}

// IsWorthCutting reports whether edits of v that run with that weight are worth the search for better places.
func (p *Plan) IsWorthCutting(v ssa.Value, weight machine.Cost) bool {
	return weight >= p.trifle*machine.Cost(p.Extents[v].Entries)
}

// IsStoreWorthSinking is IsWorthCutting for the stores after the defs of v.
func (p *Plan) IsStoreWorthSinking(v ssa.Value) bool { return p.IsWorthCutting(v, p.DefWeights[v]/2) }

// Settings say how hard to work, and where to split.
type Settings struct {
	SkipPeaks, SkipCalls bool // leave those to the solver
	OpenAllSaved         bool // use callee-saved registers as if they were free
	Sweeps               int  // how many numbers of callee-saved registers to try, at most

	// Refinement is the budget for placing reloads, in units of work for each instruction.
	Refinement int
	// Trading is the same for trading room between values. With it, each sweep is also refined before it is priced.
	Trading int
	// Thrift is how much a value must have at stake, for each block that it enters, to be worth a minimum cut.
	// It is in 1024ths of the average instruction's weight.
	Thrift int
}

// A Splitter keeps the memory for making plans.
type Splitter struct {
	*Plan
	settings Settings
	next     live.NextUses
	opened   bankCounts // the lanes that callee-saved registers add
	sweeper
	pricer
	opener
	refiner
	trader
}

type bankCounts [target.MaxClasses]int32

// Split chooses which gaps the plan holds.
func (s *Splitter) Split(plan *Plan, settings Settings) {
	s.Plan, s.settings = plan, settings
	s.weighDefs()
	roomForAll := !s.Contested && len(s.Unholdable) == 0
	if roomForAll && (settings.Refinement == 0 || len(s.RematDefs) == 0) {
		s.Usable, s.trifle = s.Costless, 0
		s.holdAll()
		return
	}
	s.trifle = s.MeanWeight * machine.Cost(settings.Thrift) / 1024
	s.next.Build(&s.Gaps)
	if settings.Refinement > 0 {
		s.listUses()
	}
	s.chooseSavedRegisters()
	if settings.Refinement == 0 {
		s.trim()
		return
	}
	if s.refine(); settings.Trading > 0 {
		s.trade()
		s.price()
		s.refine()
	}
	s.linger()
}

// holdAll holds each gap that a register can last through.
func (s *Splitter) holdAll() {
	s.Held = mem.Filled(s.Held, len(s.All), true)
	s.Held[live.Dead], s.Held[live.Dropped] = false, false
	for _, id := range s.Unholdable {
		s.Held[id] = false
	}
}

// room returns the lanes that held gaps may take at a peak.
func (s *Splitter) room(bank machine.BankID, peak *live.Peak) int32 {
	if peak.Call && s.settings.SkipCalls || !peak.Call && s.settings.SkipPeaks {
		return 4 * int32(len(s.Banks[bank].Regs)) // only what keeps the graph linear in size
	}
	return max(int32(peak.Room)+s.opened[bank], 0)
}
