package pbqp

import (
	"math/bits"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// A planner gives late decisions the foresight that RN threw away. It joins nodes that do not interfere into trees of
// their heaviest affinities. When the first node of a tree is to be decided, R1 solves the whole tree against what
// its neighbours have taken or claimed, and each of its nodes claims a register.
type planner struct {
	core.Chooser
	members []member
	groups  []core.ID // by node: the member that stands for its tree
	inTree  []bool    // by edge
	queue   core.Buckets[core.TieID]
	visits  []visit
	prices  []graph.Cost
}

type member struct {
	next      core.ID // in the ring of its tree's members
	size      int32   // of that ring
	planned   bool
	contested bool // its claim may clash with a neighbour's
}

// A visit is a node of the tree being planned. Parents come before their children.
type visit struct {
	open, claimed graph.Mask
	x             core.ID
	up            core.TieID // its end of the tie to its parent
	prices        int32      // where its own start
	parentPrices  int32
	best          graph.Option
}

// joinWork bounds the arcs that are scanned in joining trees, for each arc and tie.
const joinWork = 8

// start is Kruskal's algorithm over the ties before end.
func (p *planner) start(c *core.Core, end core.TieID, meter *work.Meter) {
	p.Start(c)
	p.members, p.groups = mem.Sized(p.members, len(c.Nodes)), mem.Sized(p.groups, len(c.Nodes))
	p.inTree = mem.Zeroed(p.inTree, len(c.Ties)/2)
	for x := range core.ID(len(c.Nodes)) {
		p.members[x], p.groups[x] = member{next: x, size: 1}, x
	}
	p.queue.Reset()
	for t := end - 2; t >= 0; t -= 2 {
		if tie := &c.Ties[t]; !tie.Dense() && tie.Live() {
			p.queue.Push(t, tie.Weight)
		}
	}
	limit := meter.Spent + joinWork*int64(len(c.Arcs)+len(c.Ties))
	for !p.queue.Empty() && meter.Spent < limit && meter.Running() {
		t := p.queue.PopHeaviest()
		small, large := p.groups[c.Ties[t].To], p.groups[c.Ties[t+1].To]
		if p.members[small].size > p.members[large].size {
			small, large = large, small
		}
		if small != large && !p.interfere(small, large, meter) {
			p.join(small, large)
			p.inTree[t/2] = true
		}
	}
}

func (p *planner) interfere(a, b core.ID, meter *work.Meter) bool {
	groups := p.groups
	for m := a; ; {
		arcs := p.ArcsOf(m)
		meter.Spend(len(arcs) + 1)
		for _, arc := range arcs {
			if groups[arc.To] == b {
				return true
			}
		}
		if m = p.members[m].next; m == a {
			return false
		}
	}
}

func (p *planner) join(small, large core.ID) {
	for m := small; p.groups[m] != large; m = p.members[m].next {
		p.groups[m] = large
	}
	a, b := &p.members[small], &p.members[large]
	a.next, b.next, b.size = b.next, a.next, a.size+b.size
}

// plan gives a claim to each node of the tree of root.
func (p *planner) plan(root core.ID, end core.TieID, meter *work.Meter) {
	p.visits, p.prices = append(p.visits[:0], visit{x: root, up: core.None}), p.prices[:0]
	for i := 0; i < len(p.visits) && meter.Running(); i++ {
		meter.Spend(len(p.ArcsOf(p.visits[i].x)) + 32)
		p.price(i, end)
	}
	if meter.Err != nil {
		return
	}
	for i := len(p.visits) - 1; i >= 0; i-- {
		p.foldUp(&p.visits[i])
	}
	for i := range p.visits {
		p.claim(&p.visits[i])
	}
}

// price prices the registers of one visit, and adds its children.
func (p *planner) price(i int, end core.TieID) {
	v, start := &p.visits[i], int32(len(p.prices))
	x, up, node := v.x, v.up, &p.Nodes[v.x]
	prices := core.Prices(mem.Extend(&p.prices, int(node.Options)))
	clear(prices)
	taken, claimed := p.Survey(x, prices)
	v.open, v.claimed, v.prices = node.Allowed&^taken, claimed, start
	p.AddTerms(x, prices)
	for t := node.Ties; t != core.None; t = p.Ties[t].Next {
		switch tie := &p.Ties[t]; {
		case t == up || t >= end || tie.Dense():
		case p.inTree[t/2]:
			p.visits = append(p.visits, visit{})
			child := &p.visits[len(p.visits)-1]
			child.x, child.up, child.parentPrices = tie.To, t.Reverse(), start
		default:
			p.AddTie(t, prices)
		}
	}
}

// foldUp is R1: each register of the parent earns what this node saves by following it.
func (p *planner) foldUp(v *visit) {
	prices := core.Prices(p.prices[v.prices:])
	if v.best = prices.Cheapest(v.open); v.up == core.None {
		return
	}
	tie, parent := &p.Ties[v.up], p.prices[v.parentPrices:]
	r, alone := &p.Relations[tie.Relation.Reverse()], prices[v.best]+core.Capped(tie.Weight)
	for m := v.open; m != 0; m &= m - 1 {
		o := graph.Option(bits.TrailingZeros64(uint64(m)) + 1)
		parent[max(r.Mate(o), 0)] -= max(alone-prices[o], 0)
	}
}

func (p *planner) claim(v *visit) {
	o := v.best
	if v.up != core.None {
		tie, prices := &p.Ties[v.up], p.prices[v.prices:]
		mate := p.Relations[tie.Relation].Mate(p.Claims[tie.To].Option)
		if v.open.Has(mate) && prices[mate] <= prices[o]+core.Capped(tie.Weight) {
			o = mate
		}
	}
	claim, m := &p.Claims[v.x], &p.members[v.x]
	claim.Option, claim.Weight = o, core.Capped(p.Nodes[v.x].Weight)+1
	m.planned, m.contested = true, o == graph.Spill
	if v.claimed.Has(o) {
		m.contested = true
		p.contest(v.x, o)
	}
}

// contest marks the neighbours of x whose claims clash with its option o.
func (p *planner) contest(x core.ID, o graph.Option) {
	for _, a := range p.ArcsOf(x) {
		if p.Relations[a.Relation].Blocks(p.Claims[a.To].Option).Has(o) {
			p.members[a.To].contested = true
		}
	}
}
