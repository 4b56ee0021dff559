package resolve

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// addEdgeCopies adds the copies that take each web from where one block leaves it to where the next expects it.
func (r *Resolver) addEdgeCopies(e cfg.EdgeID) {
	edge, links := &r.fn.CFG.Edges[e], r.ranges.On(e)
	r.meter.Tick(1 + len(links))
	if leaving := r.walk.leaving; leaving.copies.Len() > 0 {
		leaving.edge = e
		r.onEdges = append(r.onEdges, leaving)
	}
	lookAtAll := r.fn.CFG.Blocks[edge.To].LandingPad || len(r.hoisted.copies) > 0
	for k := range links {
		if link := &links[k]; r.places.HasEdit(link) || lookAtAll && link.From != live.Spilled {
			r.copyLink(edge, link)
		}
	}
}

// closeEdgeCopy makes a parallel copy on e of the copies since the last one.
func (r *Resolver) closeEdgeCopy(e cfg.EdgeID) {
	if r.walk.pending == len(r.copies) {
		return
	}
	edge := &r.fn.CFG.Edges[e]
	p := parallelCopy{before: ir.NoInst, edge: e, block: edge.From}
	p.copies = r.takeCopies(r.fn.Starts[edge.From+1], r.fn.Starts[edge.To])
	p.inUse.Start = int32(len(r.inUse))
	if r.mayNeedSpare(p.copies) {
		r.holdEntries(edge.To)
	}
	p.inUse.End = int32(len(r.inUse))
	r.onEdges = append(r.onEdges, p)
}

func (r *Resolver) holdEntries(b cfg.BlockID) {
	for id := r.ranges.Blocks[b].Entry; id < r.ranges.Blocks[b].EntryEnd; id++ {
		r.markInUse(r.ranges.Segments[id].Web, r.places.Entry[id])
	}
}

func (r *Resolver) copyLink(edge *cfg.Edge, link *live.Link) {
	from := location{r.ranges.Segments[link.From].Web, r.places.Exit[link.From]}
	to := location{r.ranges.Segments[link.To].Web, r.places.Entry[link.To]}
	from.place, _ = r.hoisted.relocated(from.place)
	moves := to.place != ir.Nowhere && to.place != from.place
	if edge.Unwinds && r.places.InSlot[link.From] {
		from.place = ir.Nowhere
	}
	if pad, ok := r.padFor(link.To); ok {
		r.addLink(from, pad)
		return
	}
	if moves {
		r.addLink(from, to)
	}
	if r.places.Stores(link) {
		r.addLink(from, location{web: to.web})
	}
}

// The arguments of a landing pad's phis cross sealed edges in slots of their own; see ssa.PadSlot.

func (r *Resolver) findUsedPads() {
	fn, webOf := r.fn, r.ranges.Webs.Of
	r.padUsed = mem.Zeroed(r.padUsed, len(fn.PadSlots))
	for i, pad := range fn.PadSlots {
		in := fn.CFG.In(fn.Values[pad.Phi].Block)
		for k, arg := range fn.ArgsOf(pad.Phi) {
			r.padUsed[i] = r.padUsed[i] || in[k].Sealed && webOf[arg] != webOf[pad.Phi]
		}
	}
}

// padFor returns where the edges leave the value for an entry segment, if that is a landing-pad slot.
func (r *Resolver) padFor(id live.SegmentID) (pad location, ok bool) {
	fn, phi := r.fn, r.ranges.Entering[id]
	if len(fn.PadSlots) == 0 || fn.Values[phi].Block != r.ranges.Segments[id].Block {
		return pad, false
	}
	i, ok := fn.PadSlotOf(phi)
	if !ok || !r.padUsed[i] {
		return pad, false
	}
	return location{r.ranges.Webs.Of[fn.PadSlots[i].Slot], fn.PadSlots[i].Reg}, true
}

// fillPadSlots adds the copies that come before an instruction with sealed edges.
func (r *Resolver) fillPadSlots(id ssa.InstID) {
	for _, e := range r.fn.CFG.Out(r.walk.block) {
		for _, link := range r.ranges.On(e) {
			pad, ok := r.padFor(link.To)
			if !ok || !r.fn.CFG.Edges[e].Sealed || pad.place != ir.Nowhere {
				continue
			}
			w := r.ranges.Segments[link.From].Web
			r.addLink(location{w, r.walk.webs[w].register}, pad)
			if r.fn.Insts[id].Flags&constraint.Safepoint != 0 && r.ranges.Webs.Info[pad.web].Flags&ssa.IsRef != 0 {
				r.slotRoots = append(r.slotRoots, live.WebAt{Web: pad.web, Inst: id})
			}
		}
	}
}

// emptyPadSlots makes the parallel copy with which a landing pad begins.
func (r *Resolver) emptyPadSlots() {
	b := r.walk.block
	for id := r.ranges.Blocks[b].Entry; id < r.ranges.Blocks[b].EntryEnd; id++ {
		pad, ok := r.padFor(id)
		if !ok {
			continue
		}
		w := r.ranges.Segments[id].Web
		if register := r.places.Entry[id]; register != ir.Nowhere {
			r.addLink(pad, location{w, register})
		}
		if r.places.InSlot[id] {
			r.addLink(pad, location{web: w})
		}
	}
	r.closeCopyAtStart()
}

func (r *Resolver) closeCopyAtStart() {
	if b := r.walk.block; r.walk.pending < len(r.copies) {
		first, _ := r.fn.Source.Insts(r.fn.CFG.Blocks[b].Source)
		r.inBlock = append(r.inBlock, r.closeCopy(first, r.fn.Starts[b], nil))
	}
}
