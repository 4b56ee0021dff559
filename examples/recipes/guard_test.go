package recipes

import (
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Sums i, i+3, ... below end, and leaves for a side trace once the sum passes a limit.
func TestGuard(test *testing.T) {
	everyWay(test, func(f *function, rt *runtime, a *amd64.Assembler, t *target.Target) {
		sideTrace := rt.callee(func() int64 { return -(rt.arg(0)*10000 + rt.arg(1)*100 + rt.arg(2)) })
		params := f.enter(3)
		first, end, limit := params[0], params[1], params[2]
		i, sum, stride := f.newInt(), f.newInt(), f.constant(3)
		loop, body, done := f.NewBlock(i, sum), f.NewBlock(), f.NewBlock()
		f.jump(loop, first, f.constant(0))
		f.start(loop)
		f.branch("lt", i, end, body, done)
		f.start(body)

		guard := f.Add("guard", ir.Use(sum), ir.Use(limit).Any(),
			ir.Use(sum).Cold(), ir.Use(i).Cold(), ir.Use(stride).Cold())
		f.emit(guard, func(s ir.Step) {
			a.Encode("gt", s.Uses[0], s.Uses[1])
			a.JumpIf("gt", f.outOfLine(func() {
				var moves []regalloc.Move
				for k, r := range []target.Reg{target.RDI, target.RSI, target.RDX} { // where the side trace wants them
					constant, _ := f.result.ConstantAt(guard, 2+k) // if its place is ir.Nowhere
					moves = append(moves, regalloc.Move{From: s.Uses[2+k], To: ir.RegPlace(r), Class: target.GPR, Value: constant})
				}
				edits, _, err := regalloc.OrderMoves(t, moves, f.result.Frame)
				rt.must(err)
				f.edits(edits...)
				f.epilogue()
				a.Jump(sideTrace)
			}))
		})

		f.jump(loop, f.compute("add", i, stride), f.compute("add", sum, i))
		f.start(done)
		f.ret(sum)
		run := f.compile()
		rt.want("the sum", run(1, 11, 99), 1+4+7+10)
		rt.want("the side trace's state", run(1, 11, 5), -12_10_03)
	})
}
