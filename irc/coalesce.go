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
	x, y := s.alias[s.core.Ties[t+1].To], s.alias[s.core.Ties[t].To]
	a, b := &s.nodes[x], &s.nodes[y]
	if x == y || a.allowed&b.allowed == 0 || s.allowance <= 0 {
		s.retire(t, x, y)
		return
	}
	if a.degree+b.degree > maxTestDegree {
		s.wait(t, x, y)
		return
	}
	ofX := s.adjacent(x)
	if b.stamp == s.stamp { // constrained: the two interfere
		s.retire(t, x, y)
		return
	}
	ofY := s.adjacent(y)
	s.allowance -= int64(len(ofX) + len(ofY) + 1)
	if !s.conservative(a, b, ofX, ofY) {
		s.wait(t, x, y)
		return
	}
	if a.size < b.size {
		x, y, ofX, ofY = y, x, ofY, ofX
	}
	s.trace("coalesce", y)
	s.combine(x, y, ofX, ofY)
	s.retire(t, x, x)
}

// conservative reports whether a and b can merge without making the graph harder to colour. It leaves a new stamp on
// the neighbours that they share, and the one before it on those of b alone.
func (s *Solver) conservative(a, b *node, ofA, ofB []core.Arc) bool {
	var onlyA, onlyB, shared int32 // the registers that significant neighbours can block
	besideB := s.stamp
	s.stamp++
	for _, arc := range ofA {
		t, worst := &s.nodes[arc.To], s.core.Relations[arc.Relation].Worst()
		if t.stamp == besideB {
			t.stamp = s.stamp
			if t.degree-s.core.Relations[arc.Relation.Reverse()].Worst() >= t.k {
				shared += worst
			}
		} else if t.significant() {
			onlyA += worst
		}
	}
	for _, arc := range ofB {
		if t := &s.nodes[arc.To]; t.stamp == besideB && t.significant() {
			onlyB += s.core.Relations[arc.Relation].Worst()
		}
	}
	both := a.allowed & b.allowed
	briggs := int(onlyA+onlyB+shared) < both.Len()
	george := onlyA == 0 && both == b.allowed || onlyB == 0 && both == a.allowed
	return briggs || george
}

// combine merges y into x, straight after conservative.
func (s *Solver) combine(x, y core.ID, ofX, ofY []core.Arc) {
	a, b, c := &s.nodes[x], &s.nodes[y], &s.core
	a.start = int32(len(s.arcs))
	s.arcs = append(s.arcs, ofX...)
	for _, arc := range ofY {
		if t := &s.nodes[arc.To]; t.stamp != s.stamp {
			s.arcs = append(s.arcs, arc)
			a.degree += c.Relations[arc.Relation].Worst()
		} else if t.degree -= c.Relations[arc.Relation.Reverse()].Worst(); t.list == spillList && !t.significant() {
			s.relieve(arc.To)
		}
	}
	a.end = int32(len(s.arcs))
	for m := y; s.alias[m] != x; m = s.nodes[m].member {
		s.alias[m] = x
	}
	a.allowed &= b.allowed
	a.k, a.moves, a.weight = int32(a.allowed.Len()), a.moves+b.moves, core.Sum(a.weight, b.weight)
	a.prefers = a.prefers || b.prefers
	a.member, b.member = b.member, a.member
	a.size, b.list = a.size+b.size, coalesced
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
