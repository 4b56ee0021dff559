package pbqp

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// A side is all the edges from the node that is being reduced to one of its neighbours.
type side struct {
	to               core.ID
	interferences    [maxSideInterferences]graph.RelationID // relation 0 blocks nothing
	costEdges        [maxSideCostEdges]core.EdgeID
	numInterferences int
	numCostEdges     int
	affinity         graph.RelationID
	weight           graph.Cost
	dense            bool // its cost edges do not add up to one affinity
}

func (y *side) addInterference(r graph.RelationID) {
	y.interferences[y.numInterferences] = r
	y.numInterferences++
}

func (y *side) addCostEdge(e core.EdgeID, edge *core.CostEdge) {
	y.dense = y.dense || edge.Dense() || y.numCostEdges > 0 && y.affinity != edge.Relation
	y.affinity, y.weight = edge.Relation, y.weight.Plus(edge.Weight)
	y.costEdges[y.numCostEdges] = e
	y.numCostEdges++
}

// many stands for any number of neighbours above two.
const many = 3

// gatherSides sorts the edges of x by neighbour, and returns the number of neighbours.
func (s *Solver) gatherSides(x core.ID, sides *[2]side) int {
	c, n := &s.core, &s.nodes[x]
	if n.interferences+n.costEdges == 0 {
		return 0
	}
	if !n.fewEdges() {
		return many
	}
	sides[0].to, sides[1].to = core.None, core.None
	for _, neighbour := range c.InterferencesOf(x) {
		if !s.nodes[neighbour.To].removed {
			y := sideOf(sides, neighbour.To)
			if y == nil {
				return many
			}
			y.addInterference(neighbour.Relation)
		}
	}
	for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		if s.inGraph(e) {
			y := sideOf(sides, c.CostEdges[e].To)
			if y == nil {
				return many
			}
			y.addCostEdge(e, &c.CostEdges[e])
		}
	}
	if sides[1].to == core.None {
		return 1
	}
	return 2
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

// leastStructured needs no matrix: x takes the same register as a neighbour, or else its cheapest unblocked option.
func (s *Solver) leastStructured(x core.ID, y, z *side, rows, cols int) {
	costs, all := s.vector(x), s.core.Relations
	costless := freeOfCharge(costs)
	s.meter.Spend(4 * rows * cols)
	var byZ [graph.MaxRegisters + 1]graph.Mask
	for l := range cols {
		byZ[l] = s.blocks(z, graph.Option(l))
	}
	for j := range graph.Option(rows) {
		byY := s.blocks(y, j)
		sameAsY := y.same(all, j)
		row := s.table[int(j)*cols:][:cols]
		for l := range row {
			blocked, least := byY|byZ[l], y.weight+z.weight
			if costless&^blocked == 0 {
				least += leastOutside(costs, blocked)
			}
			if y.numCostEdges+z.numCostEdges > 0 {
				sameAsZ := z.same(all, graph.Option(l))
				least = min(least, costOf(costs, blocked, sameAsY)+z.weight, costOf(costs, blocked, sameAsZ)+y.weight)
				if sameAsY == sameAsZ {
					least = min(least, costOf(costs, blocked, sameAsY))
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

func (y *side) same(all []graph.Relation, theirs graph.Option) graph.Option {
	if y.numCostEdges == 0 {
		return graph.NoOption
	}
	return all[y.affinity].Mate(theirs)
}

func (s *Solver) blocks(y *side, theirs graph.Option) graph.Mask {
	if y.numInterferences == 0 {
		return 0
	}
	return s.core.Relations[y.interferences[0]].Blocks(theirs) | s.core.Relations[y.interferences[1]].Blocks(theirs)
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
	for _, e := range y.costEdges[:y.numCostEdges] {
		s.core.Charge(costs, e, theirs)
	}
}
