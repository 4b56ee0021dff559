package search

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// A colour is one register of the machine, found again from the edges: a set of options, at most one of each node,
// such that two neighbours that both take it clash if they interfere, and agree if they have an affinity.
type colour int8

// noColour is that of a spill, and of a register that overlaps several others.
const noColour colour = -1

const maxColours = 64

// A palette gives the options of a model their colours.
type palette struct {
	colours []colour // beside model.own
	parent  []int32  // a union-find forest over the same
	invalid []bool   // by root
	marks   []int32  // by root
	count   int
}

func (p *palette) find(i int32) int32 {
	for p.parent[i] != i {
		p.parent[i] = p.parent[p.parent[i]]
		i = p.parent[i]
	}
	return i
}

// findColours finds the colours of the active nodes.
func (p *palette) findColours(m *model, nodes []core.ID) {
	size := len(m.own)
	p.colours, p.parent = mem.Filled(p.colours, size, noColour), mem.Sized(p.parent, size)
	p.invalid = mem.Zeroed(p.invalid, size)
	p.marks = mem.Filled(p.marks, size, core.None)
	p.count = 0
	for i := range p.parent {
		p.parent[i] = int32(i)
	}
	for _, x := range nodes {
		eachEdge(m, x, func(y core.ID, link linker) { p.join(m, x, y, link) })
	}
	for _, x := range nodes {
		p.mark(m, x)
		eachEdge(m, x, func(y core.ID, link linker) { p.test(m, x, y, link) })
	}
	for _, x := range nodes {
		p.invalid[p.find(m.vars[x].at)] = true
	}
	for _, x := range nodes {
		for i := m.vars[x].at; i < m.vars[x].end; i++ {
			root := p.find(i)
			if root != i && !p.invalid[root] && p.colours[root] == noColour && p.count < maxColours {
				p.colours[root] = colour(p.count)
				p.count++
			}
		}
	}
	for i := range p.colours {
		p.colours[i] = p.colours[p.find(int32(i))]
	}
}

// A linker says which options of a node an edge links to an option of its neighbour.
type linker struct {
	relation *graph.Relation
	affinity bool
}

func (l linker) of(theirs graph.Option) (registers graph.Mask, spill bool) {
	if l.affinity {
		same := l.relation.Mate(theirs)
		return graph.MaskOf(same), same == graph.Spill
	}
	return l.relation.Blocks(theirs), false
}

// eachEdge visits the interference edges and affinities from x to active nodes.
func eachEdge(m *model, x core.ID, visit func(core.ID, linker)) {
	m.meter.Spend(8 * int(m.core.Nodes[x].Options) * (1 + len(m.core.InterferencesOf(x))))
	if !m.meter.Running() {
		return
	}
	for _, n := range m.core.InterferencesOf(x) {
		if m.vars[n.To].active {
			visit(n.To, linker{&m.core.Relations[n.Relation], false})
		}
	}
	for e := m.core.Nodes[x].FirstEdge; e != core.None; e = m.core.CostEdges[e].Next {
		if edge := &m.core.CostEdges[e]; !edge.Dense() && m.vars[edge.To].active {
			visit(edge.To, linker{&m.core.Relations[edge.Relation], true})
		}
	}
}

func (p *palette) join(m *model, x, y core.ID, link linker) {
	for o := range graph.Option(m.core.Nodes[y].Options) {
		theirs := m.vars[y].at + int32(o)
		registers, spill := link.of(o)
		if spill {
			p.parent[p.find(theirs)] = p.find(m.vars[x].at)
		}
		for ; registers != 0; registers &= registers - 1 {
			p.parent[p.find(theirs)] = p.find(m.vars[x].at + int32(registers.First()))
		}
	}
}

// mark notes at each root which option of x it has, and rules out one that has two.
func (p *palette) mark(m *model, x core.ID) {
	v := &m.vars[x]
	for i := v.at; i < v.end; i++ {
		root := p.find(i)
		p.invalid[root] = p.invalid[root] || v.at <= p.marks[root] && p.marks[root] < v.end
		p.marks[root] = i
	}
}

// test rules out each set that both ends of an edge have, but that the edge does not link.
func (p *palette) test(m *model, x, y core.ID, link linker) {
	v := &m.vars[x]
	for o := range graph.Option(m.core.Nodes[y].Options) {
		root := p.find(m.vars[y].at + int32(o))
		if mine := p.marks[root]; v.at <= mine && mine < v.end {
			registers, _ := link.of(o)
			p.invalid[root] = p.invalid[root] || !registers.Has(graph.Option(mine-v.at))
		}
	}
}

// interchangeable returns the colours that can trade places with c in every answer for the nodes of a component.
func (p *palette) interchangeable(m *model, nodes []core.ID, c colour) uint64 {
	interchangeable := ^uint64(0)
	for _, x := range nodes {
		for e := m.core.Nodes[x].FirstEdge; e != core.None; e = m.core.CostEdges[e].Next {
			if m.core.CostEdges[e].Dense() && m.vars[m.core.CostEdges[e].To].active {
				return 0
			}
		}
		costs, colours := m.costsOf(x), p.colours[m.vars[x].at:m.vars[x].end]
		cost := graph.Inf
		var same, finite uint64
		for o, other := range colours {
			if other == c {
				cost = costs[o]
			}
		}
		for o, other := range colours {
			if other != noColour && costs[o] < graph.Inf {
				finite |= 1 << other
				if costs[o] == cost {
					same |= 1 << other
				}
			}
		}
		if cost >= graph.Inf {
			same = ^finite
		}
		m.meter.Spend(3 * len(costs))
		interchangeable &= same
		if interchangeable == 1<<c {
			break
		}
	}
	return interchangeable
}
