// Package lifelike makes random functions that are shaped like real code, for tests of what allocations cost.
//
//	f := lifelike.Func(target.AMD64SysV(), seed, lifelike.Style{})
//
// A function is a nest of loops, branches and dispatch loops over a pool of variables, of which a few are much busier
// than the rest. It has calls, constants, two-address instructions and memory operands, as a C compiler's code has, and
// guards with side exits and slow paths, as a JIT's has. Package gen serves the opposite end: it reaches odd corners.
package lifelike

import (
	"fmt"
	"math/rand/v2"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Style changes some operands of a function and nothing else, so the costs of two styles can be compared.
type Style struct {
	// SideExit, if set, constrains each use by which a side exit reads the state.
	SideExit func(ir.Operand) ir.Operand
	// NoMemoryOperands makes the second source of arithmetic a register.
	NoMemoryOperands bool
}

const (
	maxDepth    = 3
	exitOdds    = 1e-4
	slowOdds    = 1e-2
	stateAtExit = 6
)

type writer struct {
	*rand.Rand
	f         *ir.Func
	t         *target.Target
	style     Style
	block     ir.Block
	freq      float64
	variables []ir.Value
	constants []ir.Value
	callRate  int // in a hundred statements
}

// Func returns a function for t, which has a calling convention. A seed gives the same function on every machine.
func Func(t *target.Target, seed uint64, style Style) *ir.Func {
	w := writer{Rand: rand.New(rand.NewPCG(seed, 1)), f: new(ir.Func), t: t, style: style}
	w.f.Reset(fmt.Sprint("lifelike", seed))
	w.callRate = []int{0, 3, 8, 20}[w.IntN(4)]
	w.start(w.f.NewBlock(), 1)
	w.variables = []ir.Value{w.value(), w.value(), w.value()}
	w.f.Enter(t, w.variables...)
	for range 2 + w.IntN(20) {
		w.variables = append(w.variables, w.load())
	}
	for range w.IntN(4) {
		w.constants = append(w.constants, w.constant())
	}
	w.statements(4+w.IntN(6), 0)
	w.f.Return(t, w.variable())
	return w.f
}

func (w *writer) value() ir.Value { return w.f.NewValue(target.GPR) }

// variable favours the first ones.
func (w *writer) variable() ir.Value { return w.variables[w.IntN(1+w.IntN(len(w.variables)))] }

func (w *writer) start(b ir.Block, freq float64) {
	w.block, w.freq = b, freq
	w.f.Start(b)
	w.f.SetFreq(b, freq)
}

// end closes the block at hand. With several ways out it branches on a variable.
func (w *writer) end(to ...ir.Block) {
	if len(to) == 1 {
		w.f.Add("jump")
	} else {
		w.f.Add("branch", ir.Use(w.variable()))
	}
	for _, b := range to {
		w.f.AddEdge(w.block, b)
	}
}

func (w *writer) statements(count, depth int) {
	for range count {
		switch roll := w.IntN(100); {
		case w.IntN(100) < w.callRate:
			w.call()
		case roll < 55 || depth >= maxDepth:
			w.arithmetic()
		case roll < 63:
			w.guard()
		case roll < 69:
			w.slowPath()
		case roll < 84:
			w.branch(depth + 1)
		case roll < 97:
			w.loop(depth + 1)
		default:
			w.dispatch(depth + 1)
		}
	}
}

func (w *writer) load() ir.Value {
	v := w.value()
	w.f.Add("load", ir.Def(v), ir.Use(w.variable()))
	return v
}

func (w *writer) constant() ir.Value {
	v := w.value()
	w.f.MarkRemat(w.f.Add("const", ir.Def(v)), 1)
	return v
}

func (w *writer) source() ir.Value {
	switch roll := w.IntN(10); {
	case roll < 2:
		return w.load()
	case roll < 4 && len(w.constants) > 0:
		return w.constants[w.IntN(len(w.constants))]
	default:
		return w.variable()
	}
}

// arithmetic computes an expression of a few terms, and assigns or stores it.
func (w *writer) arithmetic() {
	result := w.variable()
	sum := result
	if w.IntN(2) == 0 {
		sum = w.source()
	}
	for range 1 + w.IntN(3) {
		next, term := w.value(), ir.Use(w.source())
		if !w.style.NoMemoryOperands {
			term = term.Any()
		}
		w.f.Add("add", ir.Def(next).Tied(0), ir.Use(sum), term)
		sum = next
	}
	if w.IntN(4) == 0 {
		w.f.Add("store", ir.Use(result), ir.Use(sum))
	} else {
		w.f.Copy(result, sum)
	}
}

func (w *writer) call() {
	args := make([]ir.Value, w.IntN(4))
	for k := range args {
		args[k] = w.source()
	}
	w.f.Call(w.t, "call", []ir.Value{w.variable()}, args)
}

func (w *writer) guard() {
	exit, next, freq := w.f.NewBlock(), w.f.NewBlock(), w.freq
	w.end(exit, next)
	w.start(exit, freq*exitOdds)
	var state []ir.Operand
	for _, k := range w.Perm(len(w.variables))[:min(stateAtExit, len(w.variables))] {
		use := ir.Use(w.variables[k])
		if w.style.SideExit != nil {
			use = w.style.SideExit(use)
		}
		state = append(state, use)
	}
	w.f.Add("deopt", state...)
	w.f.Add("trap")
	w.start(next, freq)
}

func (w *writer) slowPath() {
	slow, join, freq := w.f.NewBlock(), w.f.NewBlock(), w.freq
	w.end(slow, join)
	w.start(slow, freq*slowOdds)
	w.call()
	w.end(join)
	w.start(join, freq)
}

func (w *writer) branch(depth int) {
	then, otherwise, join, freq := w.f.NewBlock(), w.f.NewBlock(), w.f.NewBlock(), w.freq
	odds := []float64{0.5, 0.5, 0.375, 0.125}[w.IntN(4)]
	w.end(then, otherwise)
	w.arm(then, freq*odds, depth, join)
	w.arm(otherwise, freq*(1-odds), depth, join)
	w.start(join, freq)
}

func (w *writer) arm(b ir.Block, freq float64, depth int, next ir.Block) {
	w.start(b, freq)
	w.statements(w.IntN(4), depth)
	w.end(next)
}

func (w *writer) loop(depth int) {
	head, done, freq := w.f.NewBlock(), w.f.NewBlock(), w.freq
	w.end(head)
	w.start(head, freq*float64(4+w.IntN(28)))
	w.statements(2+w.IntN(5), depth)
	w.end(head, done)
	w.start(done, freq)
}

// dispatch is the loop of an interpreter.
func (w *writer) dispatch(depth int) {
	const trips = 32
	head, done, freq := w.f.NewBlock(), w.f.NewBlock(), w.freq
	handlers := make([]ir.Block, 3+w.IntN(6))
	for k := range handlers {
		handlers[k] = w.f.NewBlock()
	}
	w.end(head)
	w.start(head, freq*trips)
	w.end(append(handlers, done)...)
	for _, handler := range handlers {
		w.arm(handler, freq*trips/float64(len(handlers)), depth, head)
	}
	w.start(done, freq)
}
