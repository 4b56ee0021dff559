package graph_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/regalloc/regalloc/graph"
)

func vector(costs ...float64) *mat.VecDense { return mat.NewVecDense(len(costs), costs) }

func twoNodes(t *testing.T) *graph.Graph {
	t.Helper()
	g := new(graph.Graph)
	for range 2 {
		if _, err := g.AddNode(vector(0, 0, 0)); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

func TestMatricesAreKeptByKind(t *testing.T) {
	inf := math.Inf(1)
	for name, test := range map[string]struct {
		cells []float64
		kinds []graph.Kind
	}{
		"constant":        {[]float64{4, 4, 4, 4, 4, 4, 4, 4, 4}, nil},
		"interference":    {[]float64{0, 0, 0, 0, 0, inf, 0, inf, 0}, []graph.Kind{graph.Interference}},
		"benefit":         {[]float64{0, 0, 0, 0, -5, 0, 0, 0, -5}, []graph.Kind{graph.Affinity}},
		"both":            {[]float64{2, 2, 2, 2, inf, 0, 2, 2, inf}, []graph.Kind{graph.Interference, graph.Affinity}},
		"uneven":          {[]float64{0, 1, 2, 1, 0, 1, 2, 1, 0}, []graph.Kind{graph.Dense}},
		"forbids a spill": {[]float64{inf, 0, 0, 0, inf, 0, 0, 0, inf}, []graph.Kind{graph.Dense}},
	} {
		g, want := twoNodes(t), mat.NewDense(3, 3, test.cells)
		if err := g.AddEdge(0, 1, want); err != nil {
			t.Fatal(err)
		}
		var kinds []graph.Kind
		sum := mat.NewDense(3, 3, slices.Repeat([]float64{g.Float(g.Constant())}, 9))
		for e := range g.Edges() {
			kinds = append(kinds, e.Kind)
			sum.Add(sum, g.View(e))
		}
		if !slices.Equal(kinds, test.kinds) || !mat.Equal(sum, want) {
			t.Errorf("%s has kinds %v, and adds up to\n%v", name, kinds, mat.Formatted(sum))
		}
	}
}

func TestEqualMatricesAreStoredOnce(t *testing.T) {
	var g graph.Graph
	cells := []graph.Cost{0, 1, 2, 3, 4, 5}
	first := g.AddMatrix(2, 3, cells)
	if g.AddMatrix(2, 3, cells) != first || g.AddMatrix(3, 2, cells) == first {
		t.Error("matrices are not told apart by their shapes and cells")
	}
}

func TestBadCostsAreRefused(t *testing.T) {
	g := twoNodes(t)
	node := func(v mat.Vector) error { _, err := g.AddNode(v); return err }
	if err := node(vector(1 << 58)); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		err  error
		want string
	}{
		{node(vector(0, math.NaN())), "node 3: row 1, column 0: NaN"},
		{node(vector(math.Inf(-1))), "-Inf is not a cost"},
		{node(vector(0.5)), "not a whole number"},
		{node(vector(1e300)), "2^59"},
		{node(vector(-(1<<58 + 1<<50))), "2^59"},
		{node(new(mat.VecDense)), "0 options"},
		{node(mat.NewVecDense(graph.MaxOptions+1, nil)), "1025 options"},
		{node(nil), "no costs"},
		{g.AddEdge(0, 1, mat.NewDense(3, 2, nil)), "3×2"},
		{g.AddEdge(1, 1, mat.NewDense(3, 3, nil)), "same node"},
		{g.AddEdge(0, 7, mat.NewDense(3, 3, nil)), "has 3 nodes"},
		{g.AddTable(0, 1, 3, make([]graph.Cost, 10)), "rows of 3"},
	} {
		if test.err == nil || !strings.Contains(test.err.Error(), test.want) {
			t.Errorf("got %v, want an error with %q", test.err, test.want)
		}
	}
	if g.NumNodes() != 3 || g.NumEdges() != 0 {
		t.Error("a refused call changed the graph")
	}
}

func TestSumsSaturate(t *testing.T) {
	var g graph.Graph
	d := g.AddDomain(1)
	for range 20 {
		g.AddRegisterNode(d, 1, 1<<59, nil)
	}
	if got := g.Cost(make([]graph.Option, 20)); got != graph.Inf-1 {
		t.Errorf("twenty dear spills cost %d", got)
	}
	if got := graph.Cost(-1 << 40).Times(1 << 40); got != 1-graph.Inf {
		t.Errorf("a large product is %d", got)
	}
}

func Example() {
	g := graph.Graph{Scale: 100}
	a, _ := g.AddNode(mat.NewVecDense(2, []float64{3.25, 0}))
	b, _ := g.AddNode(mat.NewVecDense(2, []float64{1, -0.5}))
	if err := g.AddEdge(a, b, mat.NewDense(2, 2, []float64{0, 0, 0, math.Inf(1)})); err != nil {
		fmt.Println(err)
	}
	fmt.Println(g.Float(g.Cost([]graph.Option{0, 1})), g.Float(g.Cost([]graph.Option{1, 1})))
	// Output: 2.75 +Inf
}

func ExampleGraph_AddRegisterNode() {
	var g graph.Graph
	two := g.AddDomain(2)
	x := g.AddRegisterNode(two, 0b11, 100, nil)
	y := g.AddRegisterNode(two, 0b11, 100, []graph.Node{x})
	z := g.AddRegisterNode(two, 0b10, 100, nil)
	g.AddAffinity(y, z, 7)
	fmt.Println(g.Cost([]graph.Option{1, 2, 2}), g.Cost([]graph.Option{2, 1, 2}))
	// Output: 0 7
}
