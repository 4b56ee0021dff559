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
	Saved  []bool // by gap
	atDefs []bool // by value: it is stored after each def
	net    mincut.Network[live.GapID]
}

// Place finds the cheapest stores for a plan: a minimum cut between each web's defs and its gaps in memory. Without
// sink, it stores after each def.
func (s *Stores) Place(plan *split.Plan, sink bool) {
	all, held := plan.All, plan.Held[:len(plan.All)]
	saved, atDefs := mem.Sized(s.Saved, len(all)), mem.Zeroed(s.atDefs, len(plan.Values))
	for id := range all { // for now, whether it is stored at all
		atDefs[all[id].Value*ssa.Value(mem.Bit(!held[id]))] = true
	}
	for _, id := range plan.MustSave {
		atDefs[all[id].Value] = true
	}
	values := plan.Values[:len(atDefs)]
	for v, stored := range atDefs {
		trifling := stored && (!sink || !plan.IsStoreWorthSinking(ssa.Value(v)))
		atDefs[v] = mem.Or(trifling, values[v].Flags&(ssa.Remat|ssa.SavedAtDef) != 0)
	}
	saved = saved[:len(all)]
	for id := range all {
		saved[id] = mem.Or(!held[id], atDefs[all[id].Value])
	}
	for _, id := range plan.MustSave {
		saved[id] = true
	}
	saved[live.Dead], saved[live.Dropped], saved[live.Free], saved[live.Again] = false, true, false, false
	s.Saved, s.atDefs = saved, atDefs
	s.cut(plan)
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
	saved := s.Saved
	for id := plan.EntryEnd; int(id) < len(plan.All); id++ {
		if gap := &plan.All[id]; mem.Bit(saved[id]) > mem.Bit(saved[gap.Prev])|mem.Bit(gap.Prev == live.Dead) {
			s.net.AddDemand(s.net.Node(gap.Prev), plan.Blocks[gap.Block].Weight*plan.Prices.Store+1)
		}
	}
	crossings := plan.Crossings
	for i := range crossings {
		if c := &crossings[i]; mem.Bit(saved[c.To]) > mem.Bit(saved[c.From]) && !c.Copy {
			s.net.AddDemand(s.net.Node(c.From), plan.EdgeCost(c.Edge, plan.Prices.Store)+1) // on a tie, store sooner
		}
	}
	plan.Watch.Tick(len(plan.Crossings))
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
		if c, cost := plan.Into(e, id), plan.EdgeCost(e, plan.Prices.Store); c.Copy {
			s.net.AddSupply(n, cost)
		} else if !s.Saved[c.From] {
			s.net.AddArc(s.net.Node(c.From), n, cost+1)
		}
	}
	plan.Watch.Tick(8)
}
