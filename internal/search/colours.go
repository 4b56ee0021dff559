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
	spoilt  []bool   // by root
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

// paint finds the colours of the active nodes.
func (p *palette) paint(m *model, nodes []core.ID) {
	size := len(m.own)
	p.colours, p.parent = mem.Filled(p.colours, size, noColour), mem.Sized(p.parent, size)
	p.spoilt, p.marks, p.count = mem.Zeroed(p.spoilt, size), mem.Filled(p.marks, size, core.None), 0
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
		p.spoilt[p.find(m.vars[x].at)] = true
	}
	for _, x := range nodes {
		for i := m.vars[x].at; i < m.vars[x].end; i++ {
			root := p.find(i)
			if root != i && !p.spoilt[root] && p.colours[root] == noColour && p.count < maxColours {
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
		mate := l.relation.Mate(theirs)
		return graph.MaskOf(mate), mate == graph.Spill
	}
	return l.relation.Blocks(theirs), false
}

// eachEdge visits the arcs and affinities from x to active nodes.
func eachEdge(m *model, x core.ID, visit func(core.ID, linker)) {
	m.meter.Spend(8 * int(m.Nodes[x].Options) * (1 + len(m.ArcsOf(x))))
	if !m.meter.Running() {
		return
	}
	for _, a := range m.ArcsOf(x) {
		if m.vars[a.To].active {
			visit(a.To, linker{&m.Relations[a.Relation], false})
		}
	}
	for t := m.Nodes[x].Ties; t != core.None; t = m.Ties[t].Next {
		if tie := &m.Ties[t]; !tie.Dense() && m.vars[tie.To].active {
			visit(tie.To, linker{&m.Relations[tie.Relation], true})
		}
	}
}

func (p *palette) join(m *model, x, y core.ID, link linker) {
	for o := range graph.Option(m.Nodes[y].Options) {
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

// mark notes at each root which option of x it has, and spoils one that has two.
func (p *palette) mark(m *model, x core.ID) {
	v := &m.vars[x]
	for i := v.at; i < v.end; i++ {
		root := p.find(i)
		p.spoilt[root] = p.spoilt[root] || v.at <= p.marks[root] && p.marks[root] < v.end
		p.marks[root] = i
	}
}

// test spoils each set that both ends of an edge have, but that the edge does not link.
func (p *palette) test(m *model, x, y core.ID, link linker) {
	v := &m.vars[x]
	for o := range graph.Option(m.Nodes[y].Options) {
		root := p.find(m.vars[y].at + int32(o))
		if mine := p.marks[root]; v.at <= mine && mine < v.end {
			registers, _ := link.of(o)
			p.spoilt[root] = p.spoilt[root] || !registers.Has(graph.Option(mine-v.at))
		}
	}
}

// twins returns the colours that can trade places with c in every answer for the nodes, which make up a component.
func (p *palette) twins(m *model, nodes []core.ID, c colour) uint64 {
	twins := ^uint64(0)
	for _, x := range nodes {
		for t := m.Nodes[x].Ties; t != core.None; t = m.Ties[t].Next {
			if m.Ties[t].Dense() && m.vars[m.Ties[t].To].active {
				return 0
			}
		}
		costs, colours := m.costsOf(x), p.colours[m.vars[x].at:m.vars[x].end]
		cost, same, finite := graph.Inf, uint64(0), uint64(0)
		for o, other := range colours {
			if other == c {
				cost = costs[o]
			}
		}
		for o, other := range colours {
			if other != noColour && costs[o] < graph.Inf {
				if finite |= 1 << other; costs[o] == cost {
					same |= 1 << other
				}
			}
		}
		if cost >= graph.Inf {
			same = ^finite
		}
		m.meter.Spend(3 * len(costs))
		if twins &= same; twins == 1<<c {
			break
		}
	}
	return twins
}
