// Costhook teaches the allocator two things about amd64 that no constraint says, and prints the code without and with.
//
//   - A 32-bit instruction is a byte longer if it names one of r8 to r15.
//   - On some cores popcnt waits for the old value of its destination, unless that is also its source.
//
// Both are preferences. A rule that must hold is a set or a relation instead, which the checker enforces.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

const source = `target amd64-sysv
func bits
entry:
  %p:gpr@rdi = params
  %a:gpr = load32 %p
  %b:gpr = load32 %p
  %c:gpr = load32 %p
  %d:gpr = load32 %p
  store32 %p, %a
  %n:gpr = popcnt32 %d
  store32 %p, %b
  store32 %p, %c
  store32 %p, %n
  ret
`

// Costs are in the target's unit, in which a move is 1.
const prefixCost, stallCost = 0.25, 3

// amd64Costs returns the hook, which is called once for each round's graph.
func amd64Costs(t *target.Target) builder.CostHook {
	prefix := func(r target.Reg) float64 {
		if t.Encoding(r) >= 8 {
			return prefixCost
		}
		return 0
	}
	stall := func(def, use target.Reg) float64 {
		if def != use {
			return stallCost
		}
		return 0
	}
	return func(costs *builder.Costs) {
		f := costs.Func()
		for i := range ir.Inst(f.NumInsts()) {
			for k := range f.Operands(i) {
				costs.Add(builder.OperandRef{Inst: i, Index: k}, prefix)
			}
			if f.Opcode(i) == "popcnt32" {
				costs.AddPair(builder.OperandRef{Inst: i, Index: 0}, builder.OperandRef{Inst: i, Index: 1}, stall)
			}
		}
	}
}

func allocate(u *text.Unit, hook builder.CostHook) (*regalloc.Result, error) {
	allocator := regalloc.New(u.Target)
	allocator.Options.CostHook = hook
	return allocator.Allocate(context.Background(), u.Func, regalloc.Default)
}

func main() {
	units, err := text.Parse("bits.ra", source)
	if err != nil {
		log.Fatal(err)
	}
	u := units[0]
	for k, hook := range []builder.CostHook{nil, amd64Costs(u.Target)} {
		result, err := allocate(u, hook)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("# %s the hook\n%s\n", []string{"Without", "With"}[k], text.Listing(u.Target, &result.Allocation, nil))
	}
}
