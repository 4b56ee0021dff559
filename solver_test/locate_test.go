package solver_test

import (
	"slices"
	"testing"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/internal/interp"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

func TestADebuggerFindsEachLiveValue(t *testing.T) {
	t.Parallel()
	for seed := range seeds {
		machine, f := gen.Valid(seed)
		a := &allocate(t, machine, f, allLevels[seed%2]).Allocation
		locations, err := check.Locate(machine, a)
		if err != nil {
			t.Fatal(err)
		}
		var watched [][]check.Location
		for b := range ir.Block(f.NumBlocks()) {
			watched = append(watched, locations.Block(b)...)
		}
		if err := interp.Watch(machine, a, seed, watched); err != nil {
			t.Fatalf("%v\n%s", err, text.Listing(machine, a, nil))
		}
		if i, v, ok := firstUnlisted(a, watched); ok {
			t.Fatalf("%%%s has no location at instruction %d\n%s", f.ValueName(v), i, text.Format(machine, f))
		}
	}
}

// firstUnlisted looks for a value that its block goes on to use, and that has no location.
func firstUnlisted(a *ir.Allocation, watched [][]check.Location) (ir.Inst, ir.Value, bool) {
	f := a.Func
	for b, block := range draft.From(f).Blocks {
		first, end := f.Insts(ir.Block(b))
		for i := first; i < end && !a.Unreached[b]; i++ {
			rest := slices.Clone(block.Insts[i-first:])
			for k := range rest {
				if rest[k].Opcode == "copy" { // which may be dead
					rest[k].Uses = nil
				}
			}
			for v := range ir.Value(f.NumValues()) {
				if livesOn(v, rest) && !slices.ContainsFunc(watched[i], func(l check.Location) bool { return l.Value == v }) {
					return i, v, true
				}
			}
		}
	}
	return 0, 0, false
}
