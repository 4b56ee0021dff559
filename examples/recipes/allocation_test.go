package recipes

import (
	"slices"
	"testing"

	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Counts down from n, and boxes the running sum anew on each turn.
func TestAllocation(test *testing.T) {
	everyWay(test, func(f *function, rt *runtime, a *amd64.Assembler, t *target.Target) {
		refill := rt.callee(func() int64 {
			rt.collect()
			rt.destroy(t.Allocatable())
			return rt.newObject(0)
		})
		n, heap, box := f.enter(1)[0], f.constant(rt.heap), f.newRef()
		loop, done := f.NewBlock(), f.NewBlock()
		f.inspect(ir.Def(box), func(place *int64) { *place = rt.newObject(0) })
		f.jump(loop)
		f.start(loop)

		object, scratch := f.newRef(), f.newInt()
		alloc := f.Add("new", ir.Def(object), ir.Def(scratch).Early(), ir.Use(heap))
		f.ScanRegs(alloc, t.ClassSet(target.GPR))
		f.ReportLive(alloc)
		f.emit(alloc, func(s ir.Step) {
			next, back := s.Defs[1], a.NewLabel()
			a.EncodeAt("load", next, s.Uses[0], heapNewest)
			a.EncodeAt("lea", next, next, word)
			a.EncodeAt("gt", next, s.Uses[0], heapLast)
			a.JumpIf("gt", f.outOfLine(func() {
				live, roots := f.result.LiveAcross(alloc), slices.Clone(f.result.RootsAt(alloc))
				for r := range live.All() {
					a.Move(target.GPR, f.scratchSlot(r), ir.RegPlace(r))
				}
				for k, root := range roots {
					if root.Place.IsReg() { // the collector updates the saved copy
						roots[k].Place = f.scratchSlot(root.Place.Reg())
					}
				}
				a.Call(refill)
				rt.record(site{roots: roots})
				a.Move(target.GPR, next, rax)
				for r := range live.All() {
					a.Move(target.GPR, ir.RegPlace(r), f.scratchSlot(r))
				}
				a.Jump(back)
			}))
			a.EncodeAt("store", next, s.Uses[0], heapNewest)
			a.Bind(back)
			a.Move(target.GPR, s.Defs[0], next)
		})

		f.store(object, f.compute("add", f.load(box, 0), n))
		f.Copy(box, object)
		f.Copy(n, f.compute("sub", n, f.constant(1)))
		f.branch("gt", n, f.constant(0), loop, done)
		f.start(done)
		f.ret(f.load(box, 0))
		rt.want("the sum", f.compile()(100), 5050)
		if rt.collections < 4 {
			rt.Errorf("the slow path ran %d times", rt.collections)
		}
	})
}
