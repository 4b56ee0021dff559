package core

import (
	"math/bits"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
)

// A place is what becomes of one node of the graph.
type place struct {
	blocked graph.Mask // by later nodes of the core
	id      ID         // None if it is set aside
	later   int32      // its later neighbours in the core
	advice  int32      // if it is set aside: a node to follow, plus one, or an option to take, negated
	rank    uint8      // of the weight behind that advice
	stays   bool
}

// minNeglected is the fewest affinities and preferences of which any are neglected.
const minNeglected = 32

func rankOf(weight graph.Cost) uint8 { return uint8(bits.Len64(uint64(weight))) & 63 }

func (p *place) advise(advice int32, weight graph.Cost) {
	if rank := rankOf(weight); rank > p.rank {
		p.advice, p.rank = advice, rank
	}
}

// pin marks the nodes that must stay for the sake of their terms and edges.
func (c *Core) pin(least graph.Cost) {
	g, places := c.Graph, c.places
	for _, e := range g.Conflicts() {
		places[e.A].stays, places[e.B].stays = true, true
	}
	for i := range g.Ties() {
		if e := &g.Ties()[i]; e.Weight >= least || e.Kind == graph.Dense {
			places[e.A].stays, places[e.B].stays = true, true
		}
	}
	for _, t := range g.Terms() {
		if t.Cost > 0 || -t.Cost >= least || t.Option == graph.Spill {
			places[t.Node].stays = true
		}
	}
}

// peel sets aside each other node that its earlier neighbours and the later ones that stay cannot block.
func (c *Core) peel() {
	g := c.Graph
	c.places = mem.Zeroed(c.places, g.NumNodes())
	c.pin(c.Trifle)
	places, kept := c.places, c.kept[:0]
	for n := graph.Node(len(places) - 1); n >= 0; n-- {
		p, d := &places[n], g.Domain(n)
		if !p.stays && (g.NumEarlier(n)+int(p.later))*int(g.Worst(d)) < g.Allowed(n).Len() &&
			d != graph.NoDomain && g.SpillCost(n) >= 0 {
			p.id = None
			continue
		}
		kept = append(kept, n)
		for _, m := range g.Earlier(n) {
			places[m].later++
		}
	}
	c.kept = kept
}

// Finish gives each node that was set aside the register that it was advised, or else its lowest free one. It returns
// the whole selection.
func (c *Core) Finish() []graph.Option {
	g, places := c.Graph, c.places
	c.selection, c.Postponed = mem.Sized(c.selection, len(places)), 0
	c.taken = mem.Zeroed(c.taken, len(places))
	selection, taken := c.selection[:len(places)], c.taken[:len(places)]
	for x := range c.Nodes {
		c.announce(&c.Nodes[x], c.Choice[x])
	}
	for n := range graph.Node(len(places)) {
		p := &places[n]
		if p.id != None {
			continue
		}
		blocks, first := g.Blocking(g.Domain(n))
		free := g.Allowed(n) &^ p.blocked &^ blockedBy(g.Earlier(n), taken, blocks)
		if p.advice != 0 {
			free = c.heed(n, free)
		}
		selection[n] = free.First()
		p.blocked, taken[n] = 0, first+int32(selection[n])
	}
	return selection
}

func blockedBy(neighbours []graph.Node, taken []int32, blocks []graph.Mask) (blocked graph.Mask) {
	for _, m := range neighbours {
		blocked |= blocks[taken[m]]
	}
	return blocked
}

func (c *Core) heed(n graph.Node, free graph.Mask) graph.Mask {
	c.Postponed++
	o := graph.Option(-c.places[n].advice)
	if o < 0 {
		partner := graph.Node(-o - 1)
		o = c.Relations[c.Graph.Between(n, partner)].Mate(c.selection[partner])
	}
	if free.Has(o) {
		return graph.MaskOf(o)
	}
	return free
}

// announce tells the nodes that were set aside of the choice of one that stayed.
func (c *Core) announce(node *Node, o graph.Option) {
	g, places := c.Graph, c.places
	if c.selection[node.Origin] = o; node.Domain == graph.NoDomain {
		return
	}
	_, taken := g.Blocking(node.Domain)
	taken += int32(o)
	if c.taken[node.Origin] = taken; !node.bordering {
		return
	}
	for _, m := range g.Earlier(node.Origin) {
		blocks, _ := g.Blocking(g.Domain(m))
		places[m].blocked |= blocks[taken]
	}
}
