package pbqp

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// Two register nodes are related if a matrix joins them. The relation is rigid if it forbids most pairs, as that
// between two registers of a run does, and priced if it is a dense edge.
//
// Deciding related nodes one by one breaks runs: the first and the last of four are placed apart, or another node lands
// between them. So relations join the planner's trees too, and those trees are planned before any node is decided. On a
// run, R1 then amounts to trying each place for the whole of it. Unlike an affinity, a relation joins nodes that
// interfere, so each node of such a tree must also keep clear of those that reserve before it.

// rigidWeight is that of a rigid node's reservation, which a neighbour takes only if it has no other register.
const rigidWeight = core.MaxPrice

// startRelations makes each node a tree of its own, and then joins the ends of each rigid relation.
func (p *planner) startRelations() {
	c := p.core
	p.forest = mem.Sized(p.forest, len(c.Nodes))
	for x := range core.ID(len(c.Nodes)) {
		p.forest[x] = relatedTree{parent: x, weight: c.Nodes[x].Weight}
	}
	for x := range core.ID(len(c.Nodes)) {
		if !c.Nodes[x].Irregular {
			continue
		}
		for _, n := range c.InterferencesOf(x) {
			if c.Rigid(n) && c.Nodes[x].Domain != graph.NoDomain && c.Nodes[n.To].Domain != graph.NoDomain {
				p.joinRigid(x, n.To)
			}
		}
	}
}

// A relatedTree is a node of a union-find forest. Its other fields hold for the whole tree if it is the root.
type relatedTree struct {
	parent  core.ID
	weight  graph.Cost
	related bool
	rigid   bool
}

func (p *planner) rootOf(x core.ID) core.ID {
	for p.forest[x].parent != x {
		p.forest[x].parent = p.forest[p.forest[x].parent].parent
		x = p.forest[x].parent
	}
	return x
}

// joinRigid adds a cost edge of no weight, which lets the tree be walked like any other.
func (p *planner) joinRigid(x, y core.ID) {
	p.members[x].rigid, p.members[y].rigid = true, true
	if a, b := p.rootOf(x), p.rootOf(y); a != b {
		p.core.AddCostEdge(x, y, 0, 0, core.None)
		p.inTree = append(p.inTree, true)
		root := p.unite(a, b)
		root.related, root.rigid = true, true
	}
}

// joinTrees joins the trees at the ends of e, unless they are one already or both are rigid. R1 cannot see that two
// runs of one tree overlap, and it would then be too late to move one.
func (p *planner) joinTrees(e core.EdgeID) bool {
	edge := &p.core.CostEdges[e]
	a, b := p.rootOf(p.core.From(e)), p.rootOf(edge.To)
	if a == b || p.forest[a].rigid && p.forest[b].rigid {
		return false
	}
	root := p.unite(a, b)
	root.related = root.related || edge.Dense()
	return true
}

func (p *planner) unite(a, b core.ID) *relatedTree {
	root, other := &p.forest[min(a, b)], &p.forest[max(a, b)]
	other.parent = root.parent
	root.weight = core.Sum(root.weight, other.weight)
	root.related = root.related || other.related
	root.rigid = root.rigid || other.rigid
	return root
}

// planRelated plans the rigid trees, and then the other related ones. Rigid trees go from the oldest to the newest,
// which packs them as it packs single intervals, and the others from the heaviest to the lightest.
func (p *planner) planRelated() {
	p.roots.Reset()
	for x := range core.ID(len(p.forest)) {
		switch t := &p.forest[x]; {
		case t.parent != x:
		case t.rigid:
			p.planRelatedTree(x)
		case t.related:
			p.roots.Push(x, t.weight)
		}
	}
	for !p.roots.Empty() {
		p.planRelatedTree(p.roots.PopHeaviest())
	}
}

func (p *planner) planRelatedTree(root core.ID) {
	if !p.priceTree(root) {
		return
	}
	for i := len(p.visits) - 1; i > 0 && p.meter.Running(); i-- {
		p.foldRelated(&p.visits[i])
	}
	for i := 0; i < len(p.visits) && p.meter.Running(); i++ {
		p.reserve(&p.visits[i], p.chooseRelated(&p.visits[i]))
	}
}

// foldRelated is R1 with a whole matrix: each register of the parent pays for the best answer of this node to it.
func (p *planner) foldRelated(v *visit) {
	c := p.core
	prices, parent := core.Prices(p.prices[v.prices:]), p.prices[v.parentPrices:]
	y := c.CostEdges[v.up].To
	p.relations = p.relations[:0]
	for _, n := range c.InterferencesOf(v.x) {
		if n.To == y {
			p.relations = append(p.relations, n.Relation)
		}
	}
	alone := prices[prices.Cheapest(v.free)]
	for theirs := c.Nodes[y].Allowed; theirs != 0; theirs &= theirs - 1 {
		o, free := theirs.First(), v.free
		for _, r := range p.relations {
			free &^= c.Relations[r].Blocks(o)
		}
		p.meter.Spend(len(p.relations) + 2*free.Len())
		least := rigidWeight
		for ; free != 0; free &= free - 1 {
			mine := free.First()
			least = min(least, prices[mine]-alone+c.EdgeCost(v.up, mine, o))
		}
		parent[o] += least
	}
}

// chooseRelated returns the register for a node of a related tree, given the nodes of that tree that have reserved.
func (p *planner) chooseRelated(v *visit) graph.Option {
	c, root := p.core, p.rootOf(v.x)
	prices := core.Prices(p.prices[v.prices:][:c.Nodes[v.x].Options])
	reservedBefore := func(y core.ID) bool { return p.members[y].planned && p.rootOf(y) == root }
	for _, n := range c.InterferencesOf(v.x) {
		if !reservedBefore(n.To) {
			continue
		}
		r := &p.chooser.Reservations[n.To]
		blocked := c.Relations[n.Relation].Blocks(r.Option)
		v.reserved |= blocked
		for ; blocked != 0; blocked &= blocked - 1 {
			prices[blocked.First()] += r.Weight
		}
	}
	for e := c.Nodes[v.x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		if !p.derived(e) && reservedBefore(c.CostEdges[e].To) {
			p.priceReserved(e, prices)
		}
	}
	return prices.Cheapest(v.free)
}

// priceReserved adds what e would charge if its far end took the register that it has reserved.
func (p *planner) priceReserved(e core.EdgeID, prices core.Prices) {
	p.meter.Spend(2 * len(prices))
	p.chooser.PriceAgainst(e, p.chooser.Reservations[p.core.CostEdges[e].To].Option, prices)
}
