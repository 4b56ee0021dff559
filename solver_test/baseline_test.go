package solver_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

func TestBaselineHandsACostHookToFast(t *testing.T) {
	w, calls := tenInLoop(), 0
	a := regalloc.New(w.target)
	if r := mustAllocate(t, a, &w.Func, regalloc.Baseline); r.FellBack || r.Rounds > 0 {
		t.Errorf("with no hook: fell back %v, %d rounds", r.FellBack, r.Rounds)
	}
	a.Options.CostHook = func(*builder.Costs) { calls++ }
	if r := mustAllocate(t, a, &w.Func, regalloc.Baseline); !r.FellBack || r.Level != regalloc.Baseline || calls == 0 {
		t.Errorf("with a hook: level %v, fell back %v, %d calls", r.Level, r.FellBack, calls)
	}
}

// Baseline finds faults in its own way, and must miss none that the other levels find.
func TestBaselineGivesTheErrorsOfFast(t *testing.T) {
	t.Parallel()
	refused := 0
	for seed := range seeds {
		machine, valid := gen.Valid(seed)
		f, a := misname(valid, rand.New(rand.NewPCG(seed, 3))), regalloc.New(machine)
		a.Options.Check = true
		_, want := a.Allocate(t.Context(), f, regalloc.Fast)
		if _, got := a.Allocate(t.Context(), f, regalloc.Baseline); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("seed %d: got %v, want %v\n%s", seed, got, want, text.Format(machine, f))
		}
		if want != nil {
			refused++
		}
	}
	if refused == 0 && *funcCount >= 100 {
		t.Error("no function was refused")
	}
}

// misname makes one use or argument of f name another value of its kind, and some edges unsplittable.
func misname(f *ir.Func, random *rand.Rand) *ir.Func {
	d := draft.From(f)
	var names []*ir.Value
	block := &d.Blocks[random.IntN(len(d.Blocks))]
	for _, in := range block.Insts {
		for k := range in.Uses {
			names = append(names, &in.Uses[k].Value)
		}
	}
	for k := range block.Edges {
		e := &block.Edges[k]
		e.Unsplittable = e.Unsplittable || random.IntN(4) == 0
		for n := range e.Args {
			names = append(names, &e.Args[n])
		}
	}
	if len(names) > 0 {
		name, other := names[random.IntN(len(names))], random.IntN(len(d.Values))
		if d.Values[other].Class == d.Values[*name].Class && d.Values[other].Ref == d.Values[*name].Ref {
			*name = ir.Value(other)
		}
	}
	return d.Build()
}
