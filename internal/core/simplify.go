package core

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
)

// A verdict says whether a node of the graph is kept in the core or set aside, and what a node that is set aside needs
// to know when it is coloured.
type verdict struct {
	blocked graph.Mask // by the choices of later nodes of the core
	id      ID         // None if it is set aside
	later   int32      // its later neighbours in the core
	kept    bool       // for the sake of its terms or edges, whatever its degree

	// The hint is its heaviest affinity or preference.
	hintRank    uint8      // of that weight, or 0 if there is no hint
	hintOption  int16      // the option to take, if there is no partner
	hintPartner graph.Node // the node to share a register with, or None
}

// hint records an affinity to partner, or if that is None a preference for o, unless a heavier one is known.
func (v *verdict) hint(partner graph.Node, o graph.Option, weight graph.Cost) {
	if rank := uint8(rankOf(weight)); rank > v.hintRank {
		v.hintRank = rank
		v.hintPartner, v.hintOption = partner, int16(o)
	}
}

// keepWeighty keeps the nodes that have a term or an edge which a hint cannot stand for.
func (c *Core) keepWeighty() {
	g, verdicts := c.Graph, c.verdicts
	for _, e := range g.Conflicts() {
		verdicts[e.A].kept, verdicts[e.B].kept = true, true
	}
	for i := range g.Ties() {
		if e := &g.Ties()[i]; e.Weight >= c.MinWeight && !c.futile[i] || e.Kind == graph.Dense {
			verdicts[e.A].kept, verdicts[e.B].kept = true, true
		}
	}
	for _, t := range g.Terms() {
		if t.Cost > 0 || -t.Cost >= c.MinWeight || t.Option == graph.Spill {
			verdicts[t.Node].kept = true
		}
	}
}

// simplify sets aside each other node that is colourable: its earlier neighbours, and the later ones that are kept,
// cannot block all its registers.
func (c *Core) simplify() {
	g := c.Graph
	c.verdicts = mem.Zeroed(c.verdicts, g.NumNodes())
	c.keepWeighty()
	verdicts, kept := c.verdicts, c.kept[:0]
	for n := graph.Node(len(verdicts) - 1); n >= 0; n-- {
		v, d := &verdicts[n], g.Domain(n)
		if !v.kept && (g.NumEarlier(n)+int(v.later))*int(g.Worst(d)) < g.Allowed(n).Len() &&
			d != graph.NoDomain && g.SpillCost(n) >= 0 {
			v.id = None
			continue
		}
		kept = append(kept, n)
		for _, m := range g.Earlier(n) {
			verdicts[m].later++
		}
	}
	c.kept = kept
}

// Finish gives each node that was set aside the register of its hint, or else its lowest free one. It returns the
// whole selection.
func (c *Core) Finish() []graph.Option {
	g, verdicts := c.Graph, c.verdicts
	c.selection = mem.Sized(c.selection, len(verdicts))
	c.taken = mem.Zeroed(c.taken, len(verdicts))
	c.Hinted = 0
	selection, taken := c.selection[:len(verdicts)], c.taken[:len(verdicts)]
	for x := range c.Nodes {
		c.announce(&c.Nodes[x], c.Choice[x])
	}
	for n := range graph.Node(len(verdicts)) {
		v := &verdicts[n]
		if v.id != None {
			continue
		}
		blocks, first := g.Blocking(g.Domain(n))
		free := g.Allowed(n) &^ v.blocked &^ blockedBy(g.Earlier(n), taken, blocks)
		if v.hintRank != 0 {
			free = c.followHint(n, free)
		}
		selection[n] = free.First()
		taken[n] = first + int32(selection[n])
		v.blocked = 0 // a search calls Finish again
	}
	return selection
}

func blockedBy(neighbours []graph.Node, taken []int32, blocks []graph.Mask) (blocked graph.Mask) {
	for _, m := range neighbours {
		blocked |= blocks[taken[m]]
	}
	return blocked
}

// followHint narrows the free registers of n to that of its hint, if it is among them.
func (c *Core) followHint(n graph.Node, free graph.Mask) graph.Mask {
	c.Hinted++
	v := &c.verdicts[n]
	o := graph.Option(v.hintOption)
	if v.hintPartner != None {
		o = c.Relations[c.Graph.Between(n, v.hintPartner)].Mate(c.selection[v.hintPartner])
	}
	if free.Has(o) {
		return graph.MaskOf(o)
	}
	return free
}

// announce tells the nodes that were set aside of the choice of one that was kept.
func (c *Core) announce(node *Node, o graph.Option) {
	g, verdicts := c.Graph, c.verdicts
	c.selection[node.Origin] = o
	if node.Domain == graph.NoDomain {
		return
	}
	_, first := g.Blocking(node.Domain)
	taken := first + int32(o)
	c.taken[node.Origin] = taken
	if !node.hasAsideNeighbour {
		return
	}
	for _, m := range g.Earlier(node.Origin) {
		blocks, _ := g.Blocking(g.Domain(m))
		verdicts[m].blocked |= blocks[taken]
	}
}
