//go:build linux || darwin

package main

import "syscall"

const canRun = true

// execute calls the code at entry with one argument.
func execute(code []byte, entry int, arg int64) (int64, error) {
	const writable, private = syscall.PROT_READ | syscall.PROT_WRITE, syscall.MAP_PRIVATE | syscall.MAP_ANON
	memory, err := syscall.Mmap(-1, 0, len(code), writable, private)
	if err != nil {
		return 0, err
	}
	defer func() { _ = syscall.Munmap(memory) }()
	copy(memory, code)
	if err := syscall.Mprotect(memory, syscall.PROT_READ|syscall.PROT_EXEC); err != nil {
		return 0, err
	}
	stack := make([]byte, 1<<20)
	return enter(&memory[entry], &stack[len(stack)-1], arg), nil
}

// enter calls System V code on a stack of its own, since a goroutine's is small and grows only when Go code asks.
func enter(code, stackTop *byte, arg int64) int64
