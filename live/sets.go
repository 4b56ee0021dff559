package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
)

// Sets holds the live-in set of each block. What is live-out is what the edges carry into the next blocks.
type Sets struct {
	LiveIn   []LiveIn    // grouped by value
	Phis     []ssa.Value // those that some instruction needs
	Ties     []Tie
	InMemory []ssa.Value // those that the budget could not follow: they are live-in only where they are used
	Roots    []Root      // of the references among those, where no later use in the block shows that they live

	passed    []passing // by value
	intervals []Interval
	spans     []ir.Span // by value, into intervals
}

// A LiveIn says that a value is live as a block begins. A phi counts as live into its own block.
type LiveIn struct { //nolint:revive // live-in is the field's word
	Value ssa.Value
	Block cfg.BlockID
}

// A Root is a reference that lives across a safepoint.
type Root struct {
	Value ssa.Value
	Inst  ssa.InstID
}

// An Interval is the part of one block in which a value lives: from its def or ssa.AtEntry, to its last use or
// ssa.AtExit.
type Interval struct {
	Block    cfg.BlockID
	From, To ssa.InstID
}

// Intervals returns those of a phi, a phi's argument or an end of a tie, in no order. No other value can join a web.
func (s *Sets) Intervals(v ssa.Value) []Interval { return s.intervals[s.spans[v].Start:s.spans[v].End] }

// IsPassed reports whether v is an argument of a phi that is needed, or an end of a tie.
func (s *Sets) IsPassed(v ssa.Value) bool { return s.passed[v].liveOuts != 0 || s.passed[v].isTied }

// NumIntervals returns how many intervals there are.
func (s *Sets) NumIntervals() int { return len(s.intervals) }

// A Finder keeps the memory for finding live-in sets, and the latest of them.
type Finder struct {
	sets  Sets
	fn    *ssa.Func
	meter *work.Meter

	passings []liveOut
	visits   []visit // by block
	search   int32   // counts the searches, to tell which visits are current

	rationing
	rootSearch
}

// A passing says what a value has to do with ties, and with the phis that are needed.
type passing struct {
	liveOuts int32 // the head of a list of the blocks that pass it to one
	isPhi    bool
	isTied   bool
	lastUse  ssa.InstID // in the block of its def, if it is tied
}

type liveOut struct {
	block cfg.BlockID
	next  int32
}

type visit struct {
	search int32
	last   ssa.InstID // up to which the value lives
}

// Compute needs a function in SSA form, and gives its live-in sets, which last until the next call. It walks back from
// each use to the def. If that passes the function's budget, it leaves the coldest values in memory.
func (f *Finder) Compute(fn *ssa.Func, meter *work.Meter) *Sets {
	f.fn, f.meter = fn, meter
	f.findLivePhis()
	f.findTies()
	f.reset()
	left, checkBelow := fn.Budget, fn.Budget-fn.OnTrust()
	for v := range ssa.Value(len(fn.Values)) {
		if !f.isRead(v) {
			continue
		}
		left = f.follow(v, left)
		if left < 0 || left < checkBelow && !f.fit(v+1, left) {
			f.computeWithinBudget()
			break
		}
		if left < checkBelow {
			checkBelow = 0
		}
	}
	if fn.HasSafepoints && len(f.sets.InMemory) > 0 {
		f.findRoots()
	}
	return &f.sets
}

func (f *Finder) isRead(v ssa.Value) bool {
	return f.fn.Values[v].Reads != 0 || f.sets.IsPassed(v)
}

func (f *Finder) reset() {
	s := &f.sets
	s.LiveIn, s.InMemory = s.LiveIn[:0], s.InMemory[:0]
	s.Roots = s.Roots[:0]
	s.intervals, s.spans = s.intervals[:0], mem.Sized(s.spans, len(f.fn.Values))
	f.visits, f.search = mem.Zeroed(f.visits, len(f.fn.CFG.Blocks)), 0
}

// findLivePhis makes each argument of a needed phi live-out of its block.
func (f *Finder) findLivePhis() {
	fn, phis := f.fn, f.sets.Phis[:0]
	f.sets.passed = mem.Zeroed(f.sets.passed, len(fn.Values))
	f.passings = append(mem.Emptied(f.passings, len(fn.Args)+1), liveOut{})
	for _, phi := range fn.Phis {
		if fn.Values[phi].Reads != 0 {
			phis = append(phis, phi)
		}
	}
	for i := 0; i < len(phis); i++ {
		in := fn.CFG.In(fn.Values[phis[i]].Block)
		f.meter.Tick(len(in))
		f.sets.passed[phis[i]].isPhi = true
		for k, arg := range fn.ArgsOf(phis[i]) {
			if fn.Values[arg].Def == ssa.AtEntry && !f.isRead(arg) {
				phis = append(phis, arg)
			}
			f.passings = append(f.passings, liveOut{in[k].From, f.sets.passed[arg].liveOuts})
			f.sets.passed[arg].liveOuts = int32(len(f.passings) - 1)
		}
	}
	f.sets.Phis = phis
}

// follow is explore for a value that is in memory only if the SSA form has put it there.
func (f *Finder) follow(v ssa.Value, budget int) (left int) {
	return f.explore(v, budget, f.fn.Values[v].Flags&ssa.InMemory != 0)
}

// explore walks back from each read of v to its def, unless v is in memory. It returns what is left of the budget. If
// that is negative, it has added nothing.
func (f *Finder) explore(v ssa.Value, budget int, inMemory bool) (left int) {
	s, info, start := &f.sets, &f.fn.Values[v], len(f.sets.LiveIn)
	f.search++
	if info.Block != cfg.Unreached {
		f.visits[info.Block] = visit{f.search, ssa.AtEntry} // so the walk ends there
	}
	if f.sets.passed[v].isTied {
		f.visits[info.Block].last = f.sets.passed[v].lastUse
	}
	s.LiveIn = mem.Roomy(s.LiveIn, len(f.visits)+1)
	for i := f.sets.passed[v].liveOuts; i != 0; i = f.passings[i].next {
		f.reach(v, f.passings[i].block, ssa.AtExit)
	}
	for i := info.Reads; i != 0; i = f.fn.Reads[i].Next {
		f.reach(v, f.fn.Reads[i].Block, f.fn.Reads[i].Last)
	}
	left = budget
	if inMemory {
		s.InMemory = append(s.InMemory, v)
	} else {
		left = f.walk(v, start, budget)
	}
	f.meter.Tick(1 + len(s.LiveIn) - start + budget - max(left, 0))
	if left < 0 {
		s.LiveIn = s.LiveIn[:start]
		return left
	}
	if f.sets.passed[v] != (passing{}) {
		f.addIntervals(v, s.LiveIn[start:])
	}
	if info.Def == ssa.AtEntry { // even a phi in memory must be written
		s.LiveIn = append(s.LiveIn, LiveIn{v, info.Block})
	}
	return left
}

func (f *Finder) reach(v ssa.Value, b cfg.BlockID, last ssa.InstID) {
	if seen := &f.visits[b]; seen.search == f.search {
		seen.last = max(seen.last, last)
		return
	}
	f.visits[b] = visit{f.search, last}
	f.sets.LiveIn = append(f.sets.LiveIn, LiveIn{v, b})
}

// walk takes the live-ins from start on as its queue, and makes v live in the blocks before each.
func (f *Finder) walk(v ssa.Value, start, budget int) (left int) {
	blocks, edges := f.fn.CFG.Blocks, f.fn.CFG.Edges
	visits, search := f.visits, f.search
	queue, n := f.sets.LiveIn[:cap(f.sets.LiveIn)], len(f.sets.LiveIn)
	for i := start; i < n; i++ {
		block := &blocks[queue[i].Block]
		budget -= int(block.InEnd - block.In)
		if budget < 0 {
			break
		}
		for e := block.In; e < block.InEnd; e++ {
			// Half of the blocks have been reached before, so an entry is always written and then perhaps kept.
			from := edges[e].From
			queue[n] = LiveIn{v, from}
			n += mem.Bit(visits[from].search != search)
			visits[from] = visit{search, ssa.AtExit}
		}
	}
	f.sets.LiveIn = queue[:n]
	return budget
}

func (f *Finder) addIntervals(v ssa.Value, liveIn []LiveIn) {
	s := &f.sets
	start := int32(len(s.intervals))
	if info := &f.fn.Values[v]; info.Block != cfg.Unreached {
		s.intervals = append(s.intervals, Interval{info.Block, info.Def, f.visits[info.Block].last})
	}
	intervals := mem.Extend(&s.intervals, len(liveIn))
	for k, in := range liveIn {
		intervals[k] = Interval{in.Block, ssa.AtEntry, f.visits[in.Block].last}
	}
	s.spans[v] = ir.Span{Start: start, End: int32(len(s.intervals))}
}
