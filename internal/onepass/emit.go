package onepass

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/parallel"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// An emitter turns the needed moves of a log into edits.
type emitter struct {
	job
	out   *ir.Allocation
	p     *program
	log   *log
	frame *frame

	moves      []move         // the needed edits of the copy at hand
	into       [maxUnits]move // those of them that write a unit
	untouched  mask           // the units that are live across it, and that none of them writes
	mover      parallel.Mover
	moverReady bool
}

func (e *emitter) emit(out *ir.Allocation, j job, p *program, l *log, needs *needs, f *frame) error {
	e.job, e.out = j, out
	e.p, e.log = p, l
	e.frame, e.moverReady = f, false
	out.Saved = j.units.SavedBy(j.units.regsOf((l.defined | needs.written) & j.units.saved).Union(p.written))
	unstored := f.storedAtDef
	for k := range l.copies {
		c := &l.copies[k]
		j.meter.Tick(c.moves.Len())
		unstored = e.storeDefs(unstored, c.at)
		e.emitCopy(c, needs.moves[c.moves.Start:c.moves.End], needs.liveAfter[k])
	}
	e.storeDefs(unstored, never)
	for _, i := range p.dropped {
		out.Dropped[i] = true
	}
	for b, id := range j.graph.IDs {
		out.Unreached[b] = id == cfg.Unreached
	}
	slices.SortFunc(out.Constants, func(a, b ir.Constant) int { return cmp.Compare(a.Operand, b.Operand) })
	slices.SortFunc(out.Roots, func(a, b ir.Root) int { return cmp.Or(int(a.Inst-b.Inst), cmp.Compare(a.Place, b.Place)) })
	out.Roots = slices.Compact(out.Roots)
	out.Frame = f.size
	if e.moverReady {
		out.Frame, out.Saved = e.mover.Frame, out.Saved.Union(e.units.SavedBy(e.mover.Written))
	}
	if out.Frame >= ir.MaxFrame {
		return errFrame
	}
	return nil
}

// storeDefs emits the stores of the values that are defined before a position, and returns the rest.
func (e *emitter) storeDefs(values []valueID, before position) []valueID {
	for ; len(values) > 0 && e.p.values[values[0]].def < before; values = values[1:] {
		id, start := values[0], len(e.out.Edits)
		v := &e.p.values[id]
		e.addEdit(move{id, id, e.log.spills[id].defUnit, noUnit, v.class})
		parallel.Attach(&e.out.Before[e.p.insts[v.def+1].source], start, len(e.out.Edits))
	}
	return values
}

func (e *emitter) slotOf(id valueID) ir.Place {
	if slot := e.log.spills[id].slot; slot != 0 {
		return e.frame.intervals[slot].Slot
	}
	return ir.Nowhere
}

// resolve gives the ends of a move their places.
func (e *emitter) resolve(m move) parallel.Move {
	from, to := e.units.place(m.class, m.from), e.units.place(m.class, m.to)
	if m.to == noUnit {
		to = e.slotOf(m.dest)
	}
	if m.from == noUnit {
		from = e.slotOf(m.source)
	}
	return parallel.Move{From: from, To: to, Class: m.class, Value: e.p.values[m.source].name}
}

func (e *emitter) addEdit(m move) { e.out.Edits = parallel.AppendEdit(e.out.Edits, e.resolve(m)) }

func (e *emitter) emitCopy(c *parallelCopy, needed []bool, live mask) {
	out, source := e.out, e.p.insts[c.at].source
	e.moves = e.moves[:0]
	for k, m := range e.log.moves[c.moves.Start:c.moves.End] {
		switch {
		case !needed[k]:
		case m.to >= noUnit:
			e.moves = append(e.moves, m)
		case m.to == toRoot:
			out.Roots = append(out.Roots, ir.Root{Inst: source, Place: e.slotOf(m.source)})
		case e.slotOf(m.source) == ir.Nowhere:
			out.Constants = append(out.Constants, ir.Constant{Operand: int(m.dest), Value: e.p.values[m.source].name})
		default:
			out.Places[m.dest] = e.slotOf(m.source)
		}
	}
	start := len(out.Edits)
	if len(e.moves) == 1 && e.moves[0].from != e.moves[0].to {
		e.addEdit(e.moves[0])
	} else if !e.emitInPhases() {
		out.Edits = out.Edits[:start]
		e.untangle(live)
	}
	if c.edge == noEdge {
		parallel.Attach(&out.Before[source], start, len(e.out.Edits))
	} else {
		parallel.Attach(&out.OnEdge[e.graph.Edges[c.edge].Source], start, len(e.out.Edits))
	}
}

// emitInPhases orders the usual parallel copy: its stores, its moves between units, and then its loads. It gives up
// on a cycle, a move from slot to slot, or a slot that is touched twice.
func (e *emitter) emitInPhases() bool {
	var pending, loads mask
	var touched, twice uint64 // hashes of slots
	touch := func(slot ir.Place) {
		bit := uint64(mem.Bit(slot != ir.Nowhere)) << (slot.Offset() / 8 % 64)
		touched, twice = touched|bit, twice|touched&bit
	}
	for _, m := range e.moves {
		switch {
		case m.to != noUnit:
			e.into[m.to] = m
			pending |= m.to.maskIf(m.from != noUnit)
			loads |= m.to.maskIf(m.from == noUnit)
		case m.from == noUnit || e.slotOf(m.dest).Area() == ir.Incoming:
			return false
		default:
			touch(e.slotOf(m.dest))
			e.addEdit(m)
		}
	}
	for pending != 0 {
		var read mask
		for left := pending; left != 0; left = left.rest() {
			read |= e.into[left.first()].from.mask()
		}
		if pending&^read == 0 {
			return false
		}
		for ready := pending &^ read; ready != 0; ready = ready.rest() {
			e.addEdit(e.into[ready.first()])
		}
		pending &= read
	}
	for ; loads != 0; loads = loads.rest() {
		touch(e.slotOf(e.into[loads.first()].source))
		e.addEdit(e.into[loads.first()])
	}
	return twice == 0
}

func (e *emitter) untangle(live mask) {
	if !e.moverReady {
		e.mover.Reset(e.units.Machine, e.units.UsableWith(e.out.Saved), e.frame.size, e)
		e.moverReady = true
	}
	e.untouched = live
	for _, m := range e.moves {
		e.mover.Add(e.resolve(m))
		e.untouched &^= m.to.maskIf(m.to != noUnit)
	}
	e.out.Edits = e.mover.Order(e.out.Edits)
}

// AppendLive lists the units that the mover must leave alone. It borrows none of these, so any class will do.
func (e *emitter) AppendLive(live []parallel.Holding) []parallel.Holding {
	left := e.untouched
	for c := target.Class(0); left != 0; c++ {
		for units := left & e.units.class(c); units != 0; units = units.rest() {
			live = append(live, parallel.Holding{Reg: e.units.place(c, units.first()).Reg(), Class: c})
		}
		left &^= e.units.class(c)
	}
	return live
}
