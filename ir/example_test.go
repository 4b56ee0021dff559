package ir_test

import (
	"fmt"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

func ExampleFunc() {
	t := target.AMD64SysV()
	gpr, _ := t.Class("gpr")
	rax, _ := t.Reg("rax")

	var f ir.Func
	f.Reset("countdown")
	n, left := f.NewValue(gpr), f.NewValue(gpr)
	entry, loop, done := f.NewBlock(), f.NewBlock(left), f.NewBlock()
	f.Start(entry)
	f.Add("params", ir.Def(n).Fixed(rax))
	f.AddEdge(entry, loop, n)
	f.Start(loop)
	f.Add("dec", ir.Def(left).Tied(0), ir.Use(left).Any())
	f.Add("jnz")
	f.AddEdge(loop, loop, left)
	f.AddEdge(loop, done)
	fmt.Println(f.Validate(t))

	f.Start(done)
	f.Add("ret")
	fmt.Print(text.FormatFunc(t, &f))
	// Output:
	// func countdown: block b2: the block has no instruction
	// func countdown
	// b0:
	//   %0:gpr@rax = params -> b1(%0)
	// b1(%1:gpr):
	//   %1:gpr@=0 = dec %1@any
	//   jnz -> b1(%1), b2
	// b2:
	//   ret
}
