package regalloc_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Describe a function, allocate it, and emit each step.
func Example() {
	t := target.AMD64SysV()

	var f ir.Func
	f.Reset("add")
	x, y, sum := f.NewValue(target.GPR), f.NewValue(target.GPR), f.NewValue(target.GPR)
	entry := f.NewBlock()
	f.Start(entry)
	f.Enter(t, x, y)
	f.Add("lea", ir.Def(sum), ir.Use(x), ir.Use(y))
	f.Return(t, sum)

	result, err := regalloc.New(t).Allocate(context.Background(), &f, regalloc.Default)
	if err != nil {
		log.Fatal(err)
	}
	for step := range result.Block(entry) {
		if step.IsEdit() {
			fmt.Println("move", step.Edit.From.Name(t), "to", step.Edit.To.Name(t))
		} else {
			fmt.Println(f.Opcode(step.Inst), names(t, step.Defs), names(t, step.Uses))
		}
	}
	// Output:
	// params [rdi rsi] []
	// lea [rax] [rdi rsi]
	// ret [] [rax]
}

func names(t *target.Target, places []ir.Place) (names []string) {
	for _, p := range places {
		names = append(names, p.Name(t))
	}
	return names
}

// A reference that lives across a safepoint is on the stack there, and is read from the stack afterwards.
func Example_safepoint() {
	t := target.ARM64()

	var f ir.Func
	object := f.NewValue(target.GPR)
	f.MarkRef(object)
	f.Start(f.NewBlock())
	f.Enter(t, object)
	call := f.Call(t, "collect", nil, nil)
	f.MarkSafepoint(call)
	ret := f.Return(t, object)

	result, err := regalloc.New(t).Allocate(context.Background(), &f, regalloc.Default)
	if err != nil {
		log.Fatal(err)
	}
	for _, root := range result.RootsAt(call) {
		fmt.Println("root", root.Place.Name(t))
	}
	for _, edit := range result.EditsBefore(ret) {
		fmt.Println("reload", edit.To.Name(t), "from", edit.From.Name(t))
	}
	// Output:
	// root [0]
	// reload x0 from [0]
}

// Three vectors in consecutive registers, as arm64's ld3 needs. The middle one is returned in q0.
func Example_run() {
	t, err := target.ARM64().WithRelations(target.Consecutive("next", append(target.Range("q", 0, 31), "q0")))
	if err != nil {
		log.Fatal(err)
	}
	next, _ := t.Relation("next")

	var f ir.Func
	p, a, b, c := f.NewValue(target.GPR), f.NewValue(target.V128), f.NewValue(target.V128), f.NewValue(target.V128)
	f.Start(f.NewBlock())
	f.Enter(t, p)
	load := f.Add("ld3", ir.Def(a), ir.Def(b), ir.Def(c), ir.Use(p))
	f.Relate(load, next, 0, 1)
	f.Relate(load, next, 1, 2)
	f.Return(t, b)

	result, err := regalloc.New(t).Allocate(context.Background(), &f, regalloc.Default)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(names(t, result.Defs(load)))
	// Output: [q31 q0 q1]
}

func ExamplePolicy() {
	var f ir.Func
	f.Start(f.NewBlock())
	f.Add("ret")

	policy := regalloc.DefaultPolicy()
	fmt.Println(policy.Level(&f, 1), policy.Level(&f, 30_000), policy.Level(&f, 1e6), policy.Level(&f, 1e9))
	policy.MaxBestSize = 0
	fmt.Println(policy.Level(&f, 1e9))
	// Output:
	// baseline fast default best
	// default
}
