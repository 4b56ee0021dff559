package solver_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/graph/wcsp"
	"github.com/regalloc/regalloc/pbqp"
)

const publishedGraphs = "../../shared/graphs"

func publishedText(tb testing.TB, path ...string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(publishedGraphs, filepath.Join(path...)))
	if err != nil {
		tb.Skip("other people's graphs are kept outside the project:", err)
	}
	return string(data)
}

func TestSolverOnLLVMGraphs(t *testing.T) {
	reduce, exact := pbqp.Solver{}, pbqp.Solver{Effort: pbqp.Exact, Budget: 1e9}
	for _, line := range strings.Split(strings.TrimSpace(publishedText(t, "llvm", "index.tsv")), "\n")[1:] {
		var file string
		var nodes, edges int
		var micros float64
		llvm, optimum := graph.Inf, graph.Inf
		if n, err := fmt.Sscan(line, &file, &nodes, &edges, &llvm, &micros, &optimum); n < 5 {
			t.Fatal(err)
		}
		if nodes > 80 && optimum == graph.Inf {
			continue
		}
		p, err := wcsp.Read(strings.NewReader(publishedText(t, "llvm", file)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := reduce.Solve(t.Context(), p.Graph); err != nil || got.Cost > llvm {
			t.Errorf("%s: reductions cost %d (%v), and LLVM's %d", file, got.Cost, err, llvm)
		}
		got, err := exact.Solve(t.Context(), p.Graph)
		if err != nil || !got.Optimal() || optimum != graph.Inf && got.Cost != optimum {
			t.Errorf("%s: cost %d and bound %d (%v); toulbar2 proved %d", file, got.Cost, got.Bound, err, optimum)
		}
	}
}

// colouringProblem gives each node of a DIMACS graph 16 registers, and node v a spill cost of 1 + 37v mod 100.
func colouringProblem(b *testing.B, source string) *graph.Graph {
	b.Helper()
	g, clash := new(graph.Graph), mat.NewDense(17, 17, nil)
	for o := 1; o < 17; o++ {
		clash.Set(o, o, math.Inf(1))
	}
	for line := range strings.Lines(source) {
		var x, y graph.Node
		var err error
		if n, _ := fmt.Sscanf(line, "e %d %d", &x, &y); n == 2 {
			err = g.AddEdge(x-1, y-1, clash)
		} else if n, _ := fmt.Sscanf(line, "p edge %d", &x); n == 1 {
			for v := 1; v <= int(x) && err == nil; v++ {
				costs := mat.NewVecDense(17, nil)
				costs.SetVec(0, float64(1+37*v%100))
				_, err = g.AddNode(costs)
			}
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	return g
}

func BenchmarkDIMACS(b *testing.B) {
	files, _ := filepath.Glob(filepath.Join(publishedGraphs, "dimacs", "*.col"))
	if len(files) == 0 {
		b.Skip("other people's graphs are kept outside the project")
	}
	for _, file := range files {
		b.Run(filepath.Base(file), func(b *testing.B) {
			g, s := colouringProblem(b, publishedText(b, "dimacs", filepath.Base(file))), pbqp.Solver{Effort: pbqp.Search}
			for b.Loop() {
				got, err := s.Solve(b.Context(), g)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(got.Cost), "cost")
				b.ReportMetric(float64(got.Bound), "bound")
			}
		})
	}
}
