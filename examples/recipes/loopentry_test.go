package recipes

import (
	"testing"

	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/target"
)

// Sums the squares below n, from the start or from where an interpreter left off: with one square yet to be added.
func TestEntryInALoop(test *testing.T) {
	everyWay(test, func(f *function, rt *runtime, _ *amd64.Assembler, _ *target.Target) {
		squareOf := rt.callee(func() int64 { return rt.arg(0) * rt.arg(0) })
		params, zero := f.enter(2), f.constant(0)
		n, frame := params[0], params[1]
		i, sum, square := f.newInt(), f.newInt(), f.newInt()
		begin, head, body, middle, done := f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock()

		resume := f.NewBlock()
		f.branch("eq", frame, zero, begin, resume)
		f.start(resume)
		f.Copy(i, f.load(frame, 0)) // each variable that is live in the middle
		f.Copy(sum, f.load(frame, word))
		f.Copy(square, f.load(frame, 2*word))
		f.jump(middle)

		f.start(begin)
		f.Copy(i, zero)
		f.Copy(sum, zero)
		f.jump(head)
		f.start(head)
		f.branch("lt", i, n, body, done)
		f.start(body)
		f.Copy(square, f.call(squareOf, i))
		f.jump(middle)
		f.start(middle)
		f.Copy(sum, f.compute("add", sum, square))
		f.Copy(i, f.compute("add", i, f.constant(1)))
		f.jump(head)
		f.start(done)
		f.ret(sum)
		run := f.compile()
		rt.want("the sum", run(5, 0), 0+1+4+9+16)
		rt.want("the sum from the middle", run(5, rt.data(3, 1000, 200)), 1000+200+16)
	})
}
