package irc

import "github.com/regalloc/regalloc/internal/core"

// maxTestDegree keeps a node with thousands of neighbours from being scanned for each of its moves. They wait until
// its degree has fallen.
const maxTestDegree = 256

// tryMove coalesces move t, gives it up, or makes it wait.
func (s *Solver) tryMove(t core.TieID) {
	if s.moves[t].state == moveDone {
		return
	}
	s.spend(4)
	x, y := s.alias[s.core.Ties[t+1].To], s.alias[s.core.Ties[t].To]
	if s.nodes[x].size < s.nodes[y].size {
		x, y = y, x
	}
	a, b := &s.nodes[x], &s.nodes[y]
	if x == y || a.allowed&b.allowed == 0 || s.allowance <= 0 {
		s.retire(t, x, y)
		return
	}
	if s.degree(x)+s.degree(y) > maxTestDegree {
		s.wait(t, x, y)
		return
	}
	ofX := s.markNeighbours(a)
	switch {
	case s.marks[y].stamp == s.stamp: // constrained: the two interfere
		s.retire(t, x, y)
	case s.conservative(a, b, ofX):
		s.trace("coalesce", y)
		s.combine(x, y)
		s.retire(t, x, x)
	default:
		s.wait(t, x, y)
	}
}

// one is 1 if b holds, and 0 if not. The scans below multiply by it, since a branch on each arc would be a guess.
func one(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// markNeighbours gives the neighbours of n a new stamp, and returns the registers that the significant ones can block.
// It leaves n one arc for each, so that an arc to a node that has gone is passed over only once.
func (s *Solver) markNeighbours(n *node) (significant int32) {
	s.stamp += 3
	arcs, marks, alias, all, stamp := s.arcs[n.start:n.end], s.marks, s.alias, s.core.Relations, s.stamp
	s.spend(len(arcs))
	kept := int32(0)
	for _, a := range arcs {
		a.To = alias[a.To]
		t := &marks[a.To]
		fresh := one(t.stamp < stamp)
		arcs[kept], t.stamp = a, max(t.stamp, stamp)
		kept += fresh
		significant += -(fresh & one(t.slack <= 0)) & all[a.Relation].Worst()
	}
	n.end = n.start + kept
	return significant
}

// conservative reports whether a and b can merge without making the graph harder to colour. It follows markNeighbours
// of a, whose stamp it raises by one on the neighbours of b alone, and by two on those of both.
func (s *Solver) conservative(a, b *node, onlyA int32) bool {
	arcs, marks, alias, all, stamp := s.arcs[b.start:b.end], s.marks, s.alias, s.core.Relations, s.stamp
	s.spend(len(arcs))
	var kept, onlyB, shared int32
	for _, arc := range arcs {
		arc.To = alias[arc.To]
		t := &marks[arc.To]
		alone, both, significant := one(t.stamp < stamp), one(t.stamp == stamp), one(t.slack <= 0)
		arcs[kept], t.stamp = arc, max(t.stamp, stamp+1+int64(both))
		kept += alone | both
		worst := all[arc.Relation].Worst()
		onlyA -= -(both & significant) & worst
		onlyB += -(alone & significant) & worst
		shared += -(both & one(t.slack+all[arc.Relation.Reverse()].Worst() <= 0)) & worst
	}
	b.end = b.start + kept
	allowed := a.allowed & b.allowed
	briggs := int(onlyA+onlyB+shared) < allowed.Len()
	george := onlyA == 0 && allowed == b.allowed || onlyB == 0 && allowed == a.allowed
	return briggs || george
}

func (s *Solver) spend(work int) {
	s.meter.Spend(work)
	s.allowance -= int64(work)
}

// combine merges y into x, straight after conservative.
func (s *Solver) combine(x, y core.ID) {
	a, b, all := &s.nodes[x], &s.nodes[y], s.core.Relations
	if int(a.end) != len(s.arcs) {
		start := int32(len(s.arcs))
		s.arcs, a.start = append(s.arcs, s.arcs[a.start:a.end]...), start
	}
	degree := s.degree(x)
	for _, arc := range s.arcs[b.start:b.end] {
		if s.marks[arc.To].stamp == s.stamp+2 {
			s.lowerDegree(arc.To, all[arc.Relation.Reverse()].Worst())
		} else {
			s.arcs, degree = append(s.arcs, arc), degree+all[arc.Relation].Worst()
		}
	}
	for m := y; s.alias[m] != x; m = s.nodes[m].member {
		s.alias[m] = x
	}
	a.end, a.allowed = int32(len(s.arcs)), a.allowed&b.allowed
	a.moves, a.weight, a.prefers = a.moves+b.moves, core.Sum(a.weight, b.weight), a.prefers || b.prefers
	a.member, b.member = b.member, a.member
	a.size, b.list, s.marks[x].slack = a.size+b.size, coalesced, int32(a.allowed.Len())-degree
	s.left--
	s.enableMoves(y)
}

// retire ends move t, whose ends now belong to x and y.
func (s *Solver) retire(t core.TieID, x, y core.ID) {
	s.moves[t].state = moveDone
	s.nodes[x].moves--
	s.nodes[y].moves--
	s.classify(x)
	s.classify(y)
}

// wait puts move t aside until one of its ends stops being significant or is merged.
func (s *Solver) wait(t core.TieID, x, y core.ID) {
	s.moves[t].state = moveActive
	for i, end := range [2]core.ID{x, y} {
		if m := &s.moves[int(t)+i]; !m.listed {
			m.listed, m.next, s.nodes[end].waiting = true, s.nodes[end].waiting, t+core.TieID(i)
		}
	}
}

// enableMoves returns the waiting moves of x to the worklist.
func (s *Solver) enableMoves(x core.ID) {
	for end := s.nodes[x].waiting; end != core.None; end = s.moves[end].next {
		s.moves[end].listed = false
		if t := end &^ 1; s.moves[t].state == moveActive {
			s.moves[t].state = moveReady
			s.coalesce.Push(t, s.core.Ties[t].Weight)
		}
	}
	s.nodes[x].waiting = core.None
}
