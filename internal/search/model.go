package search

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// A model is some nodes of the core, with all others fixed at their choices. Each change to it can be undone.
type model struct {
	core  *core.Core
	meter *work.Meter
	vars  []variable   // by node
	own   []graph.Cost // the cost of each option, given the nodes that are assigned or fixed
	alive []bool       // beside own: the option is finite, and may be part of an answer better than the best
	trail []entry
	queue []core.ID

	noSpills bool // a node that has a register must keep one
}

type variable struct {
	at, end int32        // its part of own and alive
	size    int32        // its options that are alive
	hint    graph.Option // its best option when it had heard from all its cost edges
	value   graph.Option
	active  bool // it is in the model, and neither assigned nor set aside
	seen    bool
}

type event uint8

const (
	repriced event = iota
	killed
	assigned
	setAside
)

type entry struct {
	cost  graph.Cost
	x     core.ID
	index int32
	event event
}

func (m *model) costsOf(x core.ID) []graph.Cost { return m.own[m.vars[x].at:m.vars[x].end] }
func (m *model) aliveOf(x core.ID) []bool       { return m.alive[m.vars[x].at:m.vars[x].end] }

// load makes the nodes active. It returns the least costs that it took out of their vectors.
func (m *model) load(nodes []core.ID) (least graph.Cost) {
	size := int32(0)
	for _, x := range nodes {
		options := int32(m.core.Nodes[x].Options)
		m.vars[x] = variable{at: size, end: size + options, active: true}
		size += options
	}
	m.own = mem.Sized(m.own, int(size))
	m.alive = mem.Sized(m.alive, int(size))
	m.trail = m.trail[:0]
	for _, x := range nodes {
		costs := m.costsOf(x)
		least = least.Plus(m.core.Vector(costs, x))
		m.condition(costs, x)
		if m.noSpills && m.core.Choice[x] != graph.Spill {
			costs[graph.Spill] = graph.Inf
		}
		for o, c := range costs {
			m.aliveOf(x)[o] = c < graph.Inf
			if c < graph.Inf {
				m.vars[x].size++
			}
		}
	}
	return least
}

func (m *model) unload(nodes []core.ID) {
	for _, x := range nodes {
		m.vars[x].active = false
	}
}

// condition adds what the fixed neighbours of x charge.
func (m *model) condition(costs []graph.Cost, x core.ID) {
	m.meter.Spend(len(m.core.InterferencesOf(x)) + 4*len(costs))
	for _, n := range m.core.InterferencesOf(x) {
		if !m.vars[n.To].active {
			core.Forbid(costs, m.core.Relations[n.Relation].Blocks(m.core.Choice[n.To]))
		}
	}
	for e := m.core.Nodes[x].FirstEdge; e != core.None; e = m.core.CostEdges[e].Next {
		if y := m.core.CostEdges[e].To; !m.vars[y].active {
			m.core.Charge(costs, e, m.core.Choice[y])
			m.meter.Spend(len(costs))
		}
	}
}

// price returns the cost of the active nodes' choices in the core.
func (m *model) price(nodes []core.ID) (total graph.Cost) {
	for _, x := range nodes {
		o := m.core.Choice[x]
		total = total.Plus(m.costsOf(x)[o])
		if o != graph.Spill && o <= graph.MaxRegisters && !m.core.Free(x).Has(o) {
			return graph.Inf
		}
		for e := m.core.Nodes[x].FirstEdge; e != core.None; e = m.core.CostEdges[e].Next {
			if y := m.core.CostEdges[e].To; e&1 == 0 && m.vars[y].active {
				total = total.Plus(m.core.EdgeCost(e, o, m.core.Choice[y]))
			}
		}
	}
	return total
}

func (m *model) kill(x core.ID, o graph.Option) {
	if i := m.vars[x].at + int32(o); m.alive[i] {
		m.alive[i] = false
		m.vars[x].size--
		m.trail = append(m.trail, entry{x: x, index: i, event: killed})
	}
}

func (m *model) raise(x core.ID, o graph.Option, by graph.Cost) {
	i := m.vars[x].at + int32(o)
	if by == 0 || m.own[i] >= graph.Inf {
		return
	}
	m.trail = append(m.trail, entry{cost: m.own[i], index: i})
	m.own[i] = m.own[i].Plus(by)
	if by >= graph.Inf {
		m.kill(x, o)
	}
}

// assign gives x option o, turns its edges into costs of its neighbours, and returns its own cost.
func (m *model) assign(x core.ID, o graph.Option) graph.Cost {
	m.vars[x].active, m.vars[x].value = false, o
	m.trail = append(m.trail, entry{x: x, event: assigned})
	m.meter.Spend(4 * len(m.core.InterferencesOf(x)))
	for _, n := range m.core.InterferencesOf(x) {
		if m.vars[n.To].active {
			for blocked := m.core.Relations[n.Relation.Reverse()].Blocks(o); blocked != 0; blocked &= blocked - 1 {
				m.raise(n.To, blocked.First(), graph.Inf)
			}
		}
	}
	for e := m.core.Nodes[x].FirstEdge; e != core.None; e = m.core.CostEdges[e].Next {
		if y := m.core.CostEdges[e].To; m.vars[y].active {
			m.meter.Spend(8 * int(m.core.Nodes[y].Options))
			for theirs := range graph.Option(m.core.Nodes[y].Options) {
				m.raise(y, theirs, m.core.EdgeCost(e, o, theirs))
			}
		}
	}
	return m.costsOf(x)[o]
}

// undo takes back the changes since mark. If the active nodes have values, those that were set aside get theirs.
func (m *model) undo(mark int, solved bool) {
	for i := len(m.trail) - 1; i >= mark; i-- {
		switch e := m.trail[i]; e.event {
		case repriced:
			m.own[e.index] = e.cost
		case killed:
			m.alive[e.index] = true
			m.vars[e.x].size++
		case setAside:
			if solved {
				m.vars[e.x].value = m.lateChoice(e.x)
			}
			fallthrough
		case assigned:
			m.vars[e.x].active = true
		}
	}
	m.trail = m.trail[:mark]
}
