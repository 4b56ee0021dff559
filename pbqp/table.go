package pbqp

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
)

// maxTieScan bounds the search for an edge to add to. Missing it only leaves two edges side by side.
const maxTieScan = 256

// addTable adds a table, with a row for each option of y, to the edge between y and z.
func (s *Solver) addTable(y, z core.ID, table []graph.Cost) {
	c := &s.core
	rows, cols := int(c.Nodes[y].Options), int(c.Nodes[z].Options)
	if slices.Max(table) == 0 {
		s.counts.Normalised++
		return
	}
	if old := s.tieBetween(z, y); old != core.None {
		for j := range rows {
			c.Charge(table[j*cols:][:cols], old, graph.Option(j))
		}
		s.dropTie(old)
	}
	start := len(c.Cells)
	c.Cells = append(c.Cells, table...)
	s.nodes[y].ties++
	s.nodes[z].ties++
	s.normalise(c.AddTie(y, z, 1, 0, int32(start)))
}

// tieBetween returns the end at x of a tie to y, or None.
func (s *Solver) tieBetween(x, y core.ID) core.TieID {
	c := &s.core
	t, u := c.Nodes[x].Ties, c.Nodes[y].Ties
	for range maxTieScan {
		switch {
		case t == core.None || u == core.None:
			return core.None
		case c.Ties[t].To == y && c.Ties[t].Live():
			return t
		case c.Ties[u].To == x && c.Ties[u].Live():
			return u.Reverse()
		}
		t, u = c.Ties[t].Next, c.Ties[u].Next
	}
	return core.None
}

func (s *Solver) dropTie(t core.TieID) {
	for _, end := range [2]core.TieID{t, t.Reverse()} {
		tie := &s.core.Ties[end]
		tie.Weight, tie.Cells, tie.Relation = 0, core.None, 0
		s.nodes[tie.To].ties--
	}
}

// normaliseTie gives a dense tie of the graph a table of its own, and normalises that.
func (s *Solver) normaliseTie(t core.TieID) {
	c := &s.core
	tie, back := &c.Ties[t], &c.Ties[t.Reverse()]
	start, size := len(c.Cells), int(c.Nodes[tie.To].Options)*int(c.Nodes[back.To].Options)
	mem.Extend(&c.Cells, size)
	for i, cell := range c.Cells[tie.Cells:][:size] {
		c.Cells[start+i] = cell.Times(tie.Weight)
	}
	tie.Cells, tie.Weight, back.Cells, back.Weight = int32(start), 1, int32(start), 1
	s.normalise(t)
}

// normalise moves the least cost of each row and each column of the newest table into the vectors at its ends. It
// drops the edge if nothing is left, and offers an end to RM if the other settles it.
func (s *Solver) normalise(t core.TieID) {
	c := &s.core
	y, z, start := c.Ties[t.Reverse()].To, c.Ties[t].To, c.Ties[t].Cells
	s.vector(z)
	ys, zs, table := s.vector(y), s.vector(z), c.Cells[start:]
	s.meter.Spend(6 * len(table))
	_, zFollows := extractMinima(table, ys, zs, len(zs), 1)
	empty, yFollows := extractMinima(table, zs, ys, 1, len(zs))
	switch {
	case empty:
		s.counts.Normalised++
		s.dropTie(t)
		c.Cells = c.Cells[:start]
	case zFollows:
		s.nodes[z].leader = t.Reverse()
	case yFollows:
		s.nodes[y].leader = t
	}
	for _, x := range [2]core.ID{y, z} {
		s.settle(x)
		s.classify(x)
	}
}

// extractMinima moves the least cost of each line of a table into mine, leaving out forbidden options. It reports
// whether only zeros are left, and whether each line has at most one finite cell.
func extractMinima(table, mine, theirs []graph.Cost, line, step int) (empty, settles bool) {
	empty, settles = true, true
	for i := range mine {
		if mine[i] >= graph.Inf {
			continue
		}
		least, most, finite := graph.Inf, graph.Cost(0), 0
		for j := range theirs {
			if cell := table[i*line+j*step]; theirs[j] < graph.Inf {
				least, most = min(least, cell), max(most, cell)
				if cell < graph.Inf {
					finite++
				}
			}
		}
		empty, settles = empty && most <= least, settles && finite <= 1
		mine[i] = core.Sum(mine[i], least)
		for j := 0; least > 0 && j < len(theirs); j++ {
			if cell := &table[i*line+j*step]; *cell < graph.Inf {
				*cell = max(*cell-least, 0)
			}
		}
	}
	return empty, settles
}

// merge is RM (Buchwald, Zwinkau and Bersch): each option of a neighbour leaves x only one, so that neighbour takes
// over the costs and the edges of x.
func (s *Solver) merge(x core.ID) bool {
	c, leader := &s.core, s.nodes[x].leader
	s.nodes[x].leader = core.None
	if !s.inGraph(leader) {
		return false
	}
	y := c.Ties[leader].To
	s.follow(x, y, leader)
	for _, a := range c.ArcsOf(x) {
		if !s.nodes[a.To].removed {
			s.handOver(x, y, &side{to: a.To, arcs: [2]graph.RelationID{a.Relation}, numArcs: 1})
		}
	}
	for t := c.Nodes[x].Ties; t != core.None; t = c.Ties[t].Next {
		if s.inGraph(t) {
			s.handOver(x, y, &side{to: c.Ties[t].To, ties: [4]core.TieID{t}, numTies: 1})
		}
	}
	s.settle(y)
	s.remove(x, "RM", &s.counts.RM)
	return true
}

// follow finds the option of x that goes with each of y's, and makes y pay for it.
func (s *Solver) follow(x, y core.ID, leader core.TieID) {
	s.vector(y)
	own, theirs := s.vector(x), s.vector(y)
	s.follows = mem.Sized(s.follows, len(theirs))
	for j := range theirs {
		s.costs = append(s.costs[:0], own...)
		s.core.Charge(s.costs, leader, graph.Option(j))
		o := core.Cheapest(s.costs)
		s.follows[j], theirs[j] = o, core.Sum(theirs[j], own[o])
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
