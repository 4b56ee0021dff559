package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
)

// A NextUse says what holding a value to the end of a gap is likely to save, and how soon.
//
// In straight code, evicting the value that is used furthest ahead is optimal (Belady). With branches a use may never
// come, so the saving is weighted by the odds of reaching it, and values are compared by saving over distance.
// Products are rounded before they are added, so that no machine fuses them and every machine agrees.
type NextUse struct {
	Saving   float32 // a price, for each run of the gap's block
	Distance float32 // from the gap's end, in peaks passed
}

// NextUses holds the next use after each gap.
type NextUses struct {
	ByGap []NextUse
}

// Build finds the next uses. A second pass carries them around the loops.
func (n *NextUses) Build(g *Gaps) {
	n.ByGap = mem.Zeroed(n.ByGap, len(g.All))
	last, first := cfg.BlockID(0), cfg.BlockID(len(g.Blocks))
	for b := first - 1; b >= 0; b-- {
		n.update(g, b)
		for _, e := range g.Out(b) {
			if to := g.Edges[e].To; to <= b {
				last, first = max(last, b), min(first, to)
			}
		}
	}
	for b := last; b >= first; b-- {
		n.update(g, b)
	}
}

// update sums savings, and savings over distances, in place; their ratio is then a harmonic mean of the distances.
func (n *NextUses) update(g *Gaps, b cfg.BlockID) {
	in, perRun := &g.In[b], 1/float32(g.Blocks[b].Weight)
	spans := in.Spans()
	for _, span := range spans {
		for id := span.First; id < span.End; id++ {
			saving := float32(float32(g.All[id].Reload) * perRun)
			n.ByGap[id] = NextUse{saving, saving}
		}
	}
	total := float32(0)
	for _, e := range g.Out(b) {
		total += float32(g.Edges[e].Weight)
	}
	for _, e := range g.Out(b) {
		odds, entry := float32(g.Edges[e].Weight)/total, g.In[g.Edges[e].To].Entry
		for k, exit := range g.Inflows(e) {
			id := entry + GapID(k)
			gap, ahead := &g.All[id], n.ByGap[id]
			if gap.Flags&Barred != 0 || g.All[exit].Value != gap.Value || ahead.Saving == 0 || exit == id {
				continue
			}
			if gap.Block == b {
				ahead.Distance = 1 // its sums are still being made, but it ends in a use
			}
			saving := float32(odds * ahead.Saving)
			n.ByGap[exit].Saving += saving
			n.ByGap[exit].Distance += saving / (ahead.Distance + Length(g.Peaks[gap.Bank], gap.Lo, gap.Hi))
		}
	}
	for _, span := range spans {
		for id := span.First; id < span.End; id++ {
			if next := &n.ByGap[id]; next.Distance > 0 {
				next.Distance = next.Saving / next.Distance
			} else {
				*next = NextUse{0, 1}
			}
		}
	}
	g.Watch.Tick(1 + 4*int(in.EntryEnd-in.Entry))
}
