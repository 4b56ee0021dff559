// Package resolve turns an assignment into the allocation that the host reads.
//
// It goes through the function once, following where each web is. Where the next place differs there is a copy, and
// the copies at one point make a parallel copy:
//
//	v in rbx, not in its slot
//	                                      at once:  rbx -> rdi, rbx -> slot of v
//	call v@rdi, and then v in memory
//
// Once all copies are known the slots are laid out, and each parallel copy becomes edits in an order that loses no
// value.
package resolve

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/internal/bundle"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/parallel"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/spill"
	"github.com/regalloc/regalloc/split"
	"github.com/regalloc/regalloc/target"
)

// A Resolver keeps its memory between functions.
type Resolver struct {
	out       *ir.Allocation
	fn        *ssa.Func
	ranges    *live.Ranges
	plan      *split.Plan
	places    *builder.Assignment
	atStart   []ir.Place // by entry segment: where its block wants it, if not where the edges leave it
	agreement *bundle.Agreement
	meter     *work.Meter

	bundles bundle.Finder
	walk    walk
	hoisted hoisting
	copies  []webCopy
	inBlock []parallelCopy // before instructions, in order
	onEdges []parallelCopy // in the order of the blocks that they leave
	inUse   []parallel.Holding
	padUsed []bool // by landing-pad slot: some sealed edge brings a value of another web

	frame        spill.Frame
	pinnedBytes  int // at the start of the frame, for operands that are pinned on the stack
	slotOperands []slotOperand
	slotRoots    []live.WebAt
	written      [target.MaxRegs]bool
	mover        parallel.Mover
	current      *parallelCopy
}

// A location is a register or a fixed place, or with ir.Nowhere the memory of the web.
type location struct {
	web   live.Web
	place ir.Place
}

type webCopy struct {
	from, to location
	class    target.Class // of what is moved: less than the source's, if a truncated value is stored
}

// A parallelCopy is a set of copies that happen at once, before an instruction or on an edge.
type parallelCopy struct {
	before ir.Inst     // or ir.NoInst
	edge   cfg.EdgeID  // if it is before no instruction
	block  cfg.BlockID // that it is in, or leaves
	copies ir.Span
	inUse  ir.Span // into Resolver.inUse: the registers in use after it, if it could need a spare one
}

type slotOperand struct {
	index int // among the host's operands
	web   live.Web
}

// Resolve needs an assignment and the plan that it came from, and makes out their allocation. Without shareSlots each
// web has a slot of its own. It fails if a computed edge would need an edit, or the frame would pass its limit.
func (r *Resolver) Resolve(out *ir.Allocation, fn *ssa.Func, ranges *live.Ranges, plan *split.Plan,
	places *builder.Assignment, shareSlots bool, meter *work.Meter,
) error {
	r.out, r.meter = out, meter
	r.fn, r.ranges = fn, ranges
	r.plan, r.places = plan, places
	r.reset()
	if fn.Source.HasComputedEdges() {
		if err := r.agree(); err != nil {
			return err
		}
	}
	for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
		r.walkBlock(b)
	}
	size := r.frame.Lay(fn, ranges, r.pinnedBytes, shareSlots)
	for _, o := range r.slotOperands {
		out.Places[o.index] = r.frame.Slot(o.web)
	}
	r.mover.Reset(fn.Machine, plan.Usable, size, r)
	r.addAllEdits()
	r.listRoots()
	slices.SortFunc(out.Constants, func(a, b ir.Constant) int { return a.Operand - b.Operand })
	for _, id := range ranges.Commuted {
		out.Commuted[fn.Insts[id].Source] = true
	}
	for b, id := range fn.CFG.IDs {
		out.Unreached[b] = id == cfg.Unreached
	}
	out.Frame, out.Saved = r.mover.Frame, fn.Machine.SavedBy(r.writtenRegisters())
	if out.Frame >= ir.MaxFrame {
		return fn.Source.Errorf(ir.NoBlock, ir.NoInst, "its spill area would take %d bytes or more", ir.MaxFrame)
	}
	return nil
}

func (r *Resolver) reset() {
	r.out.Reset(r.fn.Source)
	r.copies, r.inUse = mem.Emptied(r.copies, len(r.fn.Insts)/4), r.inUse[:0]
	r.inBlock, r.onEdges = r.inBlock[:0], r.onEdges[:0]
	r.slotOperands, r.slotRoots = r.slotOperands[:0], r.slotRoots[:0]
	r.pinnedBytes, r.atStart = 0, r.places.Entry
	r.walk.roots = r.ranges.Roots
	clear(r.written[:])
	r.frame.Reset(len(r.ranges.Webs.Info))
	r.walk.reset(len(r.ranges.Webs.Info), r.places.Cuts)
	r.findUsedPads()
}

func (r *Resolver) writtenRegisters() target.RegSet {
	written := r.fn.Written.Union(r.mover.Written)
	for reg, is := range r.written[:r.fn.Machine.NumRegs()] {
		if is {
			written.Add(target.Reg(reg))
		}
	}
	return written
}

// placeOf returns ir.Nowhere for a value that is yet to be made.
func (r *Resolver) placeOf(l location) ir.Place {
	if l.place != ir.Nowhere || r.isRemat(l.web) {
		return l.place
	}
	return r.frame.Slot(l.web)
}

func (r *Resolver) isRemat(w live.Web) bool { return r.ranges.Webs.Info[w].Flags&ssa.Remat != 0 }

// addAllEdits takes each block's edges straight after its instructions, so that the edits at any site are adjacent.
func (r *Resolver) addAllEdits() {
	out := r.out
	out.Edits = mem.Emptied(out.Edits, len(r.copies))
	inBlock, onEdges := r.inBlock, r.onEdges
	for len(inBlock)+len(onEdges) > 0 {
		if len(onEdges) == 0 || len(inBlock) > 0 && inBlock[0].block <= onEdges[0].block {
			start := r.addEdits(&inBlock[0])
			parallel.Attach(&out.Before[inBlock[0].before], start, len(out.Edits))
			inBlock = inBlock[1:]
		} else {
			start := r.addEdits(&onEdges[0])
			parallel.Attach(&out.OnEdge[r.fn.CFG.Edges[onEdges[0].edge].Source], start, len(out.Edits))
			onEdges = onEdges[1:]
		}
	}
}

// addEdits appends the edits of a parallel copy, and returns where they start.
func (r *Resolver) addEdits(p *parallelCopy) (start int) {
	r.current = p
	r.meter.Tick(8 * p.copies.Len())
	for _, c := range r.copies[p.copies.Start:p.copies.End] {
		web := &r.ranges.Webs.Info[c.from.web]
		name := r.fn.Values[web.Founder].Name
		r.mover.Add(parallel.Move{From: r.placeOf(c.from), To: r.placeOf(c.to), Class: c.class, Value: name})
	}
	start, r.out.Edits = len(r.out.Edits), r.mover.Order(r.out.Edits)
	return start
}

// AppendLive lists the registers that are in use after the parallel copy at hand.
func (r *Resolver) AppendLive(inUse []parallel.Holding) []parallel.Holding {
	return append(inUse, r.inUse[r.current.inUse.Start:r.current.inUse.End]...)
}

func (r *Resolver) listRoots() {
	out := r.out
	for _, root := range r.slotRoots {
		out.Roots = append(out.Roots, ir.Root{Inst: r.fn.Insts[root.Inst].Source, Place: r.frame.Slot(root.Web)})
	}
	slices.SortFunc(out.Roots, func(a, b ir.Root) int {
		return cmp.Or(cmp.Compare(a.Inst, b.Inst), cmp.Compare(a.Place, b.Place))
	})
	out.Roots = slices.Compact(out.Roots)
}
