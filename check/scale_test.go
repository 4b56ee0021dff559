package check_test

import (
	"fmt"
	"testing"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Each shape gives the successors of block k among the n that lie between the entry, 0, and the exit, n+1.
var shapes = []struct {
	name       string
	successors func(k, n int) []int
}{
	{"ladder", func(k, n int) []int { return []int{k + 1, min(k+2, n+1)} }},
	{"loops", func(k, _ int) []int { return []int{k, k + 1} }},
	{"nest", func(k, n int) []int { return []int{min(k+1, n+1-k), k + 1} }},
	{"tangle", func(k, n int) []int { return []int{max(k-1, 1), k + 1, min(k+2, n+1)} }},
	{"switch", func(k, n int) (cases []int) {
		if k > 1 {
			return []int{1}
		}
		for next := 2; next <= n+1; next++ {
			cases = append(cases, next)
		}
		return cases
	}},
}

// manyLive returns an allocation in which n values, each in its slot, live across n blocks.
// The block in the middle defines one more value, in a slot that is given.
func manyLive(n int, successors func(k, n int) []int, slot int) *ir.Allocation {
	f := new(ir.Func)
	var places []ir.Place
	add := func(o ir.Operand, slot int) {
		f.Add("op", o.Stack())
		places = append(places, ir.StackPlace(ir.Spill, 8*slot))
	}
	for k := range n + 2 {
		f.Start(f.NewBlock())
		switch k {
		case 0:
			for v := range n {
				add(ir.Def(f.NewValue(0)), v)
			}
		case n / 2:
			add(ir.Def(f.NewValue(0)), slot)
		case n + 1:
			for v := range n {
				add(ir.Use(ir.Value(v)), v)
			}
		}
		f.Add("end")
	}
	f.AddEdge(0, 1)
	for k := 1; k <= n; k++ {
		for _, next := range successors(k, n) {
			f.AddEdge(ir.Block(k), ir.Block(next))
		}
	}
	a := new(ir.Allocation)
	a.Reset(f)
	a.Frame, a.Places = 8*(n+1), places
	return a
}

func TestNoLeapPassesOverAWrite(t *testing.T) {
	var checker check.Checker
	for _, shape := range shapes {
		for n := 4; n < 100; n++ {
			if err := checker.Check(target.AMD64SysV(), manyLive(n, shape.successors, n)); err != nil {
				t.Errorf("%s of %d: %v", shape.name, n, err)
			}
			if checker.Check(target.AMD64SysV(), manyLive(n, shape.successors, n/3)) == nil {
				t.Errorf("%s of %d: an overwritten slot is accepted", shape.name, n)
			}
		}
	}
}

func BenchmarkManyLive(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{3000, 30000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				t, a := target.AMD64SysV(), manyLive(n, shape.successors, n)
				b.ReportAllocs()
				for b.Loop() {
					if err := new(check.Checker).Check(t, a); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*a.Func.Size()), "ns/inst")
			})
		}
	}
}
