package solver_test

import (
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/internal/lifelike"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

var wrappingLevels = []regalloc.Level{regalloc.Fast, regalloc.Default, regalloc.Best}

func newWrappingAllocator(t *target.Target) *regalloc.Allocator {
	a := regalloc.New(t)
	a.Options = regalloc.Options{Check: true, ShrinkWrap: true}
	return a
}

func TestGeneratedShrinkWrapped(t *testing.T) {
	for _, level := range wrappingLevels {
		t.Run(level.String(), func(t *testing.T) {
			t.Parallel()
			tr := trial{level, regalloc.Options{ShrinkWrap: true}}
			for seed := range seeds {
				machine, f := gen.Valid(seed)
				if err := tr.run(machine, f); err != nil {
					t.Fatal(tr.report(machine, f, err))
				}
			}
		})
	}
}

// These functions have no early return, so there is little to gain. The regions must not make them much dearer.
func TestShrinkWrappingDoesNoHarm(t *testing.T) {
	for _, machine := range []*target.Target{target.AMD64SysV(), target.ARM64()} {
		plain, wrapping := regalloc.New(machine), newWrappingAllocator(machine)
		for _, level := range wrappingLevels {
			var without, with quality
			for seed := range uint64(lifelikeFuncs) {
				f := lifelike.Func(machine, seed, lifelike.Style{})
				without.add(machine, mustAllocate(t, plain, f, level))
				with.add(machine, mustAllocate(t, wrapping, f, level))
			}
			if with.overhead > 1.005*without.overhead || with.rounds > without.rounds {
				t.Errorf("%s at %v: %+v with shrink-wrapping, and %+v without", machine.Name(), level, with, without)
			}
		}
	}
}

// TestWhatShrinkWrappingSaves gives each function a rare path that overwrites the callee-saved register s.
func TestWhatShrinkWrappingSaves(t *testing.T) {
	const start = `target small
		class g 8 = a b s
		class wide 16 = w
		parts w = outside high
		saved = s outside
		func f
		entry: [freq=100]
		  %n:g@a = params
		  test %n -> usual, rare
		usual: [freq=99]
		  ret
		rare: [freq=1]
		`
	type outcome struct{ prologue, saves, restores int }
	for _, test := range []struct {
		name, rest string
		want       outcome
	}{
		{"a return restores", "work [clobber=s]\nret", outcome{saves: 1, restores: 1}},
		{"a trap needs neither", "work [clobber=s]\ntrap [noreturn]", outcome{}},
		{"an endless loop saves", "jump -> loop\nloop:\nwork [clobber=s]\njump -> loop", outcome{saves: 1}},
		{"a return that writes it", "ret [clobber=s]", outcome{prologue: 1}},
		{"a return that reads it", "ret %n@s", outcome{prologue: 1}},
		{"a register of no class", "work [clobber=outside]\nret", outcome{prologue: 1}},
		{
			"a throw needs it in its slot",
			"test %n -> write, throw\nwrite:\nwork [clobber=s]\nret\nthrow:\ncall -> pad!nosplit\npad:\ntrap [noreturn]",
			outcome{saves: 1, restores: 1},
		},
	} {
		units, err := text.Parse(test.name, start+test.rest)
		if err != nil {
			t.Fatal(err)
		}
		for _, level := range wrappingLevels {
			result := mustAllocate(t, newWrappingAllocator(units[0].Target), units[0].Func, level)
			roles := map[ir.EditRole]int{}
			for _, edit := range result.Edits {
				roles[edit.Role]++
			}
			if got := (outcome{result.Saved.Len(), roles[ir.Save], roles[ir.Restore]}); got != test.want {
				t.Errorf("%s, at %v: %+v, want %+v\n%s", test.name, level, got, test.want,
					text.Listing(units[0].Target, &result.Allocation, nil))
			}
		}
	}
}

// An unwinder may leave an endless loop, so a slow path there must not be offered the only copy of a caller's value.
func TestEndlessLoopKeepsCallersValue(t *testing.T) {
	units, err := text.Parse("endless.ra", `target small
		class g 8 = a s
		saved = s
		func f
		entry: [freq=100]
		  %n:g@a = params
		  test %n -> usual, rare, endless
		usual: [freq=98]
		  ret
		rare:
		  work [clobber=s]
		  ret
		endless:
		  jump -> loop
		loop: [freq=8]
		  poll [live]
		  jump -> loop`)
	if err != nil {
		t.Fatal(err)
	}
	const endless ir.Block = 3
	result := mustAllocate(t, newWrappingAllocator(units[0].Target), units[0].Func, regalloc.Default)
	for step := range result.Block(endless) {
		if step.Edit.Role == ir.Save {
			return
		}
	}
	t.Errorf("no save precedes the loop:\n%s", text.Listing(units[0].Target, &result.Allocation, nil))
}
