package solver_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/search"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/pbqp"
)

// reference is a slow solver on dense matrices, for problems too large for brute force. It decides the nodes in order,
// adding a row or a column to the vectors of the later ones, and gives up where their least costs reach the limit.
func (p *problem) reference(vectors []*mat.VecDense, n int, limit float64) float64 {
	floor := 0.0
	for _, v := range vectors[n:] {
		floor += mat.Min(v)
	}
	for _, e := range p.edges {
		if min(e.a, e.b) >= n {
			floor += mat.Min(e.costs)
		}
	}
	if n == len(vectors) || floor >= limit {
		return min(floor, limit)
	}
	for o := range vectors[n].Len() {
		if own := vectors[n].AtVec(o); !math.IsInf(own, 1) {
			limit = min(limit, own+p.reference(p.given(vectors, n, o), n+1, limit-own))
		}
	}
	return limit
}

func (p *problem) given(vectors []*mat.VecDense, n, o int) []*mat.VecDense {
	vectors = append([]*mat.VecDense(nil), vectors...)
	add := func(m int, line mat.Vector) {
		var sum mat.VecDense
		sum.AddVec(vectors[m], line)
		vectors[m] = &sum
	}
	for _, e := range p.edges {
		if e.a == n && e.b > n {
			add(e.b, e.costs.RowView(o))
		} else if e.b == n && e.a > n {
			add(e.a, e.costs.ColView(o))
		}
	}
	return vectors
}

// shuffled returns the problem as LLVM would give it: as vectors and matrices, with each node's registers in its own
// order.
func (p *problem) shuffled(t *testing.T, r *rand.Rand) *graph.Graph {
	t.Helper()
	g, orders := new(graph.Graph), make([][]int, len(p.vectors))
	for n, v := range p.vectors {
		orders[n] = []int{0}
		for _, register := range r.Perm(v.Len() - 1) {
			orders[n] = append(orders[n], register+1)
		}
		costs := mat.VecDenseCopyOf(v)
		for o, from := range orders[n] {
			costs.SetVec(o, v.AtVec(from))
		}
		if _, err := g.AddNode(costs); err != nil {
			t.Fatal(err)
		}
	}
	for _, e := range p.edges {
		var costs mat.Dense
		costs.Apply(func(i, j int, _ float64) float64 { return e.costs.At(orders[e.a][i], orders[e.b][j]) }, e.costs)
		if err := g.AddEdge(graph.Node(e.a), graph.Node(e.b), &costs); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

// The search starts with every node spilled, so that no good first answer can hide a branch that was wrongly cut.
func TestSolverSearchAgreesWithReference(t *testing.T) {
	var c core.Core
	var s search.Searcher
	for seed := range 400 {
		r := seeded(seed)
		p := registerProblem(r, 7+r.IntN(4))
		if seed%4 == 0 {
			p = generalProblem(t, r, 10, 6, randomPairs(r, 10, 18))
		}
		optimum := p.reference(p.vectors, 0, math.Inf(1))
		for _, g := range []*graph.Graph{&p.graph, p.shuffled(t, r)} {
			var meter work.Meter
			meter.Start(t.Context(), math.MaxInt64)
			c.Load(g)
			bound := s.Run(&c, &meter, search.Settings{Work: math.MaxInt64, Prove: true})
			if cost := g.Cost(c.Finish()); g.Float(cost) != optimum || cost != bound {
				t.Fatalf("seed %d: cost %d and bound %d, but the optimum is %v", seed, cost, bound, optimum)
			}
		}
	}
}

func TestSolverReducesSeriesParallelGraphsExactly(t *testing.T) {
	s := pbqp.Solver{CheckInvariants: true}
	var used pbqp.Reductions
	for seed := range 600 {
		r := seeded(seed)
		p := generalProblem(t, r, 9, 5, seriesParallel(r, 9))
		got, err := s.Solve(t.Context(), &p.graph)
		if optimum := p.reference(p.vectors, 0, math.Inf(1)); err != nil && !math.IsInf(optimum, 1) ||
			err == nil && (!got.Optimal() || float64(got.Cost) != optimum) {
			t.Fatalf("seed %d: %+v, %v, but the optimum is %v", seed, got, err, optimum)
		}
		counts := s.Reductions()
		used.R1, used.R2, used.Normalised = used.R1+counts.R1, used.R2+counts.R2, used.Normalised+counts.Normalised
	}
	if min(used.R1, used.R2, used.Normalised) == 0 {
		t.Errorf("a rule was never used: %+v", used)
	}
}
