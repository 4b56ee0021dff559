package solver_test

import (
	"fmt"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/lifelike"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A heuristic may lose a little on one function when it is given more freedom. These say how much is noise: over all
// functions, and on any one, in cost for each instruction that is run.
const (
	noiseInAll   = 1.01
	noiseInOne   = 1.5
	noiseAllowed = 0.5
)

// overheads returns the cost for each instruction that is run, of each lifelike function.
func overheads(t *testing.T, machine *target.Target, style lifelike.Style, level regalloc.Level) (list []float64) {
	t.Helper()
	allocator := regalloc.New(machine)
	for seed := range uint64(lifelikeFuncs) {
		result, err := allocator.Allocate(t.Context(), lifelike.Func(machine, seed, style), level)
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, result.Tally(machine, nil).Cost/workOf(result.Func))
	}
	return list
}

func requireNoCostlier(t *testing.T, tight, loose []float64) {
	t.Helper()
	var before, after float64
	for seed := range tight {
		before, after = before+tight[seed], after+loose[seed]
		if loose[seed] > noiseInOne*tight[seed]+noiseAllowed {
			t.Errorf("seed %d: the overhead rises from %.3f to %.3f", seed, tight[seed], loose[seed])
		}
	}
	t.Logf("in all, %.3f of what it was", after/before)
	if after > noiseInAll*before {
		t.Errorf("the overheads rise from %.2f to %.2f in all", before, after)
	}
}

func TestMoreFreedomCostsNoMore(t *testing.T) {
	machine := target.AMD64SysV()
	for _, level := range []regalloc.Level{regalloc.Fast, regalloc.Default, regalloc.Best} {
		usual := overheads(t, machine, lifelike.Style{}, level)
		for name, loosen := range map[string]func(ir.Operand) ir.Operand{"any": ir.Operand.Any, "cold": ir.Operand.Cold} {
			t.Run(fmt.Sprint(level, "/side exits read ", name), func(t *testing.T) {
				requireNoCostlier(t, usual, overheads(t, machine, lifelike.Style{SideExit: loosen}, level))
			})
		}
		t.Run(fmt.Sprint(level, "/memory operands"), func(t *testing.T) {
			requireNoCostlier(t, overheads(t, machine, lifelike.Style{NoMemoryOperands: true}, level), usual)
		})
		for _, register := range []string{"r11", "r15"} {
			t.Run(fmt.Sprint(level, "/with ", register), func(t *testing.T) {
				fewer, err := machine.Reserve(register)
				if err != nil {
					t.Fatal(err)
				}
				requireNoCostlier(t, overheads(t, fewer, lifelike.Style{}, level), usual)
			})
		}
		// A stack operand is not looser, but what only a rare exit reads must not cost the hot path.
		t.Run(fmt.Sprint(level, "/side exits read the stack"), func(t *testing.T) {
			requireNoCostlier(t, usual, overheads(t, machine, lifelike.Style{SideExit: ir.Operand.Stack}, level))
		})
	}
}

func TestBestIsNeverCostlierThanFast(t *testing.T) {
	for _, machine := range []*target.Target{target.AMD64SysV(), target.ARM64()} {
		style := lifelike.Style{SideExit: ir.Operand.Cold}
		fast, best := overheads(t, machine, style, regalloc.Fast), overheads(t, machine, style, regalloc.Best)
		for seed := range fast {
			if best[seed] > fast[seed] {
				t.Errorf("%s, seed %d: %v at Best, and %v at Fast", machine.Name(), seed, best[seed], fast[seed])
			}
		}
	}
}

// guardedLoop is a loop of n guards, whose exits read all the state, with a slow path after every fourth.
func guardedLoop(w *shapeWriter, n int) {
	values, head, dice := w.variables(20), w.NewBlock(), newDice()
	w.jump(head)
	w.startAt(head, 1000)
	for i := range n {
		exit, next := w.NewBlock(), w.NewBlock()
		w.update(values[i%3], values[dice.IntN(8)])
		w.branch(values[0], exit, next)
		w.startAt(exit, 0.001)
		var state []ir.Operand
		for _, v := range values {
			state = append(state, ir.Use(v).Cold())
		}
		w.Add("deopt", state...)
		w.startAt(next, 1000)
		if i%4 == 3 {
			w.slowPath(values[2], 1000)
		}
	}
	done := w.NewBlock()
	w.branch(values[1], head, done)
	w.startAt(done, 1)
	w.finish(values)
}

// dispatchLoop is an interpreter whose n handlers are equally likely, so that what it runs is the same at any size.
func dispatchLoop(w *shapeWriter, n int) {
	values, head, dice := w.variables(40), w.NewBlock(), newDice()
	handlers, done := w.blocks(n), w.NewBlock()
	w.jump(head)
	w.startAt(head, 1e6)
	w.increment(values[0])
	w.branch(values[0], append(handlers, done)...)
	for i, handler := range handlers {
		w.startAt(handler, 1e6/float64(n))
		w.update(values[2], w.loadFrom(values[1]))
		w.updateAtRandom(dice, values)
		w.slowPath(values[2], 1e6/float64(n))
		if i%10 == 9 {
			w.call(values[2], i)
		}
		w.jump(head)
	}
	w.startAt(done, 1)
	w.finish(values)
}

func TestOverheadHoldsAsAShapeGrows(t *testing.T) {
	const growth, negligible = 100, 0.05 // a move in twenty instructions
	for name, shape := range map[string]struct {
		small int
		build func(w *shapeWriter, n int)
	}{
		"dispatch": {30, dispatchLoop},
		"threaded": {3, func(w *shapeWriter, n int) { w.threaded(n, 10) }},
		"states":   {30, func(w *shapeWriter, n int) { w.states(n, 24) }},
		"guards":   {12, guardedLoop},
	} {
		for _, level := range []regalloc.Level{regalloc.Fast, regalloc.Default} {
			t.Run(fmt.Sprint(name, "/", level), func(t *testing.T) {
				overhead := func(n int) float64 {
					w := shapeOf(func(w *shapeWriter) { shape.build(w, n) })
					cost, _ := costOfShape(t, w, level, regalloc.Options{})
					return cost / workOf(&w.Func)
				}
				small, large := overhead(shape.small), overhead(growth*shape.small)
				t.Logf("from %.3f to %.3f", small, large)
				if large > 1.25*small+negligible {
					t.Errorf("the overhead rises from %.3f to %.3f", small, large)
				}
			})
		}
	}
}
