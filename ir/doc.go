// Package ir holds a function as a host describes it, and its allocation as the host reads it back.
//
// The allocator never learns what an opcode means. It sees blocks of instructions, and for each instruction the
// values that it reads and writes and where they may be:
//
//	var f ir.Func
//	f.Reset("double")
//	x, y := f.NewValue(gpr), f.NewValue(gpr)
//	f.Start(f.NewBlock())
//	f.Add("params", ir.Def(x).Fixed(rdi))
//	f.Add("add", ir.Def(y).Tied(0), ir.Use(x), ir.Use(x).Any())
//	f.Add("ret", ir.Use(y).Fixed(rax))
//
// A value may have many defs, so the code need not be SSA. Critical edges, irreducible loops and unreachable blocks
// are all allowed. An instruction writes its early defs, reads its uses, then writes its other defs. When it ends, each
// def is in its place, and every other register that it clobbers is destroyed.
//
// The methods that build a [Func] never fail: the first misuse is remembered, and [Func.Validate] reports it.
// The methods that read a Func or an [Allocation] take only IDs that the Func gave out, and return slices that
// belong to it.
package ir
