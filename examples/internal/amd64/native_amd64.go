//go:build linux || darwin

package amd64

import (
	"errors"
	"syscall"
)

// CanRun says whether [Load] works on this machine.
const CanRun = true

// Load returns a copy of code in memory that can run. Give it to [Unload] afterwards.
func Load(code []byte) ([]byte, error) {
	const writable, private = syscall.PROT_READ | syscall.PROT_WRITE, syscall.MAP_PRIVATE | syscall.MAP_ANON
	memory, err := syscall.Mmap(-1, 0, len(code), writable, private)
	if err != nil {
		return nil, err
	}
	copy(memory, code)
	if err := syscall.Mprotect(memory, syscall.PROT_READ|syscall.PROT_EXEC); err != nil {
		return nil, errors.Join(err, Unload(memory))
	}
	return memory, nil
}

// Unload frees what [Load] returned.
func Unload(memory []byte) error { return syscall.Munmap(memory) }

// Enter calls System V code on a stack of its own, since a goroutine's is small and grows only when Go code asks.
func Enter(code, stackTop *byte, arg int64) int64
