package split_test

import (
	"slices"
	"testing"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/stagetest"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/split"
)

func TestPlanGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/plan.golden", stagetest.Plan, func(c *stagetest.Case) string {
		return c.Plan.Format(c.Func, c.Ranges)
	})
}

func TestEveryPeakFits(t *testing.T) {
	stagetest.Generated(t, stagetest.Plan, func(c *stagetest.Case) (checked int) {
		for bank, peaks := range c.Ranges.Peaks {
			// A peak's room counts only the registers that cost no save.
			units := &c.Func.Machine.Banks[bank]
			opened := int32((units.Among(c.Plan.Usable) &^ units.Among(c.Ranges.Costless)).Len())
			taken := c.UnitsAtPeaks(bank, func(id live.SegmentID) bool { return c.Plan.InRegister[id] })
			for p := 1; p < len(peaks); p++ {
				if room := max(int32(peaks[p].Room)+opened, 0); taken[p] > room {
					c.Fatalf("peak %d of bank %d has room for %d units, and %d are in registers", p, bank, room, taken[p])
				}
				checked++
			}
		}
		return checked
	})
}

func TestNoRegisterForWhatMustSpill(t *testing.T) {
	stagetest.Generated(t, stagetest.Plan, func(c *stagetest.Case) (checked int) {
		for id, segment := range c.Ranges.Segments {
			if segment.Flags&live.MustSpill == 0 {
				continue
			}
			if c.Plan.InRegister[id] {
				c.Fatalf("segment %d is in a register", id)
			}
			checked++
		}
		return checked
	})
}

// The loop ends because each step can be taken only once.
func TestSpillMakesProgressOrFails(t *testing.T) {
	stagetest.Generated(t, stagetest.Ranges, func(c *stagetest.Case) (checked int) {
		if len(c.Func.Insts) == 0 || c.Func.Insts[0].Flags&constraint.Pinned != 0 {
			return 0
		}
		var splitter split.Splitter
		before := c.Func.String()
		plan := splitter.Split(c.Func, c.Ranges, split.Settings{Sweeps: 1}, c.Meter)
		steps := []split.Spills{{Ranges: 1, Insts: []ssa.InstID{0}}}
		if k := slices.Index(plan.InRegister[live.FirstSegment:], true); k >= 0 {
			steps = append(steps, split.Spills{Ranges: 1, Segments: []live.SegmentID{live.FirstSegment + live.SegmentID(k)}})
		}
		for _, step := range steps {
			c.Must(splitter.Spill(&step))
			if splitter.Spill(&step) == nil {
				c.Fatalf("the step %+v made progress twice", step)
			}
		}
		if c.Func.String() != before {
			c.Fatalf("pinning changed the function, and not just the plan")
		}
		return len(steps)
	})
}
