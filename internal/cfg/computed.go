package cfg

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// markComputed marks the computed edges that can have no edits. Where such edges share a block with an unsplittable
// one, they are all sealed instead, since the block must then expect every value on the stack.
func (g *Builder) markComputed(f *ir.Func) {
	g.pending = g.pending[:0]
	for e := range g.Edges {
		edge := &g.Edges[e]
		edge.Computed = !edge.Sealed && f.Site(edge.Source) == ir.NoSite
	}
	for b := range BlockID(len(g.Blocks)) {
		if g.Blocks[b].LandingPad {
			g.pending = append(g.pending, b)
		}
		if slices.ContainsFunc(g.Out(b), func(e EdgeID) bool { return f.IsUnsplittable(g.Edges[e].Source) }) {
			g.sealComputed(b)
		}
	}
	for len(g.pending) > 0 {
		b := g.pending[len(g.pending)-1]
		g.pending = g.pending[:len(g.pending)-1]
		for _, edge := range g.In(b) {
			if edge.Computed {
				g.sealComputed(edge.From)
			}
		}
	}
	for _, edge := range g.Edges {
		g.Blocks[edge.To].ComputedTarget = g.Blocks[edge.To].ComputedTarget || edge.Computed
	}
}

// sealComputed seals the computed edges that leave b, and lists the blocks that this makes landing pads.
func (g *Builder) sealComputed(b BlockID) {
	for _, e := range g.Out(b) {
		edge := &g.Edges[e]
		if !edge.Computed {
			continue
		}
		edge.Computed, edge.Sealed = false, true
		if to := &g.Blocks[edge.To]; !to.LandingPad {
			to.LandingPad = true
			g.pending = append(g.pending, edge.To)
		}
	}
}
