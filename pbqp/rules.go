package pbqp

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// applyR0 removes a node with no neighbour. It will take its cheapest option.
func (s *Solver) applyR0(x core.ID) {
	s.counts.R0++
	s.remove(x, "R0")
}

// setAside removes a node that has more cheapest registers than its neighbours can block, and no cost edge.
func (s *Solver) setAside(x core.ID) {
	s.counts.SetAside++
	s.remove(x, "set aside")
}

// applyR1 removes a node with one neighbour, each of whose options pays for the best answer of x to it:
//
//	y[j] += min over i of x[i] + xy[i][j]
func (s *Solver) applyR1(x core.ID, y *side) {
	least := s.leastCosts(x, y, &side{to: core.None})
	costs := s.vector(y.to)
	for o := range costs {
		costs[o] = core.Sum(costs[o], least[o])
	}
	s.normaliseVector(y.to)
	s.counts.R1++
	s.removeFolded(x, "R1")
}

// applyR2 removes a node with two neighbours, and joins them by an edge that pays for its best answer to both:
//
//	yz[j][l] += min over i of x[i] + xy[i][j] + xz[i][l]
func (s *Solver) applyR2(x core.ID, y, z *side) {
	s.largeR2Spent += s.largeR2Work(x, y, z)
	s.addTable(y.to, z.to, s.leastCosts(x, y, z))
	s.counts.R2++
	s.removeFolded(x, "R2")
}

// R2 takes time cubic in the options. These limits trade its exactness on very wide nodes against a quick answer.
const (
	smallR2       = 1 << 19 // the work of a step that is always taken, which covers any three nodes of registers
	largeR2Budget = 1 << 29 // for all larger steps together, past which they give way to RN
)

// largeR2Work returns the work of R2 on x, or 0 if that is small.
func (s *Solver) largeR2Work(x core.ID, y, z *side) int64 {
	units := int64(s.core.Nodes[x].Options) * int64(s.options(y)*s.options(z))
	if units <= smallR2 {
		return 0
	}
	return units
}

func (s *Solver) affordsR2(x core.ID, y, z *side) bool {
	return s.largeR2Spent+s.largeR2Work(x, y, z) <= largeR2Budget
}

// isEvenLink reports whether x has only affinities to y and z, and can take any register of theirs for nothing.
func (s *Solver) isEvenLink(x core.ID, y, z *side) bool {
	n, nodes := &s.nodes[x], s.core.Nodes
	from, a, b := &nodes[x], &nodes[y.to], &nodes[z.to]
	return n.interferences == 0 && !y.dense && !z.dense && !from.Irregular &&
		n.colourable && n.cheapest == n.k &&
		a.Domain == from.Domain && b.Domain == from.Domain && (a.Allowed|b.Allowed)&^from.Allowed == 0 &&
		s.vector(x)[graph.Spill] >= y.weight+z.weight
}

// applyR2ToAffinities is R2 for an even link, and needs no table: x follows the heavier affinity, so the lighter one
// is left between its neighbours. It charges too little only where both of them spill, so the bound holds.
func (s *Solver) applyR2ToAffinities(x core.ID, y, z *side) {
	lighter := min(y.weight, z.weight)
	for _, end := range [2]*side{y, z} {
		costs := s.vector(end.to)
		costs[graph.Spill] = core.Sum(costs[graph.Spill], end.weight-lighter)
		s.normaliseVector(end.to)
		s.nodes[end.to].costEdges++
	}
	s.core.AddCostEdge(y.to, z.to, lighter, y.affinity, core.None)
	s.counts.R2++
	s.removeFolded(x, "R2")
}

// applyRM merges x into its leader (Buchwald, Zwinkau and Bersch). Each option of the leader leaves x only one, so the
// leader takes over the costs and the edges of x.
func (s *Solver) applyRM(x core.ID) {
	c, leader := &s.core, s.nodes[x].leader
	y := c.CostEdges[leader].To
	s.follow(x, y, leader)
	for _, n := range c.InterferencesOf(x) {
		if !s.nodes[n.To].removed {
			edge := side{to: n.To}
			edge.addInterference(n.Relation)
			s.handOver(x, y, &edge)
		}
	}
	for e := c.Nodes[x].FirstEdge; e != core.None; e = c.CostEdges[e].Next {
		if s.inGraph(e) {
			edge := side{to: c.CostEdges[e].To}
			edge.addCostEdge(e, &c.CostEdges[e])
			s.handOver(x, y, &edge)
		}
	}
	s.normaliseVector(y)
	s.counts.RM++
	s.removeFolded(x, "RM")
}

// follow finds the option of x that goes with each of y's, and makes y pay for it.
func (s *Solver) follow(x, y core.ID, leader core.EdgeID) {
	s.vector(y)
	own, theirs := s.vector(x), s.vector(y)
	s.follows = mem.Sized(s.follows, len(theirs))
	for j := range theirs {
		s.costs = append(s.costs[:0], own...)
		s.core.Charge(s.costs, leader, graph.Option(j))
		s.follows[j] = core.Cheapest(s.costs)
		theirs[j] = core.Sum(theirs[j], own[s.follows[j]])
	}
}

// handOver moves one edge of x to y. An edge to y itself becomes part of y's vector.
func (s *Solver) handOver(x, y core.ID, edge *side) {
	if !s.meter.Running() {
		return
	}
	cols := s.options(edge)
	s.table = mem.Sized(s.table, len(s.follows)*cols)
	for l := range cols {
		s.costs = mem.Zeroed(s.costs, int(s.core.Nodes[x].Options))
		s.charge(s.costs, edge, graph.Option(l))
		for j, o := range s.follows {
			s.table[j*cols+l] = s.costs[o]
		}
	}
	if edge.to != y {
		s.addTable(y, edge.to, s.table)
		return
	}
	costs := s.vector(y)
	for j := range costs {
		costs[j] = core.Sum(costs[j], s.table[j*cols+j])
	}
}

// applyRN removes x without folding its edges into its neighbours, and so may lose the optimum. The decision is late
// (Hames and Scholz): x will take what is best once its neighbours have chosen.
func (s *Solver) applyRN(x core.ID) {
	s.nodes[x].late = true
	if s.nodes[x].colourable {
		s.counts.RN++
		s.remove(x, "RN")
	} else {
		s.counts.Spill++
		s.remove(x, "spill")
	}
}

func (s *Solver) removeFolded(x core.ID, rule string) {
	s.nodes[x].folded = true
	s.remove(x, rule)
}
