package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
)

// NextUses says what holding each gap to its end is likely to save.
//
// In straight code, evicting the value that is used furthest ahead is optimal (Belady). With branches a use may never
// come. So a use's reload cost flows backward, shared among the edges by their weights, and it fades with distance:
// with each stretch of high pressure that the value would have to survive.
//
// Products are rounded before they are added, so that no machine fuses them and every machine agrees.
type NextUses struct {
	Saving  []float32 // by gap, at its end
	AtEntry []float32 // by entry gap, at its start
}

// patience is the length of high pressure that halves a saving.
const patience = 24

// Fade returns what is left of a saving that lies some length of high pressure ahead.
func Fade(saving float32, length int32) float32 {
	return float32(saving*patience) / float32(patience+length)
}

// Build finds the savings. With aroundLoops, a second pass carries them along the back edges.
func (n *NextUses) Build(g *Gaps, aroundLoops bool) {
	n.Saving, n.AtEntry = mem.Sized(n.Saving, len(g.All)), mem.Zeroed(n.AtEntry, int(g.EntryEnd))
	last, first := cfg.BlockID(0), cfg.BlockID(len(g.Blocks))
	for b := first - 1; b >= 0; b-- {
		if n.update(g, b); g.Blocks[b].LoopHeader {
			for _, e := range g.Program.In(b) {
				last, first = max(last, e.From), b
			}
		}
	}
	for b := last; b >= first && aroundLoops; b-- {
		n.update(g, b)
	}
}

func (n *NextUses) update(g *Gaps, b cfg.BlockID) {
	in, all, saving := &g.In[b], g.All, n.Saving
	for _, span := range in.Spans() {
		gaps := all[span.First:span.End]
		savings := saving[span.First:][:len(gaps)]
		for k := range gaps {
			savings[k] = float32(gaps[k].Reload)
		}
	}
	for _, e := range g.Out(b) {
		edge, inflows := &g.Edges[e], g.Inflows(e)
		entry := g.In[edge.To].Entry
		share, ahead, copies := edge.Share, n.AtEntry[entry:][:len(inflows)], g.Copies[e]
		for k, exit := range inflows {
			if !copies || all[exit].Value == all[entry+GapID(k)].Value {
				saving[exit] += float32(share * ahead[k])
			}
		}
	}
	gaps := all[in.Entry:in.EntryEnd]
	atEnd, atEntry := saving[in.Entry:][:len(gaps)], n.AtEntry[in.Entry:][:len(gaps)]
	for k := range gaps {
		switch gap := &gaps[k]; {
		case gap.Flags&Barred != 0:
		case gap.Length == 0:
			atEntry[k] = atEnd[k]
		default:
			atEntry[k] = Fade(atEnd[k], int32(gap.Length))
		}
	}
	g.Watch.Tick(1 + 4*len(gaps))
}
