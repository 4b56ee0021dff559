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
	"cmp"

	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/mincut"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/split"
)

// Stores says in which segments a web's slot must hold it. A store goes wherever such a segment follows another.
type Stores struct {
	InSlot     []bool // by segment
	OverBudget bool   // the search for their cheapest places was cut short
}

// Format lists the function, and marks each entry and operand from which a value is in its slot.
func (s *Stores) Format(fn *ssa.Func, ranges *live.Ranges) string {
	mark := func(id live.SegmentID) string {
		if s.InSlot[id] {
			return "[in slot]"
		}
		return ""
	}
	return ranges.Listing(fn, mark, func(k int32) string { return mark(ranges.After[k]) }, nil)
}

// stepsPerNode bounds the search for the cut. More would place the last few stores of a tangled function better.
const stepsPerNode = 16

// A Placer keeps the memory for placing stores, and the latest of them.
type Placer struct {
	stores Stores
	fn     *ssa.Func
	ranges *live.Ranges

	spilled []bool // by web: some segment needs its slot
	fate    []fate // by web
	net     mincut.Network[live.SegmentID]
}

// A fate says where the stores of a web go.
type fate uint8

const (
	byMinimumCut fate = iota
	afterDefs         // after each def that leads to a segment in memory, with no search for a colder place
	alwaysInSlot      // its slot holds it for as long as it lives, or it needs none
)

// Place needs a plan, and gives its cheapest stores, which last until the next call: a minimum cut between each web's
// defs and its segments in memory. Without sink, it stores after the defs.
func (p *Placer) Place(fn *ssa.Func, ranges *live.Ranges, plan *split.Plan, sink bool, meter *work.Meter) *Stores {
	p.fn, p.ranges = fn, ranges
	segments, inRegister := ranges.Segments, plan.InRegister[:len(ranges.Segments)]
	p.chooseFates(plan, sink)
	inSlot := mem.Sized(p.stores.InSlot, len(segments))
	for id := range segments {
		inSlot[id] = mem.Or(!inRegister[id], p.fate[segments[id].Web] == alwaysInSlot)
	}
	for _, id := range ranges.MustBeInSlot {
		inSlot[id] = true
	}
	clear(inSlot[:live.FirstSegment])
	inSlot[live.Spilled] = true
	p.stores.InSlot = inSlot
	meter.Tick(len(segments) + 2*len(ranges.Links))
	p.cut(plan.Budget, meter)
	return &p.stores
}

func (p *Placer) chooseFates(plan *split.Plan, sink bool) {
	segments, webs := p.ranges.Segments, p.ranges.Webs.Info
	spilled := mem.Zeroed(p.spilled, len(webs))
	for id, inRegister := range plan.InRegister[:len(segments)] {
		spilled[segments[id].Web*live.Web(mem.Bit(!inRegister))] = true
	}
	for _, id := range p.ranges.MustBeInSlot {
		spilled[segments[id].Web] = true
	}
	p.spilled, p.fate = spilled, mem.Sized(p.fate, len(webs))
	for w := range live.Web(len(webs)) {
		switch {
		case webs[w].Flags&(ssa.Remat|ssa.StoredAtDef) != 0:
			p.fate[w] = alwaysInSlot
		case !spilled[w] || sink && plan.IsStoreWorthSinking(p.ranges, w):
			p.fate[w] = byMinimumCut
		case webs[w].ManyDefs:
			p.fate[w] = afterDefs
		default:
			p.fate[w] = alwaysInSlot
		}
	}
}

func (p *Placer) cut(budget int, meter *work.Meter) {
	p.net.Reset(len(p.ranges.Segments))
	p.addDemands()
	for n := mincut.Node(0); n < p.net.Len(); n++ {
		p.addWaysIn(n)
		meter.Tick(stepsPerNode)
	}
	budget = cmp.Or(budget, stepsPerNode*int(p.net.Len()))
	steps := p.net.Solve(budget)
	p.stores.OverBudget = steps > budget
	meter.Tick(steps)
	for n := range p.net.Len() {
		p.stores.InSlot[p.net.Key(n)] = p.net.SinkSide(n)
	}
}

// addDemands charges each segment that is not in its slot for the stores on the way to those after it that are.
// A later store costs one more than an earlier one, so that of equally cheap places the first is taken.
func (p *Placer) addDemands() {
	r, inSlot, price := p.ranges, p.stores.InSlot, p.fn.Machine.Prices.Store
	for id := r.EntryEnd; int(id) < len(r.Segments); id++ {
		segment := &r.Segments[id]
		if mem.Bit(inSlot[id]) > mem.Bit(inSlot[segment.Prev])|mem.Bit(segment.Prev == live.Dead) {
			p.net.AddDemand(p.net.Node(segment.Prev), p.fn.CFG.Blocks[segment.Block].Weight*price+1)
		}
	}
	for _, id := range r.SlotReads { // unless it is in its slot already, it is stored just before that use
		if !inSlot[id] {
			p.net.AddDemand(p.net.Node(id), p.fn.CFG.Blocks[r.Segments[id].Block].Weight*price)
		}
	}
	for i := range r.Links {
		if link := &r.Links[i]; mem.Bit(inSlot[link.To]) > mem.Bit(inSlot[link.From]) && !link.Copy {
			p.net.AddDemand(p.net.Node(link.From), p.fn.EdgeCost(link.Edge, price)+1)
		}
	}
}

func (p *Placer) addWaysIn(n mincut.Node) {
	r, inSlot, price := p.ranges, p.stores.InSlot, p.fn.Machine.Prices.Store
	id := p.net.Key(n)
	segment := &r.Segments[id]
	block := &p.fn.CFG.Blocks[segment.Block]
	if p.fate[segment.Web] == afterDefs {
		p.net.AddDemand(n, mincut.Unbounded)
	}
	if id >= r.EntryEnd {
		if cost := block.Weight * price; segment.Prev == live.Dead {
			p.net.AddSupply(n, cost)
		} else if !inSlot[segment.Prev] {
			p.net.AddArc(p.net.Node(segment.Prev), n, cost+1)
		}
		return
	}
	for e := block.In; e < block.InEnd; e++ {
		if link, cost := r.Into(e, id), p.fn.EdgeCost(e, price); link.Copy {
			p.net.AddSupply(n, cost)
		} else if !inSlot[link.From] {
			p.net.AddArc(p.net.Node(link.From), n, cost+1)
		}
	}
}
