package onepass

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A walker allocates the blocks in order. It keeps one invariant: a live value that is in no register, or is in one
// and not dirty, is in its slot or is a constant.
type walker struct {
	job
	p      *program
	live   *liveSets
	places []ir.Place
	log    log

	values   []valueState // by valueID
	holders  [maxUnits]valueID
	occupied mask
	dirty    mask // of the occupied: their values are not in their slots
	open     mask // those that cost no save, or whose save is paid for
	regret   [target.MaxClasses]float32

	block           cfg.BlockID
	blk             *block
	at              position
	effect          effect     // of the instructions since the last parallel copy
	nextUses        []position // by operand of the block
	liveIn, liveOut globalSet

	boundaries
	operandPlacer
	rootFinder
	classifier constraint.Classifier
}

type valueState struct {
	next          position // of its next use in this block
	global        globalID
	ahead, behind useID // the nearest in later blocks, and in the others, as of the last look
	unit, hint    unit
	class         target.Class
	flags         valueFlags
	heir          valueID
}

// isTemporary reports whether v stays in its block, and has no register that it would rather be in.
func (v *valueState) isTemporary() bool {
	return int32(v.global)|int32(v.heir)|int32(v.hint-noUnit) == 0
}

// walk writes the places of the operands that are in registers, and returns the log.
func (w *walker) walk(j job, p *program, live *liveSets, webs webs, places []ir.Place) *log {
	w.job, w.places = j, places
	w.p, w.live = p, live
	w.start(webs)
	for b := cfg.BlockID(0); int(b) < len(w.graph.Blocks) && w.budget.Running(); b++ {
		if blk := &p.blocks[b]; blk.first < blk.end {
			w.block, w.blk = b, blk
			w.walkBlock()
		}
	}
	return &w.log
}

func (w *walker) start(webs webs) {
	p, l := w.p, &w.log
	*l = log{
		copies: l.copies[:0], moves: l.moves[:0], blocks: mem.Zeroed(l.blocks, len(w.graph.Blocks)),
		onEdge: mem.Filled(l.onEdge, len(w.graph.Edges), noCopy), spills: mem.Sized(l.spills, len(p.values)),
		readers: mem.Zeroed(l.readers, webs.slots),
	}
	w.values = mem.Sized(w.values, len(p.values))
	for id := range p.values {
		v := &p.values[id]
		state, s := &w.values[id], &l.spills[id]
		state.next, state.global = never, v.global
		state.ahead, state.behind = v.firstUse, 0
		state.unit, state.hint = noUnit, v.hint
		state.class, state.flags = v.class, v.flags
		state.heir = v.heir
		s.stores, s.slot = 0, webs.slotOf[id]
		s.home, s.class = v.home, v.class
		s.defUnit, s.kind = noUnit, spillKind(mem.Bit(v.flags&isConstant != 0))*neverStored
	}
	w.occupied, w.dirty = 0, 0
	w.open = ^w.units.saved | w.units.maskOf(w.units.SavedBy(p.written))
	clear(w.regret[:])
	words := len(p.globals)/64 + 1
	w.liveIn, w.liveOut = mem.Zeroed(w.liveIn, words), mem.Zeroed(w.liveOut, words)
	w.startBoundaries(words)
	w.refsKnown = false
	w.classifier.Start(w.units.Machine, w.f, w.meter, false)
}

func (w *walker) walkBlock() {
	p, blk := w.p, w.blk
	operands := p.operands[blk.firstOperand:p.blocks[w.block+1].firstOperand]
	w.at = blk.first
	w.findLiveOut()
	nextUses := w.chainUses(operands)
	if w.block > 0 {
		w.enter()
	}
	record := &w.log.blocks[w.block]
	record.first, w.effect = copyID(len(w.log.copies)), effect{}
	w.startRoots()
	for ; w.at < blk.end; w.at++ {
		if w.at%tickEvery == 0 {
			w.meter.Tick(tickEvery)
		}
		in := &p.insts[w.at]
		n := int(in.defs) + int(in.uses)
		if blk.unwinds && w.at == blk.end-1 {
			w.prepareToUnwind(operands[:in.defs])
		}
		if in.kind == constrained {
			w.placeConstrained(in, operands[:n], nextUses[:n])
		} else {
			w.placeUnconstrained(in, operands[:n], nextUses[:n])
		}
		operands, nextUses = operands[n:], nextUses[n:]
	}
	record.end, record.tail = copyID(len(w.log.copies)), w.effect
	w.leave()
}

// chainUses returns the next use in the block after each operand, and leaves each value with its first.
func (w *walker) chainUses(operands []operand) []position {
	w.nextUses = mem.Sized(w.nextUses, len(operands))
	nextUses, values := w.nextUses, w.values
	for k := len(operands) - 1; k >= 0; k-- {
		v := &values[operands[k].value]
		nextUses[k], v.next = v.next, min(v.next, operands[k].at)
	}
	return nextUses
}

func (w *walker) isLive(v *valueState) bool { return mem.Or(v.next != never, w.liveOut.has(v.global)) }

func (w *walker) holder(u unit) *valueState { return &w.values[w.holders[u&(maxUnits-1)]] }

func (w *walker) hold(id valueID, u unit, dirty bool) {
	w.holders[u&(maxUnits-1)], w.values[id].unit = id, u
	w.occupied |= u.mask()
	w.dirty = w.dirty&^u.mask() | u.maskIf(dirty)
}

// release forgets the values in some units.
func (w *walker) release(units mask) {
	w.occupied &^= units
	for ; units != 0; units = units.rest() {
		w.holder(units.first()).unit = noUnit
	}
}

// addMove adds a move to the parallel copy that the next call of endCopy will close.
func (w *walker) addMove(source valueID, from unit, dest valueID, to unit) {
	w.log.add(source, from, dest, to, w.values[dest].class)
}

// clean stores the values in some units, if they are dirty.
func (w *walker) clean(units mask) {
	for left := units & w.dirty; left != 0; left = left.rest() {
		id := w.holders[left.first()]
		w.addMove(id, left.first(), id, noUnit)
		w.log.spills[id].stores += w.blk.weight
	}
	w.dirty &^= units
}

func (w *walker) evict(units mask) {
	w.clean(units)
	w.release(units)
}

// endCopy makes the pending moves a parallel copy before the instruction at hand, and returns it if there are any.
func (w *walker) endCopy() *parallelCopy {
	pending := w.log.open()
	if pending.Len() == 0 {
		return nil
	}
	c := mem.Push(&w.log.copies)
	c.lead, c.moves = w.effect, pending
	c.at, c.edge = w.at, noEdge
	w.effect, w.log.closed = effect{}, pending.End
	return c
}

// endCopyKeeping is endCopy for moves that may have to borrow a register: one from slot to slot does, and so may a
// cycle through a slot. The values that stay then move to their own units, which tells the mover their classes.
func (w *walker) endCopyKeeping(holders []valueID, kept mask, borrows bool) *parallelCopy {
	var loaded, stored uint64 // hashes of slots
	for _, m := range w.log.moves[w.log.closed:] {
		loaded |= uint64(mem.Bit(m.from == noUnit)) << (w.log.spills[m.source].slot & 63)
		if m.to == noUnit {
			slot := w.log.spills[m.dest].slot
			stored |= uint64(mem.Bit(slot != 0)) << (slot & 63)
			borrows = borrows || m.from == noUnit
		} else {
			kept &^= m.to.mask()
		}
	}
	borrows = borrows || loaded&stored != 0
	for ; borrows && kept != 0; kept = kept.rest() {
		u := kept.first()
		w.addMove(holders[u], u, holders[u], u)
	}
	return w.endCopy()
}

// wantSlot logs that the instruction at hand names the slot of a value, or for a constant, the value itself.
func (w *walker) wantSlot(id valueID, as unit, placeIndex int) {
	w.log.add(id, noUnit, valueID(placeIndex), as, 0)
}

// run notes what the instruction at hand reads and writes.
func (w *walker) run(read, written mask) {
	w.effect.read |= read &^ w.effect.written
	w.effect.written |= written
	w.log.defined |= written
}

// define gives a def its unit.
func (w *walker) define(id valueID, u unit) {
	w.log.spills[id].defUnit = u
	if w.isLive(&w.values[id]) {
		w.hold(id, u, true)
	}
}
