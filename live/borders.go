package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
)

// addEntryGaps sorts the ranges that start with their block by block.
func (g *Gaps) addEntryGaps(intervals *Intervals) {
	in, ranges := mem.Sized(g.In, len(g.Blocks)), intervals.Ranges[1:]
	for b := range in {
		in[b].EntryEnd = GapID(intervals.blocks[b].entering)
	}
	next := FirstGap
	for b := range in {
		in[b].Entry, in[b].EntryEnd, next = next, next, next+in[b].EntryEnd
	}
	entering := mem.Sized(g.entering, int(next))
	for i := range ranges {
		if r := &ranges[i]; r.From == ssa.AtEntry {
			entering[in[r.Block].EntryEnd] = r.Value
			in[r.Block].EntryEnd++
		}
	}
	g.In, g.EntryEnd, g.entering, g.All = in, next, entering, mem.Sized(g.All, int(next)+len(g.Operands)/3)[:next]
	clear(g.All[:FirstGap])
	g.Watch.Tick(len(ranges))
	g.irregular = mem.Filled(g.irregular, len(in), intervals.anyInMemory)
	for _, phi := range intervals.Phis {
		g.irregular[g.Values[phi].Block] = true
	}
}

// source returns the value that e passes for one that is live as its block begins: a phi's argument, the value itself,
// or ssa.None if that is in memory at all borders.
func (g *Gaps) source(e cfg.EdgeID, to cfg.BlockID, entering ssa.Value) ssa.Value {
	info := &g.Values[entering]
	if info.Block == to {
		return g.Args[info.Args+int32(e-g.Blocks[to].In)]
	}
	if info.Flags&ssa.InMemory != 0 {
		return ssa.None
	}
	return entering
}

// openExits starts the scan of a block with the webs that its edges carry. It leaves each in Inflows, in place of its
// gap, which is not yet known.
func (g *Gaps) openExits(b cfg.BlockID) {
	tracks := g.tracks
	for _, e := range g.Out(b) {
		to, inflows, copies := g.Edges[e].To, g.Inflows(e), false
		regular := !g.irregular[to]
		for k, entering := range g.entering[g.In[to].Entry:][:len(inflows)] {
			t := &tracks[tracks[entering].web]
			if !regular {
				source := &tracks[tracks[g.source(e, to, entering)].web]
				if copies, t = copies || source != t && source.web != ssa.None, source; t.web == ssa.None {
					inflows[k] = GapID(ssa.None)
					continue
				}
			}
			if inflows[k] = GapID(t.web); !t.live {
				g.open(t, ssa.AtExit, ToExit)
			}
		}
		g.Copies[e] = copies
	}
}

// closeEntries ends the scan of a block.
func (g *Gaps) closeEntries(b cfg.BlockID) {
	in, landing, irregular, tracks := &g.In[b], g.Blocks[b].Landing, g.irregular[b], g.tracks
	entering := g.entering[in.Entry:in.EntryEnd]
	gaps := g.All[in.Entry:][:len(entering)]
	for k, member := range entering {
		t := &tracks[tracks[member].web]
		if !t.live { // a value in memory that the block does not read before it writes
			g.open(t, ssa.AtEntry, 0)
		}
		if g.close(t, in.Entry+GapID(k), &gaps[k]); landing || irregular && t.facts&ssa.InMemory != 0 && g.Values[member].Block != b {
			gaps[k].Flags |= Barred
		}
		g.extend(t.web).Entries++
	}
}

// extend stretches the extent of a web over the block at hand.
func (g *Gaps) extend(web ssa.Value) *Extent {
	extent := &g.Extents[web]
	if extent.End == 0 {
		extent.First = g.first
	}
	extent.End = g.end + 1
	return extent
}

// linkExits puts the gaps that end with b in the Inflows of its edges.
func (g *Gaps) linkExits(b cfg.BlockID) error {
	for _, e := range g.Out(b) {
		inflows, tracks := g.Inflows(e), g.tracks
		for k, web := range inflows {
			inflows[k] = tracks[web].exit
		}
		if g.Edges[e].Sealed {
			if err := g.seal(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// seal requires what crosses a sealed edge to be in its slot, unless the edge delivers it.
func (g *Gaps) seal(e cfg.EdgeID) error {
	edge := &g.Edges[e]
	for k, from := range g.Inflows(e) {
		entering := g.entering[g.In[edge.To].Entry+GapID(k)]
		switch source := g.source(e, edge.To, entering); {
		case source == ssa.None:
		case !g.DefinedBySealing(source, edge):
			g.All[from].Flags |= MustSave
		case source == entering:
			return g.SealedError(edge, ssa.MustBeDelivered)
		}
	}
	return nil
}

// priceCopies charges for a copy between webs where either is in memory: a load of its source, a store of its result.
func (g *Gaps) priceCopies() {
	for _, e := range g.Taken() {
		if !g.Copies[e] {
			continue
		}
		edge := &g.Edges[e]
		for k, from := range g.Inflows(e) {
			source, result := &g.All[from], &g.All[g.In[edge.To].Entry+GapID(k)]
			if from != Dropped && source.Value != result.Value {
				source.Reload += edge.Weight * g.RestorePrice(source.Value)
				result.Reload += edge.Weight * g.Prices.Store
			}
		}
	}
}
