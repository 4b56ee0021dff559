// Package stagetest runs the allocator's stages up to the one that a test is about.
//
//	stagetest.Golden(t, "testdata/plan.golden", stagetest.Plan, func(c *stagetest.Case) string {
//		return c.Plan.Format(c.Func, c.Ranges)
//	})
//
// It imports every stage, so a stage's tests use it from their external test package.
package stagetest

import (
	"context"
	"embed"
	"fmt"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/coalesce"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/internal/golden"
	"github.com/regalloc/regalloc/internal/lifelike"
	"github.com/regalloc/regalloc/internal/liveregs"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/resolve"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/irc"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/pbqp"
	"github.com/regalloc/regalloc/spill"
	"github.com/regalloc/regalloc/split"
	"github.com/regalloc/regalloc/target"
)

// A Stage names the last result that a test needs.
type Stage int

// The results, in the order in which they are made.
const (
	SSA Stage = iota
	Sets
	Webs
	Ranges
	Plan
	Stores
	Graph      // of the first round, with its selection
	Assignment // of the last round, as the plan, stores and graph then are
)

// A Case is a function with the results of its stages so far.
type Case struct {
	Target *target.Target
	Source *ir.Func
	Meter  *work.Meter

	Func       *ssa.Func
	Sets       *live.Sets
	Webs       *live.Webs
	Ranges     *live.Ranges
	Plan       *split.Plan
	Stores     *spill.Stores
	Graph      *graph.Graph
	Layout     *builder.Layout
	Selection  []graph.Option
	Assignment *builder.Assignment

	t        *testing.T
	settings split.Settings
	solver   graph.Solver
}

// Fatalf ends the test, and shows the function.
func (c *Case) Fatalf(format string, args ...any) {
	c.t.Helper()
	c.t.Fatalf("%s: %s\n%s", c.Source.Name(), fmt.Sprintf(format, args...), text.Format(c.Target, c.Source))
}

// Must ends the test if there is an error.
func (c *Case) Must(err error) {
	c.t.Helper()
	if err != nil {
		c.Fatalf("%v", err)
	}
}

//go:embed testdata/*.ra
var samples embed.FS

// Golden compares what format prints for each function in this package's testdata with the file at path.
func Golden(t *testing.T, path string, last Stage, format func(*Case) string) {
	t.Helper()
	files, err := samples.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, file := range files {
		source, err := samples.ReadFile("testdata/" + file.Name())
		if err != nil {
			t.Fatal(err)
		}
		units, err := text.Parse(file.Name(), string(source))
		if err != nil {
			t.Fatal(err)
		}
		for _, u := range units {
			c := newCase(t, u.Target, u.Func, 0)
			c.run(last)
			fmt.Fprintf(&out, "## %s\n%s", u.Func.Name(), format(c))
		}
	}
	golden.Compare(t, path, out.String())
}

// How many functions come from each generator. Those of package lifelike are much larger.
const (
	oddFuncs      = 300
	lifelikeFuncs = 12
)

// Generated calls test for seeded random functions. Test returns how many things it has checked, which must not be
// none for them all.
func Generated(t *testing.T, last Stage, test func(*Case) (checked int)) {
	t.Helper()
	checked := 0
	for seed := range uint64(oddFuncs + lifelikeFuncs) {
		var c *Case
		if seed < oddFuncs {
			tgt, f := gen.Valid(seed)
			c = newCase(t, tgt, f, seed)
		} else {
			tgt := target.AMD64SysV()
			c = newCase(t, tgt, lifelike.Func(tgt, seed, lifelike.Style{}), seed)
		}
		c.run(last)
		checked += test(c)
	}
	if checked == 0 {
		t.Error("no function had anything to check")
	}
}

// newCase takes the two solvers, and three efforts of splitting, in turn.
func newCase(t *testing.T, tgt *target.Target, f *ir.Func, turn uint64) *Case {
	c := &Case{Target: tgt, Source: f, Meter: new(work.Meter), t: t}
	c.Meter.Start(context.Background(), work.Unlimited)
	c.solver = []graph.Solver{&pbqp.Solver{Effort: pbqp.Reduce}, new(irc.Solver)}[turn%2]
	c.settings = []split.Settings{
		{Sweeps: 3, Refinement: 16},
		{Sweeps: 1, MinStake: 32},
		{Sweeps: 8, Refinement: 32, Trading: 64},
	}[turn%3]
	return c
}

func (c *Case) run(last Stage) {
	var err error
	c.Must(c.Source.Validate(c.Target))
	c.Func, err = new(ssa.Builder).Build(machine.New(c.Target), c.Source, ssa.Settings{}, c.Meter)
	c.Must(err)
	if last >= Sets {
		c.Sets = new(live.Finder).Compute(c.Func, c.Meter)
	}
	if last >= Webs {
		c.Webs = new(coalesce.Joiner).Join(c.Func, c.Sets, true, c.Meter)
	}
	if last >= Ranges {
		c.Ranges, err = new(live.Scanner).Scan(c.Func, c.Sets, c.Webs, true, c.Meter)
		c.Must(err)
	}
	if last >= Plan {
		c.loop(last)
	}
}

func (c *Case) loop(last Stage) {
	var splitter split.Splitter
	c.Plan = splitter.Split(c.Func, c.Ranges, c.settings, c.Meter)
	for last >= Stores {
		c.Stores = new(spill.Placer).Place(c.Func, c.Ranges, c.Plan, true, c.Meter)
		splitter.Trim(c.Stores.InSlot)
		if last == Stores {
			return
		}
		var err error
		c.Graph, c.Layout = new(builder.Builder).Build(c.Func, c.Ranges, c.Plan, builder.Settings{}, c.Meter)
		c.Selection, err = c.solver.Select(context.Background(), c.Graph)
		c.Must(err)
		if last == Graph {
			return
		}
		spilled := new(builder.SpillFinder).Spilled(c.Func, c.Plan, c.Layout, c.Selection, false)
		if spilled.Empty() {
			c.Assignment = new(builder.Assignment)
			c.Layout.Assign(c.Assignment, c.Func, c.Plan, c.Stores, c.Selection)
			return
		}
		c.Must(splitter.Spill(spilled))
	}
}

// Resolve returns the allocation of the case's assignment as it stands.
func (c *Case) Resolve(shareSlots bool) *ir.Allocation {
	c.t.Helper()
	out := new(ir.Allocation)
	c.Must(new(resolve.Resolver).Resolve(out, c.Func, c.Ranges, c.Plan, c.Assignment, shareSlots, c.Meter))
	return out
}

// Prove ends the test unless package check accepts a.
func (c *Case) Prove(a *ir.Allocation) {
	c.t.Helper()
	new(liveregs.Finder).Find(c.Target, a)
	c.Must(new(check.Checker).Check(c.Target, a))
}

// UnitsAtPeaks returns, for each peak of a bank, the register units of the chosen segments that cover it.
func (c *Case) UnitsAtPeaks(bank int, chosen func(live.SegmentID) bool) []int32 {
	units := make([]int32, len(c.Ranges.Peaks[bank]))
	for id := live.FirstSegment; int(id) < len(c.Ranges.Segments); id++ {
		if s := c.Ranges.Segments[id]; int(s.Bank) == bank && chosen(id) {
			for p := s.Lo; p < s.Hi; p++ {
				units[p] += int32(s.Units)
			}
		}
	}
	return units
}
