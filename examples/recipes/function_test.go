package recipes

import (
	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A function is an ir.Func in which each instruction has a closure that emits it.
type function struct {
	ir.Func
	rt      *runtime
	options regalloc.Options
	level   regalloc.Level
	result  *regalloc.Result

	block    ir.Block
	emitters map[ir.Inst]func(ir.Step)
	labels   []amd64.Label // by block
	later    []func()
	bystanders
}

func (f *function) emit(i ir.Inst, emitter func(ir.Step)) { f.emitters[i] = emitter }

func (f *function) start(b ir.Block) {
	f.Start(b)
	f.block = b
}

func (f *function) newInt() ir.Value { return f.NewValue(target.GPR) }

func (f *function) newRef() ir.Value {
	v := f.newInt()
	f.MarkRef(v)
	return v
}

// enter begins the function, which takes so many integers.
func (f *function) enter(count int) []ir.Value {
	params := make([]ir.Value, count)
	for k := range params {
		params[k] = f.newInt()
	}
	f.start(f.NewBlock())
	f.emit(f.Enter(f.rt.a.Target, params...), func(ir.Step) {})
	f.admitBystanders()
	return params
}

func (f *function) constant(n int64) ir.Value {
	v := f.newInt()
	i := f.Add("const", ir.Def(v))
	f.MarkRemat(i, 1)
	f.emit(i, func(s ir.Step) { f.rt.a.Constant(s.Defs[0], n) })
	return v
}

// compute adds an add, a sub or a mul.
func (f *function) compute(opcode string, x, y ir.Value) ir.Value {
	z := f.newInt()
	i := f.Add(opcode, ir.Def(z).Tied(0), ir.Use(x), ir.Use(y).Any())
	if opcode != "sub" {
		f.MarkCommutative(i, 0, 1)
	}
	f.emit(i, func(s ir.Step) { f.rt.a.Encode(opcode, s.Defs[0], s.Uses[1]) })
	return z
}

func (f *function) load(base ir.Value, offset int) ir.Value {
	v := f.newInt()
	f.emit(f.Add("load", ir.Def(v), ir.Use(base)), func(s ir.Step) {
		f.rt.a.EncodeAt("load", s.Defs[0], s.Uses[0], offset)
	})
	return v
}

func (f *function) store(base, v ir.Value) {
	f.emit(f.Add("store", ir.Use(v), ir.Use(base)), func(s ir.Step) { f.rt.a.EncodeAt("store", s.Uses[0], s.Uses[1], 0) })
}

// call calls a function that does not collect.
func (f *function) call(callee amd64.Label, args ...ir.Value) ir.Value {
	result := f.newInt()
	f.emit(f.Call(f.rt.a.Target, "call", []ir.Value{result}, args), func(ir.Step) { f.rt.a.Call(callee) })
	return result
}

func (f *function) jump(to ir.Block, args ...ir.Value) {
	i := f.Add("jump")
	edge := f.AddEdge(f.block, to, args...)
	f.emit(i, func(ir.Step) { f.follow(edge) })
}

// branch compares by lt, gt or eq.
func (f *function) branch(comparison string, x, y ir.Value, yes, no ir.Block) {
	i := f.Add(comparison, ir.Use(x), ir.Use(y).Any())
	taken, notTaken := f.AddEdge(f.block, yes), f.AddEdge(f.block, no)
	f.emit(i, func(s ir.Step) {
		f.rt.a.Encode(comparison, s.Uses[0], s.Uses[1])
		f.rt.a.JumpIf(comparison, f.outOfLine(func() { f.follow(taken) }))
		f.follow(notTaken)
	})
}

func (f *function) ret(v ir.Value) {
	f.questionBystanders()
	f.emit(f.Return(f.rt.a.Target, v), func(ir.Step) {
		f.epilogue()
		f.rt.a.Return()
	})
}
