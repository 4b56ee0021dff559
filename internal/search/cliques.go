package search

import (
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// maxCliqueNodes bounds the bit matrices from which cliques are found. A larger model has no clique bound.
const maxCliqueNodes = 1 << 12

// A clique is a set of nodes that all interfere, so that each colour goes to one of them at most. A multiplier on
// each colour stands in for that rule: members pay it, and the bound gets it back once.
type clique struct {
	start, end  int // its part of cover.members
	multipliers [maxColours]graph.Cost
}

// A cover is a set of maximal cliques that holds every interference edge.
type cover struct {
	cliques []clique
	members []core.ID

	order                []core.ID
	rank                 []int32 // by node: its place in order
	adjacent, left, room []uint64
}

func (c *cover) find(m *model, nodes []core.ID) {
	c.cliques, c.members = c.cliques[:0], c.members[:0]
	if len(nodes) > maxCliqueNodes {
		return
	}
	words := (len(nodes) + 63) / 64
	c.tabulate(m, nodes, words)
	for i := range c.order {
		for left := c.left[i*words:][:words]; firstBit(left, left) >= 0 && m.meter.Running(); {
			c.grow(i, words)
			m.meter.Spend(4 * words * (len(c.members) - c.cliques[len(c.cliques)-1].start))
		}
	}
}

// tabulate fills the bit matrices, with the nodes of highest degree first.
func (c *cover) tabulate(m *model, nodes []core.ID, words int) {
	c.order, c.rank = append(c.order[:0], nodes...), mem.Sized(c.rank, len(m.core.Nodes))
	slices.SortStableFunc(c.order, func(x, y core.ID) int {
		return len(m.core.InterferencesOf(y)) - len(m.core.InterferencesOf(x))
	})
	for i, x := range c.order {
		c.rank[x] = int32(i)
	}
	c.adjacent = mem.Zeroed(c.adjacent, len(nodes)*words)
	for i, x := range c.order {
		for _, n := range m.core.InterferencesOf(x) {
			if m.vars[n.To].active {
				j := int(c.rank[n.To])
				c.adjacent[i*words+j/64] |= 1 << (j % 64)
			}
		}
	}
	c.left = append(c.left[:0], c.adjacent...)
}

// grow adds a maximal clique around node i, taking first the neighbours whose edge to it is in no clique yet.
func (c *cover) grow(i, words int) {
	start, left := len(c.members), c.left[i*words:][:words]
	c.room = append(c.room[:0], c.adjacent[i*words:][:words]...)
	for j := i; j >= 0; {
		for w := range c.room {
			c.room[w] &= c.adjacent[j*words+w]
		}
		for _, x := range c.members[start:] {
			k := int(c.rank[x])
			c.left[j*words+k/64] &^= 1 << (k % 64)
			c.left[k*words+j/64] &^= 1 << (j % 64)
		}
		c.members = append(c.members, c.order[j])
		j = firstBit(c.room, left)
		if j < 0 {
			j = firstBit(c.room, c.room)
		}
	}
	c.cliques = append(c.cliques, clique{start: start, end: len(c.members)})
}

// firstBit returns the lowest bit that is in both sets, or -1.
func firstBit(a, b []uint64) int {
	for w := range a {
		if both := a[w] & b[w]; both != 0 {
			return w*64 + bits.TrailingZeros64(both)
		}
	}
	return -1
}
