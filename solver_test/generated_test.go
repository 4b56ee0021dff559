package solver_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/internal/interp"
	"github.com/regalloc/regalloc/internal/reduce"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

var (
	funcCount = flag.Uint64("funcs", 1000, "how many functions each test of generated functions takes")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first generated function; the others count on from it")
)

var allLevels = []regalloc.Level{regalloc.Fast, regalloc.Default, regalloc.Best, regalloc.Baseline}

// levelFor takes the levels in turn.
func levelFor[N int | uint8 | uint64](n N) regalloc.Level { return allLevels[n%N(len(allLevels))] }

// seeds yields the seeds that the flags ask for.
func seeds(yield func(uint64) bool) {
	for n := range *funcCount {
		if !yield(*firstSeed + n) {
			return
		}
	}
}

// isSmall reports whether f can afford invariants, whose time is at least quadratic.
func isSmall(f *ir.Func) bool { return f.NumOperands() < 100 }

// A trial is one way to allocate.
type trial struct {
	level   regalloc.Level
	options regalloc.Options
}

// run allocates f and asks both oracles. A panic or a loop that does not end is an error too.
func (tr trial) run(t *target.Target, f *ir.Func) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	allocator := regalloc.New(t)
	allocator.Options = tr.options
	result, err := allocator.Allocate(ctx, f, tr.level)
	if err != nil {
		return err
	}
	if err := new(check.Checker).Check(t, &result.Allocation); err != nil {
		return fmt.Errorf("checker: %w", err)
	}
	for path := range uint64(2) {
		if err := interp.Compare(t, &result.Allocation, path); err != nil {
			return fmt.Errorf("interpreter, though the checker accepts it: %w", err)
		}
	}
	return nil
}

// isRefusal reports whether err is Allocate's answer to bad input.
func isRefusal(err error) bool {
	var fault *ir.Error
	return errors.As(err, &fault) && errors.Unwrap(err) == nil
}

// report shrinks a function that failed, and returns it with its error.
func (tr trial) report(t *target.Target, f *ir.Func, err error) string {
	// A function that was wrongly refused could shrink to one that is rightly refused, so it stays whole.
	if !isRefusal(err) && !errors.Is(err, context.DeadlineExceeded) {
		f = reduce.Func(t, f, func(f *ir.Func) bool { return reduce.Symptom(tr.run(t, f)) == reduce.Symptom(err) })
		err = tr.run(t, f)
	}
	return fmt.Sprintf("regalloc alloc -O %v -splitting %v -shrink-wrap=%v -invariants=%v: %v\n%s",
		tr.level, tr.options.Splitting, tr.options.ShrinkWrap, tr.options.CheckInvariants, err, text.Format(t, f))
}

func TestGenerated(t *testing.T) {
	for _, level := range allLevels {
		for _, splitting := range []regalloc.Splitting{regalloc.SplitFull, regalloc.SplitAtCalls, regalloc.SplitOff} {
			t.Run(fmt.Sprint(level, "/", splitting), func(t *testing.T) {
				t.Parallel()
				failures := map[string]int{}
				for seed := range seeds {
					machine, f := gen.Valid(seed)
					tr := trial{level, regalloc.Options{Splitting: splitting, CheckInvariants: seed%4 == 0 && isSmall(f)}}
					if err := tr.run(machine, f); err != nil {
						if failures[reduce.Symptom(err)]++; failures[reduce.Symptom(err)] == 1 {
							t.Error(tr.report(machine, f, err))
						}
					}
				}
				for symptom, count := range failures {
					t.Logf("%d times: %s", count, symptom)
				}
			})
		}
	}
}

func TestGeneratedTextRoundTrip(t *testing.T) {
	for seed := range seeds {
		machine, f := gen.Valid(seed)
		source := text.Format(machine, f)
		units, err := text.Parse("generated", source)
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
		want, got := machine.Description(), units[0].Target.Description()
		want.Costs, got.Costs = machine.Costs(), units[0].Target.Costs() // the text spells out the defaults
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("seed %d: the target differs:\n%s", seed, diff)
		}
		if want, got := draft.From(f), draft.From(units[0].Func); !reflect.DeepEqual(want, got) {
			t.Fatalf("seed %d: the function differs:\n%s", seed, cmp.Diff(want, got, cmpopts.EquateComparable(ir.Operand{})))
		}
	}
}

func TestGeneratorReachesEveryShape(t *testing.T) {
	shapes := census{}
	for seed := range uint64(2000) {
		machine, f := gen.Valid(seed)
		shapes.countTarget(machine)
		shapes.countFunc(machine, f)
	}
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		if t.Logf("%6d %s", shapes[shape], shape); shapes[shape] == 0 {
			t.Errorf("no function has the shape %q", shape)
		}
	}
}

// The seeds give an Any def that finds no register to cross a computed edge in, a def that crosses one while tied to a
// Stack use, and two instructions whose operands are placed quickly only if those with the fewest choices go first.
func TestGeneratedRareShapes(t *testing.T) {
	for _, seed := range []uint64{1006778, 1037435, 1025684, 2013578} {
		for _, level := range allLevels {
			machine, f := gen.Valid(seed)
			if err := (trial{level: level}).run(machine, f); err != nil {
				t.Errorf("seed %d at %v: %v", seed, level, err)
			}
		}
	}
}
