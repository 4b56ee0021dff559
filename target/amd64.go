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
	YMM0 = XMM0 + 16
	ZMM0 = YMM0 + 16
	K0   = ZMM0 + 32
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
	ymm, zmm, masks := Range("ymm", 0, 15), Range("zmm", 0, 31), Range("k", 0, 7)
	encoded := append(strings.Fields("rax rcx rdx rbx rsp rbp rsi rdi"), Range("r", 8, 15)...)
	d := Description{
		Classes: append(classes64(integers, xmm, ClassDescription{"xmm", 16, xmm}),
			ClassDescription{"ymm", 32, ymm}, ClassDescription{"zmm", 64, zmm}, ClassDescription{"mask", 8, masks}),
		// As a write mask, k0 means none. The vector classes compete for the sixteen registers that all of them have.
		Reserved:  slices.Concat([]string{"rsp", "rbp", "k0"}, zmm[16:]),
		Encodings: encodings(encoded, xmm, ymm, zmm, masks),
	}
	for n, y := range ymm {
		d.Parts = append(d.Parts, Group{y, []string{xmm[n], y + "hi"}}, Group{zmm[n], []string{y}})
	}
	return d
}

// avx512Only returns the registers that overlap no xmm register. Every convention destroys them.
func avx512Only() []string { return append(Range("zmm", 16, 31), Range("k", 0, 7)...) }

func amd64SysV() Description {
	d := amd64()
	d.Saved = strings.Fields("rbx r12 r13 r14 r15 rbp")
	integers := Passing{Args: strings.Fields("rdi rsi rdx rcx r8 r9"), Results: []string{"rax", "rdx"}}
	xmm := Passing{Class: "xmm", Args: Range("xmm", 0, 7), Results: Range("xmm", 0, 1)}
	ymm := Passing{Class: "ymm", Args: Range("ymm", 0, 7), Results: []string{"ymm0"}}
	zmm := Passing{Class: "zmm", Args: Range("zmm", 0, 7), Results: []string{"zmm0"}}
	d.Convention = Convention{
		Classes:  append(passScalars(integers, xmm), xmm, ymm, zmm),
		Clobbers: slices.Concat(strings.Fields("rax rcx rdx rsi rdi r8 r9 r10 r11"), Range("xmm", 0, 15), avx512Only()),
		Slot:     8,
	}
	return d
}

func amd64Windows() Description {
	d := amd64()
	d.Saved = append(strings.Fields("rsi rdi rbx r12 r13 r14 r15 rbp"), Range("xmm", 6, 15)...)
	integers := Passing{Args: strings.Fields("rcx rdx r8 r9"), Results: []string{"rax"}}
	floats := Passing{Args: Range("xmm", 0, 3), Results: []string{"xmm0"}}
	classes := passScalars(integers, floats)
	for _, vector := range []string{"xmm", "ymm", "zmm"} {
		classes = append(classes, Passing{Class: vector, Results: []string{vector + "0"}, ByReference: true})
	}
	clobbers := slices.Concat(strings.Fields("rax rcx rdx r8 r9 r10 r11"), Range("xmm", 0, 5), avx512Only())
	for _, y := range Range("ymm", 6, 15) { // a callee saves only the low 128 bits
		clobbers = append(clobbers, y+"hi")
	}
	d.Convention = Convention{Classes: classes, Clobbers: clobbers, Slot: 8, Shadow: 32, Positional: true}
	return d
}

func amd64Go() Description {
	d := amd64()
	d.Reserved = append(d.Reserved, "r14", "xmm15")
	integers, floats := strings.Fields("rax rbx rcx rdi rsi r8 r9 r10 r11"), Range("xmm", 0, 14)
	clobbers := slices.Concat(integers, strings.Fields("rdx r12 r13 r15"), floats, avx512Only())
	d.Convention = goConvention(integers, floats, clobbers, "r14", "xmm15")
	return d
}
