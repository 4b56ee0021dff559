package recipes

import (
	"testing"

	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Doubles x twice. The callee throws a number above 10, and the handler adds 1000 for each call that was begun.
func TestTryAndCatch(test *testing.T) {
	everyWay(test, func(f *function, rt *runtime, a *amd64.Assembler, t *target.Target) {
		double := rt.callee(func() int64 {
			x := rt.arg(0)
			rt.collect()
			if x > 10 {
				rt.unwind()
				return x
			}
			return 2 * x
		})
		x, progress := f.enter(1)[0], f.newInt()
		f.Copy(progress, f.constant(0))

		exception := f.newInt()
		catch := f.NewBlock(exception)
		try := func(arg ir.Value) ir.Value {
			result, next := f.newInt(), f.NewBlock()
			call := f.Call(t, "call", []ir.Value{result}, []ir.Value{arg})
			f.MarkSafepoint(call)
			f.Clobber(call, t.Saved().Intersect(t.Allocatable())) // this unwinder restores none of them
			returns := f.AddEdge(f.block, next)
			f.MarkUnsplittable(f.AddEdge(f.block, catch, result)) // it leaves the exception in the result's register
			f.emit(call, func(ir.Step) {
				a.Call(double)
				rt.record(site{roots: f.result.RootsAt(call), handler: f.labels[catch]})
				f.follow(returns)
			})
			f.start(next)
			return result
		}

		for range 2 {
			f.Copy(progress, f.compute("add", progress, f.constant(1000)))
			x = try(x)
		}
		f.ret(x)
		f.start(catch)
		f.ret(f.compute("add", progress, exception))
		run := f.compile()
		rt.want("the result", run(3), 12)
		rt.want("the first throw", run(11), 1011)
		rt.want("the second throw", run(6), 2012)
	})
}
