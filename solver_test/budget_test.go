package solver_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

func shapeOf(build func(w *shapeWriter)) *shapeWriter {
	return buildShape(hardShape{"shape", func(w *shapeWriter, _ int) { build(w) }}, 0)
}

func TestInterpretersMeetTheirGoals(t *testing.T) {
	for name, c := range map[string]struct {
		build func(w *shapeWriter)
		goal  float64
	}{
		"interpreter 64 60 8":   {func(w *shapeWriter) { w.interpreter(64, 60, 8) }, 3.56e7},
		"interpreter 256 60 8":  {func(w *shapeWriter) { w.interpreter(256, 60, 8) }, 3.51e7},
		"interpreter 400 40 2":  {func(w *shapeWriter) { w.interpreter(400, 40, 2) }, 3.85e7},
		"interpreter 1200 40 2": {func(w *shapeWriter) { w.interpreter(1200, 40, 2) }, 3.57e7},
		"threaded 256 10":       {func(w *shapeWriter) { w.threaded(256, 10) }, 50},
		"states 6000 24":        {func(w *shapeWriter) { w.states(6000, 24) }, 175},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := shapeOf(c.build)
			if _, result := costOfShape(t, w, regalloc.Fast, regalloc.Options{}); result.Spent&regalloc.FrontEndBudget != 0 {
				t.Error("it spends the front end's budget")
			}
			requireGoal(t, &text.Unit{Target: w.target, Func: &w.Func}, regalloc.Options{}, c.goal)
		})
	}
}

// The three hot variables are a twentieth of the work. The others would be in memory most of the time anyway.
func TestCostRisesSmoothlyPastTheBudget(t *testing.T) {
	w := shapeOf(func(w *shapeWriter) { w.interpreter(64, 60, 8) })
	const needed, goal = 80_000, 3.56e7 // even an eighth of the budget must meet the goal for all of it
	full, _ := costOfShape(t, w, regalloc.Fast, regalloc.Options{Budget: math.MaxInt64})
	for budget, previous := int64(needed), full; budget > needed/8; budget -= budget / 4 {
		cost, result := costOfShape(t, w, regalloc.Fast, regalloc.Options{Budget: budget, Check: true})
		if result.Spent&regalloc.FrontEndBudget == 0 || cost > 1.1*previous || cost > goal {
			t.Errorf("a budget of %d costs %.3g and spends %q; a third more costs %.3g, and no limit %.3g",
				budget, cost, result.Spent, previous, full)
		}
		previous = cost
	}
}

func TestBudgetsCanBeLoweredAndRaised(t *testing.T) {
	w := buildShape(hardShape{"wide-blocks", manyLiveAcrossBlocks}, 2500)
	if _, result := costOfShape(t, w, regalloc.Default, regalloc.Options{}); result.Spent&regalloc.FrontEndBudget == 0 {
		t.Errorf("the usual budgets spend only %q", result.Spent)
	}
	if _, result := costOfShape(t, w, regalloc.Default, regalloc.Options{Budget: math.MaxInt64}); result.Spent != 0 {
		t.Errorf("the highest budget spends %q", result.Spent)
	}
	w = shapeOf(func(w *shapeWriter) { w.interpreter(64, 60, 8) })
	var spent regalloc.Budgets
	for budget := int64(1); budget < 1e5; budget *= 4 {
		for _, level := range []regalloc.Level{regalloc.Default, regalloc.Baseline} {
			_, result := costOfShape(t, w, level, regalloc.Options{Budget: budget})
			spent |= result.Spent
		}
	}
	if spent.String() != "front-end,placement,solver,baseline" {
		t.Errorf("low budgets spend only %q", spent)
	}
}

// referencesAtRandom reads and writes references in blocks that are joined at random. A few have no def in the entry.
func referencesAtRandom(w *shapeWriter, seed int) {
	dice := rand.New(rand.NewPCG(uint64(seed), 0))
	values := w.loads(dice.IntN(2) * dice.IntN(150))
	late := []ir.Value{w.NewValue(w.gpr), w.NewValue(w.gpr)}
	values = append(values, late...)
	for _, v := range values {
		w.MarkRef(v)
	}
	blocks := w.blocks(4 + dice.IntN(30))
	w.jump(blocks[:2]...)
	for i, b := range blocks {
		w.start(b)
		for _, v := range late {
			if i < 2 && dice.IntN(6) > 0 {
				w.Add("load", ir.Def(v))
			}
		}
		for range dice.IntN(4) {
			v := values[dice.IntN(len(values))]
			operands := [][]ir.Operand{nil, {ir.Def(v)}, {ir.Use(v)}, {ir.Def(v), ir.Use(v)}}[dice.IntN(4)]
			if inst := w.Add("op", operands...); dice.IntN(6) == 0 {
				w.MarkSafepoint(inst)
			}
		}
		if i+1 < len(blocks) {
			w.jump([]ir.Block{blocks[i+1], blocks[min(i+2, len(blocks)-1)], blocks[dice.IntN(len(blocks))]}[:1+dice.IntN(3)]...)
		}
	}
	w.finish(values[dice.IntN(len(values)):])
}

// Variables in memory have an analysis of their own. It must refuse the same functions as the usual one, and find as
// many roots: the checker would accept a dead one, but the collector would keep what it points to.
func TestBudgetChangesNoVerdictOrRoot(t *testing.T) {
	t.Parallel()
	refusals := uint64(0)
	for seed := range seeds {
		w := buildShape(hardShape{"references", referencesAtRandom}, int(seed))
		allocator := regalloc.New(w.target)
		outcome := func(budget int64) (rootsAt []ir.Inst, refused bool) {
			allocator.Options = regalloc.Options{Budget: budget, Check: true}
			result, err := allocator.Allocate(t.Context(), &w.Func, regalloc.Fast)
			if isRefusal(err) {
				return nil, true
			} else if err != nil {
				t.Fatalf("seed %d, budget %d: %v", seed, budget, err)
			}
			for _, root := range result.Roots {
				rootsAt = append(rootsAt, root.Inst)
			}
			return rootsAt, false
		}
		want, wantRefused := outcome(0)
		for _, budget := range []int64{1, 8 + int64(seed%200)} {
			if got, refused := outcome(budget); refused != wantRefused || !slices.Equal(got, want) {
				t.Fatalf("seed %d, budget %d: refused %v with roots at %v, want %v and %v\n%s",
					seed, budget, refused, got, wantRefused, want, text.Format(w.target, &w.Func))
			}
		}
		if wantRefused {
			refusals++
		}
	}
	if refusals == 0 || refusals == *funcCount {
		t.Errorf("%d of %d functions were refused", refusals, *funcCount)
	}
}

func TestSpentBudgetAllocatesNothingWhenWarm(t *testing.T) {
	for _, build := range []func(*shapeWriter, int){manyReferences, setOnBothArms} {
		w := buildShape(hardShape{"shape", build}, 1000)
		allocator := regalloc.New(w.target)
		allocator.Options.Budget = 2000
		allocations := testing.AllocsPerRun(2, func() {
			if result, err := allocator.Allocate(t.Context(), &w.Func, regalloc.Default); err != nil || result.Spent == 0 {
				t.Fatal("it fails, or spends no budget:", err)
			}
		})
		if allocations > 0 {
			t.Errorf("%v allocations", allocations)
		}
	}
}
