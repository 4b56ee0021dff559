package builder_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/stagetest"
	"github.com/regalloc/regalloc/ir"
)

func TestGraphGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/graph.golden", stagetest.Graph, func(c *stagetest.Case) string {
		return c.Layout.Format(c.Func, c.Ranges, c.Graph, c.Selection)
	})
}

// What is live together is read from the segments, so a missing edge of the graph shows.
func TestRangesThatAreLiveTogetherShareNoRegister(t *testing.T) {
	stagetest.Generated(t, stagetest.Assignment, func(c *stagetest.Case) (checked int) {
		a := c.Assignment
		apart := func(where string, places []ir.Place) {
			places = slices.DeleteFunc(slices.Clone(places), func(p ir.Place) bool { return !p.IsReg() })
			for k, p := range places {
				for _, q := range places[:k] {
					if c.Target.Overlaps(p.Reg()).Has(q.Reg()) {
						c.Fatalf("%s and %s overlap %s", p.Name(c.Target), q.Name(c.Target), where)
					}
					checked++
				}
			}
		}
		for b, block := range c.Ranges.Blocks {
			name := c.Func.BlockName(cfg.BlockID(b))
			apart("at the start of "+name, a.Entry[block.Entry:block.EntryEnd])
			var exits []ir.Place
			for id := range block.All {
				exits = append(exits, a.Exit[id])
			}
			apart("at the end of "+name, exits)
		}
		for id, in := range c.Plan.Insts {
			var defs []ir.Place
			for _, o := range a.Operands[in.First:in.FirstUse()] {
				defs = append(defs, o.At)
			}
			apart("as defs of "+c.Func.InstName(ssa.InstID(id)), defs)
		}
		return checked
	})
}

func TestUnconstrainedPathGivesTheSameGraph(t *testing.T) {
	stagetest.Generated(t, stagetest.Assignment, func(c *stagetest.Case) (checked int) {
		for _, settings := range []builder.Settings{{}, {CutSurvivors: true}} {
			quick, general := describe(c, new(builder.Builder), settings), describe(c, builder.NewGeneralBuilder(), settings)
			if diff := cmp.Diff(general, quick); diff != "" {
				c.Fatalf("with %+v (-general +quick)\n%s", settings, diff)
			}
		}
		return c.Graph.NumNodes()
	})
}

// describe builds a graph, and prints all that a solver or a later stage reads from it.
func describe(c *stagetest.Case, b *builder.Builder, settings builder.Settings) string {
	g, layout := b.Build(c.Func, c.Ranges, c.Plan, settings, c.Meter)
	allSpilled := make([]graph.Option, g.NumNodes())
	var out strings.Builder
	out.WriteString(layout.Format(c.Func, c.Ranges, g, allSpilled))
	for n := range graph.Node(g.NumNodes()) {
		fmt.Fprintf(&out, "n%d: spill cost %d, %d uses\n", n, g.SpillCost(n), g.Uses(n))
	}
	fmt.Fprintln(&out, g.Constant(), g.Terms(), g.Ties(), g.Conflicts())
	fmt.Fprintln(&out, *new(builder.SpillFinder).Spilled(c.Func, c.Plan, layout, allSpilled, false))
	return out.String()
}
