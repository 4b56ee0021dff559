package ir_test

import (
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

func TestOfTwoCopiesByValueTheFirstToChangeStaysValid(t *testing.T) {
	changes := map[string]func(*ir.Func){
		"Add":      func(f *ir.Func) { f.Add("more", ir.Def(0)) },
		"NewValue": func(f *ir.Func) { f.NewValue(1) },
		"NewBlock": func(f *ir.Func) { f.Start(f.NewBlock(0)); f.Add("ret") },
		"Clobber":  func(f *ir.Func) { f.Clobber(0, target.SetOf(1)) },
		"Call":     func(f *ir.Func) { f.Call(target.AMD64SysV(), "call", nil, nil) },
		"Reset":    func(f *ir.Func) { f.Reset("new"); f.Start(f.NewBlock()); f.Add("ret") },
	}
	machine := target.AMD64SysV()
	allocate := func(f *ir.Func) error {
		_, err := regalloc.New(machine).Allocate(t.Context(), f, regalloc.Default)
		return err
	}
	for name, change := range changes {
		for laterName, later := range changes {
			f, _ := entered(machine, target.GPR, 1)
			copied, clone := *f, f.Clone()
			if err := allocate(&copied); err != nil {
				t.Fatal("before any change:", err)
			}
			change(f)
			wantFault(t, allocate(&copied), "copied by value")
			later(&copied)
			if allocate(f) != nil || allocate(clone) != nil || (allocate(&copied) == nil) != (laterName == "Reset") {
				t.Errorf("%s, then %s: %v, %v, %v", name, laterName, allocate(f), allocate(clone), allocate(&copied))
			}
		}
	}
}

func TestMissingArgumentsDoNotPanic(t *testing.T) {
	machine, f := mustParse(t, "e:; %x:g = op -> b; b: [freq=3]; call %x@out[8]")
	wantFault(t, f.Validate(nil), "no target")
	wantFault(t, f.Validate(new(target.Target)), "no target")
	wantFault(t, (*ir.Func)(nil).Validate(machine), "no function")
	if size := f.OutgoingSize(nil); size != 0 {
		t.Errorf("with no target the outgoing area has %d bytes", size)
	}
	var a ir.Allocation
	a.Reset(f)
	a.Edits, a.Before[1] = []ir.Edit{{Op: ir.Move}}, ir.Span{End: 1}
	if cost := a.Tally(machine, []float64{1}).Cost; cost != 3 {
		t.Errorf("with too few frequencies the cost is %v", cost)
	}
	noTarget := a.Tally(nil, nil)
	f.Add("later")
	for _, got := range []ir.Tally{noTarget, a.Tally(machine, nil), new(ir.Allocation).Tally(machine, nil)} {
		if got != (ir.Tally{}) {
			t.Errorf("got %+v, want nothing", got)
		}
	}
}
