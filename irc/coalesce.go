package irc

import "github.com/regalloc/regalloc/internal/core"

// maxTestDegree keeps a node with thousands of neighbours from being scanned for each of its moves. They wait until
// its degree has fallen.
const maxTestDegree = 256

// moveWork is the work of trying a move, beside that of scanning its ends' neighbours.
const moveWork = 4

// tryMove coalesces move e, gives it up, or makes it wait.
func (s *Solver) tryMove(e core.EdgeID) {
	if s.moves[e].state == moveDone {
		return
	}
	s.spend(moveWork)
	x, y := s.alias[s.core.From(e)], s.alias[s.core.CostEdges[e].To]
	if s.nodes[x].size < s.nodes[y].size {
		x, y = y, x
	}
	a, b := &s.nodes[x], &s.nodes[y]
	if x == y || a.allowed&b.allowed == 0 || s.allowance <= 0 {
		s.retire(e, x, y)
		return
	}
	if s.degree(x)+s.degree(y) > maxTestDegree {
		s.wait(e, x, y)
		return
	}
	ofX := s.markNeighbours(a)
	if s.marks[y].stamp == s.stamp+ofFirst { // the move is constrained: its ends interfere
		s.retire(e, x, y)
		return
	}
	if significant := s.compareNeighbours(b, ofX); briggs(a, b, significant) || george(a, b, significant) {
		s.trace("coalesce", y)
		s.combine(x, y)
		s.retire(e, x, x)
	} else {
		s.wait(e, x, y)
	}
}

// A pressure counts the registers that the significant neighbours of a move's two ends can block.
type pressure struct {
	onlyFirst, onlySecond int32
	both                  int32 // of those that would still be significant after the merge
}

// briggs reports whether the merged node would be colourable once its insignificant neighbours are simplified.
func briggs(a, b *node, significant pressure) bool {
	return int(significant.onlyFirst+significant.onlySecond+significant.both) < (a.allowed & b.allowed).Len()
}

// george reports whether one end brings the other no new significant neighbour, and takes no register from it.
func george(a, b *node, significant pressure) bool {
	allowed := a.allowed & b.allowed
	return significant.onlyFirst == 0 && allowed == b.allowed || significant.onlySecond == 0 && allowed == a.allowed
}

// A scan marks the nodes that it meets with Solver.stamp plus one of these. Any lower stamp is from an earlier scan.
const (
	ofFirst = iota
	ofSecond
	ofBoth
	stampsPerScan
)

// markNeighbours starts a scan with the neighbours of n, and returns the registers that the significant ones can
// block. It leaves n one edge for each, so that an edge to a node that has gone is passed over only once.
func (s *Solver) markNeighbours(n *node) (significant int32) {
	s.stamp += stampsPerScan
	neighbours := s.adjacent[n.start:n.end]
	s.spend(len(neighbours))
	kept := neighbours[:0]
	for _, neighbour := range neighbours {
		neighbour.To = s.alias[neighbour.To]
		m := &s.marks[neighbour.To]
		if m.stamp >= s.stamp {
			continue
		}
		m.stamp = s.stamp + ofFirst
		kept = append(kept, neighbour)
		if m.significant() {
			significant += s.core.Relations[neighbour.Relation].Worst()
		}
	}
	n.end = n.start + int32(len(kept))
	return significant
}

// compareNeighbours goes on with the scan that markNeighbours began, and which found ofFirstEnd, at the other end n.
func (s *Solver) compareNeighbours(n *node, ofFirstEnd int32) pressure {
	significant := pressure{onlyFirst: ofFirstEnd}
	neighbours, all := s.adjacent[n.start:n.end], s.core.Relations
	s.spend(len(neighbours))
	kept := neighbours[:0]
	for _, neighbour := range neighbours {
		neighbour.To = s.alias[neighbour.To]
		m := &s.marks[neighbour.To]
		if m.stamp > s.stamp+ofFirst {
			continue
		}
		kept = append(kept, neighbour)
		blocks := all[neighbour.Relation].Worst()
		if m.stamp < s.stamp {
			m.stamp = s.stamp + ofSecond
			if m.significant() {
				significant.onlySecond += blocks
			}
			continue
		}
		m.stamp = s.stamp + ofBoth
		if m.significant() {
			significant.onlyFirst -= blocks
		}
		if m.slack+all[neighbour.Relation.Reverse()].Worst() <= 0 { // the merge takes one edge from it
			significant.both += blocks
		}
	}
	n.end = n.start + int32(len(kept))
	return significant
}

func (s *Solver) spend(units int) {
	s.meter.Spend(units)
	s.allowance -= int64(units)
}

// combine merges y into x, straight after the scan of their neighbours.
func (s *Solver) combine(x, y core.ID) {
	a, b := &s.nodes[x], &s.nodes[y]
	all := s.core.Relations
	if int(a.end) != len(s.adjacent) {
		start := int32(len(s.adjacent))
		s.adjacent = append(s.adjacent, s.adjacent[a.start:a.end]...)
		a.start = start
	}
	degree := s.degree(x)
	for _, n := range s.adjacent[b.start:b.end] {
		if s.marks[n.To].stamp == s.stamp+ofBoth {
			s.lowerDegree(n.To, all[n.Relation.Reverse()].Worst())
		} else {
			s.adjacent = append(s.adjacent, n)
			degree += all[n.Relation].Worst()
		}
	}
	a.end = int32(len(s.adjacent))
	for m := y; s.alias[m] != x; m = s.nodes[m].member {
		s.alias[m] = x
	}
	a.member, b.member = b.member, a.member
	a.size += b.size
	a.moves += b.moves
	a.allowed &= b.allowed
	a.weight = core.Sum(a.weight, b.weight)
	a.prefers = a.prefers || b.prefers
	s.marks[x].slack = int32(a.allowed.Len()) - degree
	b.list = coalesced
	s.left--
	s.enableMoves(y)
}

// retire ends move e, whose ends now belong to x and y.
func (s *Solver) retire(e core.EdgeID, x, y core.ID) {
	s.moves[e].state = moveDone
	s.nodes[x].moves--
	s.nodes[y].moves--
	s.classify(x)
	s.classify(y)
}

// wait puts move e aside until one of its ends stops being significant or is merged.
func (s *Solver) wait(e core.EdgeID, x, y core.ID) {
	s.moves[e].state = moveActive
	s.addWaiting(e, x)
	s.addWaiting(e.Reverse(), y)
}

func (s *Solver) addWaiting(end core.EdgeID, x core.ID) {
	if m := &s.moves[end]; !m.listed {
		m.listed = true
		m.next, s.nodes[x].waiting = s.nodes[x].waiting, end
	}
}

// enableMoves returns the waiting moves of x to the worklist.
func (s *Solver) enableMoves(x core.ID) {
	for end := s.nodes[x].waiting; end != core.None; end = s.moves[end].next {
		s.moves[end].listed = false
		if e := end &^ 1; s.moves[e].state == moveActive {
			s.moves[e].state = moveReady
			s.coalesce.Push(e, s.core.CostEdges[e].Weight)
		}
	}
	s.nodes[x].waiting = core.None
}
