package solver_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/mat"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/irc"
	"github.com/regalloc/regalloc/pbqp"
)

// denseProblem has a random table on each pair of nodes, which no rule reduces and no bound fits.
func denseProblem(t *testing.T, nodes, options int) *problem {
	t.Helper()
	r, p := seeded(1), new(problem)
	for a := range nodes {
		p.vectors = append(p.vectors, mat.NewVecDense(options, nil))
		_, err := p.graph.AddNode(p.vectors[a])
		for b := range a {
			costs := p.addEdge(a, b, func(int, int) float64 { return float64(r.IntN(100)) })
			err = errors.Join(err, p.graph.AddEdge(graph.Node(a), graph.Node(b), costs))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func TestSolverStopsWithItsBestAnswer(t *testing.T) {
	p := denseProblem(t, 30, 10)
	reduced, err := new(pbqp.Solver).Solve(t.Context(), &p.graph)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for name, s := range map[string]*pbqp.Solver{
		"budget":  {Effort: pbqp.Exact, Budget: 1e7},
		"context": {Effort: pbqp.Exact, Progress: func(_, _ graph.Cost) { cancel() }},
	} {
		got, err := s.Solve(map[string]context.Context{"budget": t.Context(), "context": ctx}[name], &p.graph)
		if err != nil || got.Optimal() || got.Cost > reduced.Cost || got.Bound <= 0 ||
			p.cost(got.Selection) != float64(got.Cost) {
			t.Errorf("stopped by its %s: %+v, %v; reductions alone cost %d", name, got, err, reduced.Cost)
		}
	}
}

// Wherever the budget runs out, there must be an answer, and it and the bound must be true ones.
func TestSolverIsRightAtAnyBudget(t *testing.T) {
	for seed := range 150 {
		r := seeded(seed)
		p := registerProblem(r, 7)
		optimum := p.reference(p.vectors, 0, math.Inf(1))
		for s := (pbqp.Solver{Effort: pbqp.Exact, Budget: 8}); s.Budget < 1e5; s.Budget += s.Budget / 8 {
			got, err := s.Solve(t.Context(), &p.graph)
			if err != nil || float64(got.Bound) > optimum || p.cost(got.Selection) != float64(got.Cost) {
				t.Fatalf("seed %d, budget %d: %+v, %v, but the optimum is %v", seed, s.Budget, got, err, optimum)
			}
		}
	}
}

func TestSolversAreAsGoodAsNewAfterStopping(t *testing.T) {
	g, other := fittingGraph(seeded(1), 3000, 8), fittingGraph(seeded(2), 5000, 12)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, s := range allSolvers(false) {
		want, _ := allSolvers(false)[name].Select(t.Context(), g)
		if _, err := s.Select(t.Context(), other); err != nil {
			t.Fatal(err)
		}
		if _, err := s.Select(cancelled, other); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: a cancelled solve gave %v", name, err)
		}
		got, _ := s.Select(t.Context(), g)
		if diff := cmp.Diff(want, got); diff != "" || len(got) != g.NumNodes() {
			t.Errorf("%s (-new +used):\n%s", name, diff)
		}
	}
}

func TestSolverBudgets(t *testing.T) {
	g := fittingGraph(seeded(1), 3000, 8)
	if _, err := (&pbqp.Solver{Budget: 1}).Select(t.Context(), g); !errors.Is(err, graph.ErrBudget) {
		t.Errorf("pbqp gave %v", err)
	}
	selection, err := (&irc.Solver{Budget: 1}).Select(t.Context(), g)
	if err != nil || slices.Contains(selection, graph.Spill) {
		t.Errorf("irc failed or spilled: %v", err)
	}
}

func TestSolversAllocateNothingWhenWarm(t *testing.T) {
	for _, g := range []*graph.Graph{fittingGraph(seeded(1), 1000, 8), &registerProblem(seeded(1), 200).graph} {
		for _, s := range []graph.Solver{new(irc.Solver), new(pbqp.Solver)} {
			if n := testing.AllocsPerRun(3, func() { _, _ = s.Select(context.Background(), g) }); n != 0 {
				t.Errorf("%T allocates %v times", s, n)
			}
		}
	}
}

func TestSolversTraceEachStep(t *testing.T) {
	var log bytes.Buffer
	trace := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	for seed := range 40 {
		for _, s := range []graph.Solver{&irc.Solver{Trace: trace}, &pbqp.Solver{Trace: trace}} {
			for _, p := range []*problem{registerProblem(seeded(seed), 30), smallProblem(t, 2*seed+1)} {
				if _, err := s.Select(t.Context(), &p.graph); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	for _, step := range []string{
		"irc simplify", "irc coalesce", "irc freeze", "irc spill", "irc select",
		"pbqp set aside", "pbqp R0", "pbqp R1", "pbqp R2", "pbqp RM", "pbqp RN", "pbqp spill", "pbqp choose",
	} {
		if !strings.Contains(log.String(), `msg="`+step+`"`) {
			t.Errorf("no %q in the trace", step)
		}
	}
}

func TestSolverSpillHeuristics(t *testing.T) {
	var g graph.Graph
	d := g.AddDomain(1)
	inLoop := g.AddRegisterNode(d, 1, 1000, nil)
	muchUsed := g.AddRegisterNode(d, 1, 50, []graph.Node{inLoop})
	g.AddUses(inLoop, 1)
	g.AddUses(muchUsed, 5)
	for heuristic, want := range map[irc.Heuristic][]graph.Option{irc.LoopWeighted: {1, 0}, irc.FlatUses: {0, 1}} {
		if got, err := (&irc.Solver{Heuristic: heuristic}).Select(t.Context(), &g); err != nil || !slices.Equal(got, want) {
			t.Errorf("heuristic %d gave %v, %v; want %v", heuristic, got, err, want)
		}
	}
}

// Each node is best in the register that the next prefers, which only a solver that looks ahead can see.
func TestLightAffinitiesAreDecidedWithoutForesight(t *testing.T) {
	const pairs, weight = 40, 10
	var g graph.Graph
	d := g.AddDomain(4)
	for range pairs {
		first, second := g.AddRegisterNode(d, 0b1111, 1000, nil), g.AddRegisterNode(d, 0b1111, 1000, nil)
		g.AddAffinity(first, second, weight)
		g.Prefer(second, 3, weight)
	}
	for threshold, want := range map[graph.Cost]graph.Cost{0: 0, weight: 0, weight + 1: pairs * weight} {
		for _, s := range []graph.Solver{&irc.Solver{MinMoveWeight: threshold}, &pbqp.Solver{Trifle: threshold}} {
			if selection, err := s.Select(t.Context(), &g); err != nil || g.Cost(selection) != want {
				t.Errorf("%T ignoring weights under %d: cost %d, %v; want %d", s, threshold, g.Cost(selection), err, want)
			}
		}
	}
}

func TestSolverTakesWideNodesAndHugeCosts(t *testing.T) {
	for seed := range 60 {
		r := seeded(seed)
		p, options := new(problem), 4+seed%2*66
		for range 4 {
			v := mat.NewVecDense(options, nil)
			for o := range options {
				v.SetVec(o, float64(r.IntN(50))*(1<<47)+infIf(r.IntN(4) == 0))
			}
			p.vectors = append(p.vectors, v)
		}
		for _, pair := range [][2]int{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}} {
			p.addEdge(pair[0], pair[1], func(int, int) float64 { return float64(r.IntN(20)-5) * (1 << 47) })
		}
		g, optimum := p.shuffled(t, r), p.reference(p.vectors, 0, math.Inf(1))
		if got, err := (&pbqp.Solver{Effort: pbqp.Exact}).Solve(t.Context(), g); math.IsInf(optimum, 1) != (err != nil) ||
			err == nil && (!got.Optimal() || float64(got.Cost) != optimum) {
			t.Fatalf("seed %d: %+v, %v, but the optimum is %v", seed, got, err, optimum)
		}
	}
}

// R2 would take a thousand million steps for each of these nodes.
func TestSolverLeavesVeryWideNodesToRN(t *testing.T) {
	s := pbqp.Solver{Budget: 1e8}
	got, err := s.Solve(t.Context(), &denseProblem(t, 3, graph.MaxOptions).graph)
	if counts := s.Reductions(); err != nil || counts.R2 != 0 || counts.R0+counts.R1+counts.RN != 3 || got.Cost > 20 {
		t.Errorf("cost %d, %v, by %+v", got.Cost, err, counts)
	}
}

func TestSolversTakeWideDenseGraphs(t *testing.T) {
	p := denseProblem(t, 8, 100)
	for name, s := range allSolvers(true) {
		if solver, ok := s.(*pbqp.Solver); ok {
			solver.Budget = 3e7
		}
		if selection, err := s.Select(t.Context(), &p.graph); err != nil || p.graph.Cost(selection) == graph.Inf {
			t.Errorf("%s: %v, %v", name, selection, err)
		}
	}
}

// hubGraph has a few nodes that live throughout, with an affinity to one that has one to every other.
func hubGraph(nodes int) *graph.Graph {
	g := new(graph.Graph)
	d := g.AddDomain(8)
	var live []graph.Node
	for range 5 {
		live = append(live, g.AddRegisterNode(d, 0xff, 1<<39, live))
	}
	hub := g.AddRegisterNode(d, 0xff, 1<<39, live)
	for previous := g.AddRegisterNode(d, 0xff, 1<<39, live); g.NumNodes() < nodes; {
		n := g.AddRegisterNode(d, 0xff, 1<<39, append(live[:5:5], previous))
		g.AddAffinity(n, hub, graph.Cost(1+n%7))
		g.AddAffinity(n, live[n%5], 1)
		g.Prefer(n, graph.Option(1+n%3), 2)
		previous = n
	}
	return g
}

func BenchmarkSolvers(b *testing.B) {
	for _, nodes := range []int{10, 1e4, 1e5} {
		shapes := map[string]*graph.Graph{"chordal": fittingGraph(seeded(1), nodes, 14), "hub": hubGraph(nodes)}
		for _, shape := range []string{"chordal", "hub"} {
			for _, name := range []string{"irc", "reduce", "search"} {
				b.Run(fmt.Sprint(shape, "/", name, "/", nodes), func(b *testing.B) {
					s := allSolvers(false)[name]
					for b.Loop() {
						if _, err := s.Select(context.Background(), shapes[shape]); err != nil {
							b.Fatal(err)
						}
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*nodes), "ns/node")
				})
			}
		}
	}
}
