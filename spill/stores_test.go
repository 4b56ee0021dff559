package spill_test

import (
	"slices"
	"testing"

	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/stagetest"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/spill"
)

func TestStoresGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/stores.golden", stagetest.Stores, func(c *stagetest.Case) string {
		return c.Stores.Format(c.Func, c.Ranges)
	})
}

func TestWhatHasNoRegisterIsInItsSlot(t *testing.T) {
	stagetest.Generated(t, stagetest.Plan, func(c *stagetest.Case) (checked int) {
		for _, sink := range []bool{false, true} {
			stores := new(spill.Placer).Place(c.Func, c.Ranges, c.Plan, sink, c.Meter)
			for id := live.FirstSegment; int(id) < len(c.Ranges.Segments); id++ {
				flags := c.Ranges.WebOf(id).Flags
				needsSlot := !c.Plan.InRegister[id] || flags&ssa.StoredAtDef != 0 || slices.Contains(c.Ranges.MustBeInSlot, id)
				if !needsSlot || flags&ssa.Remat != 0 {
					continue
				}
				if !stores.InSlot[id] {
					c.Fatalf("with sinking %v, segment %d is not in its slot", sink, id)
				}
				checked++
			}
		}
		return checked
	})
}

func TestWhatKeepsItsRegisterIsNeverStored(t *testing.T) {
	stagetest.Generated(t, stagetest.Plan, func(c *stagetest.Case) (checked int) {
		r := c.Ranges
		needsSlot := map[live.Web]bool{}
		for id := live.FirstSegment; int(id) < len(r.Segments); id++ {
			if !c.Plan.InRegister[id] || r.WebOf(id).Flags&(ssa.Remat|ssa.StoredAtDef) != 0 {
				needsSlot[r.Segments[id].Web] = true
			}
		}
		for _, id := range slices.Concat(r.MustBeInSlot, r.SlotReads) {
			needsSlot[r.Segments[id].Web] = true
		}
		stores := new(spill.Placer).Place(c.Func, r, c.Plan, true, c.Meter)
		for id := live.FirstSegment; int(id) < len(r.Segments); id++ {
			if needsSlot[r.Segments[id].Web] {
				continue
			}
			if stores.InSlot[id] {
				c.Fatalf("segment %d is stored in vain", id)
			}
			checked++
		}
		return checked
	})
}
