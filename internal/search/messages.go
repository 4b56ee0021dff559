package search

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// relay is a step of Kolmogorov's sequential message passing. The node takes all that it can from its ties to the
// nodes behind it in the sweep, and shares out what its options then differ by among its ties to those ahead.
func (r *relaxation) relay(x core.ID, slack graph.Cost) bool {
	beliefs := r.beliefsOf(x)
	var behind, ahead graph.Cost
	for t := r.Nodes[x].Ties; t != core.None; t = r.Ties[t].Next {
		switch y := r.Ties[t].To; {
		case !r.vars[y].active:
		case (y-x)*r.direction > 0:
			ahead++
		default:
			behind++
			message := r.messages[r.inbox[t]:][:len(beliefs)]
			addTo(beliefs, message, -1)
			r.project(t, r.messages[r.inbox[t.Reverse()]:][:r.Nodes[y].Options], message)
			addTo(beliefs, message, 1)
		}
	}
	r.shareOut(x, r.prune(x, slack), max(ahead, behind))
	return r.vars[x].size > 0
}

func (r *relaxation) shareOut(x core.ID, least, shares graph.Cost) {
	beliefs := r.beliefsOf(x)
	r.vars[x].hint = r.favourite(x)
	r.share = mem.Sized(r.share, len(beliefs))
	for o, alive := range r.aliveOf(x) {
		if r.share[o] = 0; alive {
			r.share[o] = (beliefs[o] - least) / shares
		}
	}
	for t := r.Nodes[x].Ties; t != core.None; t = r.Ties[t].Next {
		if y := r.Ties[t].To; r.vars[y].active && (y-x)*r.direction > 0 {
			message := r.messages[r.inbox[t]:][:len(beliefs)]
			for o, share := range r.share {
				share = min(share, message[o]+maxMessage)
				message[o], beliefs[o] = message[o]-share, beliefs[o]-share
			}
		}
	}
}

// project sets each living option of the near end of t to the least, over the far end's, of the tie's cost less
// the far end's message. It kills an option that has no finite partner.
func (r *relaxation) project(t core.TieID, far, near []graph.Cost) {
	tie, x := &r.Ties[t], r.Ties[t.Reverse()].To
	r.live, r.from = r.live[:0], r.from[:0]
	least, farAlive := graph.Inf, r.aliveOf(tie.To)
	for o, alive := range farAlive {
		if alive {
			r.live, r.from = append(r.live, int32(o)), append(r.from, -far[o])
			least = min(least, -far[o])
		}
	}
	r.meter.Spend(4 * (len(far) + len(near)))
	if tie.Dense() {
		r.projectDense(t, near)
		return
	}
	back, apart := &r.Relations[tie.Relation.Reverse()], min(least+r.scaled(tie.Weight), maxMessage)
	for o, alive := range r.aliveOf(x) {
		if mate := back.Mate(graph.Option(o)); alive && mate != graph.NoOption && farAlive[mate] {
			near[o] = min(apart, -far[mate])
		} else if alive {
			near[o] = apart
		}
	}
}

func (r *relaxation) projectDense(t core.TieID, near []graph.Cost) {
	tie, x := &r.Ties[t], r.Ties[t.Reverse()].To
	r.meter.Spend(2 * len(r.live) * int(r.vars[x].size))
	from, ceiling, up, down := r.from[:len(r.live)], r.ceiling, r.up&63, r.down&63
	for o, alive := range r.aliveOf(x) {
		if !alive {
			continue
		}
		least, lowest := graph.Inf, graph.Inf
		cells, step := r.Line(t.Reverse(), graph.Option(o))
		for i, theirs := range r.live {
			cell := cells[int(theirs)*step]
			if tie.Weight != 1 {
				cell = cell.Times(tie.Weight)
			}
			least, lowest = min(least, min(cell, ceiling)<<up>>down+from[i]), min(lowest, cell)
		}
		if near[o] = min(least, maxMessage); lowest >= ceiling {
			r.kill(x, graph.Option(o))
		}
	}
}
