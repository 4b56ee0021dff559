package core

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
)

// An EdgeID is one end of a cost edge, as an index into Core.CostEdges. The two ends of an edge stand side by side,
// and the even one has the rows of its table.
type EdgeID int32

// Reverse returns the other end of e.
func (e EdgeID) Reverse() EdgeID { return e ^ 1 }

// A CostEdge is an affinity or a dense edge, as one of its ends sees it.
type CostEdge struct {
	Weight   graph.Cost
	To       ID
	Next     EdgeID           // in the list of its own end
	Relation graph.RelationID // of an affinity: what To's options mean for this end
	Cells    int32            // where its table starts in Core.Cells, or None for an affinity
}

// Dense reports whether e has a table.
func (e *CostEdge) Dense() bool { return e.Cells != None }

// Active reports whether e can cost anything.
func (e *CostEdge) Active() bool { return e.Weight != 0 || e.Dense() }

// From returns the node at the near end of e.
func (c *Core) From(e EdgeID) ID { return c.CostEdges[e.Reverse()].To }

// SameRegister returns the option at the near end of an affinity that satisfies it when the far end takes theirs, or
// NoOption.
func (c *Core) SameRegister(edge *CostEdge, theirs graph.Option) graph.Option {
	return c.Relations[edge.Relation].Mate(theirs)
}

// LinkCostEdges makes the cost edges those of the graph, undoing whatever a solver did to them.
func (c *Core) LinkCostEdges() {
	for x := range c.Nodes {
		c.Nodes[x].FirstEdge = None
		c.Nodes[x].Weight = c.Nodes[x].termWeight
	}
	c.CostEdges = c.CostEdges[:0]
	c.Cells = append(c.Cells[:0], c.Graph.Cells()...)
	for i, futile := range c.futile {
		if !futile {
			c.link(&c.Graph.Ties()[i])
		}
	}
}

// link adds an edge of the graph to the core, or makes it a hint for the end that is coloured later.
func (c *Core) link(edge *graph.Edge) {
	x, y := c.verdicts[edge.A].id, c.verdicts[edge.B].id
	switch {
	case x == None && (y != None || edge.A > edge.B):
		c.verdicts[edge.A].hint(edge.B, graph.NoOption, edge.Weight)
		return
	case y == None:
		c.verdicts[edge.B].hint(edge.A, graph.NoOption, edge.Weight)
		return
	}
	a, b := &c.Nodes[x], &c.Nodes[y]
	stake := edge.Weight
	switch last := a.FirstEdge; {
	case edge.Kind == graph.Dense:
		a.Irregular, b.Irregular = true, true
		if e := c.AddCostEdge(x, y, edge.Weight, 0, edge.Cells); c.JoinsRegisters(e) {
			stake = c.Stake(e)
			c.Related = true
		}
	case last != None && c.CostEdges[last].To == y && !c.CostEdges[last].Dense() &&
		c.CostEdges[last].Relation == edge.Relation: // the same affinity again
		weight := c.CostEdges[last].Weight.Plus(edge.Weight)
		c.CostEdges[last].Weight, c.CostEdges[last.Reverse()].Weight = weight, weight
	default:
		if edge.Relation != c.Graph.RelationsOf(a.Domain)[b.Domain+1] {
			a.Irregular, b.Irregular = true, true
		}
		c.AddCostEdge(x, y, edge.Weight, edge.Relation, None)
	}
	a.Weight, b.Weight = Sum(a.Weight, stake), Sum(b.Weight, stake)
}

// JoinsRegisters reports whether both ends of e choose from a domain of registers.
func (c *Core) JoinsRegisters(e EdgeID) bool {
	return c.Nodes[c.From(e)].Domain != graph.NoDomain && c.Nodes[c.CostEdges[e].To].Domain != graph.NoDomain
}

// Table returns the cells of e, which are none if it is an affinity.
func (c *Core) Table(e EdgeID) []graph.Cost {
	edge := &c.CostEdges[e]
	if !edge.Dense() {
		return nil
	}
	return c.Cells[edge.Cells:][:int(c.Nodes[c.From(e)].Options)*int(c.Nodes[edge.To].Options)]
}

// Stake returns the most that e can charge, short of what it forbids.
func (c *Core) Stake(e EdgeID) graph.Cost {
	edge := &c.CostEdges[e]
	if !edge.Dense() {
		return edge.Weight
	}
	return LargestFinite(c.Table(e)).Times(edge.Weight)
}

// AddCostEdge joins x to y, and returns the end at x.
func (c *Core) AddCostEdge(x, y ID, weight graph.Cost, r graph.RelationID, cells int32) EdgeID {
	e := EdgeID(len(c.CostEdges))
	c.CostEdges = slices.Grow(c.CostEdges, 2)[:e+2]
	forward, back := &c.CostEdges[e], &c.CostEdges[e.Reverse()]
	forward.To, back.To = y, x
	forward.Weight, back.Weight = weight, weight
	forward.Relation, back.Relation = r, r.Reverse()
	forward.Cells, back.Cells = cells, cells
	forward.Next, back.Next = c.Nodes[x].FirstEdge, c.Nodes[y].FirstEdge
	c.Nodes[x].FirstEdge, c.Nodes[y].FirstEdge = e, e.Reverse()
	return e
}

// Charge adds to costs what e charges each option of its near end, when the far end takes theirs.
func (c *Core) Charge(costs []graph.Cost, e EdgeID, theirs graph.Option) {
	edge := &c.CostEdges[e]
	if !edge.Dense() {
		same := c.SameRegister(edge, theirs)
		for o := range costs {
			if graph.Option(o) != same {
				costs[o] = Sum(costs[o], edge.Weight)
			}
		}
		return
	}
	line, step := c.Line(e, theirs)
	for o := range costs {
		cell := line[o*step]
		if edge.Weight != 1 {
			cell = cell.Times(edge.Weight)
		}
		costs[o] = Sum(costs[o], cell)
	}
}

// Line returns the row or column of dense edge e for the far end's option theirs. The cell of the near end's option o
// is line[o*step].
func (c *Core) Line(e EdgeID, theirs graph.Option) (line []graph.Cost, step int) {
	cols := int(c.Nodes[c.CostEdges[e&^1].To].Options)
	if e&1 == 1 {
		return c.Cells[int(c.CostEdges[e].Cells)+int(theirs)*cols:], 1
	}
	return c.Cells[int(c.CostEdges[e].Cells)+int(theirs):], cols
}

// EdgeCost returns what e charges when its near end takes mine and its far end takes theirs.
func (c *Core) EdgeCost(e EdgeID, mine, theirs graph.Option) graph.Cost {
	edge := &c.CostEdges[e]
	if edge.Dense() {
		line, step := c.Line(e, theirs)
		return line[int(mine)*step].Times(edge.Weight)
	}
	if c.SameRegister(edge, theirs) == mine {
		return 0
	}
	return edge.Weight
}
