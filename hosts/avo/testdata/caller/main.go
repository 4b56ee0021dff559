// The caller runs each function of a table that a test writes, on the same bytes, and prints what it leaves in them.
package main

import (
	"fmt"
	"runtime"
)

type function struct {
	name string
	run  func(*[1024]byte)
}

// These two are for the assembly to call.

func collect() { runtime.GC() }

// growStack moves the stack of a new goroutine.
func growStack() { recurse(100) }

//go:noinline
func recurse(n int) byte {
	var frame [1024]byte
	if n > 0 {
		frame[n] = recurse(n - 1)
	}
	return frame[n/2]
}

// onStack hides p from the compiler, which would move it to the heap for a call through a function value.
//
//go:noescape
func onStack(p *[1024]byte) *[1024]byte

func main() {
	for _, f := range functions {
		done := make(chan [1024]byte)
		go func() {
			var p [1024]byte
			for i := range p {
				if i < 32 || i >= 64 {
					p[i] = byte(i*i*37 + i/32*i/7 + 12)
				}
			}
			f.run(onStack(&p))
			done <- p
		}()
		fmt.Printf("%s %x\n", f.name, <-done)
	}
}
