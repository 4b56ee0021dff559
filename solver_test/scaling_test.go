package solver_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/interp"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A hardShape makes allocators quadratic. It builds about n instructions, or as many operands or edges.
type hardShape struct {
	name  string
	build func(w *shapeWriter, n int)
}

func hardShapes() []hardShape {
	return []hardShape{
		{"calls", argumentChangesRegister}, {"wide", manyLiveAtOnce}, {"wide-blocks", manyLiveAcrossBlocks},
		{"switch", switchInLoop}, {"nest", deepNest}, {"nest-writes", deepNestOfWrites}, {"ladder", ladder},
		{"tangle", tangle}, {"rotate", rotateThroughStack},
		{"interpreter", func(w *shapeWriter, n int) { w.interpreter(n/37, 60, 8) }},
		{"threaded", func(w *shapeWriter, n int) { w.threaded(int(math.Sqrt(float64(n))), 10) }},
		{"states", func(w *shapeWriter, n int) { w.states(n/4, 24) }},
		{"operands", func(w *shapeWriter, n int) { w.inPlace(max(n/4000, 20), min(n/20, 4000)/2) }},
		{"in-place", func(w *shapeWriter, n int) { w.inPlace(n/40, 20) }},
		{"arguments", func(w *shapeWriter, n int) { w.stackArguments(max(n/4000, 40), min(n/40, 4000)) }},
		{"references", manyReferences}, {"rewritten", setOnBothArms},
	}
}

type shapeWriter struct {
	ir.Func
	target    *target.Target
	gpr       target.Class
	arguments []target.Reg
	volatile  target.RegSet
	block     ir.Block
}

func buildShape(shape hardShape, n int) *shapeWriter {
	w := &shapeWriter{}
	w.Reset(shape.name)
	w.setTarget(target.AMD64SysV())
	w.start(w.NewBlock())
	w.Add("params")
	shape.build(w, n)
	return w
}

func (w *shapeWriter) setTarget(t *target.Target) {
	w.target = t
	w.gpr, _ = t.Class("gpr")
	volatile, _ := t.Set("volatile")
	w.volatile, w.arguments = t.SetRegs(volatile), t.ClassRegs(w.gpr)[:6]
}

func (w *shapeWriter) start(b ir.Block) {
	w.block = b
	w.Start(b)
}

func (w *shapeWriter) blocks(n int) (blocks []ir.Block) {
	for range n {
		blocks = append(blocks, w.NewBlock())
	}
	return blocks
}

func (w *shapeWriter) loads(n int) (values []ir.Value) {
	for range n {
		v := w.NewValue(w.gpr)
		w.Add("load", ir.Def(v))
		values = append(values, v)
	}
	return values
}

func (w *shapeWriter) update(v, by ir.Value) { w.Add("add", ir.Def(v).Tied(0), ir.Use(v), ir.Use(by)) }

func (w *shapeWriter) call(v ir.Value, i int) {
	w.Clobber(w.Add("call", ir.Use(v).Fixed(w.arguments[i%len(w.arguments)])), w.volatile)
}

func (w *shapeWriter) branch(on ir.Value, to ...ir.Block) {
	w.Add("branch", ir.Use(on))
	w.edges(to...)
}

func (w *shapeWriter) jump(to ...ir.Block) {
	w.Add("jump")
	w.edges(to...)
}

func (w *shapeWriter) edges(to ...ir.Block) {
	for _, b := range to {
		w.AddEdge(w.block, b)
	}
}

func (w *shapeWriter) finish(values []ir.Value) {
	for _, v := range values {
		w.Add("store", ir.Use(v))
	}
	w.Add("ret")
}

func argumentChangesRegister(w *shapeWriter, n int) {
	v := w.loads(1)
	for i := range n {
		w.call(v[0], i)
	}
	w.finish(v)
}

func manyLiveAtOnce(w *shapeWriter, n int) { w.finish(w.loads(n / 2)) }

func manyLiveAcrossBlocks(w *shapeWriter, n int) {
	values := w.loads(n / 5)
	for _, v := range values {
		b := w.blocks(2)
		w.branch(v, b...)
		w.start(b[0])
		w.update(v, values[0])
		w.branch(v, b[1])
		w.start(b[1])
	}
	w.finish(values)
}

func switchInLoop(w *shapeWriter, n int) {
	values, head, cases := w.loads(20), w.NewBlock(), w.blocks(n/4)
	w.branch(values[0], head)
	w.start(head)
	w.branch(values[0], cases...)
	for i, b := range cases[1:] {
		w.start(b)
		w.update(values[i%20], values[i%7])
		w.update(values[0], values[i%13])
		if w.Add("nop"); i%4 == 0 {
			w.call(values[i%17], i)
		}
		w.branch(values[0], head)
	}
	w.start(cases[0])
	w.finish(values)
}

func (w *shapeWriter) nest(depth int, values []ir.Value, body func()) {
	heads, tails := w.blocks(depth), w.blocks(depth)
	for i, head := range heads {
		w.branch(values[i%len(values)], head)
		w.start(head)
		w.update(values[i%len(values)], values[0])
	}
	body()
	for i := depth - 1; i >= 0; i-- {
		w.branch(values[i%len(values)], heads[i], tails[i])
		w.start(tails[i])
	}
	w.finish(values)
}

func deepNest(w *shapeWriter, n int) {
	values := w.loads(20)
	w.nest(n/3, values, func() { w.call(values[1], 0) })
}

func deepNestOfWrites(w *shapeWriter, n int) {
	values := w.loads(n / 6)
	w.nest(n/6, values, func() {
		for _, v := range values {
			w.update(v, values[0])
		}
	})
}

func ladder(w *shapeWriter, n int) {
	values, down, up := w.loads(20), w.blocks(n/4), w.blocks(n/4)
	w.branch(values[0], down[0])
	for i, b := range down {
		w.start(b)
		w.update(values[i%20], values[i%3])
		w.branch(values[0], append([]ir.Block{up[i]}, down[i+1:min(i+2, len(down))]...)...)
	}
	for i, b := range up {
		w.start(b)
		if w.update(values[i%19], values[i%5]); i+1 < len(up) {
			w.branch(values[0], up[i+1])
		}
	}
	w.finish(values)
}

func tangle(w *shapeWriter, n int) {
	values, blocks, exit := w.loads(20), w.blocks(n/3), w.NewBlock()
	w.branch(values[0], blocks[0], blocks[len(blocks)/2])
	for i, b := range blocks {
		w.start(b)
		w.update(values[i%20], values[i%11])
		if w.Add("nop"); i+1 == len(blocks) {
			w.branch(values[0], exit, blocks[0])
		} else {
			w.branch(values[i%3], blocks[i+1], blocks[int64(i)*7919%int64(len(blocks))])
		}
	}
	w.start(exit)
	w.finish(values)
}

func rotateThroughStack(w *shapeWriter, n int) {
	values := w.loads(n / 3)
	loop, exit, first := w.NewBlock(), w.NewBlock(), w.NewValue(w.gpr)
	w.branch(values[0], loop)
	w.start(loop)
	w.Copy(first, values[0])
	for i, v := range append(values[1:len(values):len(values)], first) {
		w.Copy(values[i], v)
	}
	w.branch(first, loop, exit)
	w.start(exit)
	w.finish(values)
}

// TestHardShapes is large enough to pass the front end's budgets, which no small function does.
func TestHardShapes(t *testing.T) {
	for _, shape := range hardShapes() {
		t.Run(shape.name, func(t *testing.T) {
			t.Parallel()
			w := buildShape(shape, 6000)
			allocator := regalloc.New(w.target)
			allocator.Options.Check = true
			for k, level := range append(slices.Clone(allLevels), regalloc.Default) {
				allocator.Options.ShrinkWrap = k == len(allLevels)
				result, err := allocator.Allocate(t.Context(), &w.Func, level)
				if err == nil {
					err = interp.Compare(w.target, &result.Allocation, 1)
				}
				if err != nil {
					t.Errorf("%v, -shrink-wrap=%v: %v", level, allocator.Options.ShrinkWrap, err)
				}
			}
		})
	}
}

// BenchmarkScaling reports the time of a warm allocator, and the memory that it keeps, for each instruction.
func BenchmarkScaling(b *testing.B) {
	for _, shape := range hardShapes() {
		for _, level := range allLevels {
			for _, n := range []int{10_000, 100_000, 1_000_000} {
				b.Run(fmt.Sprintf("%s/%v/%d", shape.name, level, n), func(b *testing.B) {
					benchmarkWarm(b, buildShape(shape, n), level)
				})
			}
		}
	}
}

func benchmarkWarm(b *testing.B, w *shapeWriter, level regalloc.Level) {
	b.Helper()
	allocator, before := regalloc.New(w.target), heapInUse()
	allocate := func() {
		if _, err := allocator.Allocate(b.Context(), &w.Func, level); err != nil {
			b.Fatal(err)
		}
	}
	allocate()
	kept := heapInUse() - before
	for b.Loop() {
		allocate()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(w.NumInsts()), "ns/inst")
	b.ReportMetric(kept/float64(w.NumInsts()), "B/inst")
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
