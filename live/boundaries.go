package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
)

// addEntrySegments sorts the live-ins by block.
func (s *Scanner) addEntrySegments(sets *Sets) {
	out := &s.out
	blocks := mem.Zeroed(out.Blocks, len(s.fn.CFG.Blocks))
	for _, in := range sets.LiveIn {
		blocks[in.Block].EntryEnd++
	}
	next := FirstSegment
	for b := range blocks {
		count := blocks[b].EntryEnd
		blocks[b].Entry, blocks[b].EntryEnd = next, next
		next += count
	}
	entering := mem.Sized(out.Entering, int(next))
	for _, in := range sets.LiveIn {
		end := &blocks[in.Block].EntryEnd
		entering[*end] = in.Value
		*end++
	}
	out.Blocks, out.Entering = blocks, entering
	out.Segments, out.EntryEnd = mem.Sized(out.Segments, int(next)+len(s.fn.Operands)/3)[:next], next
	clear(out.Segments[:FirstSegment])
	s.meter.Tick(len(entering))
	s.irregular = mem.Filled(s.irregular, len(blocks), len(sets.InMemory) > 0)
	for _, phi := range sets.Phis {
		s.irregular[s.fn.Values[phi].Block] = true
	}
}

func (s *Scanner) layLinks() {
	out, graph := &s.out, &s.fn.CFG
	out.onEdge = mem.Zeroed(out.onEdge, len(graph.Edges))
	total := int32(0)
	for _, e := range graph.Taken() {
		to, on := &out.Blocks[graph.Edges[e].To], &out.onEdge[e]
		on.Start, on.shift = total, total-int32(to.Entry)
		total += int32(to.EntryEnd - to.Entry)
		on.End = total
	}
	out.Links = mem.Sized(out.Links, int(total))
}

// source returns the value that e passes for one that is live into its block: a phi's argument, the value itself,
// or ssa.None if that is in memory at all boundaries.
func (s *Scanner) source(e cfg.EdgeID, to cfg.BlockID, entering ssa.Value) ssa.Value {
	if info := &s.fn.Values[entering]; info.Block == to {
		return s.fn.Args[info.Args+int32(e-s.fn.CFG.Blocks[to].In)]
	}
	if s.tracks[s.out.Webs.Of[entering]].facts&ssa.InMemory != 0 {
		return ssa.None
	}
	return entering
}

// openLiveOuts starts the scan of a block with the webs that its edges carry.
func (s *Scanner) openLiveOuts() {
	out, webOf, tracks := &s.out, s.out.Webs.Of, s.tracks
	s.carried = s.carried[:0]
	for _, e := range s.fn.CFG.Out(s.block) {
		edge, links := &s.fn.CFG.Edges[e], out.On(e)
		entry, back := out.Blocks[edge.To].Entry, edge.Retreats()
		carried := mem.Extend(&s.carried, len(links))
		for k, entering := range out.Entering[entry:][:len(links)] {
			link := &links[k]
			link.To, link.Edge = entry+SegmentID(k), e
			link.Copy, link.Back = false, back
			carried[k] = webOf[entering]
		}
		if s.irregular[edge.To] {
			s.passArguments(e, links, carried)
		}
		for _, w := range carried {
			if !tracks[w].live {
				s.open(w, ssa.AtExit, LiveOut)
			}
		}
	}
}

// passArguments corrects the webs carried by the links that lead to a phi or to a value in memory.
func (s *Scanner) passArguments(e cfg.EdgeID, links []Link, carried []Web) {
	out, to := &s.out, s.fn.CFG.Edges[e].To
	for k := range links {
		source := out.Webs.Of[s.source(e, to, out.Entering[links[k].To])]
		if source != carried[k] && source != NoWeb {
			links[k].Copy, out.Copies[e] = true, true
		}
		carried[k] = source
	}
}

// closeEntries ends the scan of a block.
func (s *Scanner) closeEntries() {
	out, in := &s.out, &s.out.Blocks[s.block]
	entering, segments := out.Entering[in.Entry:in.EntryEnd], out.Segments[in.Entry:in.EntryEnd]
	special := s.irregular[s.block] || s.fn.CFG.Blocks[s.block].LandingPad
	for bank := range s.pressures {
		p := &s.pressures[bank]
		p.through.Hi, p.through.Length = p.count(), p.lengthSince(p.through.Lo)
	}
	for k, member := range entering {
		w, id, segment := out.Webs.Of[member], in.Entry+SegmentID(k), &segments[k]
		t := &s.tracks[w]
		if !t.live { // a value in memory that the block does not read before it writes
			s.open(w, ssa.AtEntry, 0)
		}
		if t.flags == LiveOut && !s.isDestroyed(t) { // most values only pass through
			*segment = s.pressureOn(t).through
			segment.Web, segment.Units = w, t.units
			t.liveOut, t.live = id, false
		} else {
			s.close(w, id, segment)
		}
		if special && s.arrivesInMemory(member, t) {
			s.mustSpill(id)
		}
		s.extend(w).Entries++
	}
}

// arrivesInMemory reports whether no register brings v into the block at hand.
func (s *Scanner) arrivesInMemory(v ssa.Value, t *track) bool {
	info, block := &s.fn.Values[v], &s.fn.CFG.Blocks[s.block]
	if info.Flags&ssa.Delivered != 0 && info.Block == s.block {
		return false
	}
	if inMemory := t.facts&ssa.InMemory != 0; inMemory || !block.LandingPad {
		return inMemory
	}
	edge := &s.fn.CFG.Edges[block.In]
	return !edge.Unwinds || !s.fn.DefinedLast(v, edge)
}

// extend stretches the extent of a web over the block at hand.
func (s *Scanner) extend(w Web) *Extent {
	extent := &s.out.Extents[w]
	if extent.End == 0 {
		extent.First = s.fn.Starts[s.block]
	}
	extent.End = s.fn.Starts[s.block+1] + 1
	return extent
}

// linkLiveOuts puts the segments that end with the block in the links of its edges.
func (s *Scanner) linkLiveOuts() error {
	carried, tracks := s.carried, s.tracks
	for _, e := range s.fn.CFG.Out(s.block) {
		links := s.out.On(e)
		for k, w := range carried[:len(links)] {
			links[k].From = tracks[w].liveOut
		}
		carried = carried[len(links):]
		if edge := &s.fn.CFG.Edges[e]; edge.Sealed || edge.Unwinds {
			if err := s.requireInSlot(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// requireInSlot requires what crosses an unsplittable edge to be in its slot, unless the last instruction defines it.
func (s *Scanner) requireInSlot(e cfg.EdgeID) error {
	edge := &s.fn.CFG.Edges[e]
	for _, link := range s.out.On(e) {
		entering := s.out.Entering[link.To]
		switch source := s.source(e, edge.To, entering); {
		case source == ssa.None:
		case !s.fn.DefinedLast(source, edge):
			s.out.MustBeInSlot = append(s.out.MustBeInSlot, link.From)
		case source == entering && edge.Sealed:
			return s.fn.UndeliveredError(edge)
		}
	}
	return nil
}

// priceCopies charges for a copy between webs where either is in memory: a load of its source, a store of its result.
func (s *Scanner) priceCopies() {
	out := &s.out
	for _, e := range s.fn.CFG.Taken() {
		if !out.Copies[e] {
			continue
		}
		weight := s.fn.CFG.Edges[e].Weight
		for _, link := range out.On(e) {
			if link.Copy {
				s.addReload(link.From, weight*out.WebOf(link.From).Restore())
				s.addReload(link.To, weight*s.fn.Machine.Prices.Store)
			}
		}
	}
}

func (s *Scanner) addReload(id SegmentID, cost machine.Cost) {
	segment := &s.out.Segments[id]
	if segment.Flags&(LiveOut|Reloads) == LiveOut {
		s.out.Needed = append(s.out.Needed, id)
	}
	segment.Reload += cost
	segment.Flags |= Reloads
}
