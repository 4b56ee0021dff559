package ir_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

// entered returns a function that has begun with n parameters of one class.
func entered(t *target.Target, class target.Class, n int) (f *ir.Func, params []ir.Value) {
	f = new(ir.Func)
	for range n {
		params = append(params, f.NewValue(class))
	}
	f.Start(f.NewBlock())
	f.Enter(t, params...)
	return f, params
}

func eachResult(t *testing.T, machine *target.Target, f *ir.Func, visit func(*regalloc.Result)) {
	t.Helper()
	allocator := regalloc.New(machine)
	allocator.Options.Check = true
	for _, level := range regalloc.Levels() {
		result, err := allocator.Allocate(t.Context(), f, level)
		if err != nil {
			t.Fatalf("%v\n%s", err, text.Format(machine, f))
		}
		visit(result)
	}
}

func ExampleFunc_TailCall() {
	t := target.I386()
	f, params := entered(t, target.GPR, 3)
	f.TailCall(t, "jmp", []ir.Value{params[2], params[1]}, ir.Use(params[0]))
	fmt.Print(text.FormatFunc(t, f))
	// Output:
	// func _
	// b0:
	//   %0:gpr@in[0], %1:gpr@in[4], %2:gpr@in[8] = params
	//   jmp %2@in[0], %1@in[4], %0
}

func TestATailCallsTargetOutlastsTheEpilogue(t *testing.T) {
	for _, name := range target.BuiltinNames() {
		machine, _ := target.Builtin(name)
		f, params := entered(machine, target.GPR, 20)
		f.Call(machine, "call", nil, nil) // across which a callee-saved register is the best place
		f.Add("use", ir.Use(params[0]))
		slices.Reverse(params)
		jump := f.TailCall(machine, "jmp", params, ir.Use(params[19]))
		eachResult(t, machine, f, func(r *regalloc.Result) {
			if at := r.Uses(jump)[20]; machine.Saved().Has(at.Reg()) {
				t.Errorf("%s: the target is in %s", name, at.Name(machine))
			}
		})
	}
}

func TestACallIntoGoKeepsNothingInItsRegisters(t *testing.T) {
	for _, c := range []struct {
		caller, callee *target.Target
		class          target.Class
		owned          string
	}{
		{target.AMD64SysV(), target.AMD64Go(), target.GPR, "r14"},
		{target.AMD64SysV(), target.AMD64Go(), target.F64, "xmm15"},
		{target.AMD64Windows(), target.AMD64Go(), target.F64, "xmm15"},
		{target.ARM64(), target.ARM64Go(), target.GPR, "x28"},
	} {
		f, params := entered(c.caller, c.class, 1)
		f.Call(c.callee, "call", nil, nil, ir.Use(params[0]).Cold())
		f.Return(c.caller, params...)
		owned, _ := c.caller.Reg(c.owned)
		eachResult(t, c.caller, f, func(r *regalloc.Result) {
			if r.Uses(1)[0].IsReg() || r.Saved.Has(owned) != c.caller.Saved().Has(owned) {
				t.Errorf("%s is in use, or not saved:\n%s", c.owned, text.Listing(c.caller, &r.Allocation, nil))
			}
		})
	}
}

func TestConventionsThatDoNotFit(t *testing.T) {
	sysV, windows, goABI := target.AMD64SysV(), target.AMD64Windows(), target.AMD64Go()
	parsed, _ := mustParse(t, "e:; ret")
	type values = []ir.Value
	for _, c := range []struct {
		machine *target.Target
		params  int
		finish  func(*ir.Func, values)
		want    string
	}{
		{parsed, 0, func(f *ir.Func, _ values) { f.Call(parsed, "call", nil, nil) }, "m has no convention"},
		{parsed, 0, func(f *ir.Func, _ values) { f.TailCall(parsed, "jmp", nil) }, "m has no convention"},
		{parsed, 0, func(f *ir.Func, _ values) { f.Return(parsed) }, "<nil>"},
		{sysV, 1, func(f *ir.Func, v values) { f.Call(target.ARM64(), "bl", nil, v) }, "(bl): it follows the convention"},
		{sysV, 1, func(f *ir.Func, v values) { f.Return(target.I386(), v...) }, "not those of amd64-sysv"},
		{sysV, 1, func(f *ir.Func, v values) { f.Return(windows, v...) }, "relies on rsi"},
		{sysV, 1, func(f *ir.Func, v values) { f.Return(goABI, v...) }, "relies on xmm15"},
		{windows, 1, func(f *ir.Func, v values) { f.Return(sysV, v...) }, "<nil>"},
		{windows, 1, func(f *ir.Func, v values) { f.TailCall(sysV, "jmp", v) }, "loses rsi"},
		{sysV, 1, func(f *ir.Func, _ values) { f.TailCall(windows, "jmp", nil) }, "needs 32 bytes"},
		{sysV, 6, func(f *ir.Func, v values) { f.TailCall(sysV, "jmp", append(v, 0)) }, "needs 8 bytes"},
		{sysV, 1, func(f *ir.Func, v values) { f.TailCall(sysV, "jmp", v); f.Add("nop") }, "must end a block"},
		{goABI, 1, func(f *ir.Func, v values) { f.TailCall(goABI, "jmp", append(v, 0)) }, "needs 16 bytes"},
		{goABI, 10, func(f *ir.Func, v values) { f.TailCall(goABI, "jmp", v[:1]) }, "stack results at offset 0"},
		{sysV, 2, func(f *ir.Func, _ values) { f.Call(goABI, "call", nil, nil, ir.Use(0)) }, "%0 could be in r14"},
		{sysV, 2, func(f *ir.Func, _ values) {
			f.Call(goABI, "call", nil, nil, ir.Use(0), ir.Use(1).Fixed(target.R14))
		}, "<nil>"},
		{goABI, 1, func(f *ir.Func, _ values) { f.Call(goABI, "call", nil, nil, ir.Use(0)) }, "<nil>"},
	} {
		f, params := entered(c.machine, target.GPR, c.params)
		c.finish(f, params)
		if got := fmt.Sprint(f.Validate(c.machine)); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	f, _ := entered(target.RISCV64(), target.GPR, 1)
	wantFault(t, f.Validate(target.ARM64()), "(params): it follows the convention of riscv64")
}
