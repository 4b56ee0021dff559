package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
)

// N values that live through N blocks would take N² live-ins. Past the budget, those that save the least for the edges
// that they cross are left in memory.
type rationing struct {
	rationer work.Rationer
	long     []ssa.Value    // those that cost more than a short range to follow, or ssa.None once they are followed
	worth    []machine.Cost // of each of those
	families []family       // by value
}

// A family is the values that phis join, as a union-find tree. One that only carries a variable from phi to phi has no
// use of its own, and is worth a share of the uses that it leads to.
type family struct {
	parent ssa.Value
	long   int32        // at the root: how many members are long
	heat   machine.Cost // at the root: how often instructions read and write the members
}

// fit reports whether the values from first on can be followed within a budget, and adds nothing.
func (f *Finder) fit(first ssa.Value, budget int) bool {
	s := &f.sets
	liveIn, inMemory, intervals := len(s.LiveIn), len(s.InMemory), len(s.intervals)
	for v := first; int(v) < len(f.fn.Values) && budget >= 0; v++ {
		if f.isRead(v) {
			budget = f.follow(v, budget)
			s.LiveIn, s.InMemory, s.intervals = s.LiveIn[:liveIn], s.InMemory[:inMemory], s.intervals[:intervals]
		}
	}
	return budget >= 0
}

func (f *Finder) computeWithinBudget() {
	fn := f.fn
	f.reset()
	f.long = f.long[:0]
	for v := range ssa.Value(len(fn.Values)) {
		if f.isRead(v) && f.follow(v, f.freeAllowance(v)) < 0 {
			f.long = append(f.long, v)
		}
	}
	f.appraise()
	f.rationer.Spend(fn.Ration(), f.worth, func(i, allowance int) (left int) {
		left = f.follow(f.long[i], allowance)
		if left >= 0 {
			f.long[i] = ssa.None
		}
		return left
	})
	for _, v := range f.long {
		if v != ssa.None {
			f.explore(v, 0, true)
		}
	}
}

// freeAllowance returns how far v is followed whatever the budget. What the last instruction before a sealed edge
// defines cannot be left in memory, since there is nowhere to store it.
func (f *Finder) freeAllowance(v ssa.Value) int {
	if info := &f.fn.Values[v]; info.Flags&ssa.Delivered != 0 && info.Def != ssa.AtEntry {
		return len(f.fn.CFG.Edges)
	}
	return f.fn.Ration().Free
}

// appraise finds what each long value is worth.
func (f *Finder) appraise() {
	fn := f.fn
	f.joinFamilies()
	for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
		for id := fn.Starts[b]; id < fn.Starts[b+1]; id++ {
			operands := fn.Operands[fn.Insts[id].First:fn.Insts[id].End()]
			for _, v := range operands {
				f.familyOf(v).heat += fn.CFG.Blocks[b].Weight
			}
			f.meter.Tick(1 + len(operands))
		}
	}
	for _, v := range f.long {
		f.familyOf(v).long++
	}
	f.worth = mem.Sized(f.worth, len(f.long))
	for i, v := range f.long {
		family := f.familyOf(v)
		f.worth[i] = family.heat / machine.Cost(family.long)
	}
}

func (f *Finder) joinFamilies() {
	f.families = mem.Sized(f.families, len(f.fn.Values))
	for v := range f.families {
		f.families[v] = family{parent: f.fn.Values[v].Canonical}
	}
	for _, phi := range f.sets.Phis {
		args := f.fn.ArgsOf(phi)
		for _, arg := range args {
			f.familyOf(arg).parent = f.familyOf(phi).parent
		}
		f.meter.Tick(len(args))
	}
}

// familyOf returns the root for v, and halves the path to it.
func (f *Finder) familyOf(v ssa.Value) *family {
	for member := &f.families[v]; member.parent != v; member = &f.families[v] {
		member.parent = f.families[member.parent].parent
		v = member.parent
	}
	return &f.families[v]
}
