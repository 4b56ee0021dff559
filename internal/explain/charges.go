package explain

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// A charge is one item of an allocation's cost. Together they come to [ir.Allocation.Tally].
type charge struct {
	site
	kind    chargeKind
	cost    float64 // times how often it runs
	edit    ir.Edit
	operand int       // the first that is on the stack
	cause   *obstacle // of a store, a load or a memory operand, if any is to blame
}

type chargeKind uint8

const (
	forEdit chargeKind = iota
	forMemoryOperand
	forRelation
	forDropping // a constant, which is a gain
	forJump     // out of the block that an edge's edits need
	forPrologue // and epilogue, which save registers
)

func (l *level) findCharges() {
	prices := l.machine.Costs()
	if saved := l.Saved.Len(); saved > 0 {
		first, _ := l.f.Insts(0)
		l.charge(site{inst: first, phase: beforeInst}, forPrologue, float64(saved)*(prices.Store+prices.Load))
	}
	h := history{l.flow, make([][]event, l.f.NumBlocks()), make([][]event, l.f.NumEdges())}
	for _, b := range l.order {
		inBlock, edges := l.points(b)
		for _, p := range inBlock {
			l.mostLive[b] = max(l.mostLive[b], len(p.before))
			if p.phase == atInst {
				h.inBlock[b] = append(h.inBlock[b], l.chargeInst(p)...)
			} else {
				h.inBlock[b] = append(h.inBlock[b], l.chargeEdits(p)...)
			}
		}
		for _, p := range edges {
			h.onEdge[p.edge] = l.chargeEdge(p)
		}
	}
	h.blameReads()
	h.blameWrites()
}

func (l *level) charge(at site, kind chargeKind, price float64) *charge {
	c := &charge{site: at, kind: kind, cost: price * l.freqAt(at)}
	l.charges = append(l.charges, c)
	return c
}

func (l *level) chargeEdits(p point) (events []event) {
	for k, e := range p.edits {
		price := l.EditCost(l.machine.Target, e)
		c := l.charge(p.site, forEdit, price)
		c.edit = e
		if p.phase == beforeInst && k >= len(l.EditsBefore(p.inst)) { // it belongs to the edge of the block's jump
			jump, _ := l.f.Edges(p.block)
			c.cost = price * l.edgeFreq(jump)
		}
		if e.From.IsStack() {
			events = append(events, event{kind: reads, slots: []ir.Place{e.From}, charge: c})
		} else if e.To.IsStack() {
			events = append(events, event{kind: writes, slots: []ir.Place{e.To}, charge: c})
		}
	}
	return events
}

func (l *level) chargeEdge(p point) (events []event) {
	if l.f.IsUnsplittable(p.edge) {
		thrower := site{block: p.block, inst: p.inst, phase: atInst}
		events = append(events, l.passing(thrower, exceptionEdge, p.before.slots()...))
	}
	events = append(events, l.chargeEdits(p)...)
	if len(p.edits) > 0 && l.f.Site(p.edge) == ir.NewBlock {
		l.charge(p.site, forJump, l.machine.Costs().Jump)
	}
	return append(events, event{kind: areLive, slots: slices.Sorted(slices.Values(p.after.slots()))})
}

func (l *level) chargeInst(p point) []event {
	var read, written []event
	c := l.chargeOperands(p.site)
	for k, place := range l.places(p.inst) {
		if !place.IsStack() {
			continue
		}
		e := event{kind: reads, slots: []ir.Place{place}}
		if c != nil && c.kind == forMemoryOperand && c.operand == k {
			e.charge = c
		}
		if l.f.Operands(p.inst)[k].IsDef() {
			e.kind = writes
			written = append(written, e)
		} else {
			read = append(read, e)
		}
	}
	return slices.Concat(
		l.stackOperands(p.site, l.f.Uses(p.inst), l.Uses(p.inst)), read,
		written, l.stackOperands(p.site, l.f.Defs(p.inst), l.Defs(p.inst)), l.obstaclesAt(p),
	)
}

// chargeOperands returns nil if the instruction costs no more and no less than the host's own.
func (l *level) chargeOperands(at site) *charge {
	price := l.InstCost(l.machine.Target, at.inst)
	if price == 0 {
		return nil
	}
	if l.Dropped[at.inst] {
		return l.charge(at, forDropping, price)
	}
	for k, o := range l.f.Operands(at.inst) {
		if l.places(at.inst)[k].IsStack() && !o.IsCold() && o.FixedPlace() == ir.Nowhere {
			c := l.charge(at, forMemoryOperand, price)
			c.operand = k
			return c
		}
	}
	return l.charge(at, forRelation, price)
}
