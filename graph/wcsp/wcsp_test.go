package wcsp_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/graph/wcsp"
	"github.com/regalloc/regalloc/pbqp"
)

const sample = `sample 3 3 5 100
2 3 1
0 7 0
1 0 0 1
1 5
2 0 1 1 1
1 2 100
2 1 0 0 1
1 0 20
1 0 2 0
`

func TestFunctionsAddUp(t *testing.T) {
	saved := "\ufeff" + strings.ReplaceAll(strings.ReplaceAll(sample, "\n", "\r\n\r\n"), " ", "\t")
	for _, r := range []io.Reader{strings.NewReader(sample), iotest.OneByteReader(strings.NewReader(saved))} {
		p, err := wcsp.Read(r)
		if err != nil || p.Name != "sample" || p.Bound != 100 {
			t.Fatal(p, err)
		}
		for selection, want := range map[[3]graph.Option]graph.Cost{{0, 0}: 10, {0, 1}: 30, {1, 0}: 15, {1, 2}: graph.Inf} {
			if got := p.Graph.Cost(selection[:]); got != want {
				t.Errorf("%v costs %d, want %d", selection, got, want)
			}
		}
	}
}

func TestSharedTablesAndALooseLargestDomain(t *testing.T) {
	p, err := wcsp.Read(strings.NewReader("p 3 2000 2 90  2 2 2  -2 0 1 4 1 0 1 7  2 2 1 4 -1"))
	if err != nil {
		t.Fatal(err)
	}
	for selection, want := range map[[3]graph.Option]graph.Cost{{0, 0, 1}: 8, {0, 1, 1}: 11, {0, 1, 0}: 14} {
		if got := p.Graph.Cost(selection[:]); got != want {
			t.Errorf("%v costs %d, want %d", selection, got, want)
		}
	}
}

// sparseFile has three variables of 70 values, and a few tuples in each of its functions.
func sparseFile(r *rand.Rand) string {
	const functions = 4
	source := fmt.Sprintln("sparse 3 70", functions, "1000  70 70 70")
	for range functions {
		scope, tuples := r.Perm(3)[:1+r.IntN(2)], r.IntN(5)
		source += fmt.Sprintln(len(scope), strings.Trim(fmt.Sprint(scope), "[]"), r.IntN(9), tuples)
		for range tuples {
			for range scope {
				source += fmt.Sprint(r.IntN(10)*7, " ")
			}
			source += fmt.Sprintln(r.IntN(20))
		}
	}
	return source
}

func TestReadCompactKeepsTheOptimum(t *testing.T) {
	solve := func(p *wcsp.Problem) pbqp.Solution {
		solution, err := (&pbqp.Solver{Effort: pbqp.Exact}).Solve(t.Context(), p.Graph)
		if err != nil {
			t.Fatal(err)
		}
		return solution
	}
	for seed := range uint64(100) {
		source := sparseFile(rand.New(rand.NewPCG(seed, 1)))
		whole, errWhole := wcsp.Read(strings.NewReader(source))
		compact, err := wcsp.ReadCompact(strings.NewReader(source))
		if err != nil || errWhole != nil {
			t.Fatal(err, errWhole)
		}
		got, want := solve(compact), solve(whole).Cost
		if values := compact.Values(got.Selection); got.Cost != want || whole.Graph.Cost(values) != want {
			t.Fatalf("%v costs %d, but the optimum is %d in\n%s", values, got.Cost, want, source)
		}
	}
}

func TestBadFilesAreRefusedAtTheirLine(t *testing.T) {
	for source, want := range map[string]string{
		"":                                   "line 1: the file ends before the name",
		"p 99999999999 2 0 9":                "line 1: the number of variables",
		"p 4000000 2 0 9\n2":                 "line 2: the file ends before a domain's size",
		"p 1 2 0 9\n\n5000":                  "line 3: a domain's size",
		"p 1 2 1 9\n2\n3 0 0 0":              "line 3: a function's arity",
		"p 1 2 1 9\n2\n1 1 0 0":              "line 3: a variable",
		"p 0 0 1 9\n1 0 0 0":                 "line 2: a variable",
		"p 1 2 1 9\n2\n2 0 0 0 0":            "line 3: variable 0 stands twice",
		"p 1 2 1 9\n2\n1 0 0 1\n2 1\n":       "line 4: a value",
		"p 1 2 1 9\n2\n1 0 0 1\n1 1.5\n":     `line 4: a cost is "1.5"`,
		"p 1 2 0 9\n-2":                      "line 2: a domain's size is \"-2\", which makes it an interval",
		"p 2 3 1 10\n3 3\n2 0 1 -1 >= 1 2":   `line 3: the function is given by the keyword ">="`,
		"p 1 2 1 9\n2\n1 0 0 -1":             "line 3: a count of tuples",
		"p 2 3 2 9\n2 3\n-1 0 0 0\n1 1 0 -1": "line 4: shared table 1, of line 3, has another shape",
		"p 1 2 2 9\n2\n-1 0 0 0\n0 0 -1":     "line 4: shared table 1, of line 3, has another shape",
		"p 1 2 0 9\n2\nextra":                `line 3: "extra" follows`,
		"p 2 1 2 9000000000000000000\n1 1\n1 0 500000000000000000 0\n1 1 500000000000000000 0": "line 4: node 1: the costs",
		"p 2 1024 99 9\n1024 1024\n" + strings.Repeat("2 0 1 0 0\n", 99):                       "line 66: the vectors and",
	} {
		if _, err := wcsp.Read(strings.NewReader(source)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", source, err, want)
		}
	}
}

// FuzzWCSP solves whatever reads, and wants the answer to cost the same after writing and reading again.
func FuzzWCSP(f *testing.F) {
	f.Add(sample)
	f.Add("shared 3 2 2 9  2 2 2  -2 0 1 0 2 0 0 3 1 1 3  2 1 2 0 -1")
	f.Add("constant 0 0 2 2 0 1 0 0 0 0")
	f.Add("k4 4 3 6 9 3 3 3 3 2 0 1 0 1 1 1 9 2 0 2 1 1 0 0 0 2 0 3 0 1 2 2 9 " +
		"2 1 2 0 1 0 0 9 2 1 3 4 0 2 2 3 9 2 0 1 0 1 0 3")
	f.Fuzz(func(t *testing.T, source string) {
		p, err := wcsp.Read(strings.NewReader(source))
		if err != nil {
			return
		}
		s := pbqp.Solver{Effort: pbqp.Exact, Budget: 1e6, CheckInvariants: true}
		found, err := s.Solve(t.Context(), p.Graph)
		if err != nil && strings.HasPrefix(err.Error(), "pbqp:") || found.Bound > found.Cost {
			t.Fatalf("%+v, %v", found, err)
		}
		var written strings.Builder
		if err != nil || found.Cost > graph.MaxTotal/2 || len(p.Graph.Cells()) > 1e5 {
			return
		}
		if err := wcsp.Write(&written, p.Name, p.Graph); err != nil {
			t.Fatal(err)
		}
		again, err := wcsp.Read(strings.NewReader(written.String()))
		if err != nil || again.Graph.Cost(found.Selection) != found.Cost {
			t.Fatalf("%v: %+v costs otherwise in\n%s", err, found, &written)
		}
	})
}

func ExampleRead() {
	p, err := wcsp.Read(strings.NewReader("pair 2 2 2 10  2 2  1 0 0 1 0 3  2 0 1 0 1 1 1 10"))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(p.Name, p.Graph.NumNodes(), p.Graph.Cost([]graph.Option{0, 1}))
	// Output: pair 2 3
}
