package target

import "slices"

// ARM returns arm: 32-bit Arm with NEON, under the VFP variant of the AAPCS. It reserves r11 (the frame pointer),
// sp, lr and pc.
//
// Its registers overlap: q0 is d0 and d1, and d0 is s0 and s1. From d16 on there are no s registers. A float argument
// takes the first free s register, even one that an earlier double skipped.
func ARM() *Target { return known("arm") }

func arm() Description {
	r := append(Range("r", 0, 12), "sp", "lr", "pc")
	singles, doubles, quads := Range("s", 0, 31), Range("d", 0, 31), Range("q", 0, 15)
	d := Description{
		Classes: []ClassDescription{
			GPR: {"gpr", 4, savedLast(r, 4, 12)}, F64: {"f64", 8, savedLast(doubles, 8, 16)},
			F32: {"f32", 4, singles}, V128: {"v128", 16, savedLast(quads, 4, 8)},
		},
		Saved:     slices.Concat(r[4:12], doubles[8:16]),
		Reserved:  []string{"r11", "sp", "lr", "pc"},
		Encodings: encodings(r, singles, doubles, quads),
		Convention: Convention{
			Classes: []Passing{
				{Class: "gpr", Args: r[:4], Results: r[:2]},
				{Class: "f64", Args: doubles[:8], Results: doubles[:4]},
				{Class: "f32", Args: singles[:16], Results: singles[:4]},
				{Class: "v128", Args: quads[:4], Results: quads[:4], Align: 8},
			},
			Clobbers: slices.Concat(r[:4], []string{"r12", "lr"}, quads[:4], quads[8:]),
			Slot:     4,
		},
	}
	for n, q := range quads {
		d.Parts = append(d.Parts, Group{doubles[n], singles[2*n:][:2]}, Group{q, doubles[2*n:][:2]})
	}
	return d
}
