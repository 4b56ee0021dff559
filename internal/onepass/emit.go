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
	frame *frame

	moves      []parallel.Move // of the copy at hand
	untouched  mask            // the units that are live across it, and that none of them names
	mover      parallel.Mover
	moverReady bool
}

func (e *emitter) emit(out *ir.Allocation, j job, p *program, l *log, needs *needs, f *frame) error {
	e.job, e.out = j, out
	e.p, e.frame = p, f
	e.moverReady = false
	e.findSaved(l, needs)
	unstored := f.storedAtDef
	for k := range l.copies {
		c := &l.copies[k]
		e.meter.Tick(c.moves.Len())
		unstored = e.storeDefs(l, unstored, c.at)
		e.emitCopy(c, l.movesOf(c), needs.moves[c.moves.Start:c.moves.End], needs.liveAfter[k])
	}
	e.storeDefs(l, unstored, never)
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

func (e *emitter) findSaved(l *log, needs *needs) {
	written := l.defined
	for k, m := range l.moves {
		if needs.moves[k] && m.to >= 0 {
			written |= m.to.mask()
		}
	}
	e.out.Saved = e.units.SavedBy(e.units.regsOf(written & e.units.saved).Union(e.p.written))
}

// storeDefs emits the stores of the values that are defined before a position, and returns the rest.
func (e *emitter) storeDefs(l *log, values []valueID, before position) []valueID {
	for ; len(values) > 0 && e.p.values[values[0]].def < before; values = values[1:] {
		id, start := values[0], len(e.out.Edits)
		v := &e.p.values[id]
		e.addEdit(parallel.Move{From: e.units.place(v.class, l.spills[id].defUnit), To: e.frame.place(id), Class: v.class})
		e.attach(&e.out.Before[e.p.insts[v.def+1].source], start)
	}
	return values
}

// attach adds to a site the edits from start on.
func (e *emitter) attach(site *ir.Span, start int) {
	if start == len(e.out.Edits) {
		return
	}
	if site.Len() == 0 {
		site.Start = int32(start)
	}
	site.End = int32(len(e.out.Edits))
}

func (e *emitter) addEdit(m parallel.Move) { e.out.Edits = parallel.AppendEdit(e.out.Edits, m) }

func (e *emitter) emitCopy(c *parallelCopy, moves []move, needed []bool, live mask) {
	source := e.p.insts[c.at].source
	e.moves, e.untouched = e.moves[:0], live
	var order orderCheck
	for k, m := range moves {
		switch {
		case !needed[k]:
		case m.to == toRoot:
			e.out.Roots = append(e.out.Roots, ir.Root{Inst: source, Place: e.frame.place(m.source)})
		case m.to == toOperand && e.frame.slotOf[m.source] == 0:
			e.out.Constants = append(e.out.Constants, ir.Constant{Operand: int(m.dest), Value: e.p.values[m.source].name})
		case m.to == toOperand:
			e.out.Places[m.dest] = e.frame.place(m.source)
		default:
			order.add(m, e.resolve(m))
		}
	}
	start := len(e.out.Edits)
	if order.tangled {
		e.untangle()
	} else {
		for _, m := range e.moves {
			e.addEdit(m)
		}
	}
	if c.edge == noEdge {
		e.attach(&e.out.Before[source], start)
	} else {
		e.attach(&e.out.OnEdge[e.graph.Edges[c.edge].Source], start)
	}
}

// resolve adds m to the moves at hand, with places for its ends.
func (e *emitter) resolve(m move) *parallel.Move {
	resolved := mem.Push(&e.moves)
	resolved.Class = m.class
	switch {
	case m.from != noUnit:
		resolved.From = e.units.place(m.class, m.from)
	case e.frame.slotOf[m.source] == 0:
		resolved.Value = e.p.values[m.source].name
	default:
		resolved.From = e.frame.place(m.source)
	}
	if m.to == noUnit {
		resolved.To = e.frame.place(m.dest)
	} else {
		resolved.To = e.units.place(m.class, m.to)
		e.untouched &^= m.to.mask()
	}
	return resolved
}

// An orderCheck recognises the usual parallel copy, whose moves can run just as they were logged.
type orderCheck struct {
	written mask
	slots   uint64 // a hash of those that have been read or written
	tangled bool
}

func (o *orderCheck) add(m move, places *parallel.Move) {
	slot := places.From
	if m.to == noUnit {
		slot = places.To
	}
	if slot.IsStack() {
		bit := uint64(1) << (slot.Offset() / 8 % 64)
		o.tangled = o.tangled || o.slots&bit != 0 || places.To.Area() == ir.Incoming
		o.slots |= bit
	}
	o.tangled = o.tangled || m.from == m.to || o.written.has(m.from)
	if m.to != noUnit {
		o.written |= m.to.mask()
	}
}

func (e *emitter) untangle() {
	if !e.moverReady {
		e.mover.Reset(e.units.Machine, e.units.UsableWith(e.out.Saved), e.frame.size, e)
		e.moverReady = true
	}
	for _, m := range e.moves {
		e.mover.Add(m)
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
