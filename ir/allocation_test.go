package ir_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
)

// everySite has edges that cannot be split, with a site of each kind.
const everySite = `e:; params -> a!nosplit
a:; br -> b!nosplit, d!nosplit
b:; jump -> c!nosplit
c:; call [clobber=a] -> d!nosplit
d:; ret`

func TestEachEdgesEditsAreEmittedOnceAtItsSite(t *testing.T) {
	_, f := mustParse(t, everySite)
	var a ir.Allocation
	a.Reset(f)
	for e, want := range []ir.Site{ir.AtStart, ir.AtStart, ir.NewBlock, ir.BeforeLast, ir.AfterLast} {
		a.OnEdge[e], a.Edits = ir.Span{Start: int32(e), End: int32(e + 1)}, append(a.Edits, ir.Edit{Value: ir.Value(e)})
		if got, sealed := f.Site(ir.Edge(e)), f.IsSealed(ir.Edge(e)); got != want || sealed != (want >= ir.AfterLast) {
			t.Errorf("edge %d has site %d and sealed %v, want site %d", e, got, sealed, want)
		}
	}
	var emitted []string
	for b := range ir.Block(f.NumBlocks()) {
		for step := range a.Block(b) {
			if step.IsEdit() {
				emitted = append(emitted, fmt.Sprint("edge", step.Edit.Value))
			} else {
				emitted = append(emitted, f.Opcode(step.Inst))
			}
		}
		for e, end := f.Edges(b); e < end; e++ {
			for _, edit := range a.Detour(e) {
				emitted = append(emitted, fmt.Sprint("detour", edit.Value))
			}
		}
	}
	want := []string{"params", "edge0", "br", "detour2", "edge1", "edge3", "jump", "call", "detour4", "ret"}
	if !slices.Equal(emitted, want) {
		t.Errorf("got %v, want %v", emitted, want)
	}
}

func TestTallyPricesEachItem(t *testing.T) {
	machine, f := mustParse(t, `e: [freq=2]; %x:g@any = params; %k:g = k [remat=4]; br -> l, l
		l: [freq=10]; %y:g@any = op %x@any, %x!cold, %x@out[0], %x, %k [relation=near(4,5)]`)
	a, b, slot := ir.RegPlace(0), ir.RegPlace(1), ir.StackPlace(ir.Spill, 0)
	var allocation ir.Allocation
	allocation.Reset(f)
	allocation.Saved.Add(2)
	allocation.Dropped[1] = true
	allocation.Places = []ir.Place{slot, ir.Nowhere, slot, slot, slot, ir.StackPlace(ir.Outgoing, 0), a, b}
	allocation.Edits = []ir.Edit{
		{Op: ir.Move, From: slot, To: a}, {Op: ir.Swap, From: a, To: b},
		{Op: ir.Move, From: b, To: a}, {Op: ir.Move, From: a, To: slot}, {Op: ir.Remat, Value: 1, To: b},
	}
	allocation.OnEdge[0], allocation.Before[3] = ir.Span{End: 2}, ir.Span{Start: 2, End: 5}
	const saved, dropped, edge, edits, operands, relation = 5 + 20, -4, 20 + 3 + 7, 1 + 5 + 4, 5 + 20, 2
	want := ir.Tally{
		Moves: 1, Swaps: 1, Stores: 1, Reloads: 1, Remats: 1, MemoryOperands: 2,
		Cost: 2*(saved+dropped+edge) + 10*(edits+operands+relation),
	}
	if got := allocation.Tally(machine, nil); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got, want := allocation.Tally(machine, []float64{1, 0}).Cost, float64(saved+dropped); got != want {
		t.Errorf("with other frequencies the cost is %v, want %v", got, want)
	}
}

func TestAComputedEdgeHasASiteOnlyIfItIsTheOnlyWayIn(t *testing.T) {
	_, f := mustParse(t, "e:; op; jump -> a!computed; a:; goto -> b!computed, c!computed; b:; jump -> c!computed; c:; ret")
	for e, want := range []ir.Site{ir.AtStart, ir.AtStart, ir.NoSite, ir.NoSite} {
		if got := f.Site(ir.Edge(e)); got != want || f.IsSealed(ir.Edge(e)) {
			t.Errorf("edge %d has site %d or is sealed, want site %d", e, got, want)
		}
	}
}

func TestFrameAlignIsThatOfTheLargestValueOnTheStack(t *testing.T) {
	for body, want := range map[string]int{
		"e:; %x:v = op; ret %x":                                   1,
		"e:; %x:v@in[0] = op; ret %x":                             1,
		"e:; %x:h@stack, %y:v = op; ret %x, %y":                   4,
		"e:; %x:g = op; call %x@out[0]":                           8,
		"e:; %x:v, %y:h@stack = op; call [clobber=q]; ret %x, %y": 16,
	} {
		machine, f := mustParse(t, body)
		eachResult(t, machine, f, func(r *regalloc.Result) {
			if got := r.FrameAlign(machine); got != want {
				t.Errorf("%s: got %d, want %d", body, got, want)
			}
		})
	}
}
