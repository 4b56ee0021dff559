package search

import (
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/work"
)

// addMultipliers adds multipliers to the beliefs of a clique's active members.
func (r *relaxation) addMultipliers(q *clique, multipliers *[maxColours]graph.Cost) {
	if !slices.ContainsFunc(multipliers[:r.count], func(multiplier graph.Cost) bool { return multiplier != 0 }) {
		return
	}
	for _, x := range r.members[q.start:q.end] {
		if v := &r.vars[x]; v.active {
			r.meter.Spend(int(v.end - v.at))
			for i := v.at; i < v.end; i++ {
				if c := r.colours[i]; c != noColour {
					r.beliefs[i] += multipliers[c]
				}
			}
		}
	}
}

// match gives a clique the best multipliers for the beliefs as they stand.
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
				row.has, row.costs[c] = row.has|1<<c, r.beliefs[i]-q.multipliers[c]
			}
		}
	}
	if !h.solve(r.meter) {
		return false
	}
	for c, multiplier := range h.multipliers[:r.count] {
		multiplier = min(multiplier, maxMessage)
		h.multipliers[c], q.multipliers[c] = multiplier-q.multipliers[c], multiplier
	}
	r.addMultipliers(q, &h.multipliers)
	return true
}

// A matcher finds the best multipliers for one clique: the dual of giving each member a colour of its own, or else
// its cheapest option of no colour. It is the Hungarian method, by shortest augmenting paths.
type matcher struct {
	rows        []row
	multipliers [maxColours]graph.Cost
	owner       [maxColours]int // by colour: a row, or None
	distance    [maxColours]graph.Cost
	via         [maxColours]int // the row from which a colour was reached
}

type row struct {
	costs   [maxColours]graph.Cost
	has     uint64
	outside graph.Cost // its cheapest option of no colour
	colour  int        // a colour, or None
}

// solve sets the multipliers, and reports false if the members cannot all have an option.
func (h *matcher) solve(meter *work.Meter) bool {
	h.multipliers = [maxColours]graph.Cost{}
	taken := uint64(0)
	for i := range h.rows {
		if !h.augment(i, &taken, meter) {
			return false
		}
	}
	return true
}

// augment finds row i a place, by the cheapest chain of moves that ends at a free colour or outside.
func (h *matcher) augment(i int, taken *uint64, meter *work.Meter) bool {
	var reached, done uint64
	end := graph.Inf
	endRow, endColour := core.None, core.None
	h.rows[i].colour = core.None
	for base := graph.Cost(0); ; {
		r := &h.rows[i]
		meter.Spend(4 * bits.OnesCount64(r.has))
		if r.outside < graph.Inf && base+r.outside < end {
			end = base + r.outside
			endRow = i
			endColour = core.None
		}
		for set := r.has &^ done; set != 0; set &= set - 1 {
			c := bits.TrailingZeros64(set) % maxColours
			d := base + r.costs[c] + h.multipliers[c]
			if *taken>>c&1 == 0 {
				if d < end {
					end = d
					endRow = i
					endColour = c
				}
			} else if reached>>c&1 == 0 || d < h.distance[c] {
				reached |= 1 << c
				h.distance[c] = d
				h.via[c] = i
			}
		}
		c := h.nearest(reached&^done, end)
		if c == core.None {
			break
		}
		done, i = done|1<<c, h.owner[c]
		base = h.distance[c] - h.rows[i].costs[c] - h.multipliers[c]
	}
	if endRow == core.None {
		return false
	}
	for ; done != 0; done &= done - 1 {
		c := bits.TrailingZeros64(done)
		h.multipliers[c] += end - h.distance[c]
	}
	h.shift(endRow, endColour, taken)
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

// shift gives row i colour c, and passes the one it had back along the chain.
func (h *matcher) shift(i, c int, taken *uint64) {
	for {
		if c != core.None {
			h.owner[c] = i
			*taken |= 1 << c
		}
		h.rows[i].colour, c = c, h.rows[i].colour
		if c == core.None {
			return
		}
		i = h.via[c]
	}
}
