//go:build !linux

package main

// keepToOneCPU does nothing where a process cannot be confined.
func keepToOneCPU() error { return nil }
