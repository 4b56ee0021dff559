package search

import (
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/work"
)

// levy adds tolls to the beliefs of a clique's active members.
func (r *relaxation) levy(q *clique, tolls *[maxColours]graph.Cost) {
	if !slices.ContainsFunc(tolls[:r.count], func(toll graph.Cost) bool { return toll != 0 }) {
		return
	}
	for _, x := range r.members[q.start:q.end] {
		if v := &r.vars[x]; v.active {
			r.meter.Spend(int(v.end - v.at))
			for i := v.at; i < v.end; i++ {
				if c := r.colours[i]; c != noColour {
					r.beliefs[i] += tolls[c]
				}
			}
		}
	}
}

// match gives a clique the best tolls for the beliefs as they stand.
func (r *relaxation) match(q *clique) bool {
	h := &r.matcher
	h.rows = slices.Grow(h.rows[:0], q.end-q.start)
	for _, x := range r.members[q.start:q.end] {
		v := &r.vars[x]
		if !v.active {
			continue
		}
		h.rows = h.rows[:len(h.rows)+1]
		row := &h.rows[len(h.rows)-1]
		row.has, row.outside = 0, graph.Inf
		r.meter.Spend(2 * int(v.end-v.at))
		for i := v.at; i < v.end; i++ {
			switch c := r.colours[i]; {
			case !r.alive[i]:
			case c == noColour:
				row.outside = min(row.outside, r.beliefs[i])
			default:
				row.has, row.costs[c] = row.has|1<<c, r.beliefs[i]-q.tolls[c]
			}
		}
	}
	if !h.solve(r.meter) {
		return false
	}
	for c, toll := range h.tolls[:r.count] {
		toll = min(toll, maxMessage)
		h.tolls[c], q.tolls[c] = toll-q.tolls[c], toll
	}
	r.levy(q, &h.tolls)
	return true
}

// A matcher finds the best tolls for one clique: the dual of giving each member a colour of its own, or else its
// cheapest option of no colour. It is the Hungarian method, by shortest augmenting paths.
type matcher struct {
	rows     []row
	tolls    [maxColours]graph.Cost
	holder   [maxColours]int // by colour: a row, or None
	distance [maxColours]graph.Cost
	via      [maxColours]int // the row from which a colour was reached
}

type row struct {
	costs   [maxColours]graph.Cost
	has     uint64
	outside graph.Cost // its cheapest option of no colour
	holds   int        // a colour, or None
}

// solve sets the tolls, and reports false if the members cannot all have an option.
func (h *matcher) solve(meter *work.Meter) bool {
	h.tolls = [maxColours]graph.Cost{}
	held := uint64(0)
	for i := range h.rows {
		if !h.augment(i, &held, meter) {
			return false
		}
	}
	return true
}

// augment finds row i a place, by the cheapest chain of moves that ends at a free colour or outside.
func (h *matcher) augment(i int, held *uint64, meter *work.Meter) bool {
	var reached, done uint64
	end, endRow, endColour := graph.Inf, core.None, core.None
	h.rows[i].holds = core.None
	for base := graph.Cost(0); ; {
		r := &h.rows[i]
		meter.Spend(4 * bits.OnesCount64(r.has))
		if r.outside < graph.Inf && base+r.outside < end {
			end, endRow, endColour = base+r.outside, i, core.None
		}
		for set := r.has &^ done; set != 0; set &= set - 1 {
			c := bits.TrailingZeros64(set) % maxColours
			d := base + r.costs[c] + h.tolls[c]
			if *held>>c&1 == 0 {
				if d < end {
					end, endRow, endColour = d, i, c
				}
			} else if reached>>c&1 == 0 || d < h.distance[c] {
				reached, h.distance[c], h.via[c] = reached|1<<c, d, i
			}
		}
		c := h.nearest(reached&^done, end)
		if c == core.None {
			break
		}
		done, i = done|1<<c, h.holder[c]
		base = h.distance[c] - h.rows[i].costs[c] - h.tolls[c]
	}
	if endRow == core.None {
		return false
	}
	for ; done != 0; done &= done - 1 {
		c := bits.TrailingZeros64(done)
		h.tolls[c] += end - h.distance[c]
	}
	h.shift(endRow, endColour, held)
	return true
}

func (h *matcher) nearest(colours uint64, limit graph.Cost) int {
	best := core.None
	for ; colours != 0; colours &= colours - 1 {
		if c := bits.TrailingZeros64(colours) % maxColours; h.distance[c] < limit {
			best, limit = c, h.distance[c]
		}
	}
	return best
}

// shift gives row i colour c, and passes the one it held back along the chain.
func (h *matcher) shift(i, c int, held *uint64) {
	for {
		if c != core.None {
			h.holder[c], *held = i, *held|1<<c
		}
		if h.rows[i].holds, c = c, h.rows[i].holds; c == core.None {
			return
		}
		i = h.via[c]
	}
}
