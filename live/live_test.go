package live_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/stagetest"
	"github.com/regalloc/regalloc/live"
)

func TestSetsGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/sets.golden", stagetest.Sets, func(c *stagetest.Case) string {
		return c.Sets.Format(c.Func)
	})
}

func TestRangesGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/ranges.golden", stagetest.Ranges, func(c *stagetest.Case) string {
		return c.Ranges.Format(c.Func)
	})
}

func TestSetsEqualThoseOfDataflow(t *testing.T) {
	stagetest.Generated(t, stagetest.Sets, func(c *stagetest.Case) (checked int) {
		if len(c.Sets.InMemory) > 0 {
			return 0 // such values are not followed between blocks
		}
		got := make([][]ssa.Value, len(c.Func.CFG.Blocks))
		for _, in := range c.Sets.LiveIn {
			got[in.Block] = append(got[in.Block], in.Value)
		}
		for b, set := range stagetest.NewLiveness(c.Func).In {
			slices.Sort(got[b])
			if want := slices.Sorted(maps.Keys(set)); !slices.Equal(got[b], want) {
				c.Fatalf("live into %s: got %v, want %v", c.Func.BlockName(cfg.BlockID(b)), got[b], want)
			}
			checked += len(set)
		}
		return checked
	})
}

func TestLinksJoinTheEndsOfTheirEdges(t *testing.T) {
	stagetest.Generated(t, stagetest.Ranges, func(c *stagetest.Case) (checked int) {
		r := c.Ranges
		for _, e := range c.Func.CFG.Taken() {
			edge := c.Func.CFG.Edges[e]
			block, links := r.Blocks[edge.To], r.On(e)
			if len(links) != int(block.EntryEnd-block.Entry) {
				c.Fatalf("edge %d has %d links for the entry segments of %+v", e, len(links), block)
			}
			for k, link := range links {
				if link.From == live.Spilled {
					continue
				}
				from, to := r.Segments[link.From], r.Segments[link.To]
				leaves := from.Block == edge.From && from.Flags&live.LiveOut != 0
				if !leaves || link.To != block.Entry+live.SegmentID(k) || from.Web != to.Web && !link.Copy {
					c.Fatalf("link %+v joins %+v to %+v", link, from, to)
				}
				checked++
			}
		}
		return checked
	})
}

func TestPeaksCountTheSegmentsThatCoverThem(t *testing.T) {
	stagetest.Generated(t, stagetest.Ranges, func(c *stagetest.Case) (checked int) {
		for bank, peaks := range c.Ranges.Peaks {
			units := c.UnitsAtPeaks(bank, func(live.SegmentID) bool { return true })
			for p := 1; p < len(peaks); p++ {
				if units[p] != peaks[p].Live {
					c.Fatalf("peak %d of bank %d counts %d units, but %d cover it", p, bank, peaks[p].Live, units[p])
				}
				checked++
			}
		}
		return checked
	})
}
