package wasmgen

import "slices"

const (
	expressionDepth = 3
	deepestNesting  = 7
)

// statement leaves the stack as it found it.
func (f *function) statement() {
	f.budget--
	choices := []func(){
		f.assign, f.assign, f.assign, f.assign, f.assign, f.rotate, f.store, f.store,
		f.callAny, f.callAny, f.branch, f.rarity,
	}
	if len(f.labels) < deepestNesting {
		choices = append(choices, f.ifElse, f.ifElse, f.loop, f.block, f.jumpTable, f.try)
	}
	pick(f.module, choices...)()
}

func (f *function) statements() {
	for range min(f.budget, f.IntN(5)) {
		f.statement()
	}
}

func (f *function) assign() {
	t := pick(f.module, f.kinds...)
	f.expression(t, expressionDepth)
	f.take([]valueType{t})
}

// rotate moves variables into one another, which makes cycles of moves on the edges of loops.
func (f *function) rotate() {
	types := slices.Repeat([]valueType{pick(f.module, f.kinds...)}, 4)
	f.expressions(types, 0)
	f.take(types)
}

func (f *function) store() { f.apply(pick(f.module, f.operators[none]...), expressionDepth-1) }

func (f *function) callAny() {
	callee := f.IntN(f.firstExport())
	f.call(callee, 1, opCall, opCallIndirect)
	f.take(f.functions[callee].results)
}

func (f *function) rarity() {
	switch f.IntN(6) {
	case 0:
		t := pick(f.module, f.kinds...)
		f.expression(t, expressionDepth)
		f.op(opGlobalSet, f.globalOf(t))
	case 1:
		f.address(1)
		f.address(1)
		f.masked(255, 1)
		f.op(opMemoryCopy, 0, 0)
	case 2:
		f.address(1)
		f.expression(i32, 1)
		f.masked(63, 1)
		f.op(opMemoryFill, 0)
	case 3:
		f.i32(1)
		f.op(opMemoryGrow, 0)
		f.take([]valueType{i32})
	case 4:
		f.op(opFence, 0)
	case 5:
		if f.tries == 0 {
			f.newAddress()
			f.op(opLocalSet, pick(f.module, f.pointers...))
		}
	}
}

// open starts a block. A branch to it takes the label's types, and a nil label gets no random branch.
func (f *function) open(op opcode, s signature, label []valueType) {
	f.op(op)
	f.signed(int64(f.typeIndex(s)))
	f.labels = append(f.labels, label)
}

func (f *function) close() {
	f.op(opEnd)
	f.labels = f.labels[:len(f.labels)-1]
}

func (f *function) ifElse() {
	results := f.someOf(f.kinds, 2)
	f.condition(2)
	f.open(opIf, signature{results: results}, results)
	f.arm(results)
	f.op(opElse)
	f.arm(results)
	f.close()
	f.take(results)
}

// arm fills a block, and may leave it some other way than by its end.
func (f *function) arm(results []valueType) {
	f.statements()
	switch choice := f.IntN(risk); {
	case choice == 0:
		f.op(opUnreachable)
	case choice < 8:
		f.leave()
	case choice < 11 || choice < 60 && f.tries > 0:
		tag := f.IntN(len(f.tags))
		f.expressions(f.tags[tag].params, 1)
		f.op(opThrow, tag)
	default:
		f.expressions(results, 1)
	}
}

func (f *function) block() {
	s := signature{f.someOf(f.kinds, 3), f.someOf(f.kinds, 3)}
	f.expressions(s.params, 1)
	f.open(opBlock, s, s.results)
	f.take(s.params)
	f.statements()
	f.expressions(s.results, 1)
	f.close()
	f.take(s.results)
}

func (f *function) loop() {
	carried := f.someOf(f.kinds, 3)
	f.expressions(carried, 1)
	f.open(opLoop, signature{carried, carried}, nil)
	f.take(carried)
	f.statements()
	f.expressions(carried, 1)
	f.burnFuel()
	f.op(opGlobalGet, fuelGlobal) // so that one loop does not burn it all
	f.i32(pick(f.module, 1, 3, 7))
	f.op(opI32And)
	f.op(opI32Eqz)
	f.op(opI32Eqz)
	f.op(opI32And)
	f.op(opBrIf, 0)
	f.close()
	f.take(carried)
}

// branch may leave one of the open blocks.
func (f *function) branch() {
	depth := f.IntN(len(f.labels) + 1)
	if depth == len(f.labels) || f.labels[len(f.labels)-1-depth] == nil {
		return
	}
	label := f.labels[len(f.labels)-1-depth]
	f.expressions(label, 1)
	f.condition(2)
	f.op(opBrIf, depth)
	f.take(label)
}

// jumpTable is a switch whose cases fall through.
func (f *function) jumpTable() {
	cases, passed := 1+f.IntN(4), f.someOf(f.kinds, 2)
	for range cases {
		f.open(opBlock, signature{results: passed}, passed)
	}
	f.expressions(passed, 1)
	f.masked(pick(f.module, 3, 7, -1), 2)
	entries := f.IntN(8)
	f.op(opBrTable, entries)
	for range entries + 1 {
		f.unsigned(f.IntN(cases))
	}
	for range cases - 1 {
		f.close()
		f.take(passed)
		f.statements()
		f.expressions(passed, 1)
	}
	f.close()
	f.take(passed)
}

// try sets only variables of its own, since a handler in wazero's compiler sees the others as they were at its start.
func (f *function) try() {
	tag := f.IntN(len(f.tags))
	caught, outer, frozen := f.tags[tag].params, len(f.variables), f.frozen
	f.open(opBlock, signature{}, []valueType{})
	f.open(opBlock, signature{results: caught}, nil)
	f.open(opTryTable, signature{}, nil)
	if f.oneIn(2) {
		f.unsigned(1, catchOne, tag, 0)
	} else {
		f.unsigned(2, catchOne, tag, 0, catchAll, 1)
	}
	f.frozen = outer
	f.tries++
	f.addVariables(3)
	f.statements()
	f.ifElse()
	f.dump(f.variables[outer:])
	f.tries--
	f.variables, f.frozen = f.variables[:outer], frozen
	f.close()
	f.op(opBr, 1)
	f.close()
	f.take(caught)
	f.statements()
	f.close()
}
