package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// keepToOneCPU confines this thread, and the processes that it starts, to the first processor that it may use.
// Virtual processors differ in speed from one moment to the next, by more than allocators do.
func keepToOneCPU() error {
	runtime.LockOSThread()
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	cpu := 0
	for !allowed.IsSet(cpu) {
		cpu++
	}
	one.Set(cpu)
	return unix.SchedSetaffinity(0, &one)
}
