package search

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
)

func (m *model) lateChoice(x core.ID) graph.Option {
	_, best, cheapest := m.cheapest(x)
	for _, n := range m.core.InterferencesOf(x) {
		if y := &m.vars[n.To]; y.active {
			cheapest &^= m.core.Relations[n.Relation].Blocks(y.value)
		}
	}
	if cheapest == 0 {
		return best
	}
	return cheapest.First()
}

// cheapest returns the least cost of an option of x that is alive, the first such option, and all such registers.
func (m *model) cheapest(x core.ID) (least graph.Cost, first graph.Option, registers graph.Mask) {
	least = graph.Inf
	alive := m.aliveOf(x)
	for o, c := range m.costsOf(x) {
		if !alive[o] || c > least {
			continue
		}
		if c < least {
			least = c
			first = graph.Option(o)
			registers = 0
		}
		registers |= graph.MaskOf(graph.Option(o))
	}
	return least, first, registers
}

// reduce applies the exact rules until none does: it assigns each node that has one option left, and sets aside each
// that will always find a cheapest one free. It returns what those cost, and the others at the front of
// nodes.
func (m *model) reduce(nodes []core.ID) (paid graph.Cost, rest []core.ID) {
	for before := len(nodes) + 1; len(nodes) < before && m.meter.Running(); {
		before = len(nodes)
		for i := len(nodes) - 1; i >= 0; i-- {
			x := nodes[i]
			if m.vars[x].size == 0 {
				return graph.Inf, nil
			}
			paid = paid.Plus(m.reduceOne(x))
			if !m.vars[x].active {
				last := len(nodes) - 1
				nodes[i] = nodes[last]
				nodes[last] = x
				nodes = nodes[:last]
			}
		}
	}
	return paid, nodes
}

func (m *model) reduceOne(x core.ID) graph.Cost {
	if m.vars[x].size > 1 && m.hasCostEdge(x) {
		return 0
	}
	least, first, registers := m.cheapest(x)
	m.meter.Spend(2*int(m.core.Nodes[x].Options) + 2*len(m.core.InterferencesOf(x)))
	if m.vars[x].size == 1 || !registers.Has(first) { // a spill blocks nobody
		return m.assign(x, first)
	}
	degree := int32(0)
	for _, n := range m.core.InterferencesOf(x) {
		if m.vars[n.To].active {
			degree += m.core.Relations[n.Relation].Worst()
		}
	}
	if int(degree) >= registers.Len() && !m.unreachable(x, registers) {
		return 0
	}
	m.vars[x].active = false
	m.trail = append(m.trail, entry{x: x, event: setAside})
	return least
}

// unreachable reports whether one of the registers is beyond the reach of every active neighbour.
func (m *model) unreachable(x core.ID, registers graph.Mask) bool {
	for ; registers != 0; registers &= registers - 1 {
		reaches := func(n core.Interference) bool {
			clashing := m.core.Relations[n.Relation.Reverse()].Blocks(registers.First())
			return m.vars[n.To].active && clashing&m.core.Nodes[n.To].Allowed != 0
		}
		if !slices.ContainsFunc(m.core.InterferencesOf(x), reaches) {
			return true
		}
	}
	return false
}

func (m *model) hasCostEdge(x core.ID) bool {
	for e := m.core.Nodes[x].FirstEdge; e != core.None; e = m.core.CostEdges[e].Next {
		if m.vars[m.core.CostEdges[e].To].active {
			return true
		}
	}
	return false
}

// split reorders all the active nodes of some components so that each component is a run, and appends the end of each
// run to ends.
func (m *model) split(nodes []core.ID, ends []int) []int {
	m.queue = m.queue[:0]
	for _, root := range nodes {
		start := len(m.queue)
		m.reach(root)
		for i := start; i < len(m.queue); i++ {
			x := m.queue[i]
			m.meter.Spend(2*len(m.core.InterferencesOf(x)) + 8)
			for _, n := range m.core.InterferencesOf(x) {
				m.reach(n.To)
			}
			for e := m.core.Nodes[x].FirstEdge; e != core.None; e = m.core.CostEdges[e].Next {
				m.reach(m.core.CostEdges[e].To)
			}
		}
		if len(m.queue) > start {
			ends = append(ends, len(m.queue))
		}
	}
	for i, x := range m.queue {
		nodes[i], m.vars[x].seen = x, false
	}
	return ends
}

func (m *model) reach(x core.ID) {
	if v := &m.vars[x]; v.active && !v.seen {
		v.seen = true
		m.queue = append(m.queue, x)
	}
}
