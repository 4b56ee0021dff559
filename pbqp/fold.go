package pbqp

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// A side is all the edges from the node that is being folded to one of its neighbours.
type side struct {
	to       core.ID
	arcs     [2]graph.RelationID // relation 0 blocks nothing
	ties     [4]core.TieID
	numArcs  int
	numTies  int
	affinity graph.RelationID
	weight   graph.Cost
	dense    bool // its ties are more than one affinity can say
}

// fold applies R1 or R2 to x, unless it has more than two neighbours.
func (s *Solver) fold(x core.ID, dense bool) bool {
	sides := [2]side{{to: core.None}, {to: core.None}}
	if !s.gather(x, &sides) {
		return false
	}
	y, z := &sides[0], &sides[1]
	if z.to == core.None {
		s.foldOne(x, y, z)
		s.remove(x, "R1", &s.counts.R1)
		return true
	}
	if !s.foldAffinities(x, y, z) {
		if !dense {
			return false
		}
		s.addTable(y.to, z.to, s.leastCosts(x, y, z))
	}
	s.remove(x, "R2", &s.counts.R2)
	return true
}

func (s *Solver) gather(x core.ID, sides *[2]side) bool {
	c := &s.core
	for _, a := range c.ArcsOf(x) {
		if !s.nodes[a.To].removed {
			y := sideOf(sides, a.To)
			if y == nil {
				return false
			}
			y.arcs[y.numArcs] = a.Relation
			y.numArcs++
		}
	}
	for t := c.Nodes[x].Ties; t != core.None; t = c.Ties[t].Next {
		if tie := &c.Ties[t]; s.inGraph(t) {
			y := sideOf(sides, tie.To)
			if y == nil {
				return false
			}
			y.dense = y.dense || tie.Dense() || y.numTies > 0 && y.affinity != tie.Relation
			y.ties[y.numTies], y.affinity, y.weight = t, tie.Relation, y.weight.Plus(tie.Weight)
			y.numTies++
		}
	}
	return true
}

func sideOf(sides *[2]side, to core.ID) *side {
	for i := range sides {
		if y := &sides[i]; y.to == to || y.to == core.None {
			y.to = to
			return y
		}
	}
	return nil
}

// foldOne is R1: each option of the neighbour pays for the best answer of x to it.
func (s *Solver) foldOne(x core.ID, y, none *side) {
	least := s.leastCosts(x, y, none)
	costs := s.vector(y.to)
	for o := range costs {
		costs[o] = core.Sum(costs[o], least[o])
	}
	s.settle(y.to)
}

// foldAffinities is R2 for a node of even costs between two affinities, which leaves the weaker of them. It charges
// too little only where both neighbours spill, so the bound holds.
func (s *Solver) foldAffinities(x core.ID, y, z *side) bool {
	c := &s.core
	from, a, b := &c.Nodes[x], &c.Nodes[y.to], &c.Nodes[z.to]
	if n := &s.nodes[x]; n.arcs > 0 || !n.sure || n.cheapest != n.k || from.Irregular ||
		a.Domain != from.Domain || b.Domain != from.Domain || (a.Allowed|b.Allowed)&^from.Allowed != 0 ||
		y.dense || z.dense || s.vector(x)[graph.Spill] < y.weight+z.weight {
		return false
	}
	weak := min(y.weight, z.weight)
	for _, end := range [2]*side{y, z} {
		costs := s.vector(end.to)
		costs[graph.Spill] = core.Sum(costs[graph.Spill], end.weight-weak)
		s.settle(end.to)
		s.nodes[end.to].ties++
	}
	c.AddTie(y.to, z.to, weak, y.affinity, core.None)
	return true
}

// leastCosts returns the least that x can cost for each pair of its neighbours' options, with a row for each of y's.
func (s *Solver) leastCosts(x core.ID, y, z *side) []graph.Cost {
	rows, cols := s.options(y), s.options(z)
	s.table = mem.Sized(s.table, rows*cols)
	if y.dense || z.dense || len(s.vector(x)) > graph.MaxRegisters+1 {
		s.leastDense(x, y, z, rows, cols)
	} else {
		s.leastStructured(x, y, z, rows, cols)
	}
	return s.table
}

func (s *Solver) options(y *side) int {
	if y.to == core.None {
		return 1
	}
	return int(s.core.Nodes[y.to].Options)
}

// leastStructured needs no matrix: x takes the mate of one neighbour's option, or else its cheapest unblocked one.
func (s *Solver) leastStructured(x core.ID, y, z *side, rows, cols int) {
	costs, all := s.vector(x), s.core.Relations
	gratis := freeOfCharge(costs)
	s.meter.Spend(4 * rows * cols)
	var byZ [graph.MaxRegisters + 1]graph.Mask
	for l := range cols {
		byZ[l] = s.blocks(z, graph.Option(l))
	}
	for j := range graph.Option(rows) {
		byY, mateY, row := s.blocks(y, j), y.mate(all, j), s.table[int(j)*cols:][:cols]
		for l := range row {
			blocked, least := byY|byZ[l], y.weight+z.weight
			if gratis&^blocked == 0 {
				least += leastOutside(costs, blocked)
			}
			if y.numTies+z.numTies > 0 {
				mateZ := z.mate(all, graph.Option(l))
				least = min(least, costOf(costs, blocked, mateY)+z.weight, costOf(costs, blocked, mateZ)+y.weight)
				if mateY == mateZ {
					least = min(least, costOf(costs, blocked, mateY))
				}
			}
			row[l] = min(least, graph.Inf)
		}
	}
}

func costOf(costs []graph.Cost, blocked graph.Mask, o graph.Option) graph.Cost {
	if o == graph.NoOption || blocked.Has(o) {
		return graph.Inf
	}
	return costs[o]
}

func (y *side) mate(all []graph.Relation, theirs graph.Option) graph.Option {
	if y.numTies == 0 {
		return graph.NoOption
	}
	return all[y.affinity].Mate(theirs)
}

func (s *Solver) blocks(y *side, theirs graph.Option) graph.Mask {
	if y.numArcs == 0 {
		return 0
	}
	return s.core.Relations[y.arcs[0]].Blocks(theirs) | s.core.Relations[y.arcs[1]].Blocks(theirs)
}

func leastOutside(costs []graph.Cost, blocked graph.Mask) graph.Cost {
	least := graph.Inf
	for o, c := range costs {
		if !blocked.Has(graph.Option(o)) {
			least = min(least, c)
		}
	}
	return least
}

func (s *Solver) leastDense(x core.ID, y, z *side, rows, cols int) {
	own := s.vector(x)
	k := len(own)
	s.columns, s.costs = mem.Zeroed(s.columns, cols*k), mem.Sized(s.costs, k)
	for l := range cols {
		s.charge(s.columns[l*k:][:k], z, graph.Option(l))
	}
	for j := 0; j < rows && s.meter.Running(); j++ {
		s.meter.Spend(k * (cols + 2))
		copy(s.costs, own)
		s.charge(s.costs, y, graph.Option(j))
		for l := range cols {
			least, column := graph.Inf, s.columns[l*k:][:k]
			for i, c := range s.costs {
				least = min(least, c+column[i])
			}
			s.table[j*cols+l] = least
		}
	}
}

// charge adds to costs what the edges of one side ask when that neighbour takes theirs.
func (s *Solver) charge(costs []graph.Cost, y *side, theirs graph.Option) {
	core.Forbid(costs, s.blocks(y, theirs))
	for _, t := range y.ties[:y.numTies] {
		s.core.Charge(costs, t, theirs)
	}
}
