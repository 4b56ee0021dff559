package shrinkwrap

import (
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/mincut"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
)

// A point is the top of a block, or its bottom: the time of its last instruction.
type point int32

func top(b ir.Block) point    { return point(2 * b) }
func bottom(b ir.Block) point { return point(2*b + 1) }

// A side is where the caller's value of a register is at a point.
type side uint8

const (
	undecided side = iota
	inRegister
	inSlot
)

// A stretch is the code between two points: a block up to its last instruction, or an edge. It can begin with a save
// and end with a restore.
type stretch struct {
	from, to point
	edge     ir.Edge // or noEdge
	sealed   bool    // it can have no edits
	written  bool    // it overwrites the register at hand
	weight   machine.Cost
	jump     machine.Cost // what its first edit costs on top of its own price
}

const noEdge ir.Edge = -1

func (s *stretch) block() ir.Block { return ir.Block(s.from / 2) }

// A region is the points at which the caller's value of one register is in its slot.
type region struct {
	fn    *ssa.Func
	meter *work.Meter

	stretches []stretch
	aborts    []bool // by block: each path from it soon ends in an exit that does not return
	returns   []bool // by block: some path from it returns
	pending   []ir.Block
	required  []side // by point, for every register
	sides     []side // by point, for the register at hand
	net       mincut.Network[point]

	// prologue is the price of leaving a register to the host. No dearer cut is taken, so it also stands for infinity.
	prologue machine.Cost
}

// survey lists the stretches of fn, and what its entry, exits and unwinders require.
func (r *region) survey(fn *ssa.Func, meter *work.Meter) {
	r.fn, r.meter = fn, meter
	f, graph, prices := fn.Source, &fn.CFG, &fn.Machine.Prices
	r.prologue = (graph.Blocks[0].Weight - graph.SizeWeight) * (prices.Store + prices.Load)
	r.stretches = r.stretches[:0]
	r.aborts, r.required = mem.Zeroed(r.aborts, f.NumBlocks()), mem.Zeroed(r.required, 2*f.NumBlocks())
	for _, block := range slices.Backward(graph.Blocks) {
		r.aborts[block.Source] = r.leadsOnlyToAborts(block.Source)
	}
	r.required[top(0)] = inRegister
	for _, block := range graph.Blocks {
		if !r.aborts[block.Source] {
			r.addStretches(block.Source)
		}
	}
	if f.ReportsAnyLive() {
		r.requireSlotsWithoutReturn()
	}
	meter.Tick(len(r.stretches))
}

// leadsOnlyToAborts is false for a loop and for a block that throws, where an unwinder may need the saves.
func (r *region) leadsOnlyToAborts(b ir.Block) bool {
	f := r.fn.Source
	first, end := f.Edges(b)
	for e := first; e < end; e++ {
		if _, to := f.Ends(e); !r.aborts[to] || f.IsUnsplittable(e) {
			return false
		}
	}
	return first < end || f.IsNoReturn(lastInst(f, b))
}

func (r *region) addStretches(b ir.Block) {
	f := r.fn.Source
	r.stretches = append(r.stretches, stretch{
		from: top(b), to: bottom(b), edge: noEdge, weight: r.weight(b), sealed: saveSite(f, b) > lastInst(f, b),
	})
	first, end := f.Edges(b)
	if first == end {
		r.required[bottom(b)] = inRegister
	}
	for e := first; e < end; e++ {
		_, to := f.Ends(e)
		if f.IsUnsplittable(e) {
			r.required[bottom(b)], r.required[top(to)] = inSlot, inSlot
		}
		if r.aborts[to] {
			continue
		}
		site := f.Site(e)
		s := stretch{from: bottom(b), to: top(to), edge: e, weight: min(r.weight(b), r.weight(to))}
		s.sealed = f.IsSealed(e) || site == ir.NoSite
		if site == ir.NewBlock {
			s.jump = r.fn.Machine.Prices.Jump
		}
		r.stretches = append(r.stretches, s)
	}
}

// requireSlotsWithoutReturn keeps the caller's values safe from the host in blocks that never return. Nothing there
// reads them, so [ir.Allocation.LiveAcross] would offer their registers.
func (r *region) requireSlotsWithoutReturn() {
	f, graph := r.fn.Source, &r.fn.CFG
	r.returns, r.pending = mem.Zeroed(r.returns, f.NumBlocks()), r.pending[:0]
	reach := func(b ir.Block) {
		if !r.returns[b] {
			r.returns[b], r.pending = true, append(r.pending, b)
		}
	}
	for _, block := range graph.Blocks {
		if r.required[bottom(block.Source)] == inRegister {
			reach(block.Source)
		}
	}
	for len(r.pending) > 0 {
		for _, edge := range graph.In(graph.IDs[mem.Pop(&r.pending)]) {
			from, _ := f.Ends(edge.Source)
			reach(from)
		}
	}
	for _, block := range graph.Blocks {
		if b := block.Source; !r.returns[b] && !r.aborts[b] {
			r.required[bottom(b)] = inSlot
		}
	}
}

func (r *region) weight(b ir.Block) machine.Cost { return r.fn.CFG.Blocks[r.fn.CFG.IDs[b]].Weight }

// saveSite returns the instruction that the saves of b go before. Nothing may precede the function's first.
func saveSite(f *ir.Func, b ir.Block) ir.Inst {
	first, _ := f.Insts(b)
	if b == 0 {
		return first + 1
	}
	return first
}

func lastInst(f *ir.Func, b ir.Block) ir.Inst {
	_, end := f.Insts(b)
	return end - 1
}

// start begins the region of another register.
func (r *region) start() {
	r.sides = append(r.sides[:0], r.required...)
	r.net.Reset(len(r.sides))
}

// include puts p in the region, and reports whether it can be.
func (r *region) include(p point) bool {
	r.sides[p] = inSlot
	return r.required[p] != inRegister
}

// cutBudget is the work that a cut may take for each stretch. Higher finds the cheapest in more tangled functions.
const cutBudget = 16

// cut decides the remaining points so that saves and restores cost the least, and returns that cost.
func (r *region) cut() (cost machine.Cost) {
	for i := range r.stretches {
		s := &r.stretches[i]
		if r.sides[s.from] == inSlot && r.sides[s.to] == inSlot {
			continue
		}
		save, restore := r.prices(s)
		if s.written {
			r.chargeOutside(s.from, save)
			r.chargeOutside(s.to, restore)
		} else {
			r.chargeEntering(s.from, s.to, save)
			r.chargeEntering(s.to, s.from, restore)
		}
	}
	r.meter.Tick(len(r.stretches) + r.net.Solve(cutBudget*len(r.stretches)))
	for v := range r.net.Len() {
		if r.net.SinkSide(v) {
			r.sides[r.net.Key(v)] = inSlot
		}
	}
	for i := range r.stretches {
		s := &r.stretches[i]
		if saves, restores := r.edits(s); saves || restores {
			save, restore := r.prices(s)
			cost += machine.Cost(mem.Bit(saves))*save + machine.Cost(mem.Bit(restores))*restore
		}
	}
	return cost
}

func (r *region) prices(s *stretch) (save, restore machine.Cost) {
	if s.sealed {
		return r.prologue, r.prologue
	}
	prices := &r.fn.Machine.Prices
	return min(s.weight*(prices.Store+s.jump), r.prologue), min(s.weight*(prices.Load+s.jump), r.prologue)
}

// chargeOutside charges cost if p is left out of the region, which is the sink's side of the network.
func (r *region) chargeOutside(p point, cost machine.Cost) {
	if r.sides[p] == undecided {
		r.net.AddDemand(r.net.Node(p), cost)
	}
}

// chargeEntering charges cost if the first point is outside the region and the second inside.
func (r *region) chargeEntering(outside, inside point, cost machine.Cost) {
	switch {
	case r.sides[outside] == inSlot || r.sides[inside] == inRegister:
	case r.sides[inside] == inSlot:
		r.chargeOutside(outside, cost)
	case r.sides[outside] == inRegister:
		r.net.AddSupply(r.net.Node(inside), cost)
	default:
		r.net.AddArc(r.net.Node(outside), r.net.Node(inside), cost)
	}
}

// edits reports what s needs, once the region is cut.
func (r *region) edits(s *stretch) (saves, restores bool) {
	before, after := r.sides[s.from] == inSlot, r.sides[s.to] == inSlot
	during := before || after || s.written
	return during && !before, during && !after
}
