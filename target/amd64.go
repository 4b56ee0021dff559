package target

import (
	"slices"
	"strings"
)

// The registers of the amd64 targets, in order of preference. These are IDs: see [Target.Encoding].
const (
	RAX Reg = iota
	RCX
	RDX
	R8
	R9
	R10
	R11
	RSI
	RDI
	RBX
	R12
	R13
	R14
	R15
	RBP
	RSP
	XMM0 // xmmN is XMM0+N
)

// AMD64SysV returns amd64-sysv: x86-64 under the System V ABI, as on Linux, macOS and the BSDs.
// It reserves rsp and rbp.
func AMD64SysV() *Target { return known("amd64-sysv") }

// AMD64Windows returns amd64-windows: x86-64 under Microsoft's x64 convention. It reserves rsp and rbp.
func AMD64Windows() *Target { return known("amd64-windows") }

// AMD64Go returns amd64-go: x86-64 under Go's internal ABI. It reserves rsp, rbp, r14 (the goroutine) and xmm15 (zero).
func AMD64Go() *Target { return known("amd64-go") }

func amd64() Description {
	// This one order puts the caller-saved registers first under every ABI.
	integers, xmm := strings.Fields("rax rcx rdx r8 r9 r10 r11 rsi rdi rbx r12 r13 r14 r15 rbp rsp"), Range("xmm", 0, 15)
	return Description{
		Classes:   classes64(integers, xmm, ClassDescription{"xmm", 16, xmm}),
		Reserved:  []string{"rsp", "rbp"},
		Encodings: encodings(append(strings.Fields("rax rcx rdx rbx rsp rbp rsi rdi"), Range("r", 8, 15)...), xmm),
	}
}

func amd64SysV() Description {
	d := amd64()
	d.Saved = strings.Fields("rbx r12 r13 r14 r15 rbp")
	integers := Passing{Args: strings.Fields("rdi rsi rdx rcx r8 r9"), Results: []string{"rax", "rdx"}}
	xmm := Passing{Class: "xmm", Args: Range("xmm", 0, 7), Results: Range("xmm", 0, 1)}
	d.Convention = Convention{
		Classes:  append(passScalars(integers, xmm), xmm),
		Clobbers: append(strings.Fields("rax rcx rdx rsi rdi r8 r9 r10 r11"), Range("xmm", 0, 15)...),
		Slot:     8,
	}
	return d
}

func amd64Windows() Description {
	d := amd64()
	d.Saved = append(strings.Fields("rsi rdi rbx r12 r13 r14 r15 rbp"), Range("xmm", 6, 15)...)
	integers := Passing{Args: strings.Fields("rcx rdx r8 r9"), Results: []string{"rax"}}
	floats := Passing{Args: Range("xmm", 0, 3), Results: []string{"xmm0"}}
	d.Convention = Convention{
		Classes:  append(passScalars(integers, floats), Passing{Class: "xmm", Results: floats.Results, ByReference: true}),
		Clobbers: append(strings.Fields("rax rcx rdx r8 r9 r10 r11"), Range("xmm", 0, 5)...),
		Slot:     8, Shadow: 32, Positional: true,
	}
	return d
}

func amd64Go() Description {
	d := amd64()
	d.Reserved = append(d.Reserved, "r14", "xmm15")
	integers, floats := strings.Fields("rax rbx rcx rdi rsi r8 r9 r10 r11"), Range("xmm", 0, 14)
	clobbers := slices.Concat(integers, strings.Fields("rdx r12 r13 r15"), floats)
	d.Convention = goConvention(integers, floats, clobbers, "r14", "xmm15")
	return d
}
