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
	*core.Core
	meter      *work.Meter
	random     rand.PCG
	end        int64 // of the work allowed
	patch, met []core.ID
	pairs      []core.TieID // that could swap options

	at      []int32      // by node: where its options start in the tables
	costs   []graph.Cost // of each option, given the other nodes' choices, interference aside
	rents   []graph.Cost // of each option: the spill costs of the neighbours in its way, each plus one
	spills  []graph.Cost // by node: what it adds to rents
	best    []graph.Option
	total   graph.Cost
	penalty graph.Cost // stands for any cost as high, infinite ones too
	down    int        // the shift that keeps sums of penalties in range
}

const (
	penaltyBits = 38
	stages      = 24 // of cooling, each by a twelfth
)

// anneal leaves the nodes, which make up whole components, with new choices, which the caller keeps if they
// are better. No finite answer of interest costs more than ceiling.
//
// Half of the work goes to cooling all the nodes. The rest heats small patches again, and keeps what does no harm.
func (a *annealer) anneal(nodes []core.ID, ceiling graph.Cost, work int64) {
	a.down = max(bits.Len64(uint64(ceiling))-penaltyBits, 0)
	a.penalty, a.end = ceiling>>a.down+1, a.meter.Spent+work
	a.tabulate(nodes)
	a.cool(nodes, a.firstHeat(nodes)>>(2+a.roll(2)), math.MaxInt, work/2/stages)
	least := a.total
	a.remember(nodes)
	for a.running() {
		patch := a.patchOf(nodes, 12<<a.roll(2))
		steps := 2 * len(patch) * int(a.Nodes[patch[0]].Options)
		a.cool(patch, a.firstHeat(patch)>>(1+a.roll(3)), steps, work/stages)
		if a.total <= least {
			least = a.total
			a.remember(nodes)
		}
		for i, x := range nodes {
			if a.Choice[x] != a.best[i] {
				a.move(x, a.best[i])
			}
		}
		a.meter.Spend(4 * len(nodes))
	}
}

func (a *annealer) running() bool { return a.meter.Spent < a.end && a.meter.Running() }

func (a *annealer) roll(sides int) int { return int(a.random.Uint64() >> 32 * uint64(sides) >> 32) }

// cool takes at most so many steps and so much work at each temperature. The last two are 0.
func (a *annealer) cool(patch []core.ID, heat graph.Cost, steps int, work int64) {
	a.findPairs(patch)
	for stage := range stages {
		if heat -= heat / 12; stage >= stages-2 {
			heat = 0
		}
		for i, end := 0, a.meter.Spent+work; i < steps && a.meter.Spent < end && a.running(); i++ {
			if a.step(patch, heat); len(a.pairs) > 0 && i%4 == 0 {
				a.swap(a.pairs[a.roll(len(a.pairs))], heat)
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
	for tries := 0; len(a.patch) < size && tries < 16*size; tries++ {
		y := a.neighbour(a.patch[a.roll(len(a.patch))])
		if a.meter.Spend(len(a.patch) + len(a.met)); slices.Contains(a.patch, y) {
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
	y, arcs := x, a.ArcsOf(x)
	seen := len(arcs)
	if seen > 0 {
		y = arcs[a.roll(seen)].To
	}
	for t := a.Nodes[x].Ties; t != core.None; t = a.Ties[t].Next {
		if seen++; a.roll(seen) == 0 {
			y = a.Ties[t].To
		}
		a.meter.Spend(4)
	}
	return y
}

func (a *annealer) remember(nodes []core.ID) {
	a.best = mem.Sized(a.best, len(nodes))
	a.meter.Spend(len(nodes))
	for i, x := range nodes {
		a.best[i] = a.Choice[x]
	}
}

func (a *annealer) paid(x core.ID) graph.Cost { return a.costs[a.at[x]+int32(a.Choice[x])] }

// firstHeat returns a temperature, in 256ths of a cost, at which the dearest thing now paid for is easily undone.
func (a *annealer) firstHeat(nodes []core.ID) (heat graph.Cost) {
	for _, x := range nodes {
		heat = max(heat, a.paid(x))
	}
	return min(heat, a.penalty) * 256
}
