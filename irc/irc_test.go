package irc

import (
	"slices"
	"testing"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
)

// build makes a graph of k registers, in which node n interferes with the nodes earlier[n] and costs 10(n+1) to spill.
func build(k int, earlier ...[]graph.Node) *graph.Graph {
	g := new(graph.Graph)
	d := g.AddDomain(k)
	for n, live := range earlier {
		g.AddRegisterNode(d, ^graph.Mask(0), graph.Cost(10*(n+1)), live)
	}
	return g
}

func solve(t *testing.T, g *graph.Graph) (*Solver, []graph.Option) {
	t.Helper()
	s := &Solver{CheckInvariants: true}
	selection, err := s.Select(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	return s, selection
}

// merged reports whether two nodes of the graph were coalesced.
func (s *Solver) merged(a, b graph.Node) bool {
	alias := func(n graph.Node) core.ID {
		return s.alias[slices.IndexFunc(s.core.Nodes, func(x core.Node) bool { return x.Origin == n })]
	}
	return alias(a) == alias(b)
}

func TestConservativeTests(t *testing.T) {
	for name, c := range map[string]struct {
		first, second  graph.Mask
		significant    pressure
		briggs, george bool
	}{
		"fewer than k in all":          {0b111, 0b111, pressure{onlyFirst: 1, onlySecond: 1}, true, false},
		"k in all":                     {0b111, 0b111, pressure{onlyFirst: 1, onlySecond: 1, both: 1}, false, false},
		"the second brings none":       {0b111, 0b111, pressure{onlyFirst: 5, both: 2}, false, true},
		"the first brings none":        {0b111, 0b111, pressure{onlySecond: 5}, false, true},
		"the second takes a register":  {0b111, 0b011, pressure{onlyFirst: 5}, false, false},
		"k is of the shared registers": {0b110, 0b011, pressure{onlyFirst: 1}, false, false},
	} {
		a, b := &node{allowed: c.first}, &node{allowed: c.second}
		if briggs(a, b, c.significant) != c.briggs || george(a, b, c.significant) != c.george {
			t.Errorf("%s: want Briggs %t and George %t", name, c.briggs, c.george)
		}
	}
}

func TestTheHeavierOfTwoRivalMovesIsCoalesced(t *testing.T) {
	g := build(3, nil, []graph.Node{0}, nil)
	g.AddAffinity(2, 0, 1)
	g.AddAffinity(2, 1, 8)
	if s, selection := solve(t, g); !s.merged(2, 1) || s.merged(2, 0) || g.Cost(selection) != 1 {
		t.Errorf("selection %v, with aliases %v", selection, s.alias)
	}
}

// Merging the ends of a path of four nodes would make a triangle, which two registers cannot colour.
func TestCoalescingNeverCausesASpill(t *testing.T) {
	g := build(2, nil, []graph.Node{0}, []graph.Node{1}, []graph.Node{2})
	g.AddAffinity(0, 3, 1)
	if s, selection := solve(t, g); s.merged(0, 3) || slices.Contains(selection, graph.Spill) {
		t.Errorf("selection %v, with aliases %v", selection, s.alias)
	}
}

// Each node of a square is significant with two registers, yet two are enough.
func TestSpillingIsOptimistic(t *testing.T) {
	g := build(2, nil, []graph.Node{0}, []graph.Node{1}, []graph.Node{0, 2})
	if _, selection := solve(t, g); g.Cost(selection) != 0 {
		t.Errorf("selection %v", selection)
	}
}

func TestTheCheapestNodeOfACliqueSpills(t *testing.T) {
	g := build(2, nil, []graph.Node{0}, []graph.Node{0, 1})
	if _, selection := solve(t, g); selection[0] != graph.Spill || g.Cost(selection) != 10 {
		t.Errorf("selection %v", selection)
	}
}
