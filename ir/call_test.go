package ir_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

func ExampleFunc_Call() {
	t := target.AMD64Windows()
	var f ir.Func
	f.Reset("forward")
	n, x, result := f.NewValue(target.GPR), f.NewValue(target.F64), f.NewValue(target.GPR)
	f.Start(f.NewBlock())
	f.Enter(t, n, x)
	f.Call(t, "call", []ir.Value{result}, []ir.Value{x, n, n, x, n})
	f.Return(t, result)
	fmt.Print(text.FormatFunc(t, &f), f.OutgoingSize(t), " bytes for callees")
	// Output:
	// func forward
	// b0:
	//   %0:gpr@rcx, %1:f64@xmm1 = params
	//   %2:gpr@rax = call %1@xmm0, %0@rdx, %0@r8, %1@xmm3, %0@out[32] [clobber=volatile]
	//   ret %2@rax
	// 40 bytes for callees
}

type placer func(*target.Assigner, target.Class) (target.Assignment, error)

// randomCalls passes values of every class through a few calls.
func randomCalls(t *target.Target, random *rand.Rand) *ir.Func {
	f := new(ir.Func)
	var live []ir.Value
	// signature draws values, new or live, and keeps those that the convention can place.
	signature := func(most int, fresh bool, place placer) []ir.Value {
		var values []ir.Value
		assigner := t.Assigner()
		for range random.IntN(most) {
			v := f.NewValue(target.Class(random.IntN(t.NumClasses())))
			if !fresh {
				v = live[random.IntN(len(live))]
			}
			attempt := assigner
			if _, err := place(&attempt, f.Class(v)); err == nil {
				values, assigner = append(values, v), attempt
			}
		}
		if fresh {
			live = append(live, values...)
		}
		return values
	}
	arg, result := (*target.Assigner).Arg, (*target.Assigner).Result
	f.Start(f.NewBlock())
	f.Enter(t, signature(40, true, arg)...)
	live = append(live, f.NewValue(target.GPR))
	f.Add("const", ir.Def(live[len(live)-1]))
	for range 4 {
		args := signature(40, false, arg)
		f.Call(t, "call", signature(30, true, result), args)
	}
	f.Return(t, signature(30, false, result)...)
	return f
}

func TestCallsAllocateOnEveryBuiltinTarget(t *testing.T) {
	for _, name := range target.BuiltinNames() {
		tgt, _ := target.Builtin(name)
		allocator := regalloc.New(tgt)
		allocator.Options.Check = true
		for seed := range uint64(90) {
			f, level := randomCalls(tgt, rand.New(rand.NewPCG(seed, 0))), regalloc.Level(seed%3)
			if _, err := allocator.Allocate(t.Context(), f, level); err != nil {
				t.Fatalf("%v\ntarget %s\n%s", err, name, text.FormatFunc(tgt, f))
			}
		}
	}
}

func TestGoReturnsResultsBehindItsArguments(t *testing.T) {
	tgt, f := target.AMD64Go(), new(ir.Func)
	values := make([]ir.Value, 10)
	build := func() {
		f.Reset("f")
		for k := range values {
			values[k] = f.NewValue(target.I32)
		}
		f.Start(f.NewBlock())
		f.Enter(tgt, values...)
		f.Call(tgt, "call", values, values)
		f.Return(tgt, values...)
	}
	if allocs := testing.AllocsPerRun(3, build); allocs > 0 {
		t.Errorf("describing calls again takes %v heap allocations", allocs)
	}
	got := fmt.Sprint(text.FormatFunc(tgt, f), f.OutgoingSize(tgt))
	for _, want := range []string{"@in[0] = params", "@out[8] = call", "%9@out[0] [", "%9@in[8]\n56"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestMisusedCalls(t *testing.T) {
	tgt := target.AMD64Windows()
	for want, misuse := range map[string]func(*ir.Func, ir.Value){
		"passes xmm by reference":   func(f *ir.Func, v ir.Value) { f.Enter(tgt, v) },
		"the result %0: target":     func(f *ir.Func, v ir.Value) { f.Return(tgt, v, v) },
		"not the first instruction": func(f *ir.Func, _ ir.Value) { f.Add("nop"); f.Enter(tgt) },
		"have no target":            func(f *ir.Func, _ ir.Value) { f.Call(nil, "call", nil, nil) },
		"there is no value 7":       func(f *ir.Func, _ ir.Value) { f.Return(tgt, 7) },
	} {
		var f ir.Func
		f.Start(f.NewBlock())
		misuse(&f, f.NewValue(target.V128))
		if got := fmt.Sprint(f.Validate(tgt)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
