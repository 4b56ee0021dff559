package solver_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

// The checker proves that no live register is missing. This shows that none is listed for nothing.
func TestOnlyLiveRegistersAreReported(t *testing.T) {
	units, err := text.Parse("poll.ra", `target small
		class g 8 = a b c d e
		saved = e
		func poll
		entry:
		  %n:g@a, %dead:g@b, %kept:g@c, %state:g@d = params
		  jump -> loop
		loop:
		  %n:g@a = dec %n@a [live]
		  poll %state!cold [live] -> loop, done
		done:
		  ret %kept@c [live]`)
	if err != nil {
		t.Fatal(err)
	}
	const a, c, d, e = 0, 2, 3, 4
	want := []ir.LiveRegs{
		{Inst: 2, Regs: target.SetOf(c, d, e)}, {Inst: 3, Regs: target.SetOf(a, c, d, e)}, {Inst: 4, Regs: target.SetOf(e)},
	}
	for _, level := range allLevels {
		if r := allocate(t, units[0].Target, units[0].Func, level); !slices.Equal(r.Live, want) {
			t.Errorf("at %v:\n%s", level, text.Listing(units[0].Target, &r.Allocation, nil))
		}
	}
}

func TestGeneratedResultsOutlastJSON(t *testing.T) {
	t.Parallel()
	for seed := range seeds {
		machine, f := gen.Valid(seed)
		a := &allocate(t, machine, f, regalloc.Fast).Allocation
		line, _ := json.Marshal(text.NewResult(machine, a))
		var read text.Result
		if err := json.Unmarshal(line, &read); err != nil {
			t.Fatal(err)
		}
		back, err := read.Allocation(machine, f)
		if err == nil {
			err = new(check.Checker).Check(machine, back)
		}
		if err != nil || !slices.Equal(back.Live, a.Live) || !slices.Equal(back.Constants, a.Constants) {
			t.Fatalf("%s reads back differently (%v)", line, err)
		}
	}
}
