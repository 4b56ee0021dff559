package live

import "github.com/regalloc/regalloc/internal/mem"

// NextUses says what holding each gap to its end is likely to save.
//
// In straight code, evicting the value that is used furthest ahead is optimal (Belady). With branches a use may never
// come. So a use's reload cost flows backward, shared among the edges by their weights, and it fades with distance:
// with each stretch of high pressure that the value would have to survive.
//
// Products are rounded before they are added, so that no machine fuses them and every machine agrees.
type NextUses struct {
	Saving  []float32 // by gap, at its end
	reaches []float32 // by crossing: how much of the saving of the gap after it reaches the gap before
	back    []backflow
}

type backflow struct {
	from, to GapID
	amount   float32
}

// patience is the length of high pressure that halves a saving.
const patience = 24

// Fading returns what is left of a saving that lies some length of high pressure ahead.
func Fading(length int32) float32 { return patience / float32(patience+length) }

// Build finds the savings. A second pass carries them around the loops.
func (n *NextUses) Build(g *Gaps) {
	all, crossings := g.All, g.Crossings
	reaches := mem.Sized(n.reaches, len(crossings))
	n.back = n.back[:0]
	for i, c := range crossings {
		to := &all[c.To]
		passes := mem.Bit(mem.And(!c.Copy, to.Flags&Barred == 0))
		reaches[i] = float32(float32(g.Edges[c.Edge].Share*float32(passes)) * Fading(int32(to.Length)))
		if c.Back {
			n.back, reaches[i] = append(n.back, backflow{c.From, c.To, reaches[i]}), 0
		}
	}
	n.reaches, n.Saving = reaches, mem.Sized(n.Saving, len(all))
	n.flow(g, nil)
	if len(n.back) > 0 {
		for i := range n.back {
			n.back[i].amount = float32(n.back[i].amount * n.Saving[n.back[i].to])
		}
		n.flow(g, n.back)
	}
}

func (n *NextUses) flow(g *Gaps, back []backflow) {
	all, crossings := g.All, g.Crossings
	saving, reaches := n.Saving[:len(all)], n.reaches[:len(crossings)]
	for id := range all {
		saving[id] = float32(all[id].Reload)
	}
	for _, b := range back {
		saving[b.from] += b.amount
	}
	for i := len(crossings) - 1; i >= 0; i-- {
		// A floor keeps the products clear of subnormal numbers, which are slow.
		saving[crossings[i].From] += float32(reaches[i] * (saving[crossings[i].To] + 1e-6))
	}
	g.Watch.Tick(len(all))
}
