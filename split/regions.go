package split

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/mincut"
	"github.com/regalloc/regalloc/target"
)

// With shrink-wrapping, a register costs a save on each way into the blocks that use it, and a restore on each way out.
// So it is opened only in a region, found by a minimum cut: the blocks that are short of it, unless all their spills
// would cost less than the saves that they bring, and any others that make the boundary cheaper. The search then weighs
// the register at the price of that boundary, and no value outside the region can drag a save onto its path.
//
// Fewer blocks are short of each further register, so its region lies within that of the one before:
//
//	entry, and an early return     none is open
//	  a branch with a call         rbx
//	    a loop of calls            rbx r12 r13
//
// This only steers the plan. The saves and restores are placed once the allocation is finished.

// regionBudget is the work that finding a region may take for each edge. Higher is exact in more tangled functions.
const regionBudget = 8

// findRegions sets the depth of each block, and the price of each number of registers. It drops from the search those
// that no block pays for.
func (s *Splitter) findRegions(q *savedSearch, bank machine.BankID) {
	graph, net, prologue := &s.fn.CFG, &s.saved.net, s.savePrice()
	s.findWants(bank)
	q.depth = mem.Zeroed(q.depth, len(graph.Blocks))
	for n := 1; n <= len(q.closed); n++ {
		s.buildNetwork(q, n)
		s.meter.Tick(len(graph.Edges) + net.Solve(regionBudget*len(graph.Edges)))
		for v := range net.Len() {
			if net.SinkSide(v) {
				q.depth[net.Key(v)]++
			}
		}
		if !slices.Contains(q.depth, uint8(n)) {
			q.closed, q.units, q.saves = q.closed[:n-1], q.units[:n], q.saves[:n]
			return
		}
		price := s.boundaryPrice(q, n)
		if price >= prologue {
			price = prologue
			q.fillRegion(n)
		}
		q.saves[n] = q.saves[n-1] + price
	}
}

// A want is what a block would make of more registers in one bank.
type want struct {
	needed, useful int32        // the units that it is short of: for single instructions, and for all of its values
	worth          machine.Cost // of keeping in registers all the values that meet its peaks
}

func (s *Splitter) findWants(bank machine.BankID) {
	wants := mem.Zeroed(s.saved.wants, len(s.fn.CFG.Blocks))
	for _, peak := range s.ranges.Peaks[bank][1:] {
		w := &wants[peak.Block]
		w.needed, w.useful = max(w.needed, -int32(peak.Room)), max(w.useful, peak.Live-int32(peak.Room))
	}
	enough := float32(s.savePrice()) // to open a register everywhere
	for id := range s.ranges.Segments {
		if segment := &s.ranges.Segments[id]; segment.Bank == bank && segment.Lo < segment.Hi {
			store := min(s.plan.defWeights[segment.Web], s.fn.CFG.Blocks[segment.Block].Weight) * s.fn.Machine.Prices.Store
			wants[segment.Block].worth += machine.Cost(min(s.next.Saving[id], enough)) + store
		}
	}
	s.saved.wants = wants
	s.meter.Tick(len(s.ranges.Segments))
}

// mayHave reports whether b can be in the region of the nth register.
func (q *savedSearch) mayHave(b cfg.BlockID, n int) bool { return int(q.depth[b]) >= n-1 }

// fillRegion opens the nth register wherever it can be.
func (q *savedSearch) fillRegion(n int) {
	for b := range cfg.BlockID(len(q.depth)) {
		if q.mayHave(b, n) {
			q.depth[b] = uint8(n)
		}
	}
}

// buildNetwork charges for each way into and out of the region of the nth register, which is the sink's side.
func (s *Splitter) buildNetwork(q *savedSearch, n int) {
	net, graph, prices := &s.saved.net, &s.fn.CFG, &s.fn.Machine.Prices
	net.Reset(len(graph.Blocks))
	for b := range cfg.BlockID(len(graph.Blocks)) {
		if !q.mayHave(b, n) {
			continue
		}
		net.AddSupply(net.Node(b), s.entryAndExitPrice(b))
		switch want := &s.saved.wants[b]; {
		case want.needed > q.units[n-1]:
			net.AddDemand(net.Node(b), mincut.Unbounded)
		case want.useful > q.units[n-1]:
			net.AddDemand(net.Node(b), want.worth)
		}
	}
	for _, e := range graph.Taken() {
		from, to := graph.Edges[e].From, graph.Edges[e].To
		save, restore := s.fn.EdgeCost(e, prices.Store), s.fn.EdgeCost(e, prices.Load)
		switch {
		case q.mayHave(from, n) && q.mayHave(to, n):
			net.AddArc(net.Node(from), net.Node(to), save)
			net.AddArc(net.Node(to), net.Node(from), restore)
		case q.mayHave(from, n):
			net.AddSupply(net.Node(from), restore)
		case q.mayHave(to, n):
			net.AddSupply(net.Node(to), save)
		}
	}
}

// entryAndExitPrice returns what a region pays for b if that begins the function, or returns from it.
func (s *Splitter) entryAndExitPrice(b cfg.BlockID) (price machine.Cost) {
	f, block, prices := s.fn.Source, &s.fn.CFG.Blocks[b], &s.fn.Machine.Prices
	if b == 0 {
		price = prices.Store
	}
	if first, end := f.Edges(block.Source); first == end && !f.IsNoReturn(s.fn.LastInst(b)) {
		price += prices.Load
	}
	return block.Weight * price
}

// boundaryPrice returns the cost of the saves and restores of the nth register's region.
func (s *Splitter) boundaryPrice(q *savedSearch, n int) (price machine.Cost) {
	graph, prices := &s.fn.CFG, &s.fn.Machine.Prices
	for b := range cfg.BlockID(len(graph.Blocks)) {
		if int(q.depth[b]) >= n {
			price += s.entryAndExitPrice(b)
		}
	}
	for _, e := range graph.Taken() {
		switch from, to := int(q.depth[graph.Edges[e].From]) >= n, int(q.depth[graph.Edges[e].To]) >= n; {
		case to && !from:
			price += s.fn.EdgeCost(e, prices.Store)
		case from && !to:
			price += s.fn.EdgeCost(e, prices.Load)
		}
	}
	return price
}

// closeOutsideRegions lists for each block the opened registers whose regions it is not in.
func (s *Splitter) closeOutsideRegions() {
	s.plan.closed = mem.Zeroed(s.plan.closed, len(s.fn.CFG.Blocks))
	for bank := range s.saved.searches {
		q := &s.saved.searches[bank]
		for b, depth := range q.depth {
			s.plan.closed[b] = s.plan.closed[b].Union(target.SetOf(q.closed[min(int(depth), q.best):q.best]...))
		}
	}
}
