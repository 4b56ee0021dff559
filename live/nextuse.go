package live

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
)

// NextUses says what keeping each segment in a register to its end is likely to save.
//
// In straight code, evicting the value that is used furthest ahead is optimal (Belady). With branches a use may never
// come. So a use's reload cost flows backward, shared among the edges by their weights, and it fades with distance:
// with each stretch of high pressure that the value would have to survive.
//
// Products are rounded before they are added, so that no machine fuses them and every machine agrees.
type NextUses struct {
	Saving []float32 // by segment, at its end
	ahead  []float32 // the same, without going around any loop
	back   []cfg.EdgeID
}

// halfLife is the length of high pressure that halves a saving. Longer keeps busy values through pressure, and shorter
// keeps those that are used next.
const halfLife = 24

// leastSaving keeps the products clear of subnormal numbers, which are slow.
const leastSaving = 1e-6

// Fading returns what is left of a saving that lies some length of high pressure ahead.
func Fading(length int32) float32 { return halfLife / float32(halfLife+length) }

// Find sets the savings for the ranges of a function. A second pass carries them around the loops.
func (n *NextUses) Find(graph *cfg.Graph, r *Ranges) {
	n.Saving, n.back = mem.Zeroed(n.Saving, len(r.Segments)), n.back[:0]
	for _, id := range r.Needed {
		n.Saving[id] = float32(r.Segments[id].Reload)
	}
	for _, e := range graph.Taken() {
		if graph.Edges[e].Retreats() {
			n.back = append(n.back, e)
		}
	}
	if len(n.back) > 0 {
		n.ahead = append(n.ahead[:0], n.Saving...)
		firstHeader := cfg.BlockID(slices.IndexFunc(graph.Blocks, func(b cfg.Block) bool { return b.LoopHeader }))
		r.flowForwardEdges(graph, n.ahead, firstHeader)
		for _, e := range n.back {
			r.flow(graph, e, n.ahead, n.Saving)
		}
	}
	r.flowForwardEdges(graph, n.Saving, 0)
}

// flowForwardEdges carries savings back as far as the start of a block.
func (r *Ranges) flowForwardEdges(graph *cfg.Graph, saving []float32, until cfg.BlockID) {
	for _, e := range slices.Backward(graph.Taken()) {
		if edge := &graph.Edges[e]; edge.From < until {
			break
		} else if !edge.Retreats() {
			r.flow(graph, e, saving, saving)
		}
	}
}

// flow adds to the savings before e its share of those after it.
func (r *Ranges) flow(graph *cfg.Graph, e cfg.EdgeID, after, before []float32) {
	links, share := r.On(e), graph.Edges[e].Share
	entry := r.Blocks[graph.Edges[e].To].Entry
	segments, after := r.Segments[entry:][:len(links)], after[entry:][:len(links)]
	for k := range links {
		if link, segment := &links[k], &segments[k]; !link.Copy && segment.Flags&MustSpill == 0 {
			before[link.From] += float32(float32(share*Fading(int32(segment.Length))) * (after[k] + leastSaving))
		}
	}
}
