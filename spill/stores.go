// Package spill decides what becomes of a value that leaves its register: where it is stored, and in which slot.
//
// A value is stored once on each path, as rarely as can be. That is after its def, unless it leaves its register only
// in a colder branch:
//
//	v = load                      a store here would run every time
//	branch -> slow, join
//	slow:  store v; call          so it sinks to here
//	join:  use v
//
// A value that can be made again has no slot and no store, and one that arrives on the stack keeps that home.
//
// This package is a stage of the allocator, and may change.
package spill

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/mincut"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/split"
)

// Stores says in which gaps a value's slot must hold it. A store goes wherever such a gap follows one that is not.
type Stores struct {
	Saved []bool // by gap
	fates []fate // by value
	net   mincut.Network[live.GapID]
}

type fate uint8

const (
	neverLeaves fate = iota
	storedAtDefs
	storedAtCut
)

// Place finds the cheapest stores for a plan: a minimum cut between each web's defs and its gaps in memory. Without
// sink, it stores after each def.
func (s *Stores) Place(plan *split.Plan, sink bool) {
	all, held := plan.All, plan.Held[:len(plan.All)]
	saved, fates := mem.Sized(s.Saved, len(all)), mem.Zeroed(s.fates, len(plan.Values))
	anyLeft := false
	for id := int(live.FirstGap); id < len(all); id++ {
		gap := &all[id]
		if saved[id] = !held[id] || gap.Flags&live.MustSave != 0; saved[id] && fates[gap.Value] == neverLeaves {
			if fates[gap.Value] = storedAtDefs; sink && plan.IsWorthCutting(gap.Value, plan.DefWeights[gap.Value]/2) {
				fates[gap.Value], anyLeft = storedAtCut, true
			}
		}
	}
	for v := range fates {
		if plan.Values[v].Flags&(ssa.Remat|ssa.SavedAtDef) != 0 {
			fates[v] = storedAtDefs
		}
	}
	for id := int(live.FirstGap); id < len(all); id++ {
		saved[id] = saved[id] || fates[all[id].Value] == storedAtDefs
	}
	saved[live.Dead], saved[live.Dropped], saved[live.Free], saved[live.Again] = false, true, false, false
	if s.Saved, s.fates = saved, fates; anyLeft {
		s.cut(plan)
	}
}

func (s *Stores) cut(plan *split.Plan) {
	s.net.Reset(len(plan.All))
	s.addDemands(plan)
	for n := mincut.Node(0); n < s.net.Len(); n++ {
		s.addWaysIn(plan, n)
	}
	plan.Watch.Tick(s.net.Solve(16 * int(s.net.Len())))
	for n := range s.net.Len() {
		s.Saved[s.net.Key(n)] = s.net.SinkSide(n)
	}
}

// addDemands charges each gap that is not saved for the stores on the way to the saved gaps that follow it.
func (s *Stores) addDemands(plan *split.Plan) {
	for id := plan.EntryEnd; int(id) < len(plan.All); id++ {
		if gap := &plan.All[id]; s.Saved[id] && gap.Prev != live.Dead && !s.Saved[gap.Prev] {
			s.net.AddDemand(s.net.Node(gap.Prev), plan.Blocks[gap.Block].Weight*plan.Prices.Store+1)
		}
	}
	for _, e := range plan.Taken() {
		entry := plan.In[plan.Edges[e].To].Entry
		inflows, saved := plan.Inflows(e), s.Saved
		for k, wanted := range saved[entry:][:len(inflows)] {
			if from := inflows[k]; wanted && !saved[from] && plan.All[from].Value == plan.All[entry+live.GapID(k)].Value {
				s.net.AddDemand(s.net.Node(from), plan.EdgeCost(e, plan.Prices.Store)+1) // on a tie, store sooner
			}
		}
		plan.Watch.Tick(len(inflows))
	}
}

func (s *Stores) addWaysIn(plan *split.Plan, n mincut.Node) {
	id := s.net.Key(n)
	gap := &plan.All[id]
	block := &plan.Blocks[gap.Block]
	if id >= plan.EntryEnd {
		if cost := block.Weight * plan.Prices.Store; gap.Prev == live.Dead {
			s.net.AddSupply(n, cost)
		} else if !s.Saved[gap.Prev] {
			s.net.AddArc(s.net.Node(gap.Prev), n, cost+1)
		}
		return
	}
	for e := block.In; e < block.InEnd; e++ {
		if from, cost := plan.Inflow(e, id), plan.EdgeCost(e, plan.Prices.Store); plan.All[from].Value != gap.Value {
			s.net.AddSupply(n, cost)
		} else if !s.Saved[from] {
			s.net.AddArc(s.net.Node(from), n, cost+1)
		}
	}
	plan.Watch.Tick(8)
}
