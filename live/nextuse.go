package live

import (
	"slices"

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
	Saving []float32 // by gap, at its end
	ahead  []float32 // the same, without going around any loop
	back   []cfg.EdgeID
}

// patience is the length of high pressure that halves a saving.
const patience = 24

// Fading returns what is left of a saving that lies some length of high pressure ahead.
func Fading(length int32) float32 { return patience / float32(patience+length) }

// Build finds the savings. A second pass carries them around the loops.
func (n *NextUses) Build(g *Gaps) {
	n.Saving, n.back = mem.Zeroed(n.Saving, len(g.All)), n.back[:0]
	for _, id := range g.Needed {
		n.Saving[id] = float32(g.All[id].Reload)
	}
	for _, e := range g.Taken() {
		if g.Edges[e].Retreats() {
			n.back = append(n.back, e)
		}
	}
	if len(n.back) == 0 {
		g.flowForwardEdges(n.Saving, 0)
		return
	}
	n.ahead = append(n.ahead[:0], n.Saving...)
	firstHeader := cfg.BlockID(slices.IndexFunc(g.Blocks, func(b cfg.Block) bool { return b.LoopHeader }))
	g.flowForwardEdges(n.ahead, firstHeader)
	for _, e := range n.back {
		g.flow(e, n.ahead, n.Saving)
	}
	g.flowForwardEdges(n.Saving, 0)
}

// flowForwardEdges carries savings back as far as the start of a block.
func (g *Gaps) flowForwardEdges(saving []float32, until cfg.BlockID) {
	for _, e := range slices.Backward(g.Taken()) {
		if edge := &g.Edges[e]; edge.From < until {
			break
		} else if !edge.Retreats() {
			g.flow(e, saving, saving)
		}
	}
	g.Watch.Tick(len(g.Crossings))
}

// flow adds to the savings before e its share of those after it.
func (g *Gaps) flow(e cfg.EdgeID, after, before []float32) {
	crossings, share, entry := g.On(e), g.Edges[e].Share, g.In[g.Edges[e].To].Entry
	gaps, after := g.All[entry:][:len(crossings)], after[entry:][:len(crossings)]
	for k := range crossings {
		if c, gap := &crossings[k], &gaps[k]; !c.Copy && gap.Flags&Barred == 0 {
			// A floor keeps the products clear of subnormal numbers, which are slow.
			before[c.From] += float32(float32(share*Fading(int32(gap.Length))) * (after[k] + 1e-6))
		}
	}
}
