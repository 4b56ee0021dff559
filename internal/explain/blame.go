package explain

import (
	"iter"
	"maps"
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// An event is something that happens to slots.
type event struct {
	kind     eventKind
	slots    []ir.Place
	obstacle *obstacle // that they pass
	charge   *charge   // for the write or the read, if it costs anything
}

type eventKind uint8

const (
	areLive eventKind = iota // and no others
	writes
	passes
	reads
)

// A history is the events of each block and each edge, in order.
type history struct {
	*flow
	inBlock, onEdge [][]event
}

// A suspect is the best explanation so far of why a slot is in use.
type suspect struct {
	*obstacle
	spent bool // the value was read since, so any other obstacle explains the next read better
}

func (s suspect) beats(other suspect) bool {
	if other.obstacle == nil || s.spent != other.spent {
		return other.obstacle == nil || other.spent
	}
	return s.compare(other.obstacle) > 0
}

type suspects map[ir.Place]suspect

// blameReads gives each read of a slot the worst obstacle on the paths that lead to it. It is a forward dataflow.
func (h *history) blameReads() {
	h.solve(h.order, func(b ir.Block, known suspects, pass func(ir.Block, suspects)) {
		known.follow(slices.All(h.inBlock[b]), reads)
		for e, end := h.f.Edges(b); e < end; e++ {
			_, to := h.f.Ends(e)
			pass(to, maps.Clone(known).follow(slices.All(h.onEdge[e]), reads))
		}
	})
}

// blameWrites gives each write of a slot the worst obstacle on the paths that follow it, by the same dataflow backward.
func (h *history) blameWrites() {
	order := slices.Clone(h.order)
	slices.Reverse(order)
	h.solve(order, func(b ir.Block, known suspects, pass func(ir.Block, suspects)) {
		known.follow(slices.Backward(h.inBlock[b]), writes)
		for _, e := range h.in[b] {
			from, _ := h.f.Ends(e)
			pass(from, maps.Clone(known).follow(slices.Backward(h.onEdge[e]), writes))
		}
	})
}

// solve visits the blocks until none is passed a better suspect than it had.
func (h *history) solve(order []ir.Block, visit func(b ir.Block, known suspects, pass func(ir.Block, suspects))) {
	known, pending := make([]suspects, h.f.NumBlocks()), make([]bool, h.f.NumBlocks())
	for _, b := range order {
		known[b], pending[b] = suspects{}, true
	}
	pass := func(to ir.Block, passed suspects) {
		for slot, s := range passed {
			if s.beats(known[to][slot]) {
				known[to][slot], pending[to] = s, true
			}
		}
	}
	for slices.Contains(pending, true) {
		for _, b := range order {
			if pending[b] {
				pending[b] = false
				visit(b, maps.Clone(known[b]), pass)
			}
		}
	}
}

// follow updates known by the events, and blames those of one kind.
func (known suspects) follow(events iter.Seq2[int, event], blamed eventKind) suspects {
	for _, e := range events {
		if e.kind == areLive {
			maps.DeleteFunc(known, func(slot ir.Place, _ suspect) bool {
				_, isLive := slices.BinarySearch(e.slots, slot)
				return !isLive
			})
			continue
		}
		for _, slot := range e.slots {
			s := known[slot]
			if e.kind == blamed && e.charge != nil && s.obstacle != nil {
				e.charge.cause = s.obstacle
			}
			switch {
			case e.kind == writes:
				delete(known, slot)
			case e.kind == reads && s.obstacle != nil:
				known[slot] = suspect{s.obstacle, true}
			case e.kind == passes && (suspect{obstacle: e.obstacle}).beats(s):
				known[slot] = suspect{obstacle: e.obstacle}
			}
		}
	}
	return known
}
