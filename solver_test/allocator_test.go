package solver_test

import (
	"fmt"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

func mustAllocate(tb testing.TB, a *regalloc.Allocator, f *ir.Func, level regalloc.Level) *regalloc.Result {
	tb.Helper()
	result, err := a.Allocate(tb.Context(), f, level)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func TestBestIsNeverWorseThanDefault(t *testing.T) {
	better := 0
	for seed := range seeds {
		machine, f := gen.Valid(seed)
		a := regalloc.New(machine)
		a.Options.ShrinkWrap = seed%3 == 0
		usual := mustAllocate(t, a, f, regalloc.Default).Tally(machine, nil).Cost
		best := mustAllocate(t, a, f, regalloc.Best)
		if cost := best.Tally(machine, nil).Cost; cost > usual || best.Level != regalloc.Best {
			t.Errorf("seed %d: %v costs %v, and default %v", seed, best.Level, cost, usual)
		} else if cost < usual {
			better++
		}
	}
	if better == 0 && *funcCount >= 100 {
		t.Error("best is never better either")
	}
}

func TestSpentBudgetFinishesWithIRC(t *testing.T) {
	w := buildShape(hardShape{"switch", switchInLoop}, 2000)
	a := regalloc.New(w.target)
	for _, budget := range []int64{1, 0} {
		a.Options = regalloc.Options{Check: true, Budget: budget}
		for _, level := range allLevels {
			result := mustAllocate(t, a, &w.Func, level)
			if want := budget == 1 && level != regalloc.Fast; result.FellBack != want || result.Level != level {
				t.Errorf("%v, budget %d: level %v, fell back %v", level, budget, result.Level, result.FellBack)
			}
		}
	}
}

func TestWarmAllocatorTakesNoMemory(t *testing.T) {
	for seed := range uint64(200) {
		machine, f := gen.Valid(seed)
		a := regalloc.New(machine)
		a.Options.ShrinkWrap = seed%2 == 0
		for _, level := range []regalloc.Level{regalloc.Baseline, regalloc.Fast, regalloc.Default} {
			mustAllocate(t, a, f, level)
			if n := testing.AllocsPerRun(2, func() { mustAllocate(t, a, f, level) }); n > 0 {
				t.Errorf("seed %d at %v: %v heap allocations", seed, level, n)
			}
		}
	}
}

// tenInLoop returns a loop around a call.
func tenInLoop() *shapeWriter {
	return buildShape(hardShape{"loop", func(w *shapeWriter, _ int) {
		values := w.loads(2)
		w.nest(1, values, func() { w.call(values[1], 0) })
	}}, 0)
}

// tenInLine returns arithmetic with no branch.
func tenInLine() *shapeWriter {
	return buildShape(hardShape{"line", func(w *shapeWriter, _ int) {
		values := w.loads(3)
		for i := range 4 {
			w.update(values[0], values[i%3])
		}
		w.finish(values[:1])
	}}, 0)
}

func BenchmarkSmall(b *testing.B) {
	for _, w := range []*shapeWriter{tenInLine(), tenInLoop()} {
		for _, level := range allLevels {
			b.Run(fmt.Sprint(w.Name(), "/", level), func(b *testing.B) {
				a, ctx := regalloc.New(w.target), b.Context()
				b.ReportAllocs()
				for b.Loop() {
					if _, err := a.Allocate(ctx, &w.Func, level); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkFirst times a new allocator up to its first result.
func BenchmarkFirst(b *testing.B) {
	w, machine := tenInLoop(), target.AMD64SysV()
	for b.Loop() {
		mustAllocate(b, regalloc.New(machine), &w.Func, regalloc.Default)
	}
}

// BenchmarkGoroutines shows, with -cpu 1,2, how throughput grows.
func BenchmarkGoroutines(b *testing.B) {
	w := buildShape(hardShape{"switch", switchInLoop}, 1000)
	b.RunParallel(func(pb *testing.PB) {
		for a := regalloc.New(w.target); pb.Next(); {
			if _, err := a.Allocate(b.Context(), &w.Func, regalloc.Default); err != nil {
				b.Error(err)
			}
		}
	})
}

// BenchmarkAfterGiant times small functions after a giant one, and reports the memory that the allocator still holds.
func BenchmarkAfterGiant(b *testing.B) {
	small, giant := tenInLoop(), buildShape(hardShape{"switch", switchInLoop}, 400_000)
	a, ctx, before := regalloc.New(small.target), b.Context(), heapInUse()
	mustAllocate(b, a, &giant.Func, regalloc.Default)
	for b.Loop() {
		if _, err := a.Allocate(ctx, &small.Func, regalloc.Fast); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric((heapInUse()-before)/1024, "kB-held")
	mustAllocate(b, a, &giant.Func, regalloc.Fast) // keeps both alive until they are measured
}
