package solver_test

import (
	"math/rand/v2"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// The shapes here are those of interpreters and of their runtimes. The first three variables are the hot ones.
const hotVariables = 3

func newDice() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

func (w *shapeWriter) startAt(b ir.Block, freq float64) {
	w.start(b)
	w.SetFreq(b, freq)
}

// variables gives the entry a frequency, and defines n values in it.
func (w *shapeWriter) variables(n int) []ir.Value {
	w.SetFreq(w.block, 1)
	return w.loads(n)
}

func (w *shapeWriter) loadFrom(address ir.Value) ir.Value {
	v := w.NewValue(w.gpr)
	w.Add("load", ir.Def(v), ir.Use(address))
	return v
}

func (w *shapeWriter) increment(v ir.Value) { w.Add("inc", ir.Def(v).Tied(0), ir.Use(v)) }

func (w *shapeWriter) updateAtRandom(dice *rand.Rand, values []ir.Value) {
	others := values[hotVariables:]
	w.update(others[dice.IntN(len(others))], others[dice.IntN(len(others))])
}

// interpreter is a switch in a loop. Each handler uses the hot variables and two others, and has rare calls.
func (w *shapeWriter) interpreter(handlers, variables, slowPaths int) {
	const turns = 1e6
	dice, v := newDice(), w.variables(variables)
	top, cases := w.NewBlock(), w.blocks(handlers+1)
	w.jump(top)
	w.startAt(top, turns)
	opcode := w.loadFrom(v[0])
	w.increment(v[0])
	w.branch(opcode, cases...)
	harmonic := 0.0
	for i := range handlers {
		harmonic += 1 / float64(i+1)
	}
	for i, b := range cases[:handlers] {
		freq := turns / harmonic / float64(i+1)
		w.startAt(b, freq)
		w.update(v[2], w.loadFrom(v[1]))
		w.increment(v[1])
		w.updateAtRandom(dice, v)
		for range slowPaths {
			w.slowPath(v[2], freq)
			w.Add("use", ir.Use(v[1]))
		}
		if i%10 == 9 {
			w.Clobber(w.Add("call"), w.volatile)
		}
		w.jump(top)
	}
	w.startAt(cases[handlers], 1)
	w.finish(v)
}

func (w *shapeWriter) slowPath(v ir.Value, freq float64) {
	argument, _ := w.target.Reg("rdi")
	result, _ := w.target.Reg("rax")
	slow, next := w.NewBlock(), w.NewBlock()
	w.branch(v, slow, next)
	w.startAt(slow, freq/1000)
	w.Clobber(w.Add("call", ir.Def(v).Fixed(result), ir.Use(v).Fixed(argument)), w.volatile)
	w.jump(next)
	w.startAt(next, freq)
}

// threaded is an interpreter in which each handler may jump to every handler.
func (w *shapeWriter) threaded(handlers, variables int) {
	dice, v, cases := newDice(), w.variables(variables), w.blocks(handlers)
	w.jump(cases...)
	for i, b := range cases {
		w.startAt(b, 1000)
		w.update(v[2], w.loadFrom(v[1]))
		w.increment(v[0])
		w.updateAtRandom(dice, v)
		if i+1 < handlers {
			w.branch(v[0], cases...)
		}
	}
	w.finish(v)
}

// states is a state machine on arm64, with three ways out of each state.
func (w *shapeWriter) states(count, variables int) {
	w.setTarget(target.ARM64())
	dice, v, states := newDice(), w.variables(variables), w.blocks(count+1)
	w.jump(states[0])
	for i, b := range states[:count] {
		w.startAt(b, 100)
		next := w.loadFrom(v[0])
		w.increment(v[0])
		w.updateAtRandom(dice, v)
		w.branch(next, states[i+1], states[dice.IntN(count)], states[dice.IntN(count)])
	}
	w.startAt(states[count], 1)
	w.finish(v)
}

// inPlace has instructions that update many values where they are, in registers or on the stack.
func (w *shapeWriter) inPlace(insts, values int) {
	v := w.variables(values)
	operands := make([]ir.Operand, 2*values)
	for k := range v {
		operands[k], operands[values+k] = ir.Def(v[k]).Tied(k), ir.Use(v[k]).Any()
	}
	for range insts {
		w.Add("op", operands...)
	}
	w.finish(v)
}

// stackArguments has calls that pass many values on the stack.
func (w *shapeWriter) stackArguments(calls, values int) {
	v := w.variables(values)
	var operands []ir.Operand
	for k := range v {
		operands = append(operands, ir.Use(v[k]).Outgoing(8*k))
	}
	for range calls {
		w.Clobber(w.Add("call", operands...), w.volatile)
	}
	w.finish(v)
}

// rewriteEach has a branch for each value, on one arm of which it is written.
func (w *shapeWriter) rewriteEach(values []ir.Value) {
	for _, v := range values {
		arm, join := w.NewBlock(), w.NewBlock()
		w.jump(arm, join)
		w.start(arm)
		w.Add("op", ir.Def(v))
		w.jump(join)
		w.start(join)
	}
	w.finish(values)
}

func manyReferences(w *shapeWriter, n int) {
	values := w.loads(n / 5)
	for _, v := range values {
		w.MarkRef(v)
	}
	call := w.Add("call")
	w.Clobber(call, w.volatile)
	w.MarkSafepoint(call)
	w.rewriteEach(values)
}

// setOnBothArms has variables with no def that dominates their uses.
func setOnBothArms(w *shapeWriter, n int) {
	b := w.blocks(3)
	w.jump(b[0], b[1])
	w.start(b[0])
	values := w.loads(n / 6)
	w.jump(b[2])
	w.start(b[1])
	for _, v := range values {
		w.Add("load", ir.Def(v))
	}
	w.jump(b[2])
	w.start(b[2])
	w.rewriteEach(values)
}
