package wasmgen

import (
	"maps"
	"slices"
)

// A function is a body in the making.
type function struct {
	*module
	code
	signature signature
	operators repertoire
	kinds     []valueType // the types that its operators make

	locals    []valueType
	variables []int             // the locals that statements may set and expressions may read
	frozen    int               // how many of the variables may only be read
	pointers  []int             // locals that always hold a safe address
	spares    map[valueType]int // locals for a value that is needed twice
	labels    [][]valueType     // what a branch to each open block takes, or nil for one that gets no random branch
	tries     int               // how many of the open blocks catch
	budget    int               // of statements
}

func (m *module) body(index int) code {
	f := &function{module: m, signature: m.functions[index], operators: pick(m, repertoires...)}
	f.kinds = slices.DeleteFunc(slices.Sorted(maps.Keys(f.operators)), func(t valueType) bool { return t == none })
	f.budget = pick(m, 5, 20, 60)
	f.declareLocals()
	if index >= m.firstExport() {
		f.i32(200)
		f.op(opGlobalSet, fuelGlobal)
	} else {
		f.returnIfOutOfFuel()
	}
	for _, local := range f.pointers {
		f.newAddress()
		f.op(opLocalSet, local)
	}
	f.addVariables(pick(m, 2, 10, 24, 50))
	for f.budget > 0 {
		f.statement()
	}
	f.dump(f.variables)
	f.leave()
	f.op(opEnd)

	var whole code
	declared := f.locals[len(f.signature.params):]
	whole.unsigned(len(declared))
	for _, t := range declared {
		whole.bytes(1, byte(t))
	}
	return append(whole, f.code...)
}

func (f *function) declareLocals() {
	for _, t := range f.signature.params {
		f.variables = append(f.variables, f.newLocal(t))
	}
	f.pointers = []int{f.newLocal(i32), f.newLocal(i32)}
	f.spares = map[valueType]int{f32: f.newLocal(f32), f64: f.newLocal(f64), v128: f.newLocal(v128)}
}

func (f *function) newLocal(t valueType) int {
	f.locals = append(f.locals, t)
	return len(f.locals) - 1
}

func (f *function) addVariables(n int) {
	for range n {
		t := pick(f.module, f.kinds...)
		f.expression(t, 2)
		local := f.newLocal(t)
		f.op(opLocalSet, local)
		f.variables = append(f.variables, local)
	}
}

// variableOf returns one of the locals that has type t.
func (f *function) variableOf(t valueType, locals []int) (local int, found bool) {
	locals = slices.DeleteFunc(slices.Clone(locals), func(local int) bool { return f.locals[local] != t })
	if len(locals) == 0 {
		return 0, false
	}
	return pick(f.module, locals...), true
}

// take moves values from the stack to variables, where there are any for them.
func (f *function) take(types []valueType) {
	for _, t := range slices.Backward(types) {
		if local, found := f.variableOf(t, f.variables[f.frozen:]); found {
			f.op(opLocalSet, local)
		} else {
			f.op(opDrop)
		}
	}
}

// dump stores locals where the caller of the module sees them, which also keeps them alive to here.
func (f *function) dump(locals []int) {
	stores := map[valueType]opcode{i32: 0x36, i64: 0x37, f32: 0x38, f64: 0x39, v128: simd | 11}
	for _, local := range locals {
		f.i32(0)
		f.op(opLocalGet, local)
		f.hideNaN(f.locals[local])
		f.op(stores[f.locals[local]], 0, f.dumpEnd)
		f.dumpEnd += 16
	}
}

// burnFuel leaves on the stack whether there is any left.
func (f *function) burnFuel() {
	f.op(opGlobalGet, fuelGlobal)
	f.i32(-1)
	f.op(opI32Add)
	f.op(opGlobalSet, fuelGlobal)
	f.op(opGlobalGet, fuelGlobal)
	f.i32(0)
	f.op(opI32GtS)
}

func (f *function) returnIfOutOfFuel() {
	f.burnFuel()
	f.op(opI32Eqz)
	f.op(opIf, noResults)
	f.expressions(f.signature.results, 0)
	f.op(opReturn)
	f.op(opEnd)
}

// leave returns, by a tail call if it can.
func (f *function) leave() {
	callee := imports + f.IntN(f.firstExport()-imports)
	if f.tries == 0 && slices.Equal(f.functions[callee].results, f.signature.results) {
		f.call(callee, 1, opReturnCall, opReturnCallIndirect)
		return
	}
	f.expressions(f.signature.results, 1)
	f.op(opReturn)
}

// call calls a function in one of two ways.
func (f *function) call(callee, depth int, direct, indirect opcode) {
	f.expressions(f.functions[callee].params, depth)
	if f.oneIn(2) {
		f.op(direct, callee)
		return
	}
	f.i32(callee)
	f.op(indirect, f.typeIndex(f.functions[callee]), 0)
}
