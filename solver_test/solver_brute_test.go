package solver_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/irc"
	"github.com/regalloc/regalloc/pbqp"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

func smallProblem(t *testing.T, seed int) *problem {
	t.Helper()
	r := seeded(seed)
	nodes := 1 + r.IntN(7)
	if seed%2 == 0 {
		return registerProblem(r, nodes)
	}
	return generalProblem(t, r, nodes, 5, randomPairs(r, nodes, r.IntN(3*nodes)))
}

func allSolvers(check bool) map[string]graph.Solver {
	return map[string]graph.Solver{
		"irc":      &irc.Solver{CheckInvariants: check},
		"irc flat": &irc.Solver{CheckInvariants: check, Heuristic: irc.FlatUses},
		"reduce":   &pbqp.Solver{CheckInvariants: check},
		"search":   &pbqp.Solver{CheckInvariants: check, Effort: pbqp.Search},
	}
}

func TestSolverAgreesWithBruteForce(t *testing.T) {
	s := pbqp.Solver{CheckInvariants: true}
	for seed := range 4000 {
		p := smallProblem(t, seed)
		optimum, before := p.bruteForce(), math.Inf(1)
		for _, s.Effort = range []pbqp.Effort{pbqp.Reduce, pbqp.Search, pbqp.Exact} {
			got, err := s.Solve(t.Context(), &p.graph)
			cost, bound := p.graph.Float(got.Cost), p.graph.Float(got.Bound)
			switch {
			case errors.Is(err, pbqp.ErrInfeasible) && math.IsInf(optimum, 1):
			case errors.Is(err, pbqp.ErrNotFound) && s.Effort != pbqp.Exact && math.IsInf(before, 1):
			case err != nil:
				t.Fatalf("seed %d, effort %d: %v, but the optimum is %v", seed, s.Effort, err, optimum)
			case cost != p.cost(got.Selection) || bound > optimum || cost > before:
				t.Fatalf("seed %d, effort %d: %+v costs %v; the optimum is %v, and less effort found %v",
					seed, s.Effort, got, p.cost(got.Selection), optimum, before)
			case s.Effort == pbqp.Exact && !got.Optimal():
				t.Fatalf("seed %d: %+v is not proved; the optimum is %v", seed, got, optimum)
			default:
				before = cost
			}
		}
	}
}

func TestSolversFindFiniteSelections(t *testing.T) {
	for name, s := range allSolvers(true) {
		for seed := range 1500 {
			r := seeded(seed)
			p := registerProblem(r, 1+r.IntN(30))
			selection, err := s.Select(t.Context(), &p.graph)
			if err != nil {
				t.Fatalf("%s, seed %d: %v", name, seed, err)
			}
			if want, got := p.cost(selection), p.graph.Cost(selection); got == graph.Inf || float64(got) != want {
				t.Fatalf("%s, seed %d: %v costs %v, and the graph says %d", name, seed, selection, want, got)
			}
		}
	}
}

func TestSolverSearchIsNeverWorseThanReduce(t *testing.T) {
	reduce, search, gains := pbqp.Solver{}, pbqp.Solver{Effort: pbqp.Search}, 0
	for seed := range 300 {
		g := fittingGraph(seeded(seed), seed, 7)
		first, err := reduce.Select(t.Context(), g)
		second, errSearch := search.Select(t.Context(), g)
		if err != nil || errSearch != nil || g.Cost(second) > g.Cost(first) {
			t.Fatalf("seed %d: search costs %d (%v), and reductions %d (%v)",
				seed, g.Cost(second), errSearch, g.Cost(first), err)
		}
		if g.Cost(second) < g.Cost(first) {
			gains++
		}
	}
	if gains < 100 {
		t.Errorf("search gained on only %d graphs", gains)
	}
}

func TestSolversNeverSpillWhenPressureFits(t *testing.T) {
	for name, s := range allSolvers(false) {
		for seed := range 1500 {
			r := seeded(seed)
			g := fittingGraph(r, 1+r.IntN(200), 1+r.IntN(12))
			selection, err := s.Select(t.Context(), g)
			if err != nil || g.Cost(selection) == graph.Inf || slices.Contains(selection, graph.Spill) {
				t.Fatalf("%s, seed %d: %v, %v", name, seed, selection, err)
			}
		}
	}
}
