package recipes

import (
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Returns a cached answer at once, and otherwise sums the squares from n down, with a call for each.
func TestEarlyReturn(test *testing.T) {
	everyWay(test, func(f *function, rt *runtime, _ *amd64.Assembler, _ *target.Target) {
		squareOf := rt.callee(func() int64 { return rt.arg(0) * rt.arg(0) })
		params := f.enter(2)
		cached, n, sum := params[0], params[1], f.newInt()

		f.options.ShrinkWrap = true
		hit, miss := f.NewBlock(), f.NewBlock()
		f.branch("eq", cached, f.constant(0), miss, hit)
		f.start(hit)
		f.ret(cached) // its epilogue restores only result.Saved

		loop, done := f.NewBlock(), f.NewBlock()
		f.start(miss)
		f.Copy(sum, f.constant(0))
		f.jump(loop)
		f.start(loop)
		f.Copy(sum, f.compute("add", sum, f.call(squareOf, n)))
		f.Copy(n, f.compute("sub", n, f.constant(1)))
		f.branch("gt", n, f.constant(0), loop, done)
		f.start(done)
		f.ret(sum)
		run := f.compile()
		rt.want("the cached answer", run(7, 3), 7)
		rt.want("the sum", run(0, 3), 9+4+1)
		if f.crowd == 0 && (f.level == regalloc.Default || f.level == regalloc.Best) {
			requireSavesOnlyOff(f, 0, hit)
		}
	})
}

func requireSavesOnlyOff(f *function, path ...ir.Block) {
	saves := f.result.Saved.Len()
	for _, b := range path {
		for step := range f.result.Block(b) {
			if step.Edit.Role == ir.Save {
				saves++
			}
		}
	}
	if saves > 0 || !f.result.Wrapped {
		f.rt.Errorf("the early return saves %d registers, and Wrapped is %t", saves, f.result.Wrapped)
	}
}
