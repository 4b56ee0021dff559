package target_test

import (
	"fmt"
	"log"

	"github.com/regalloc/regalloc/target"
)

// A machine on which two single-precision registers make a double.
func ExampleNew() {
	t, err := target.New(target.Description{
		Name: "tiny",
		Classes: []target.ClassDescription{
			{Name: "f32", Size: 4, Regs: target.Range("s", 0, 3)},
			{Name: "f64", Size: 8, Regs: target.Range("d", 0, 1)},
		},
		Parts: []target.Group{{Name: "d0", Regs: []string{"s0", "s1"}}, {Name: "d1", Regs: []string{"s2", "s3"}}},
		Saved: []string{"d1"},
		Costs: target.DefaultCosts(),
	})
	if err != nil {
		log.Fatal(err)
	}
	for r := range t.OverlapsAny(t.Saved()).All() {
		fmt.Print(t.RegName(r), " ")
	}
	// Output: s2 s3 d1
}

func ExampleTarget_Reserve() {
	t, err := target.AMD64SysV().Reserve("r15")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.ClassSet(target.GPR).Has(target.R15), t.Encoding(target.R15))
	// Output: false 15
}

// On 32-bit Arm, the second float fills the gap that the double left.
func ExampleAssigner() {
	t := target.ARM()
	assigner := t.Assigner()
	for _, class := range []target.Class{target.F32, target.F64, target.F32} {
		at, err := assigner.Arg(class)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(t.RegName(at.Reg), " ")
	}
	// Output: s0 d1 s1
}

func ExampleTarget_WithRelations() {
	r := target.Range("r", 0, 12)
	t, err := target.ARM().WithRelations(
		target.Differ("differ", r), target.Consecutive("next", r), target.EvenOdd("pair", r),
	)
	if err != nil {
		log.Fatal(err)
	}
	r0, r1, r2 := t.ClassRegs(target.GPR)[0], t.ClassRegs(target.GPR)[1], t.ClassRegs(target.GPR)[2]
	for id := range target.Relation(t.NumRelations()) {
		fmt.Println(t.RelationName(id), t.RelationCost(id, r0, r0), t.RelationCost(id, r0, r1), t.RelationCost(id, r1, r2))
	}
	// Output:
	// differ +Inf 0 0
	// next +Inf 0 0
	// pair +Inf 0 +Inf
}
