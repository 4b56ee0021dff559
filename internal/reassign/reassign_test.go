package reassign_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/regalloc/regalloc/internal/reassign"
	"github.com/regalloc/regalloc/internal/stagetest"
	"github.com/regalloc/regalloc/ir/text"
)

func improve(c *stagetest.Case, settings reassign.Settings) reassign.Gains {
	gains, err := new(reassign.Improver).Improve(context.Background(), c.Func, c.Ranges, c.Plan, c.Assignment,
		settings, c.Meter)
	c.Must(err)
	return gains
}

var (
	quick    = reassign.Settings{Budget: 16, Passes: 1, Candidates: 3, MinStake: 1, Merge: true}
	thorough = reassign.Settings{Budget: 128, Passes: 3, Candidates: 4, MinStake: 1, MoveStores: true}
)

func TestGainsGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/gains.golden", stagetest.Assignment, func(c *stagetest.Case) string {
		gains := improve(c, thorough)
		if gains.Improved == 0 {
			return "no gain\n"
		}
		return fmt.Sprintf("%+v\n%s", gains, text.Listing(c.Target, c.Resolve(true), nil))
	})
}

// The improver goes by estimates, so the finished allocations are compared in sum. Each function weighs the same.
func TestImprovedAssignmentsAreRightAndCheaperInSum(t *testing.T) {
	for _, settings := range []reassign.Settings{quick, thorough} {
		var before, after float64
		stagetest.Generated(t, stagetest.Assignment, func(c *stagetest.Case) (checked int) {
			old := c.Resolve(true).Tally(c.Target, c.Func.CFG.Freqs).Cost
			gains := improve(c, settings)
			improved := c.Resolve(true)
			c.Prove(improved)
			if cost := improved.Tally(c.Target, c.Func.CFG.Freqs).Cost; old+cost > 0 {
				before += old / (old + cost)
				after += cost / (old + cost)
			}
			return gains.Improved
		})
		if after >= before {
			t.Errorf("with %+v the relative costs went from %g to %g", settings, before, after)
		}
	}
}
