package builder

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/split"
)

// A shrink is the gentlest step that makes a spilled range smaller.
type shrink uint8

const (
	pinOperands   shrink = iota // it spans no segment: it serves one instruction, which the exact solver must place
	spillShort                  // it spans only short segments within a block
	spillSegments               // it spans segments that reach a boundary or a peak; the short ones may stay, linked
	pinRelated                  // it is related to another operand: pinning that instruction costs moves and no spill
)

// A SpillFinder keeps the memory for finding what a selection spills, and the latest answer.
type SpillFinder struct {
	spills  split.Spills
	shrinks []shrink // by node
}

// Spilled needs the selection for a layout, and gives the steps that keep its spilled ranges from being built again.
// It takes the gentlest step for each, or with harshly set, all at once.
func (f *SpillFinder) Spilled(fn *ssa.Func, plan *split.Plan, l *Layout, selection []graph.Option, harshly bool,
) *split.Spills {
	s := &f.spills
	*s = split.Spills{Segments: s.Segments[:0], Shorts: s.Shorts[:0], Insts: s.Insts[:0]}
	for _, option := range selection {
		s.Ranges += mem.Bit(option == graph.Spill)
	}
	if s.Empty() {
		return s
	}
	isSpilled := func(n graph.Node) bool { return n != noRange && selection[n] == graph.Spill }
	f.chooseShrinks(fn, plan, l, isSpilled)
	l.forEachSegment(plan, isSpilled, func(n graph.Node, segment segmentStart) {
		switch {
		case f.shrinks[n] == pinRelated && !harshly:
		case segment.id >= live.FirstSegment:
			s.Segments = append(s.Segments, segment.id)
		case f.shrinks[n] == spillShort || harshly:
			s.Shorts = append(s.Shorts, segment.operand)
		}
	})
	for id := range ssa.InstID(len(plan.Insts)) {
		in := &plan.Insts[id]
		stuck := func(o operandRanges) bool {
			return isSpilled(o.at) && (harshly || f.shrinks[o.at] == pinOperands ||
				f.shrinks[o.at] == pinRelated && len(in.Relations(fn.Source)) > 0)
		}
		if in.Flags&constraint.Pinned == 0 && slices.ContainsFunc(l.operands[in.First:in.End()], stuck) {
			s.Insts = append(s.Insts, id)
		}
	}
	return s
}

func (f *SpillFinder) chooseShrinks(fn *ssa.Func, plan *split.Plan, l *Layout, isSpilled func(graph.Node) bool) {
	f.shrinks = mem.Zeroed(f.shrinks, len(l.ranges))
	l.forEachSegment(plan, isSpilled, func(n graph.Node, segment segmentStart) {
		f.shrinks[n] = max(f.shrinks[n], spillShort)
		if segment.id >= live.FirstSegment {
			f.shrinks[n] = spillSegments
		}
	})
	for id := range plan.Insts {
		in := &plan.Insts[id]
		for _, r := range in.Relations(fn.Source) {
			for _, k := range [...]int{r.First, r.Second} {
				if n := l.operands[int(in.First)+k].at; isSpilled(n) {
					f.shrinks[n] = pinRelated
				}
			}
		}
	}
}

// forEachSegment visits each segment that one of the chosen ranges spans some of.
func (l *Layout) forEachSegment(plan *split.Plan, chosen func(graph.Node) bool, visit func(graph.Node, segmentStart)) {
	for id, n := range l.entry {
		if chosen(n) {
			visit(n, segmentStart{id: live.SegmentID(id)})
		}
	}
	for k, o := range l.operands {
		if chosen(o.after) {
			visit(o.after, segmentStart{plan.After[k], int32(k)})
		}
	}
	for _, c := range l.cuts {
		if chosen(c.node) {
			visit(c.node, c.segment)
		}
	}
}

// A Refusal is a live range that a solver spilled.
type Refusal struct {
	Round  int
	Value  ir.Value // or one that shares its slot
	Block  ir.Block // where the range begins
	Cost   float64  // the estimate of spilling it, in the target's unit, for one call of the function
	Pinned bool     // it serves one instruction, whose operands are placed exactly instead
}

// AppendRefusals appends what selection spilled.
func (l *Layout) AppendRefusals(list []Refusal, fn *ssa.Func, webs *live.Webs, round int, selection []graph.Option,
) []Refusal {
	for n, option := range selection {
		if r := &l.ranges[n]; option == graph.Spill {
			list = append(list, Refusal{
				Round: round, Value: fn.Values[webs.Info[r.web].Founder].Name, Block: fn.CFG.Blocks[r.firstBlock].Source,
				Cost: perCall(fn, r.spillCost), Pinned: !r.spansSegment,
			})
		}
	}
	return list
}
