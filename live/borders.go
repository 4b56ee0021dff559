package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
)

// addEntryGaps sorts the entries by block.
func (g *Gaps) addEntryGaps(intervals *Intervals) {
	in := mem.Zeroed(g.In, len(g.Blocks))
	for _, entry := range intervals.Entries {
		in[entry.Block].EntryEnd++
	}
	next := FirstGap
	for b := range in {
		in[b].Entry, in[b].EntryEnd, next = next, next, next+in[b].EntryEnd
	}
	entering := mem.Sized(g.entering, int(next))
	for _, entry := range intervals.Entries {
		end := &in[entry.Block].EntryEnd
		entering[*end] = entry.Value
		*end++
	}
	g.In, g.EntryEnd, g.entering, g.All = in, next, entering, mem.Sized(g.All, int(next)+len(g.Operands)/3)[:next]
	clear(g.All[:FirstGap])
	g.Watch.Tick(len(entering))
	g.irregular = mem.Filled(g.irregular, len(in), intervals.anyInMemory)
	for _, phi := range intervals.Phis {
		g.irregular[g.Values[phi].Block] = true
	}
}

func (g *Gaps) layCrossings() {
	g.onEdge = mem.Zeroed(g.onEdge, len(g.Edges))
	total := int32(0)
	for _, e := range g.Taken() {
		to, on := &g.In[g.Edges[e].To], &g.onEdge[e]
		on.Start, on.shift = total, total-int32(to.Entry)
		total += int32(to.EntryEnd - to.Entry)
		on.End = total
	}
	g.Crossings = mem.Sized(g.Crossings, int(total))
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

// openExits starts the scan of a block with the webs that its edges carry. It leaves each in its crossing, in place of
// its gap, which is not yet known.
func (g *Gaps) openExits(b cfg.BlockID) {
	tracks := g.tracks
	for _, e := range g.Out(b) {
		to, crossings := g.Edges[e].To, g.On(e)
		entry, back := g.In[to].Entry, g.Edges[e].Retreats()
		for k, entering := range g.entering[entry:][:len(crossings)] {
			c := &crossings[k]
			c.From, c.To, c.Edge, c.Copy, c.Back = GapID(tracks[entering].web), entry+GapID(k), e, false, back
		}
		if g.irregular[to] {
			g.passArguments(e, to, crossings)
		}
		for k := range crossings {
			if t := &tracks[crossings[k].From]; !t.live {
				g.open(t, ssa.AtExit, ToExit)
			}
		}
	}
}

// passArguments corrects the webs in the crossings that lead to a phi or to a value in memory.
func (g *Gaps) passArguments(e cfg.EdgeID, to cfg.BlockID, crossings []Crossing) {
	for k := range crossings {
		c := &crossings[k]
		source := g.tracks[g.source(e, to, g.entering[c.To])].web
		c.From, c.Copy = GapID(source), mem.And(GapID(source) != c.From, source != ssa.None)
		g.Copies[e] = mem.Or(g.Copies[e], c.Copy)
	}
}

// closeEntries ends the scan of a block.
func (g *Gaps) closeEntries(b cfg.BlockID) {
	in, landing, irregular, tracks := &g.In[b], g.Blocks[b].Landing, g.irregular[b], g.tracks
	entering := g.entering[in.Entry:in.EntryEnd]
	gaps := g.All[in.Entry:][:len(entering)]
	for bank := range g.gauges {
		p := &g.gauges[bank]
		p.through.Hi, p.through.Length = p.count(), p.lengthSince(p.through.Lo)
	}
	for k, member := range entering {
		t, id, gap := &tracks[tracks[member].web], in.Entry+GapID(k), &gaps[k]
		if !t.live { // a value in memory that the block does not read before it writes
			g.open(t, ssa.AtEntry, 0)
		}
		if t.flags == ToExit && !g.isBarred(t) { // most values only pass through
			*gap = g.gauge(t).through
			gap.Value, gap.Lanes, t.exit, t.live = t.web, uint8(t.lanes), id, false
		} else {
			g.close(t, id, gap)
		}
		if landing && !g.SurvivesUnwinding(member, &g.Edges[g.Blocks[b].In]) || irregular && t.facts&ssa.InMemory != 0 && g.Values[member].Block != b {
			g.barGap(id)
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

// linkExits puts the gaps that end with b in the crossings of its edges.
func (g *Gaps) linkExits(b cfg.BlockID) error {
	for _, e := range g.Out(b) {
		crossings, tracks := g.On(e), g.tracks
		for k := range crossings {
			crossings[k].From = tracks[crossings[k].From].exit
		}
		if g.Edges[e].Sealed || g.Edges[e].Unwinds {
			if err := g.seal(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// seal requires what crosses an unsplittable edge to be in its slot, unless the edge delivers it.
func (g *Gaps) seal(e cfg.EdgeID) error {
	edge := &g.Edges[e]
	for _, c := range g.On(e) {
		entering := g.entering[c.To]
		switch source := g.source(e, edge.To, entering); {
		case source == ssa.None || g.SurvivesUnwinding(source, edge):
		case !g.DefinedBySealing(source, edge):
			g.MustSave = append(g.MustSave, c.From)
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
		for _, c := range g.On(e) {
			if c.Copy {
				g.addReload(c.From, edge.Weight*g.RestorePrice(g.All[c.From].Value))
				g.addReload(c.To, edge.Weight*g.Prices.Store)
			}
		}
	}
}

func (g *Gaps) addReload(id GapID, cost machine.Cost) {
	gap := &g.All[id]
	if gap.Flags&(ToExit|Reloads) == ToExit {
		g.Needed = append(g.Needed, id)
	}
	gap.Reload, gap.Flags = gap.Reload+cost, gap.Flags|Reloads
}
