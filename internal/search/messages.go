package search

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// relay is a step of Kolmogorov's sequential message passing. The node takes all that it can from its edges to the
// nodes behind it in the sweep, and shares out what its options then differ by among its edges to those ahead.
func (r *relaxation) relay(x core.ID, slack graph.Cost) bool {
	beliefs := r.beliefsOf(x)
	var behind, ahead graph.Cost
	for e := r.core.Nodes[x].FirstEdge; e != core.None; e = r.core.CostEdges[e].Next {
		switch y := r.core.CostEdges[e].To; {
		case !r.vars[y].active:
		case (y-x)*r.direction > 0:
			ahead++
		default:
			behind++
			message := r.messages[r.inbox[e]:][:len(beliefs)]
			addTo(beliefs, message, -1)
			r.project(e, r.messages[r.inbox[e.Reverse()]:][:r.core.Nodes[y].Options], message)
			addTo(beliefs, message, 1)
		}
	}
	r.shareOut(x, r.prune(x, slack), max(ahead, behind))
	return r.vars[x].size > 0
}

func (r *relaxation) shareOut(x core.ID, least, shares graph.Cost) {
	beliefs := r.beliefsOf(x)
	r.vars[x].hint = r.leastBelief(x)
	r.share = mem.Sized(r.share, len(beliefs))
	for o, alive := range r.aliveOf(x) {
		r.share[o] = 0
		if alive {
			r.share[o] = (beliefs[o] - least) / shares
		}
	}
	for e := r.core.Nodes[x].FirstEdge; e != core.None; e = r.core.CostEdges[e].Next {
		if y := r.core.CostEdges[e].To; r.vars[y].active && (y-x)*r.direction > 0 {
			message := r.messages[r.inbox[e]:][:len(beliefs)]
			for o, share := range r.share {
				share = min(share, message[o]+maxMessage)
				message[o], beliefs[o] = message[o]-share, beliefs[o]-share
			}
		}
	}
}

// project sets each living option of the near end of e to the least, over the far end's, of the edge's cost less
// the far end's message. It kills an option that has no finite partner.
func (r *relaxation) project(e core.EdgeID, far, near []graph.Cost) {
	edge, x := &r.core.CostEdges[e], r.core.From(e)
	r.live, r.from = r.live[:0], r.from[:0]
	least, farAlive := graph.Inf, r.aliveOf(edge.To)
	for o, alive := range farAlive {
		if alive {
			r.live, r.from = append(r.live, int32(o)), append(r.from, -far[o])
			least = min(least, -far[o])
		}
	}
	r.meter.Spend(4 * (len(far) + len(near)))
	if edge.Dense() {
		r.projectDense(e, near)
		return
	}
	back, apart := &r.core.Relations[edge.Relation.Reverse()], min(least+r.scaled(edge.Weight), maxMessage)
	for o, alive := range r.aliveOf(x) {
		if same := back.Mate(graph.Option(o)); alive && same != graph.NoOption && farAlive[same] {
			near[o] = min(apart, -far[same])
		} else if alive {
			near[o] = apart
		}
	}
}

func (r *relaxation) projectDense(e core.EdgeID, near []graph.Cost) {
	edge, x := &r.core.CostEdges[e], r.core.From(e)
	r.meter.Spend(2 * len(r.live) * int(r.vars[x].size))
	from := r.from[:len(r.live)]
	ceiling := r.ceiling
	up, down := r.up&63, r.down&63
	for o, alive := range r.aliveOf(x) {
		if !alive {
			continue
		}
		least, lowest := graph.Inf, graph.Inf
		cells, step := r.core.Line(e.Reverse(), graph.Option(o))
		for i, theirs := range r.live {
			cell := cells[int(theirs)*step]
			if edge.Weight != 1 {
				cell = cell.Times(edge.Weight)
			}
			least, lowest = min(least, min(cell, ceiling)<<up>>down+from[i]), min(lowest, cell)
		}
		near[o] = min(least, maxMessage)
		if lowest >= ceiling {
			r.kill(x, graph.Option(o))
		}
	}
}
