package ssa_test

import (
	"testing"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/stagetest"
)

func TestFuncGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/ssa.golden", stagetest.SSA, func(c *stagetest.Case) string {
		return c.Func.String()
	})
}

func TestEachValueHasOneDefThatDominatesItsUses(t *testing.T) {
	stagetest.Generated(t, stagetest.SSA, func(c *stagetest.Case) (checked int) {
		fn, defs := c.Func, findDefs(c)
		use := func(v ssa.Value, at position) {
			if v == ssa.None || fn.Values[v].Flags&ssa.InMemory != 0 {
				return
			}
			def, defined := defs[v]
			if !defined || def.block == at.block && def.inst >= at.inst || !dominates(&fn.CFG, def.block, at.block) {
				c.Fatalf("no def of %s dominates its use in %s", fn.ValueName(v), fn.BlockName(at.block))
			}
			checked++
		}
		for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
			for id := fn.Starts[b]; id < fn.Starts[b+1]; id++ {
				for k := fn.Insts[id].FirstUse(); k < fn.Insts[id].End(); k++ {
					use(stagetest.Operand(fn, k), position{b, id})
				}
			}
		}
		for _, phi := range fn.Phis {
			for k, edge := range fn.CFG.In(fn.Values[phi].Block) {
				use(fn.Values[fn.ArgsOf(phi)[k]].Canonical, position{edge.From, ssa.AtExit})
			}
		}
		return checked
	})
}

type position struct {
	block cfg.BlockID
	inst  ssa.InstID
}

func findDefs(c *stagetest.Case) map[ssa.Value]position {
	fn, defs := c.Func, map[ssa.Value]position{}
	define := func(v ssa.Value, at position) {
		info := &fn.Values[v]
		if info.Flags&ssa.InMemory != 0 {
			return
		}
		if _, again := defs[v]; again || at != (position{info.Block, info.Def}) {
			c.Fatalf("%s has a def in %s that it does not know of", fn.ValueName(v), fn.BlockName(at.block))
		}
		defs[v] = at
	}
	for _, phi := range fn.Phis {
		define(phi, position{fn.Values[phi].Block, ssa.AtEntry})
	}
	for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
		for id := fn.Starts[b]; id < fn.Starts[b+1]; id++ {
			for k := fn.Insts[id].First; k < fn.Insts[id].FirstUse(); k++ {
				define(stagetest.Operand(fn, k), position{b, id})
			}
		}
	}
	return defs
}

// dominates goes by the definition: no path from the entry reaches b without passing a.
func dominates(g *cfg.Graph, a, b cfg.BlockID) bool {
	seen := make([]bool, len(g.Blocks))
	var visit func(cfg.BlockID)
	visit = func(at cfg.BlockID) {
		if at == a || seen[at] {
			return
		}
		seen[at] = true
		for _, e := range g.Out(at) {
			visit(g.Edges[e].To)
		}
	}
	visit(0)
	return !seen[b]
}
