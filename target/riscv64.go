package target

import (
	"slices"
	"strings"
)

// RISCV64 returns riscv64: RV64G under the LP64D ABI. It reserves zero, ra, sp, gp, tp and s0 (the frame pointer).
func RISCV64() *Target { return known("riscv64") }

func riscv64() Description {
	a, t, s := Range("a", 0, 7), Range("t", 0, 6), Range("s", 0, 11)
	fa, ft, fs := Range("fa", 0, 7), Range("ft", 0, 11), Range("fs", 0, 11)
	special, floats := strings.Fields("zero ra sp gp tp"), slices.Concat(fa, ft, fs)
	return Description{
		Classes: []ClassDescription{
			GPR: {"gpr", 8, slices.Concat(a, t, s, special)}, F64: {"f64", 8, floats}, F32: {"f32", 4, floats},
		},
		Saved:    slices.Concat(s, fs),
		Reserved: slices.Concat(special, s[:1]),
		Encodings: encodings(
			slices.Concat(special, t[:3], s[:2], a, s[2:], t[3:]),
			slices.Concat(ft[:8], fs[:2], fa, fs[2:], ft[8:]),
		),
		Convention: Convention{
			Classes: []Passing{
				{Class: "gpr", Args: a, Results: a[:2]},
				{Class: "f64", Args: fa, Results: fa[:2], Overflow: "gpr"},
				{Class: "f32", Args: fa, Results: fa[:2], Overflow: "gpr"},
			},
			Clobbers: slices.Concat(a, t, []string{"ra"}, fa, ft),
			Slot:     8,
		},
	}
}
