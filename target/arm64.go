package target

import "slices"

// ARM64 returns arm64-aapcs: 64-bit Arm under AAPCS64, as on Linux. It reserves x18 (the platform's), x29 and x30.
//
// A callee saves only the low halves of q8 to q15, so a float outlasts a call in d8 and a vector does not in q8.
// Values of f32 live in the d registers too.
func ARM64() *Target { return known("arm64-aapcs") }

// ARM64Apple returns arm64-apple, which is [ARM64] with stack arguments packed at their own sizes.
func ARM64Apple() *Target { return known("arm64-apple") }

// ARM64Go returns arm64-go: 64-bit Arm under Go's internal ABI. It reserves what [ARM64] does, x27 (the assembler's)
// and x28 (the goroutine).
func ARM64Go() *Target { return known("arm64-go") }

func arm64() Description {
	x, doubles, quads := Range("x", 0, 30), Range("d", 0, 31), Range("q", 0, 31)
	d := Description{
		Classes:   classes64(x, savedLast(doubles, 8, 16), ClassDescription{"v128", 16, savedLast(quads, 8, 16)}),
		Reserved:  []string{"x18", "x29", "x30"},
		Encodings: encodings(x, doubles, quads),
	}
	for n, q := range quads {
		d.Parts = append(d.Parts, Group{q, []string{doubles[n], q + "hi"}})
	}
	return d
}

// savedLast moves regs[start:end] to the back.
func savedLast(regs []string, start, end int) []string {
	return slices.Concat(regs[:start], regs[end:], regs[start:end])
}

func arm64AAPCS() Description {
	d := arm64()
	d.Saved = append(Range("x", 19, 29), Range("d", 8, 15)...)
	clobbers := slices.Concat(Range("x", 0, 18), []string{"x30"}, Range("q", 0, 7), Range("q", 16, 31))
	for _, q := range Range("q", 8, 15) {
		clobbers = append(clobbers, q+"hi")
	}
	integers := Passing{Args: Range("x", 0, 7), Results: Range("x", 0, 1)}
	floats := Passing{Args: Range("d", 0, 7), Results: Range("d", 0, 3)}
	vectors := Passing{Class: "v128", Args: Range("q", 0, 7), Results: Range("q", 0, 3)}
	d.Convention = Convention{Classes: append(passScalars(integers, floats), vectors), Clobbers: clobbers, Slot: 8}
	return d
}

func arm64Apple() Description {
	d := arm64AAPCS()
	d.Convention.Slot = 1
	return d
}

func arm64Go() Description {
	d := arm64()
	d.Reserved = append(d.Reserved, "x27", "x28")
	clobbers := slices.Concat(Range("x", 0, 17), Range("x", 19, 27), []string{"x30"}, Range("q", 0, 31))
	d.Convention = goConvention(Range("x", 0, 15), Range("d", 0, 15), clobbers, "x28")
	return d
}
