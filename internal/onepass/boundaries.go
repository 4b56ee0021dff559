package onepass

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
)

// boundaries holds what is in the registers where blocks start and end.
type boundaries struct {
	entries, exits []snapshot // by cfg.BlockID; an entry is kept only for a loop's header
	snapshots      []valueID  // the holders of each
	previous       cfg.BlockID
	edgeCopies     []edgeCopy
	sources        []unit // by edge copy
	everything     globalSet
	candidates     []valueID
}

type snapshot struct {
	occupied, dirty mask
	start           int // of its holders
}

// A registerFile is a view of a snapshot, or of the registers as they are.
type registerFile struct {
	holders         []valueID
	occupied, dirty mask
}

func (r *registerFile) find(id valueID) unit {
	for left := r.occupied; left != 0; left = left.rest() {
		if r.holders[left.first()] == id {
			return left.first()
		}
	}
	return noUnit
}

func (w *walker) startBoundaries(words int) {
	w.entries, w.exits = mem.Sized(w.entries, len(w.graph.Blocks)), mem.Sized(w.exits, len(w.graph.Blocks))
	w.snapshots, w.everything = w.snapshots[:0], mem.Filled(w.everything, words, ^uint64(0))
}

func (w *walker) takeSnapshot() snapshot {
	start := len(w.snapshots)
	copy(mem.Extend(&w.snapshots, max(int(w.occupied.last())+1, 0)), w.holders[:])
	return snapshot{w.occupied, w.dirty, start}
}

func (w *walker) view(s snapshot) registerFile {
	return registerFile{w.snapshots[s.start:][:s.occupied.last()+1], s.occupied, s.dirty}
}

// findLiveOut sets liveOut to the values that leave the block as they are. One that is copied on an edge has its
// last use at the block's end.
func (w *walker) findLiveOut() {
	p := w.p
	for _, e := range w.graph.Out(w.block) {
		w.budget.Spend(w.live.addTo(w.liveOut, w.graph.Edges[e].To))
		for _, c := range p.copiesIn(p.args[e]) {
			w.values[c.from].next = w.blk.end
		}
	}
	for _, c := range p.copiesIn(w.blk.copies) {
		if to := w.values[c.to].global; w.liveOut.has(to) {
			w.values[c.from].next = w.blk.end
			w.liveOut.remove(to)
		}
	}
}

// leave notes the registers at the end of the block, and closes the loops that end there.
func (w *walker) leave() {
	p := w.p
	w.exits[w.block], w.previous = w.takeSnapshot(), w.block
	for _, c := range p.copiesIn(w.blk.copies) {
		w.values[c.from].next = never
	}
	for _, e := range w.graph.Out(w.block) {
		edge := &w.graph.Edges[e]
		w.live.wipe(w.liveOut, edge.To)
		for _, c := range p.copiesIn(p.args[e]) {
			w.values[c.from].next = never
		}
		if edge.Retreats() {
			w.live.addTo(w.liveIn, edge.To)
			w.cross(e, w.view(w.entries[edge.To]))
			w.live.wipe(w.liveIn, edge.To)
		}
	}
}

// copiesOn returns the copies of an edge whose results are needed. What is live into its block is in liveIn.
func (w *walker) copiesOn(e cfg.EdgeID) []edgeCopy {
	p := w.p
	w.edgeCopies = append(w.edgeCopies[:0], p.copiesIn(p.args[e])...)
	all := p.copiesIn(p.blocks[w.graph.Edges[e].From].copies)
	w.budget.Spend(len(all))
	for _, c := range all {
		if w.liveIn.has(w.values[c.to].global) {
			w.edgeCopies = append(w.edgeCopies, c)
		}
	}
	return w.edgeCopies
}

func (w *walker) sharesSlot(c edgeCopy) bool {
	slot := w.log.spills[c.to].slot
	return slot != 0 && slot == w.log.spills[c.from].slot
}

// enter decides what is in the registers as the block starts, and logs the moves of the forward edges that enter it.
func (w *walker) enter() {
	node := &w.graph.Blocks[w.block]
	w.live.addTo(w.liveIn, w.block)
	hottest, entering := noEdge, float32(0)
	for e := node.In; e < node.InEnd; e++ {
		if edge := &w.graph.Edges[e]; !edge.Retreats() {
			entering += float32(edge.Weight)
			if hottest == noEdge || edge.Weight > w.graph.Edges[hottest].Weight {
				hottest = e
			}
		}
	}
	settled := noEdge // an edge that is known to need no move
	if node.LandingPad {
		w.enterLandingPad()
	} else {
		inPlace := w.inherit(hottest)
		if w.blk.loopEnd != 0 {
			w.prepareLoop(entering)
		} else if inPlace {
			settled = hottest
		}
	}
	if w.blk.loopEnd != 0 {
		w.entries[w.block] = w.takeSnapshot()
	}
	for e := node.In; e < node.InEnd; e++ {
		if e != settled && !w.graph.Edges[e].Retreats() {
			w.cross(e, registerFile{w.holders[:], w.occupied, w.dirty})
		}
	}
	w.live.wipe(w.liveIn, w.block)
}

// inherit takes over the registers that an edge brings, and reports whether its copies need no move.
func (w *walker) inherit(e cfg.EdgeID) (inPlace bool) {
	from := w.graph.Edges[e].From
	if from != w.previous {
		w.release(w.occupied)
	}
	var dead mask
	exit := w.view(w.exits[from])
	values, liveIn := w.values, w.liveIn
	w.occupied, w.dirty = exit.occupied, exit.dirty
	for left := exit.occupied; left != 0; left = left.rest() {
		u := left.first()
		id := exit.holders[u]
		w.holders[u], values[id].unit = id, u
		dead |= u.maskIf(!liveIn.has(values[id].global))
	}
	copies := w.copiesOn(e)
	w.sources = mem.Sized(w.sources, len(copies))
	for k, c := range copies {
		w.sources[k] = w.values[c.from].unit
		if old := w.values[c.to].unit; old != noUnit {
			dead |= old.mask()
		}
	}
	w.release(dead)
	for k, c := range copies { // a phi takes the unit of a source that dies
		if u := w.sources[k]; (^w.occupied).has(u) && w.isWanted(c.to) {
			w.hold(c.to, u, w.dirty.has(u) || !w.sharesSlot(c))
		}
	}
	inPlace = true
	for k, c := range copies {
		v := &w.values[c.to]
		if v.unit == noUnit && (w.sources[k] != noUnit || !w.sharesSlot(c)) && w.isWanted(c.to) {
			inPlace = false
			if free := w.units.class(v.class) & w.open &^ w.occupied; free != 0 {
				w.hold(c.to, w.chooseFree(v, free), true)
			}
		}
		if v.unit != noUnit {
			v.hint = v.unit
		}
	}
	return inPlace
}

// isWanted reports whether a phi that is assigned on the way into this block is read.
func (w *walker) isWanted(id valueID) bool {
	return w.values[id].flags&isParam == 0 || w.isLive(&w.values[id])
}

// cross logs the moves that take an edge from its block's exit to the entry of the next. What is live there is in
// liveIn.
func (w *walker) cross(e cfg.EdgeID, entry registerFile) {
	edge := &w.graph.Edges[e]
	if edge.Sealed {
		return
	}
	exit, end := w.view(w.exits[edge.From]), w.p.blocks[edge.From].end
	if edge.Unwinds {
		exit.occupied &= w.definedLast(end)
	}
	unfilled, unstored := entry.occupied, exit.occupied&exit.dirty
	for _, c := range w.copiesOn(e) {
		from, to := exit.find(c.from), entry.find(c.to)
		if old := exit.find(c.to); old != noUnit {
			unstored &^= old.mask()
		}
		if !entry.dirty.has(to) && (!w.sharesSlot(c) || exit.dirty.has(from)) {
			w.addMove(c.from, from, c.to, noUnit)
		}
		if to != noUnit {
			unfilled &^= to.mask()
			if from != to {
				w.addMove(c.from, from, c.to, to)
			}
		}
	}
	var inPlace mask
	for left := unfilled & exit.occupied; left != 0; left = left.rest() {
		inPlace |= left.first().maskIf(exit.holders[left.first()] == entry.holders[left.first()])
	}
	unstored &^= inPlace & entry.dirty
	exit.occupied &^= inPlace
	var sources [maxUnits]unit
	for left := unfilled &^ inPlace; left != 0; left = left.rest() {
		from := exit.find(entry.holders[left.first()])
		sources[left.first()] = from
		if from != noUnit && entry.dirty.has(left.first()) {
			unstored &^= from.mask()
		}
	}
	for ; unstored != 0; unstored = unstored.rest() {
		if id := exit.holders[unstored.first()]; w.liveIn.has(w.values[id].global) {
			w.addMove(id, unstored.first(), id, noUnit)
			w.log.spills[id].stores += float32(edge.Weight)
		}
	}
	for left := unfilled &^ inPlace; left != 0; left = left.rest() {
		id := entry.holders[left.first()]
		w.addMove(id, sources[left.first()], id, left.first())
	}
	if c := w.endCopyKeeping(entry.holders, entry.occupied, false); c != nil {
		c.at, c.edge = end-1, e
		w.log.onEdge[e] = copyID(len(w.log.copies) - 1)
	}
}
