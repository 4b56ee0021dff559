package pbqp_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/pbqp"
)

// Four values that are live together share two registers.
func ExampleSolver_Solve() {
	inf := math.Inf(1)
	clash := mat.NewDense(3, 3, []float64{
		0, 0, 0,
		0, inf, 0,
		0, 0, inf,
	})
	var g graph.Graph
	for _, costs := range [][]float64{{5, 0, 0}, {20, 0, -1}, {3, 0, 0}, {9, 0, 0}} {
		n, err := g.AddNode(mat.NewVecDense(3, costs))
		for other := graph.Node(0); other < n && err == nil; other++ {
			err = g.AddEdge(other, n, clash)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	s := pbqp.Solver{Effort: pbqp.Exact}
	solution, err := s.Solve(context.Background(), &g)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(solution.Selection, solution.Cost, solution.Optimal())
	// Output: [0 2 0 1] 7 true
}
