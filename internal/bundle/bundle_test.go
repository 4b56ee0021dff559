package bundle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/internal/bundle"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/stagetest"
	"github.com/regalloc/regalloc/live"
)

func agree(c *stagetest.Case) *bundle.Agreement {
	agreement, err := new(bundle.Finder).Agree(c.Func, c.Ranges, c.Plan, c.Assignment, c.Meter)
	c.Must(err)
	return agreement
}

func TestCopiesGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/copies.golden", stagetest.Assignment, func(c *stagetest.Case) string {
		if !c.Source.HasComputedEdges() {
			return ""
		}
		var out strings.Builder
		agreement := agree(c)
		for b := range cfg.BlockID(len(c.Func.CFG.Blocks)) {
			for _, sent := range agreement.Before(b) {
				fmt.Fprintf(&out, "%s leaves %s in %s\n",
					c.Func.BlockName(b), c.Webs.Name(c.Func, sent.Web), sent.To.Name(c.Target))
			}
		}
		return out.String()
	})
}

func TestEachComputedEdgeFindsItsRegistersFilled(t *testing.T) {
	stagetest.Generated(t, stagetest.Assignment, func(c *stagetest.Case) (checked int) {
		if !c.Source.HasComputedEdges() {
			return 0
		}
		agreement := agree(c)
		for _, link := range c.Ranges.Links {
			edge, want := c.Func.CFG.Edges[link.Edge], agreement.Places.Entry[link.To]
			if !edge.Computed || !want.IsReg() || link.From == live.Spilled {
				continue
			}
			from := c.Ranges.Segments[link.From]
			isCopied := slices.ContainsFunc(agreement.Before(edge.From), func(sent bundle.Copy) bool {
				return sent.Web == from.Web && sent.To.IsReg() && c.Target.Overlaps(sent.To.Reg()).Has(want.Reg())
			})
			last, isDefined := c.Plan.Insts[c.Func.Starts[edge.From+1]-1], false
			for k := last.First; k < last.FirstUse(); k++ {
				isDefined = isDefined || c.Plan.After[k] == link.From && agreement.Places.Operands[k].At == want
			}
			if !isCopied && !isDefined {
				c.Fatalf("%s does not leave %s in %s", c.Func.BlockName(edge.From), c.Webs.Name(c.Func, from.Web),
					want.Name(c.Target))
			}
			checked++
		}
		return checked
	})
}
