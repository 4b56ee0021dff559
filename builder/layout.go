package builder

import (
	"fmt"
	"strings"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// noRange stands where a value is in no live range: it is in memory, or at a fixed place.
const noRange graph.Node = -1

// A Layout says which live range each operand and each end of a block is in.
type Layout struct {
	ranges   []liveRange     // by node
	operands []operandRanges // by operand
	entry    []graph.Node    // by entry segment
	exit     []graph.Node    // by segment: its range at the end of its block
	cuts     []cut           // in the order of their instructions
}

// An operandRanges names the range that an operand is in, and that of the segment which starts there.
type operandRanges struct{ at, after graph.Node }

// A cut is a range that begins in the middle of a segment, just before an instruction.
type cut struct {
	node    graph.Node
	web     live.Web
	inst    ssa.InstID
	segment segmentStart
	atUse   bool // the segment ends at that instruction
}

// A segmentStart names a segment. A short one has no ID of its own, and goes by the operand that it follows.
type segmentStart struct {
	id      live.SegmentID
	operand int32
}

// A liveRange is what the graph does not know about a node.
type liveRange struct {
	spillCost             machine.Cost
	web                   live.Web // that it holds at the point being built
	firstBlock, lastBlock cfg.BlockID
	uses                  int32
	rank                  int32 // its index among the live ranges of its bank
	class                 target.Class
	bank                  machine.BankID
	spansSegment          bool // and so could shrink
}

// maxSpillCost keeps the sum of all spill costs far below graph.Inf.
const maxSpillCost = 1 << 39

// spillOption is what it would cost to leave the range's value in memory, doubled since the rest of its segments go
// with it. A range that serves one instruction cannot be spilled, only pinned, so it costs more than any that can.
func (r *liveRange) spillOption() graph.Cost {
	return [2]graph.Cost{2*maxSpillCost - 1, min(2*r.spillCost, maxSpillCost)}[mem.Bit(r.spansSegment)]
}

// Format lists the function with the node of each entry and operand, and then the nodes and affinities of g with the
// selection. Costs are in the target's unit, for one call of the function.
func (l *Layout) Format(fn *ssa.Func, ranges *live.Ranges, g *graph.Graph, selection []graph.Option) string {
	var out strings.Builder
	notes := make([]string, len(fn.CFG.Blocks))
	for _, c := range l.cuts {
		notes[l.ranges[c.node].firstBlock] +=
			fmt.Sprintf("  %s is cut before %s: n%d\n", ranges.Webs.Name(fn, c.web), fn.InstName(c.inst), c.node)
	}
	out.WriteString(ranges.Listing(fn,
		func(id live.SegmentID) string { return operandRanges{l.entry[id], noRange}.String() },
		func(k int32) string { return l.operands[k].String() }, notes))
	for n := range graph.Node(len(l.ranges)) {
		class, chosen := &fn.Machine.Classes[l.ranges[n].class], "spill"
		if selection[n] != graph.Spill {
			chosen = fn.Machine.RegName(class.Regs[selection[n]-1])
		}
		fmt.Fprintf(&out, "n%d = %s; may take", n, chosen)
		for m := g.Allowed(n); m != 0; m &= m - 1 {
			out.WriteString(" " + fn.Machine.RegName(class.First(m)))
		}
		for k, earlier := range g.Earlier(n) {
			fmt.Fprintf(&out, "%s n%d", [2]string{"; interferes with", ""}[min(k, 1)], earlier)
		}
		out.WriteByte('\n')
	}
	l.formatCosts(&out, fn, g)
	return out.String()
}

func (l *Layout) formatCosts(out *strings.Builder, fn *ssa.Func, g *graph.Graph) {
	for _, e := range g.Ties() {
		if e.Kind == graph.Affinity {
			fmt.Fprintf(out, "affinity n%d n%d: %.3g\n", e.A, e.B, perCall(fn, e.Weight))
		} else {
			fmt.Fprintf(out, "matrix n%d n%d\n", e.A, e.B)
		}
	}
	for _, term := range g.Terms() {
		reg := fn.Machine.Classes[l.ranges[term.Node].class].Regs[term.Option-1]
		fmt.Fprintf(out, "n%d in %s: %+.3g\n", term.Node, fn.Machine.RegName(reg), perCall(fn, term.Cost))
	}
}

func perCall(fn *ssa.Func, cost machine.Cost) float64 {
	return fn.Machine.Prices.InUnit(cost) / float64(fn.CFG.Blocks[0].Weight)
}

func (o operandRanges) String() string {
	switch {
	case o.at == noRange && o.after == noRange:
		return ""
	case o.after == noRange || o.after == o.at:
		return fmt.Sprintf("[n%d]", o.at)
	case o.at == noRange:
		return fmt.Sprintf("[then n%d]", o.after)
	default:
		return fmt.Sprintf("[n%d then n%d]", o.at, o.after)
	}
}
