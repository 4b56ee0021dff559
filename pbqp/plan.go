package pbqp

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// A planner gives late decisions the foresight that RN threw away. It joins nodes that do not interfere into groups,
// each a tree of their heaviest affinities. When the first node of a tree is to be decided, R1 solves the whole tree
// against what its neighbours have taken or reserved, and each of its nodes reserves a register.
//
// Relations join groups into larger trees, as related.go describes.
type planner struct {
	core                     *core.Core
	chooser                  *core.Chooser
	meter                    *work.Meter
	firstDerived, endDerived core.EdgeID // it ignores these edges, which repeat those that reductions folded

	members []member
	groups  []core.ID // by node: the member that stands for its group
	inTree  []bool    // by cost edge, at half its ID
	queue   core.Buckets[core.EdgeID]
	visits  []visit
	prices  []graph.Cost

	// Only for a graph with related nodes.
	forest    []relatedTree
	roots     core.Buckets[core.ID]
	relations []graph.RelationID
}

type member struct {
	next      core.ID // in the ring of its group's members
	size      int32   // of that ring
	rigid     bool    // it has a rigid relation
	planned   bool
	contested bool // its reservation may clash with a neighbour's
}

// A visit is a node of the tree being planned. Parents come before their children.
type visit struct {
	free, reserved graph.Mask
	x              core.ID
	up             core.EdgeID // its end of the edge to its parent
	prices         int32       // where its own start
	parentPrices   int32
	best           graph.Option // if its parent had no say
}

const (
	// joinWork is the work of joining trees, for each end of an edge. It trades the lightest affinities of a huge tree
	// against quadratic time.
	joinWork = 8
	// visitWork is the work of pricing one node, beside that on its interference edges.
	visitWork = 32
)

// growTrees is Kruskal's algorithm for the heaviest forest, but that no affinity joins groups which interfere.
func (p *planner) growTrees() {
	c := p.core
	p.members, p.groups = mem.Sized(p.members, len(c.Nodes)), mem.Sized(p.groups, len(c.Nodes))
	p.inTree = mem.Zeroed(p.inTree, len(c.CostEdges)/2)
	for x := range core.ID(len(c.Nodes)) {
		p.members[x], p.groups[x] = member{next: x, size: 1}, x
	}
	p.endDerived = core.EdgeID(len(c.CostEdges))
	if c.Related {
		p.startRelations()
	}
	p.queue.Reset()
	for e := p.firstDerived - 2; e >= 0; e -= 2 {
		if edge := &c.CostEdges[e]; edge.Dense() && c.JoinsRegisters(e) {
			p.queue.Push(e, c.Stake(e))
		} else if !edge.Dense() && edge.Active() {
			p.queue.Push(e, edge.Weight)
		}
	}
	limit := p.meter.Spent + joinWork*c.Size()
	for !p.queue.Empty() && p.meter.Spent < limit && p.meter.Running() {
		e := p.queue.PopHeaviest()
		if c.CostEdges[e].Dense() || p.coalesce(c.CostEdges[e].To, c.From(e)) {
			p.inTree[e/2] = !c.Related || p.joinTrees(e)
		}
	}
	if c.Related {
		p.planRelated()
	}
}

// coalesce joins the groups of x and y, unless they are one already or interfere.
func (p *planner) coalesce(x, y core.ID) bool {
	small, large := p.groups[x], p.groups[y]
	if p.members[small].size > p.members[large].size {
		small, large = large, small
	}
	if small == large || p.interfere(small, large) {
		return false
	}
	p.join(small, large)
	return true
}

func (p *planner) derived(e core.EdgeID) bool { return e >= p.firstDerived && e < p.endDerived }

// interfere reports whether a member of group a interferes with one of group b.
func (p *planner) interfere(a, b core.ID) bool {
	groups := p.groups
	for m := a; ; {
		neighbours := p.core.InterferencesOf(m)
		p.meter.Spend(len(neighbours) + 1)
		for _, n := range neighbours {
			if groups[n.To] == b {
				return true
			}
		}
		m = p.members[m].next
		if m == a {
			return false
		}
	}
}

func (p *planner) join(small, large core.ID) {
	for m := small; p.groups[m] != large; m = p.members[m].next {
		p.groups[m] = large
	}
	a, b := &p.members[small], &p.members[large]
	a.next, b.next = b.next, a.next
	b.size += a.size
}

// plan gives a reservation to each node of the tree of root, which has only affinities.
func (p *planner) plan(root core.ID) {
	if !p.priceTree(root) {
		return
	}
	for i := len(p.visits) - 1; i >= 0; i-- {
		p.foldUp(&p.visits[i])
	}
	for i := range p.visits {
		p.reserve(&p.visits[i], p.choose(&p.visits[i]))
	}
}

// priceTree visits the tree of root, and reports false if the solve was stopped.
func (p *planner) priceTree(root core.ID) bool {
	p.visits = append(p.visits[:0], visit{x: root, up: core.None})
	p.prices = p.prices[:0]
	for i := 0; i < len(p.visits) && p.meter.Running(); i++ {
		p.price(i)
	}
	return p.meter.Err == nil
}

// price prices the registers of one visit, and adds its children.
func (p *planner) price(i int) {
	c, v := p.core, &p.visits[i]
	x, up := v.x, v.up
	node, start := &c.Nodes[x], int32(len(p.prices))
	p.meter.Spend(len(c.InterferencesOf(x)) + visitWork)
	prices := core.Prices(mem.Extend(&p.prices, int(node.Options)))
	clear(prices)
	taken, reserved := p.chooser.PriceNeighbours(x, prices)
	v.free, v.reserved = node.Allowed&^taken, reserved
	v.prices = start
	p.chooser.PriceTerms(x, prices)
	for e := node.FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		switch edge := &c.CostEdges[e]; {
		case e == up || p.derived(e):
		case p.inTree[e/2]:
			child := mem.Push(&p.visits)
			child.x, child.up = edge.To, e.Reverse()
			child.parentPrices = start
		case !edge.Dense():
			p.chooser.PriceEdge(e, prices)
		case p.members[edge.To].planned && c.JoinsRegisters(e):
			p.priceReserved(e, prices)
		}
	}
}

// foldUp is R1: each register of the parent earns what this node saves by following it.
func (p *planner) foldUp(v *visit) {
	prices := core.Prices(p.prices[v.prices:])
	v.best = prices.Cheapest(v.free)
	if v.up == core.None {
		return
	}
	edge, parent := &p.core.CostEdges[v.up], p.prices[v.parentPrices:]
	r, alone := &p.core.Relations[edge.Relation.Reverse()], prices[v.best]+core.Capped(edge.Weight)
	for m := v.free; m != 0; m &= m - 1 {
		o := graph.Option(m.Lowest() + 1)
		parent[max(r.Mate(o), graph.Spill)] -= max(alone-prices[o], 0)
	}
}

// choose is back-propagation: the node follows its parent, unless that costs more than the affinity is worth.
func (p *planner) choose(v *visit) graph.Option {
	if v.up == core.None {
		return v.best
	}
	edge, prices := &p.core.CostEdges[v.up], p.prices[v.prices:]
	same := p.core.SameRegister(edge, p.chooser.Reservations[edge.To].Option)
	if v.free.Has(same) && prices[same] <= prices[v.best]+core.Capped(edge.Weight) {
		return same
	}
	return v.best
}

func (p *planner) reserve(v *visit, o graph.Option) {
	r, m := &p.chooser.Reservations[v.x], &p.members[v.x]
	r.Option, r.Weight = o, core.Capped(p.core.Nodes[v.x].Weight)+1
	if m.rigid {
		r.Weight = rigidWeight
	}
	m.planned, m.contested = true, o == graph.Spill
	if v.reserved.Has(o) {
		m.contested = true
		p.contest(v.x, o)
	}
}

// contest marks the neighbours of x whose reservations clash with its option o.
func (p *planner) contest(x core.ID, o graph.Option) {
	for _, n := range p.core.InterferencesOf(x) {
		if p.core.Relations[n.Relation].Blocks(p.chooser.Reservations[n.To].Option).Has(o) {
			p.members[n.To].contested = true
		}
	}
}

// depart is for a node that takes o in place of its reservation: the plans around it no longer hold.
func (p *planner) depart(x core.ID, o graph.Option) {
	p.contest(x, o)
	for e := p.core.Nodes[x].FirstEdge; e != core.None; e = p.core.CostEdges[e].Next {
		p.members[p.core.CostEdges[e].To].contested = true
	}
}
