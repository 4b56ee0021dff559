package search

import (
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
)

// decide returns the index of the node to branch on, and the option to try first. Spills come before registers, since
// the clique bound is nearly exact once they are settled. Then comes the node that failed last, and then the one with
// the most edges and failures for its options.
func (b *brancher) decide(nodes []core.ID) (int, graph.Option) {
	if i := slices.IndexFunc(nodes, func(x core.ID) bool { return b.vars[x].size <= 1 }); i >= 0 {
		return i, b.leastBelief(nodes[i])
	}
	if i := highest(nodes, b.spillScore); i >= 0 {
		return i, graph.Spill
	}
	i := slices.Index(nodes, b.last)
	if i < 0 {
		i = highest(nodes, b.score)
	}
	if v := &b.vars[nodes[i]]; b.hasCostEdge(nodes[i]) && b.aliveOf(nodes[i])[v.hint] {
		return i, v.hint
	}
	return i, b.leastBelief(nodes[i])
}

// highest returns the index of the node with the highest score above 0, or -1.
func highest(nodes []core.ID, score func(core.ID) float64) int {
	best, most := -1, 0.0
	for i, x := range nodes {
		if s := score(x); s > most {
			best, most = i, s
		}
	}
	return best
}

// spillMargin is the part of its spill cost by which a node's spill may trail its best option and still be tried first.
const spillMargin = 100

// spillScore is 0 unless the bound would about as soon spill x as not.
func (b *brancher) spillScore(x core.ID) float64 {
	beliefs, margin := b.beliefsOf(x), b.scaled(b.costsOf(x)[graph.Spill])/spillMargin
	if !b.aliveOf(x)[graph.Spill] || len(b.core.InterferencesOf(x)) == 0 ||
		beliefs[graph.Spill] > beliefs[b.leastBelief(x)]+margin {
		return 0
	}
	return float64(len(b.core.InterferencesOf(x))) * (1 + b.failures[x])
}

func (b *brancher) score(x core.ID) float64 {
	const interferencesPerCostEdge = 4
	degree := 1
	for _, n := range b.core.InterferencesOf(x) {
		if b.vars[n.To].active {
			degree++
		}
	}
	for e := b.core.Nodes[x].FirstEdge; e != core.None; e = b.core.CostEdges[e].Next {
		if b.vars[b.core.CostEdges[e].To].active {
			degree += interferencesPerCostEdge
		}
	}
	return float64(degree) / float64(b.vars[x].size) * (1 + b.failures[x])
}
