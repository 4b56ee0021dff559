package recipes

import (
	"testing"

	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// The callee collects, and then reads the caller's variables as a debugger or a deoptimiser would.
func TestStateAtACall(test *testing.T) {
	everyWay(test, func(f *function, rt *runtime, a *amd64.Assembler, t *target.Target) {
		callee := rt.callee(func() int64 {
			rt.collect()
			state := rt.caller().state
			return rt.arg(0) + *rt.at(*rt.place(state[0]))*10 + *rt.place(state[1])*100
		})
		params := f.enter(2)
		x, count, object, result := params[0], params[1], f.newInt(), f.newInt()
		f.inspect(ir.Def(object), func(place *int64) { *place = rt.newObject(7) })

		f.MarkRef(object)
		call := f.Call(t, "call", []ir.Value{result}, []ir.Value{x}, ir.Use(object).Cold(), ir.Use(count).Cold())
		f.MarkSafepoint(call)
		f.emit(call, func(s ir.Step) {
			a.Call(callee)
			rt.record(site{roots: f.result.RootsAt(call), state: s.Uses[1:]}) // by the return address
		})

		f.ret(f.compute("add", f.compute("mul", result, f.constant(10)), f.load(object, 0)))
		rt.want("count, the object, x and the object again", f.compile()(1, 2), 2717)
	})
}

// If this passed by luck, so might the recipes.
func TestTheCollectorPoisonsWhatIsNoRoot(test *testing.T) {
	everyWay(test, func(f *function, rt *runtime, a *amd64.Assembler, t *target.Target) {
		callee := rt.callee(func() int64 {
			rt.collect()
			return 0
		})
		f.enter(0)
		unmarked := f.newInt()
		f.inspect(ir.Def(unmarked), func(place *int64) { *place = rt.newObject(7) })
		call := f.Call(t, "call", nil, nil)
		f.MarkSafepoint(call)
		f.emit(call, func(ir.Step) {
			a.Call(callee)
			rt.record(site{roots: f.result.RootsAt(call)})
		})
		f.ret(f.load(unmarked, 0))
		rt.want("the object", f.compile()(), poison)
	})
}
