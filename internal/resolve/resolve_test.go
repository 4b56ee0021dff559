package resolve_test

import (
	"testing"

	"github.com/regalloc/regalloc/internal/stagetest"
	"github.com/regalloc/regalloc/ir/text"
)

func TestAllocationGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/allocation.golden", stagetest.Assignment, func(c *stagetest.Case) string {
		return text.Listing(c.Target, c.Resolve(true), nil)
	})
}

func TestAllocationsPassTheChecker(t *testing.T) {
	stagetest.Generated(t, stagetest.Assignment, func(c *stagetest.Case) (checked int) {
		shared, unshared := c.Resolve(true), c.Resolve(false)
		c.Prove(shared)
		c.Prove(unshared)
		return len(shared.Edits)
	})
}
