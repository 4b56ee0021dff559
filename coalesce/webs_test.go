package coalesce_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/stagetest"
	"github.com/regalloc/regalloc/live"
)

func TestWebsGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/webs.golden", stagetest.Webs, func(c *stagetest.Case) string {
		return c.Webs.Format(c.Func)
	})
}

func TestValuesOfOneWebAreNeverLiveTogether(t *testing.T) {
	stagetest.Generated(t, stagetest.Webs, func(c *stagetest.Case) (checked int) {
		fn, liveness := c.Func, stagetest.NewLiveness(c.Func)
		for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
			apart := func(defs []ssa.Value, across stagetest.Set) {
				member := map[live.Web]ssa.Value{}
				for _, v := range slices.AppendSeq(defs, maps.Keys(across)) {
					web := c.Webs.Of[v]
					if other, found := member[web]; found && other != v {
						c.Fatalf("%s and %s are live together in %s", fn.ValueName(v), fn.ValueName(other), fn.BlockName(b))
					}
					member[web] = v
					if c.Webs.Info[web].Founder != v {
						checked++
					}
				}
			}
			apart(nil, liveness.Walk(b, apart))
		}
		return checked
	})
}

func TestValuesOfOneWebCanShareASlot(t *testing.T) {
	stagetest.Generated(t, stagetest.Webs, func(c *stagetest.Case) (checked int) {
		for v, info := range c.Func.Values {
			web := c.Webs.Info[c.Webs.Of[v]]
			if info.Canonical != ssa.Value(v) || web.Founder == info.Canonical {
				continue
			}
			if info.Class != web.Class || (info.Flags|web.Flags)&(ssa.Remat|ssa.Homed) != 0 {
				c.Fatalf("%+v is in the web %+v", info, web)
			}
			checked++
		}
		return checked
	})
}
