package solver_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/internal/golden"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

// A kernelShape describes loops whose values come in runs of related registers.
type kernelShape struct {
	name      string
	registers int
	pressure  int    // the most values that are live at once
	longest   int    // run
	stride    int    // between the registers at which a run may start
	price     string // of breaking the relation
	hook      builder.CostHook
}

func (s *kernelShape) target() string {
	var registers, pairs string
	for r := range s.registers {
		registers += fmt.Sprintf(" r%d", r)
		if r%s.stride == 0 && r+1 < s.registers {
			pairs += fmt.Sprintf(" r%d,r%d:0", r, r+1)
		}
	}
	return fmt.Sprintf("target t\n class v 8 =%s\n relation next %s =%s\n", registers, s.price, pairs)
}

// A kernelWriter writes one function. A value that is in no run is a run of one.
type kernelWriter struct {
	strings.Builder
	shape        *kernelShape
	random       *rand.Rand
	runs         [][]string // those that are live
	values, live int
}

func relations(first, length int) (s string) {
	for i := first + 1; i < first+length; i++ {
		s += fmt.Sprintf(" [relation=next(%d,%d)]", i-1, i)
	}
	return s
}

func (w *kernelWriter) newRun(length int) (defs string) {
	var run []string
	for range length {
		run = append(run, fmt.Sprintf("%%v%d", w.values))
		w.values++
	}
	w.runs = append(w.runs, run)
	w.live += length
	return strings.Join(run, ":v, ") + ":v"
}

// define loads a new run, whole or a value at a time.
func (w *kernelWriter) define(length int) {
	defs := w.newRun(length)
	if w.random.IntN(2) == 0 {
		fmt.Fprintf(w, " %s = load%s\n", defs, relations(0, length))
	} else {
		fmt.Fprintf(w, " %s = load\n", strings.ReplaceAll(defs, ", ", " = load\n "))
	}
}

func (w *kernelWriter) use(run []string) {
	fmt.Fprintf(w, " use %s%s\n", strings.Join(run, ", "), relations(0, len(run)))
}

// step adds an instruction. It never ends the first runs, which are defined before the loop.
func (w *kernelWriter) step(invariant int) {
	r := w.random
	length, room := 1+r.IntN(w.shape.longest), w.shape.pressure-w.live
	switch i := r.IntN(len(w.runs)); {
	case r.IntN(2) == 0 && length <= room:
		w.define(length)
	case r.IntN(2) == 0 && room > 0:
		first, second := w.runs[i][0], w.runs[r.IntN(len(w.runs))][0]
		fmt.Fprintf(w, " %s = add %s, %s\n", w.newRun(1), first, second)
	case i < invariant:
		w.use(w.runs[i])
	default:
		w.end(i)
	}
}

func (w *kernelWriter) end(i int) {
	w.use(w.runs[i])
	w.live -= len(w.runs[i])
	w.runs = slices.Delete(w.runs, i, i+1)
}

func (s *kernelShape) kernel(t *testing.T, seed int) *text.Unit {
	t.Helper()
	w := kernelWriter{shape: s, random: seeded(seed)}
	fmt.Fprintf(&w, "%sfunc f\nentry:\n", s.target())
	for w.live < s.pressure/3 {
		w.define(1 + w.random.IntN(s.longest))
	}
	invariant := len(w.runs)
	w.WriteString(" jump -> loop\nloop: [freq=100]\n")
	for range 20 + w.random.IntN(60) {
		w.step(invariant)
	}
	for len(w.runs) > invariant {
		w.end(invariant)
	}
	for _, run := range w.runs {
		w.use(run)
	}
	w.WriteString(" branch -> loop, done\ndone:\n ret\n")
	units, err := text.Parse(s.name, w.String())
	if err != nil {
		t.Fatal(err)
	}
	return units[0]
}

// bankConflicts charges an add for reading both inputs from one of two banks, and for writing to the other bank than
// its first input's.
func bankConflicts(costs *builder.Costs) {
	same := func(a, b target.Reg) float64 { return float64(1 - (a^b)&1) }
	other := func(a, b target.Reg) float64 { return float64((a ^ b) & 1) }
	for i := range ir.Inst(costs.Func().NumInsts()) {
		if costs.Func().Opcode(i) == "add" {
			operand := func(k int) builder.OperandRef { return builder.OperandRef{Inst: i, Index: k} }
			costs.AddPair(operand(1), operand(2), same)
			costs.AddPair(operand(0), operand(1), other)
		}
	}
}

func bankConflictCost(result *regalloc.Result) (cost float64) {
	for i := range ir.Inst(result.Func.NumInsts()) {
		if result.Func.Opcode(i) == "add" {
			def, uses := result.Defs(i)[0].Reg(), result.Uses(i)
			cost += 100 * float64(1-(uses[0].Reg()^uses[1].Reg())&1+(def^uses[0].Reg())&1)
		}
	}
	return cost
}

// TestRelatedRegisters holds what each level pays for irregular registers. IRC, at Fast, does not plan for them.
func TestRelatedRegisters(t *testing.T) {
	const kernels = 40
	var got strings.Builder
	for _, shape := range []kernelShape{
		{name: "roomy runs", registers: 32, pressure: 16, longest: 4, stride: 1, price: "inf"},
		{name: "tight runs", registers: 32, pressure: 28, longest: 4, stride: 1, price: "inf"},
		{name: "roomy pairs", registers: 14, pressure: 8, longest: 2, stride: 2, price: "inf"},
		{name: "tight pairs", registers: 14, pressure: 13, longest: 2, stride: 2, price: "inf"},
		{name: "priced runs", registers: 16, pressure: 12, longest: 3, stride: 1, price: "3"},
		{name: "banks", registers: 16, pressure: 12, longest: 1, stride: 1, price: "inf", hook: bankConflicts},
	} {
		for _, level := range []regalloc.Level{regalloc.Fast, regalloc.Default, regalloc.Best} {
			cost, rounds := 0.0, 0
			for seed := range kernels {
				u := shape.kernel(t, seed)
				allocator := regalloc.New(u.Target)
				allocator.Options = regalloc.Options{Check: true, CheckInvariants: true, CostHook: shape.hook}
				result, err := allocator.Allocate(t.Context(), u.Func, level)
				if err != nil {
					t.Fatal(err)
				}
				cost += result.Tally(u.Target, nil).Cost
				if shape.hook != nil {
					cost += bankConflictCost(result)
				}
				rounds += result.Rounds
			}
			fmt.Fprintf(&got, "%-12s %-8v cost %-8.0f rounds %d\n", shape.name, level, cost, rounds)
		}
	}
	golden.Compare(t, filepath.Join("testdata", "relations.golden"), got.String())
}
