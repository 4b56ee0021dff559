package main

import (
	"testing"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

func TestTheHookRemovesEveryPenalty(t *testing.T) {
	units, err := text.Parse("bits.ra", source)
	if err != nil {
		t.Fatal(err)
	}
	u := units[0]
	penalties := func(hook builder.CostHook) (n int) {
		result, err := allocate(u, hook)
		if err != nil {
			t.Fatal(err)
		}
		for _, place := range result.Places {
			n += u.Target.Encoding(place.Reg()) / 8
		}
		for i := range ir.Inst(u.Func.NumInsts()) {
			if u.Func.Opcode(i) == "popcnt32" && result.Defs(i)[0] != result.Uses(i)[0] {
				n++
			}
		}
		return n
	}
	if without, with := penalties(nil), penalties(amd64Costs(u.Target)); without == 0 || with != 0 {
		t.Errorf("%d penalties without the hook and %d with it, want some and none", without, with)
	}
}
