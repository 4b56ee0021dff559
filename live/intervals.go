// Package live finds where each value is live, and where more are live than the registers can hold.
//
// It gives two views. [Intervals] are, for each value, the ranges of instructions that it lives through, with holes.
// [Gaps] cut those ranges at each def and use:
//
//	v = load       ┐ gap 1
//	use v          ┤
//	call           │ gap 2, which covers a peak: the call leaves few registers
//	use v          ┘
//
// A value is in a register for the whole of a gap or for none of it, since nothing is gained by leaving a register
// later or coming back sooner within one block. So splitting is a choice of which gaps to hold.
//
// This package is a stage of the allocator, and may change.
package live

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
)

// A Range is the part of one block in which a value lives: from its def or ssa.AtEntry, to its last use or ssa.AtExit.
type Range struct {
	Value    ssa.Value
	Block    cfg.BlockID
	From, To ssa.InstID
}

// Intervals holds the ranges of each value that is live at some border between blocks.
type Intervals struct {
	Ranges      []Range
	Phis        []ssa.Value // those that some instruction needs
	spans       []ir.Span   // by value, into Ranges
	blocks      []blockRanges
	anyInMemory bool
	p           *ssa.Program
}

type blockRanges struct {
	latest   int32 // its latest range
	entering int32 // how many start with it
}

// Of returns the ranges of v, in no order.
func (l *Intervals) Of(v ssa.Value) []Range { return l.Ranges[l.spans[v].Start:l.spans[v].End] }

// Build finds the intervals of p. If they pass the budget, it marks the coldest values ssa.InMemory.
func (l *Intervals) Build(p *ssa.Program) {
	l.p = p
	l.findLivePhis()
	l.reset()
	left := p.Budget()
	for v := range ssa.Value(len(p.Values)) {
		if p.Values[v].Reads == 0 {
			continue
		}
		if left = l.explore(v, left); left < 0 {
			l.buildWithinBudget()
			return
		}
	}
}

func (l *Intervals) reset() {
	l.Ranges = append(l.Ranges[:0], Range{})
	l.spans, l.blocks = mem.Zeroed(l.spans, len(l.p.Values)), mem.Zeroed(l.blocks, len(l.p.Blocks))
	l.anyInMemory = false
}

// findLivePhis makes each argument of a needed phi a read at the end of its block.
func (l *Intervals) findLivePhis() {
	p := l.p
	l.Phis = l.Phis[:0]
	for _, phi := range p.Phis {
		if p.Values[phi].Reads != 0 {
			l.Phis = append(l.Phis, phi)
		}
	}
	for i := 0; i < len(l.Phis); i++ {
		in := p.In(p.Values[l.Phis[i]].Block)
		p.Watch.Tick(len(in))
		for k, arg := range p.ArgsOf(l.Phis[i]) {
			if info := &p.Values[arg]; info.Def == ssa.AtEntry && info.Reads == 0 {
				l.Phis = append(l.Phis, arg)
			}
			p.AddRead(arg, in[k].From, ssa.AtExit)
		}
	}
}

// explore walks back from each read of v to its def. It returns what is left of the budget, and stops if none is.
func (l *Intervals) explore(v ssa.Value, budget int) (left int) {
	p := l.p
	info, blocks, start := &p.Values[v], l.blocks, int32(len(l.Ranges))
	ranges, n := mem.Roomy(l.Ranges, len(blocks)+1), start
	ranges = ranges[:cap(ranges)]
	// Half of the blocks reached have been reached before, so a range is always written and then perhaps kept.
	reach := func(b cfg.BlockID) *Range {
		block := &blocks[b]
		isNew := int32(mem.Bit(block.latest < start))
		latest := max(block.latest, n&-isNew)
		ranges[n] = Range{v, b, ssa.AtEntry, ssa.AtEntry}
		block.latest, block.entering, n = latest, block.entering+isNew, n+isNew
		return &ranges[latest]
	}
	for i := info.Reads; i != 0; i = p.Reads[i].Next {
		r := reach(p.Reads[i].Block)
		r.To = max(r.To, p.Reads[i].Last)
	}
	if info.Def == ssa.AtEntry {
		reach(info.Block) // even a phi in memory must be written
	}
	left = budget
	home, follow := info.Block, info.Flags&ssa.InMemory == 0
	for i := start; follow && i < n && left >= 0; i++ {
		if b := ranges[i].Block; b != home {
			block := &p.Blocks[b]
			left -= int(block.InEnd - block.In)
			for e := block.In; e < block.InEnd; e++ {
				reach(p.Edges[e].From).To = ssa.AtExit
			}
		}
	}
	if home != cfg.Unreached && blocks[home].latest >= start && info.Def != ssa.AtEntry {
		ranges[blocks[home].latest].From = info.Def
		blocks[home].entering--
	}
	l.Ranges, l.spans[v], l.anyInMemory = ranges[:n], ir.Span{Start: start, End: n}, l.anyInMemory || !follow
	p.Watch.Tick(1 + budget - left)
	return left
}

// buildWithinBudget follows the hottest values first. N values that live through N blocks would take N² ranges;
// those that do not fit are left in memory, with ranges only in the blocks that use them.
func (l *Intervals) buildWithinBudget() {
	p := l.p
	var values []ssa.Value
	heat := make([]machine.Cost, len(p.Values))
	for v := range ssa.Value(len(p.Values)) {
		for r := p.Values[v].Reads; r != 0; r = p.Reads[r].Next {
			heat[v] += p.Blocks[p.Reads[r].Block].Weight
		}
		if heat[v] > 0 {
			values = append(values, v)
		}
	}
	slices.SortStableFunc(values, func(a, b ssa.Value) int { return cmp.Compare(heat[b], heat[a]) })
	l.reset()
	left := p.Budget()
	for _, v := range values {
		info, start, allowance := &p.Values[v], len(l.Ranges), max(left, p.ShortRange())
		if info.Flags&ssa.Indispensable != 0 || info.Flags&ssa.IsRef != 0 && p.HasSafepoints {
			allowance = 1 << 30
		}
		unspent := l.explore(v, allowance)
		if left -= min(left, allowance-unspent); unspent >= 0 {
			continue
		}
		for _, r := range l.Ranges[start:] {
			if l.blocks[r.Block].latest = 0; r.From == ssa.AtEntry {
				l.blocks[r.Block].entering--
			}
		}
		l.Ranges = l.Ranges[:start]
		info.Flags |= ssa.InMemory | ssa.SavedAtDef
		l.explore(v, 0)
	}
}
