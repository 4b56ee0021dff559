// Package coalesce says what it is worth for two values to share a place.
//
// In memory, sharing is decided outright. A phi and its arguments form a web, with one slot, as long as no two of them
// are live at once:
//
//	loop:                        i0, i1 and i2 are one web. If it is spilled, the edges into the loop need no code,
//	  i1 = phi i0, i2            where three slots would need a load and a store on each.
//	  i2 = inc i1
//
// The later stages treat a web as one value with several defs, so a spill spreads through it wherever that saves
// more than it costs. In registers, sharing is an affinity that the solver weighs.
//
// This package is a stage of the allocator, and may change.
package coalesce

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// Affinity returns what it is worth for a value to be in the same register at both ends of e: the move that is saved.
func Affinity(p *ssa.Program, e cfg.EdgeID) machine.Cost { return p.EdgeCost(e, p.Prices.Move) }

// Webs keeps the memory for joining values.
type Webs struct {
	p         *ssa.Program
	intervals *live.Intervals
	copies    []phiCopy // costliest first
	members   []member  // by value
	links     []link
	claims    []claim
	claimed   []claimList // by block
	frontier  []int32     // a heap of the copies that touch the growing web
	work      int
}

type phiCopy struct {
	weight   machine.Cost
	phi, arg ssa.Value
}

type member struct {
	links     int32     // the head of a list of its copies
	refusedBy ssa.Value // the latest web that it could not join
	joined    bool
}

type link struct{ copy, next int32 }

// A claim is a range of a member of the growing web.
type claim struct {
	from, to ssa.InstID
	next     int32
}

type claimList struct {
	web  ssa.Value
	head int32
}

// Join grows one web at a time, from the costliest copy left and then along the costliest copy that touches it.
// It sets Same, for each value of p, to its web.
func (w *Webs) Join(p *ssa.Program, intervals *live.Intervals) {
	if len(intervals.Phis) == 0 {
		return
	}
	w.p, w.intervals, w.work = p, intervals, 4*(len(intervals.Entries)+intervals.NumRanges())
	w.listCopies()
	w.claimed = mem.Zeroed(w.claimed, len(p.Blocks))
	for _, c := range w.copies {
		if !w.members[c.phi].joined && !w.members[c.arg].joined {
			w.grow(c.phi)
		}
	}
	for v := range p.Values {
		info := &p.Values[v]
		info.Same = p.Values[info.Same].Same
	}
}

func (w *Webs) listCopies() {
	p := w.p
	const loners = ssa.Remat | ssa.Homed | ssa.InMemory | ssa.Indispensable
	w.copies = w.copies[:0]
	for _, phi := range w.intervals.Phis {
		in := p.In(p.Values[phi].Block)
		for k, arg := range p.ArgsOf(phi) {
			if arg == phi || (p.Values[phi].Flags|p.Values[arg].Flags)&loners != 0 {
				continue
			}
			if n := len(w.copies); n > 0 && w.copies[n-1].phi == phi && w.copies[n-1].arg == arg {
				w.copies[n-1].weight += in[k].Weight
			} else {
				w.copies = append(w.copies, phiCopy{in[k].Weight, phi, arg})
			}
		}
	}
	slices.SortFunc(w.copies, func(a, b phiCopy) int {
		if a.weight != b.weight {
			return cmp.Compare(b.weight, a.weight)
		}
		return cmp.Compare(int64(a.phi)<<32|int64(a.arg), int64(b.phi)<<32|int64(b.arg))
	})
	w.members, w.links = mem.Zeroed(w.members, len(p.Values)), append(w.links[:0], link{})
	for i, c := range w.copies {
		for _, v := range [...]ssa.Value{c.phi, c.arg} {
			w.links = append(w.links, link{int32(i), w.members[v].links})
			w.members[v].links = int32(len(w.links) - 1)
		}
	}
}

func (w *Webs) grow(web ssa.Value) {
	w.claims, w.frontier = append(w.claims[:0], claim{}), w.frontier[:0]
	for w.admit(web, web); len(w.frontier) > 0; {
		c := w.copies[w.pop()]
		v := c.phi
		if w.members[v].joined {
			v = c.arg
		}
		if m := &w.members[v]; m.joined || m.refusedBy == web {
			continue
		} else if w.work < 0 || w.interferes(v, web) {
			m.refusedBy = web
			continue
		}
		w.admit(v, web)
	}
}

func (w *Webs) interferes(v, web ssa.Value) bool {
	work := 0
	for _, r := range w.intervals.Of(v) {
		work++
		if list := w.claimed[r.Block]; list.web == web {
			for i := list.head; i != 0; i = w.claims[i].next {
				if work++; r.From < w.claims[i].to && w.claims[i].from < r.To {
					w.work -= work // only failures can add up to more than linear time
					return true
				}
			}
		}
	}
	return false
}

func (w *Webs) admit(v, web ssa.Value) {
	info := &w.p.Values[v]
	info.Same, w.members[v].joined = web, true
	w.p.Values[web].Flags |= info.Flags & ssa.SavedAtDef
	for _, r := range w.intervals.Of(v) {
		list := &w.claimed[r.Block]
		if list.web != web {
			*list = claimList{web: web}
		}
		w.claims = append(w.claims, claim{r.From, r.To, list.head})
		list.head = int32(len(w.claims) - 1)
	}
	w.p.Watch.Tick(2 * len(w.intervals.Of(v)))
	for i := w.members[v].links; i != 0; i = w.links[i].next {
		if c := &w.copies[w.links[i].copy]; !w.members[c.phi].joined || !w.members[c.arg].joined {
			w.frontier = mem.PushHeap(w.frontier, w.links[i].copy)
		}
	}
}

func (w *Webs) pop() (least int32) {
	least, w.frontier = mem.PopHeap(w.frontier)
	return least
}
