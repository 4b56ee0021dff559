package cfg_test

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
)

func build(successors [][]ir.Block, cold ...ir.Block) *cfg.Graph {
	var f ir.Func
	for range successors {
		f.Start(f.NewBlock())
		f.Add("branch")
	}
	for from, list := range successors {
		for _, to := range list {
			f.AddEdge(ir.Block(from), to)
		}
	}
	for _, b := range cold {
		f.MarkCold(b)
	}
	var g cfg.Graph
	new(cfg.Builder).Build(&g, &f, new(work.Meter))
	return &g
}

func reachedWithout(successors [][]ir.Block, removed ir.Block) []bool {
	reached := make([]bool, len(successors))
	for work := []ir.Block{0}; len(work) > 0; work = work[1:] {
		if b := work[0]; b != removed && !reached[b] {
			reached[b], work = true, append(work, successors[b]...)
		}
	}
	return reached
}

func TestDominatorsAgreeWithTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		successors := make([][]ir.Block, 2+random.IntN(24))
		for from := range successors {
			for range 1 + random.IntN(2) {
				to := max(1, min(from+random.IntN(7)-2, len(successors)-1))
				successors[from] = append(successors[from], ir.Block(to))
			}
		}
		g := build(successors)
		for a, above := range g.Blocks {
			reached := reachedWithout(successors, above.Source)
			for b, below := range g.Blocks {
				if g.Dominates(cfg.BlockID(a), cfg.BlockID(b)) == reached[below.Source] {
					t.Fatalf("%v: wrong about whether %d dominates %d", successors, above.Source, below.Source)
				}
			}
		}
	}
}

func TestEstimatedFrequencies(t *testing.T) {
	for name, test := range map[string]struct {
		successors [][]ir.Block
		cold       []ir.Block
		want       []float64
	}{
		"diamond":      {[][]ir.Block{{1, 2}, {3}, {3}, {}}, nil, []float64{1, .5, .5, 1}},
		"two loops":    {[][]ir.Block{{1}, {1, 2}, {2, 3}, {}}, nil, []float64{1, 8, 8, 1}},
		"nest":         {[][]ir.Block{{1}, {2}, {2, 3}, {1, 4}, {}}, nil, []float64{1, 8, 64, 8, 1}},
		"endless":      {[][]ir.Block{{1}, {1}}, nil, []float64{1, 32}},
		"toward cold":  {[][]ir.Block{{1, 3}, {2}, {}, {}}, []ir.Block{2}, []float64{1, 1. / 4097, 1. / 4097, 1}},
		"never starts": {[][]ir.Block{{}, {1}}, nil, []float64{1, 0}},
	} {
		got := build(test.successors, test.cold...).Freqs
		if diff := cmp.Diff(test.want, got, cmpopts.EquateApprox(0.001, 0)); diff != "" {
			t.Errorf("%s (-want +got)\n%s", name, diff)
		}
	}
}
