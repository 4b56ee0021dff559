package recipes

import (
	"testing"

	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// An interpreter whose program is the addresses of its handlers.
func TestThreadedDispatch(test *testing.T) {
	everyWay(test, func(f *function, rt *runtime, a *amd64.Assembler, _ *target.Target) {
		negated := rt.callee(func() int64 { return -rt.arg(0) })
		params := f.enter(2)
		pc, acc := params[0], params[1]
		increment, square, negate, halt := f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock()

		handlers := []ir.Block{increment, square, negate, halt}
		dispatch := func() { // ends the entry block, and each handler that goes on
			address := f.load(pc, 0)
			f.Copy(pc, f.compute("add", pc, f.constant(word)))
			f.emit(f.Add("dispatch", ir.Use(address)), func(s ir.Step) { a.JumpTo(s.Uses[0]) })
			for _, handler := range handlers {
				f.MarkComputed(f.AddEdge(f.block, handler))
			}
		}

		dispatch()
		f.start(increment)
		f.Copy(acc, f.compute("add", acc, f.constant(1)))
		dispatch()
		f.start(square)
		f.Copy(acc, f.compute("mul", acc, acc))
		dispatch()
		f.start(negate)
		f.Copy(acc, f.call(negated, acc))
		dispatch()
		f.start(halt)
		f.ret(acc)
		run := f.compile()
		var program []int64
		for _, handler := range []ir.Block{increment, square, negate, increment, square, square, negate, halt} {
			program = append(program, rt.codeAddress(f.labels[handler]))
		}
		rt.want("the result", run(rt.data(program...), 2), -4096)
	})
}
