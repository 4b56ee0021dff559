package main

import "fmt"

type opcode uint8

const (
	push opcode = iota
	load
	store
	add
	times
	and
	shift
	less
	jump
	jumpUnless
	halt
)

type instruction struct {
	op      opcode
	operand int
}

// interpret counts the steps that the Collatz sequences of the first numbers take, on a stack machine and directly.
func interpret() (string, error) {
	const limit = 12000
	const start, x, steps = 0, 1, 2
	const outer, inner, even, counted, nextStart, end = 2, 8, 23, 27, 32, 37
	program := []instruction{
		{push, 1}, {store, start},
		{load, start}, {push, limit}, {less, 0}, {jumpUnless, end}, {load, start}, {store, x}, // outer
		{push, 1}, {load, x}, {less, 0}, {jumpUnless, nextStart}, // inner
		{load, x}, {push, 1}, {and, 0}, {jumpUnless, even},
		{load, x}, {push, 3}, {times, 0}, {push, 1}, {add, 0}, {store, x}, {jump, counted},
		{load, x}, {push, 1}, {shift, 0}, {store, x}, // even
		{load, steps}, {push, 1}, {add, 0}, {store, steps}, {jump, inner}, // counted
		{load, start}, {push, 1}, {add, 0}, {store, start}, {jump, outer}, // nextStart
		{halt, steps}, // end
	}
	expected := 0
	for n := 1; n < limit; n++ {
		for m := n; m > 1; expected++ {
			if m%2 == 0 {
				m /= 2
			} else {
				m = 3*m + 1
			}
		}
	}
	if got := execute(program); got != expected {
		return "", fmt.Errorf("%d steps, not %d", got, expected)
	}
	return fmt.Sprint(expected), nil
}

func execute(program []instruction) int {
	var stack, variables [16]int
	for pc, top := 0, -1; ; {
		in := program[pc]
		pc++
		switch in.op {
		case push:
			top++
			stack[top] = in.operand
		case load:
			top++
			stack[top] = variables[in.operand]
		case store:
			variables[in.operand] = stack[top]
			top--
		case add:
			top--
			stack[top] += stack[top+1]
		case times:
			top--
			stack[top] *= stack[top+1]
		case and:
			top--
			stack[top] &= stack[top+1]
		case shift:
			top--
			stack[top] >>= stack[top+1]
		case less:
			top--
			stack[top] = int(uint(stack[top]-stack[top+1]) >> 63)
		case jump:
			pc = in.operand
		case jumpUnless:
			if top--; stack[top+1] == 0 {
				pc = in.operand
			}
		case halt:
			return variables[in.operand]
		}
	}
}
