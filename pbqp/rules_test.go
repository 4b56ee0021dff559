package pbqp_test

import (
	"testing"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/pbqp"
)

type table struct {
	a, b  graph.Node
	costs []graph.Cost
}

// general makes a problem whose nodes each cost 0, 1 and 2 for their three options.
func general(t *testing.T, nodes int, tables ...table) *graph.Graph {
	t.Helper()
	g := new(graph.Graph)
	for range nodes {
		if _, err := g.AddVector([]graph.Cost{0, 1, 2}); err != nil {
			t.Fatal(err)
		}
	}
	for _, e := range tables {
		if err := g.AddTable(e.a, e.b, 3, e.costs); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

func TestEachRuleTakesItsShape(t *testing.T) {
	const inf = graph.Inf
	apart := []graph.Cost{9, 0, 0, 0, 8, 0, 0, 0, 7}
	next := []graph.Cost{inf, 0, inf, inf, inf, 0, 0, inf, inf}
	separable := []graph.Cost{1, 2, 3, 2, 3, 4, 4, 5, 6}
	cliqueWith := func(last []graph.Cost) *graph.Graph {
		return general(t, 4, table{0, 1, apart}, table{0, 2, apart}, table{0, 3, apart},
			table{1, 2, apart}, table{1, 3, apart}, table{2, 3, last})
	}
	for name, c := range map[string]struct {
		graph *graph.Graph
		rules pbqp.Reductions
		cost  graph.Cost
	}{
		"lone node": {general(t, 1), pbqp.Reductions{R0: 1}, 0},
		"path":      {general(t, 3, table{0, 1, apart}, table{1, 2, apart}), pbqp.Reductions{R0: 1, R1: 2}, 1},
		"triangle": {
			general(t, 3, table{0, 1, apart}, table{1, 2, apart}, table{0, 2, apart}),
			pbqp.Reductions{R0: 1, R1: 1, R2: 1}, 3,
		},
		"clique with a separable edge":  {cliqueWith(separable), pbqp.Reductions{R0: 1, R1: 1, R2: 2, Normalised: 1}, 4},
		"clique with a one-to-one edge": {cliqueWith(next), pbqp.Reductions{R0: 2, R2: 1, RM: 1, Normalised: 1}, 12},
	} {
		s := pbqp.Solver{CheckInvariants: true}
		got, err := s.Solve(t.Context(), c.graph)
		if err != nil || got.Cost != c.cost || !got.Optimal() || s.Reductions() != c.rules {
			t.Errorf("%s: %+v, %v by %+v; want a proved cost of %d by %+v", name, got, err, s.Reductions(), c.cost, c.rules)
		}
	}
}

// A copy whose source lives on cannot be coalesced, so neither end is worth the solver's time. A proof must still see
// that spilling both saves it.
func TestAnAffinityBetweenNodesThatInterfere(t *testing.T) {
	var g graph.Graph
	d := g.AddDomain(3)
	source := g.AddRegisterNode(d, 0b111, 1, nil)
	g.AddAffinity(source, g.AddRegisterNode(d, 0b111, 1, []graph.Node{source}), 10)
	var s pbqp.Solver
	if _, err := s.Select(t.Context(), &g); err != nil || s.Reductions() != (pbqp.Reductions{SetAside: 2}) {
		t.Errorf("Select: %+v, %v", s.Reductions(), err)
	}
	s.Effort = pbqp.Exact
	if got, err := s.Solve(t.Context(), &g); err != nil || got.Cost != 2 || !got.Optimal() {
		t.Errorf("Solve: %+v, %v", got, err)
	}
}

// A chain of copies ends in a preferred register, which every link must leave free though it has no preference itself.
func TestAPreferenceReachesAlongAffinities(t *testing.T) {
	var g graph.Graph
	d := g.AddDomain(3)
	neighbour := g.AddRegisterNode(d, 0b111, 1000, nil)
	g.Prefer(neighbour, 2, 1)
	link := g.AddRegisterNode(d, 0b111, 1000, []graph.Node{neighbour})
	for range 10 {
		next := g.AddRegisterNode(d, 0b111, 1000, []graph.Node{neighbour})
		g.AddAffinity(link, next, 20)
		link = next
	}
	g.Prefer(link, 2, 10)
	if got, err := new(pbqp.Solver).Select(t.Context(), &g); err != nil || g.Cost(got) != 1 {
		t.Errorf("%+v, %v; want only the lightest preference to be broken", got, err)
	}
}
