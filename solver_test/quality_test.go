package solver_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/golden"
	"github.com/regalloc/regalloc/internal/lifelike"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

const lifelikeFuncs = 150 // for each target

// A quality sums up many allocations.
type quality struct {
	cost          float64
	overhead      float64 // cost over work, weighted by size
	size          int
	edits, rounds int
}

// workOf returns how many instructions one call of f runs, copies included.
func workOf(f *ir.Func) (work float64) {
	for b := range ir.Block(f.NumBlocks()) {
		freq, _ := f.Freq(b)
		first, end := f.Insts(b)
		work += float64(freq * float64(end-first))
	}
	return work
}

func (q *quality) add(t *target.Target, result *regalloc.Result) {
	f, work := result.Func, workOf(result.Func)
	cost := result.Tally(t, nil).Cost
	q.cost += cost
	q.overhead += float64(cost / work * float64(f.Size()))
	q.size += f.Size()
	q.edits += len(result.Edits)
	q.rounds += result.Rounds
}

// TestQuality holds the figures that a heuristic can lose while every allocation stays right.
func TestQuality(t *testing.T) {
	var got strings.Builder
	for _, machine := range []*target.Target{target.AMD64SysV(), target.ARM64()} {
		allocator := regalloc.New(machine)
		allocator.Options.Check = true
		for _, level := range allLevels {
			var q quality
			for seed := range uint64(lifelikeFuncs) {
				result, err := allocator.Allocate(t.Context(), lifelike.Func(machine, seed, lifelike.Style{}), level)
				if err != nil {
					t.Fatal(err)
				}
				q.add(machine, result)
			}
			fmt.Fprintf(&got, "%-12s %-8v cost %.5g  overhead %.4f  edits %d  rounds %d\n",
				machine.Name(), level, q.cost, q.overhead/float64(q.size), q.edits, q.rounds)
		}
	}
	golden.Compare(t, filepath.Join("testdata", "quality.golden"), got.String())
}
