package recipes

import (
	"testing"

	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Passes on eight digits with the first two swapped, which are in registers, and the last two, which are on the stack.
func TestTailCall(test *testing.T) {
	everyWay(test, func(f *function, rt *runtime, a *amd64.Assembler, t *target.Target) {
		join := rt.callee(func() (number int64) {
			for k := range 8 {
				number = 10*number + rt.arg(k)
			}
			return number
		})
		p, table := f.enter(8), rt.data(0)
		address := f.load(f.constant(table), 0)
		f.questionBystanders()

		args := []ir.Value{p[1], p[0], p[2], p[3], p[4], p[5], p[7], p[6]}
		f.emit(f.TailCall(t, "tailcall", args, ir.Use(address)), func(s ir.Step) {
			f.epilogue()
			a.JumpTo(s.Uses[len(args)])
		})

		run := f.compile()
		*rt.at(table) = rt.codeAddress(join)
		rt.want("the digits", run(1, 2, 3, 4, 5, 6, 7, 8), 21345687)
		onStack := 0
		for _, e := range f.result.Edits {
			if e.From.IsStack() || e.To.IsStack() {
				onStack++
			}
		}
		if f.crowd == 0 && len(t.ClassRegs(target.GPR)) > 10 && onStack != 4 {
			rt.Errorf("swapping two stack arguments takes %d loads and stores", onStack)
		}
	})
}
