package check_test

import (
	"errors"
	"fmt"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

const identity = `target amd64-sysv
func identity
entry:
  %x:gpr@rdi = params
  nop
  ret %x@rax`

func ExampleChecker() {
	units, _ := text.Parse("identity.ra", identity)
	t, f := units[0].Target, units[0].Func
	rdi, rax := f.Defs(0)[0].FixedPlace(), f.Uses(2)[0].FixedPlace()

	var a ir.Allocation
	a.Reset(f)
	a.Defs(0)[0], a.Uses(2)[0] = rdi, rax
	var c check.Checker
	var fault *ir.Error
	if errors.As(c.Check(t, &a), &fault) {
		fmt.Println(f.Opcode(fault.Inst)+":", fault.Cause)
	}

	a.Edits, a.Before[2] = []ir.Edit{{Op: ir.Move, From: rdi, To: rax}}, ir.Span{End: 1}
	fmt.Println(c.Check(t, &a))
	// Output:
	// ret: rax does not hold %x: on the way through block entry, they can differ
	// <nil>
}

func ExampleLocate() {
	units, _ := text.Parse("identity.ra", identity)
	t, f := units[0].Target, units[0].Func
	result := text.Result{Func: "identity", Frame: 8, Blocks: []text.ResultBlock{{Insts: []text.ResultInst{
		{Defs: []string{"rdi"}},
		{Before: []text.ResultEdit{{Op: "move", Class: "gpr", From: "rdi", To: "[0]"}}},
		{Before: []text.ResultEdit{{Op: "move", Class: "gpr", From: "[0]", To: "rax"}}, Uses: []string{"rax"}},
	}}}}
	a, _ := result.Allocation(t, f)

	locations, _ := check.Locate(t, a)
	for i, live := range locations.Block(0) {
		for _, l := range live {
			fmt.Printf("at %s, %%%s is in %s\n", f.Opcode(ir.Inst(i)), f.ValueName(l.Value), l.Place.Name(t))
		}
	}
	// Output:
	// at nop, %x is in [0]
	// at ret, %x is in rax
}
