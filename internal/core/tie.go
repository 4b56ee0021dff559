package core

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
)

// A TieID is an index into Core.Ties. The two ends of an edge stand side by side, the rows' end first.
type TieID int32

// Reverse returns the other end of t.
func (t TieID) Reverse() TieID { return t ^ 1 }

// A Tie is one end of an affinity or of a dense edge.
type Tie struct {
	Weight   graph.Cost
	To       ID
	Next     TieID
	Relation graph.RelationID // of an affinity: what To's options mean for this end
	Cells    int32            // where its table starts in Core.Cells, or None for an affinity
}

// Dense reports whether t has a table.
func (t *Tie) Dense() bool { return t.Cells != None }

// LinkTies makes the ties those of the graph, undoing whatever a solver did to them.
func (c *Core) LinkTies() {
	for x := range c.Nodes {
		c.Nodes[x].Ties, c.Nodes[x].Weight = None, c.Nodes[x].termWeight
	}
	c.Ties, c.Cells = c.Ties[:0], append(c.Cells[:0], c.Graph.Cells()...)
	for i := range c.Graph.Ties() {
		c.link(&c.Graph.Ties()[i])
	}
}

func (c *Core) link(e *graph.Edge) {
	x, y := c.places[e.A].id, c.places[e.B].id
	if x == None && (y != None || e.A > e.B) {
		c.places[e.A].advise(int32(e.B)+1, e.Weight)
		return
	} else if y == None {
		c.places[e.B].advise(int32(e.A)+1, e.Weight)
		return
	}
	a, b := &c.Nodes[x], &c.Nodes[y]
	a.Weight, b.Weight = Sum(a.Weight, e.Weight), Sum(b.Weight, e.Weight)
	switch t := a.Ties; {
	case e.Kind == graph.Dense:
		a.Irregular, b.Irregular = true, true
		c.AddTie(x, y, e.Weight, 0, e.Cells)
	case t != None && c.Ties[t].To == y && !c.Ties[t].Dense() && c.Ties[t].Relation == e.Relation:
		weight := c.Ties[t].Weight.Plus(e.Weight)
		c.Ties[t].Weight, c.Ties[t.Reverse()].Weight = weight, weight
	default:
		if e.Relation != c.Graph.RelationsOf(a.Domain)[b.Domain+1] {
			a.Irregular, b.Irregular = true, true
		}
		c.AddTie(x, y, e.Weight, e.Relation, None)
	}
}

// AddTie joins x to y, and returns the end at x.
func (c *Core) AddTie(x, y ID, weight graph.Cost, r graph.RelationID, cells int32) TieID {
	t := TieID(len(c.Ties))
	c.Ties = slices.Grow(c.Ties, 2)[:t+2]
	a, b := &c.Ties[t], &c.Ties[t+1]
	a.Weight, a.To, a.Next, a.Relation, a.Cells = weight, y, c.Nodes[x].Ties, r, cells
	b.Weight, b.To, b.Next, b.Relation, b.Cells = weight, x, c.Nodes[y].Ties, r.Reverse(), cells
	c.Nodes[x].Ties, c.Nodes[y].Ties = t, t.Reverse()
	return t
}

// Sum adds costs that are not negative, stopping at Inf.
func Sum(a, b graph.Cost) graph.Cost { return min(a+b, graph.Inf) }

// Charge adds to costs what tie t asks of each option of its own end, when the other end takes theirs.
func (c *Core) Charge(costs []graph.Cost, t TieID, theirs graph.Option) {
	tie := &c.Ties[t]
	if !tie.Dense() {
		mate := c.Relations[tie.Relation].Mate(theirs)
		for o := range costs {
			if graph.Option(o) != mate {
				costs[o] = Sum(costs[o], tie.Weight)
			}
		}
		return
	}
	line, step := c.Line(t, theirs)
	for o := range costs {
		cell := line[o*step]
		if tie.Weight != 1 {
			cell = cell.Times(tie.Weight)
		}
		costs[o] = Sum(costs[o], cell)
	}
}

// Line returns the cells of dense tie t when its other end takes theirs: that of its own option o is line[o*step].
func (c *Core) Line(t TieID, theirs graph.Option) (line []graph.Cost, step int) {
	cols := int(c.Nodes[c.Ties[t&^1].To].Options)
	if t&1 == 1 {
		return c.Cells[int(c.Ties[t].Cells)+int(theirs)*cols:], 1
	}
	return c.Cells[int(c.Ties[t].Cells)+int(theirs):], cols
}

// Ask returns what tie t asks when its own end takes mine and the other takes theirs.
func (c *Core) Ask(t TieID, mine, theirs graph.Option) graph.Cost {
	tie := &c.Ties[t]
	if tie.Dense() {
		line, step := c.Line(t, theirs)
		return line[int(mine)*step].Times(tie.Weight)
	}
	if c.Relations[tie.Relation].Mate(theirs) == mine {
		return 0
	}
	return tie.Weight
}

// Vector writes the costs of x's own options, less the least of them, which it returns.
func (c *Core) Vector(costs []graph.Cost, x ID) graph.Cost {
	node := &c.Nodes[x]
	clear(costs)
	costs[graph.Spill] = node.Spill
	Forbid(costs, ^node.Allowed)
	for i := node.Terms; i != None; i = c.Terms[i].Next {
		t := &c.Terms[i]
		costs[t.Option] = costs[t.Option].Plus(t.Cost)
	}
	return Normalise(costs)
}

// Forbid makes the given registers infinite.
func Forbid(costs []graph.Cost, registers graph.Mask) {
	for registers &= 1<<(len(costs)-1) - 1; registers != 0; registers &= registers - 1 {
		costs[registers.First()] = graph.Inf
	}
}

// Normalise takes the least cost off each finite one, and returns it.
func Normalise(costs []graph.Cost) graph.Cost {
	least := graph.Inf
	for _, c := range costs {
		least = min(least, c)
	}
	if least != 0 {
		for o, c := range costs {
			if c < graph.Inf {
				costs[o] = min(c-least, graph.Inf-1)
			}
		}
	}
	return least
}

// Cheapest returns the option of least cost: among equals the lowest register, and Spill if none is finite.
func Cheapest(costs []graph.Cost) graph.Option {
	best, least := 0, min(costs[graph.Spill]+1, graph.Inf)
	for o := 1; o < len(costs); o++ {
		if costs[o] < least {
			best, least = o, costs[o]
		}
	}
	return graph.Option(best)
}

// Live reports whether t can cost anything.
func (t *Tie) Live() bool { return t.Weight != 0 || t.Dense() }
