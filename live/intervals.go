// Package live finds where each value is live, and where more are live than the registers can hold.
//
// It gives two views. [Intervals] say which blocks each value lives into, and so where its holes are.
// [Gaps] cut its life within each block at each def and use:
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
	Block    cfg.BlockID
	From, To ssa.InstID
}

// An Entry says that a value is live as a block begins.
type Entry struct {
	Value ssa.Value
	Block cfg.BlockID
}

// Intervals holds where each value is live at the borders between blocks. Only the values that may join a web, phis and
// their arguments, also get ranges.
type Intervals struct {
	Entries     []Entry
	Phis        []ssa.Value // those that some instruction needs
	ranges      []Range
	spans       []ir.Span // by value, into ranges
	joinable    []bool    // by value
	visits      []visit   // by block
	search      int32     // counts the searches, to tell which visits are current
	anyInMemory bool
	p           *ssa.Program
}

type visit struct {
	search int32
	last   ssa.InstID // up to which the value lives
}

// Of returns the ranges of a phi or an argument, in no order.
func (l *Intervals) Of(v ssa.Value) []Range { return l.ranges[l.spans[v].Start:l.spans[v].End] }

// NumRanges returns how many ranges there are.
func (l *Intervals) NumRanges() int { return len(l.ranges) }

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
	l.Entries, l.ranges, l.search, l.anyInMemory = l.Entries[:0], l.ranges[:0], 0, false
	l.spans, l.visits = mem.Sized(l.spans, len(l.p.Values)), mem.Zeroed(l.visits, len(l.p.Blocks))
}

// findLivePhis makes each argument of a needed phi a read at the end of its block.
func (l *Intervals) findLivePhis() {
	p := l.p
	l.Phis, l.joinable = l.Phis[:0], mem.Zeroed(l.joinable, len(p.Values))
	for _, phi := range p.Phis {
		if p.Values[phi].Reads != 0 {
			l.Phis = append(l.Phis, phi)
		}
	}
	for i := 0; i < len(l.Phis); i++ {
		in := p.In(p.Values[l.Phis[i]].Block)
		p.Watch.Tick(len(in))
		l.joinable[l.Phis[i]] = true
		for k, arg := range p.ArgsOf(l.Phis[i]) {
			if info := &p.Values[arg]; info.Def == ssa.AtEntry && info.Reads == 0 {
				l.Phis = append(l.Phis, arg)
			}
			p.AddRead(arg, in[k].From, ssa.AtExit)
			l.joinable[arg] = true
		}
	}
}

// explore walks back from each read of v to its def. It returns what is left of the budget, and stops if none is.
func (l *Intervals) explore(v ssa.Value, budget int) (left int) {
	p, start := l.p, len(l.Entries)
	info := &p.Values[v]
	l.search++
	if info.Block != cfg.Unreached {
		l.visits[info.Block] = visit{l.search, ssa.AtEntry} // so the walk ends there
	}
	l.Entries = mem.Roomy(l.Entries, len(l.visits)+1)
	for i := info.Reads; i != 0; i = p.Reads[i].Next {
		if read := &p.Reads[i]; l.visits[read.Block].search != l.search {
			l.visits[read.Block], l.Entries = visit{l.search, read.Last}, append(l.Entries, Entry{v, read.Block})
		} else {
			l.visits[read.Block].last = max(l.visits[read.Block].last, read.Last)
		}
	}
	if left = budget; info.Flags&ssa.InMemory == 0 {
		left = l.walk(v, start, budget)
	} else {
		l.anyInMemory = true
	}
	if l.joinable[v] && left >= 0 {
		l.addRanges(v, l.Entries[start:])
	}
	if info.Def == ssa.AtEntry { // even a phi in memory must be written
		l.Entries = append(l.Entries, Entry{v, info.Block})
	}
	p.Watch.Tick(1 + budget - left)
	return left
}

// walk takes the entries from start on as its queue, and makes v live in the blocks before each.
func (l *Intervals) walk(v ssa.Value, start, budget int) (left int) {
	blocks, edges, visits, search := l.p.Blocks, l.p.Edges, l.visits, l.search
	entries, n := l.Entries[:cap(l.Entries)], len(l.Entries)
	for i := start; i < n && budget >= 0; i++ {
		block := &blocks[entries[i].Block]
		budget -= int(block.InEnd - block.In)
		for e := block.In; e < block.InEnd; e++ {
			// Half of the blocks have been reached before, so an entry is always written and then perhaps kept.
			from := edges[e].From
			entries[n] = Entry{v, from}
			n += mem.Bit(visits[from].search != search)
			visits[from] = visit{search, ssa.AtExit}
		}
	}
	l.Entries = l.Entries[:n]
	return budget
}

func (l *Intervals) addRanges(v ssa.Value, entries []Entry) {
	start := int32(len(l.ranges))
	if info := &l.p.Values[v]; info.Block != cfg.Unreached {
		l.ranges = append(l.ranges, Range{info.Block, info.Def, l.visits[info.Block].last})
	}
	ranges := mem.Extend(&l.ranges, len(entries))
	for k, entry := range entries {
		ranges[k] = Range{entry.Block, ssa.AtEntry, l.visits[entry.Block].last}
	}
	l.spans[v] = ir.Span{Start: start, End: int32(len(l.ranges))}
}

// buildWithinBudget follows the hottest values first. N values that live through N blocks would take N² entries;
// those that do not fit are left in memory, with entries only in the blocks that use them.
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
		info, start, allowance := &p.Values[v], len(l.Entries), max(left, p.ShortRange())
		if info.Flags&ssa.Indispensable != 0 || info.Flags&ssa.IsRef != 0 && p.HasSafepoints {
			allowance = 1 << 30
		}
		unspent := l.explore(v, allowance)
		if left -= min(left, allowance-unspent); unspent >= 0 {
			continue
		}
		l.Entries = l.Entries[:start]
		info.Flags |= ssa.InMemory | ssa.SavedAtDef
		l.explore(v, 0)
	}
}
