package search

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// An annealer is simulated annealing, for what recolouring cannot change: who spills, and dense edges. A step gives
// one node another option and spills the neighbours in its way. Tables say at once what any step would cost.
type annealer struct {
	core       *core.Core
	meter      *work.Meter
	random     rand.PCG
	end        int64 // of the work allowed
	patch, met []core.ID
	pairs      []core.EdgeID // that could swap options

	at        []int32      // by node: where its options start in the tables
	costs     []graph.Cost // of each option, given the other nodes' choices, interference aside
	evictions []graph.Cost // of each option: the spill costs of the neighbours in its way, each plus one
	spills    []graph.Cost // by node: what it adds to evictions
	best      []graph.Option
	total     graph.Cost
	penalty   graph.Cost // stands for any cost as high, infinite ones too
	down      int        // the shift that keeps sums of penalties in range
}

const (
	penaltyBits = 38 // of the penalty at most, which leaves room for sums and for fractions of a temperature
	stages      = 24 // of cooling: more are gentler, but leave fewer steps to each
	cooling     = 12 // each stage takes one part in so many off the temperature
	patchSize   = 12 // or twice that: a larger patch can escape more, but is likelier to end up worse
	patchTries  = 16 // neighbours drawn for each node of a patch
	swapEvery   = 4  // steps, of which a swap costs three
)

// anneal leaves the nodes, which make up whole components, with new choices, which the caller keeps if they
// are better. No finite answer of interest costs more than ceiling.
//
// Half of the work goes to cooling all the nodes. The rest heats small patches again, and keeps what does no harm.
func (a *annealer) anneal(nodes []core.ID, ceiling graph.Cost, budget int64) {
	a.down = max(bits.Len64(uint64(ceiling))-penaltyBits, 0)
	a.penalty, a.end = ceiling>>a.down+1, a.meter.Spent+budget
	a.tabulate(nodes)
	a.cool(nodes, a.firstTemperature(nodes)>>(2+a.roll(2)), math.MaxInt, budget/2/stages)
	least := a.total
	a.remember(nodes)
	for a.running() {
		patch := a.patchOf(nodes, patchSize<<a.roll(2))
		steps := 2 * len(patch) * int(a.core.Nodes[patch[0]].Options)
		a.cool(patch, a.firstTemperature(patch)>>(1+a.roll(3)), steps, budget/stages)
		if a.total <= least {
			least = a.total
			a.remember(nodes)
		}
		for i, x := range nodes {
			if a.core.Choice[x] != a.best[i] {
				a.move(x, a.best[i])
			}
		}
		a.meter.Spend(4 * len(nodes))
	}
}

func (a *annealer) running() bool { return a.meter.Spent < a.end && a.meter.Running() }

func (a *annealer) roll(sides int) int { return int(a.random.Uint64() >> 32 * uint64(sides) >> 32) }

// cool takes at most so many steps and so much work at each temperature. The last two are 0.
func (a *annealer) cool(patch []core.ID, temperature graph.Cost, steps int, budget int64) {
	a.findPairs(patch)
	for stage := range stages {
		temperature -= temperature / cooling
		if stage >= stages-2 {
			temperature = 0
		}
		for i, end := 0, a.meter.Spent+budget; i < steps && a.meter.Spent < end && a.running(); i++ {
			a.step(patch, temperature)
			if len(a.pairs) > 0 && i%swapEvery == 0 {
				a.swap(a.pairs[a.roll(len(a.pairs))], temperature)
			}
		}
	}
}

// patchOf returns at most size nodes, around one that pays much. A neighbour joins once it has been met twice, which
// keeps the patch to a tight cluster.
func (a *annealer) patchOf(nodes []core.ID, size int) []core.ID {
	if size >= len(nodes) {
		return nodes
	}
	x := nodes[a.roll(len(nodes))]
	for range 2 {
		if y := nodes[a.roll(len(nodes))]; a.paid(y) > a.paid(x) {
			x = y
		}
	}
	a.patch = append(a.patch[:0], x)
	a.met = a.met[:0]
	for tries := 0; len(a.patch) < size && tries < patchTries*size; tries++ {
		y := a.neighbour(a.patch[a.roll(len(a.patch))])
		a.meter.Spend(len(a.patch) + len(a.met))
		if slices.Contains(a.patch, y) {
			continue
		}
		if slices.Contains(a.met, y) {
			a.patch = append(a.patch, y)
		} else {
			a.met = append(a.met, y)
		}
	}
	return a.patch
}

// neighbour returns a random neighbour of x, or x if it has none.
func (a *annealer) neighbour(x core.ID) core.ID {
	y, neighbours := x, a.core.InterferencesOf(x)
	seen := len(neighbours)
	if seen > 0 {
		y = neighbours[a.roll(seen)].To
	}
	for e := a.core.Nodes[x].FirstEdge; e != core.None; e = a.core.CostEdges[e].Next {
		seen++
		if a.roll(seen) == 0 {
			y = a.core.CostEdges[e].To
		}
		a.meter.Spend(4)
	}
	return y
}

func (a *annealer) remember(nodes []core.ID) {
	a.best = mem.Sized(a.best, len(nodes))
	a.meter.Spend(len(nodes))
	for i, x := range nodes {
		a.best[i] = a.core.Choice[x]
	}
}

func (a *annealer) paid(x core.ID) graph.Cost { return a.costs[a.at[x]+int32(a.core.Choice[x])] }

// firstTemperature returns a temperature, in 256ths of a cost, at which the highest cost now paid is easily undone.
func (a *annealer) firstTemperature(nodes []core.ID) (temperature graph.Cost) {
	for _, x := range nodes {
		temperature = max(temperature, a.paid(x))
	}
	return min(temperature, a.penalty) * 256
}
