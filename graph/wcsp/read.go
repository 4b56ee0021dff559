// Package wcsp reads and writes graphs in the text form of the toulbar2 solver.
//
// A file is a list of tokens. First come a name, the number of variables, the largest domain, the number of cost
// functions and a bound, and then the size of each variable's domain. Each function is its arity, its variables from
// 0, a default cost, a count of tuples, and the tuples as values followed by a cost:
//
//	pair 2 2 2 10
//	2 2
//	1 0 0 1    0 3
//	2 0 1 0 1  1 1 10
//
// Functions on the same variables add up, and a cost at or above the bound is infinite. Arities above two, shared
// tables and functions given by a keyword are errors.
package wcsp

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
)

// The limits of a file, beside [graph.MaxOptions] and [graph.MaxTotal].
const (
	MaxVariables = 1 << 22
	MaxFunctions = 1 << 24
	MaxCells     = 1 << 26 // in all vectors and matrices together
)

// A Problem is what a file holds.
type Problem struct {
	Name  string
	Graph *graph.Graph
	Bound graph.Cost // a selection that costs this much is no answer
}

// A function has its variables in order. Both are the same if it has only one.
type function struct {
	a, b       graph.Node
	line       int
	fallback   graph.Cost
	start, end int // its part of reader.tuples
}

type tuple struct {
	cell int
	cost graph.Cost
}

type reader struct {
	words *bufio.Scanner
	line  int
	err   error

	Problem
	sizes     []int
	cells     int64
	functions []function
	tuples    []tuple
}

// Read reads a problem. An error names its line.
func Read(in io.Reader) (*Problem, error) {
	r := &reader{words: bufio.NewScanner(in), line: 1, Problem: Problem{Graph: new(graph.Graph)}}
	r.words.Split(r.split)
	r.Name = string(bytes.TrimPrefix(r.word("the name"), []byte("\ufeff")))
	variables := r.number("the number of variables", 0, MaxVariables)
	r.number("the largest domain", 0, graph.MaxOptions)
	functions := r.number("the number of cost functions", 0, MaxFunctions)
	r.Bound = graph.Cost(r.number("the bound", 0, math.MaxInt64))
	for ; variables > 0 && r.err == nil; variables-- {
		size := r.number("a domain's size", 1, graph.MaxOptions)
		r.sizes = append(r.sizes, int(size))
		r.addCells(size)
	}
	for ; functions > 0 && r.err == nil; functions-- {
		r.function()
	}
	if r.err == nil && r.words.Scan() {
		r.fail(fmt.Errorf("%.20q follows the last cost function", r.words.Bytes()))
	}
	r.fail(r.words.Err())
	if r.err == nil {
		r.build()
	}
	if r.err != nil {
		return nil, r.err
	}
	r.Bound = min(r.Bound, graph.Inf)
	return &r.Problem, nil
}

// split is bufio.ScanWords, counting lines.
func (r *reader) split(data []byte, atEOF bool) (int, []byte, error) {
	advance, word, err := bufio.ScanWords(data, atEOF)
	if word != nil {
		advance = cap(data) - cap(word) + len(word) // the space after it may end this line
	}
	r.line += bytes.Count(data[:advance], []byte("\n"))
	return advance, word, err
}

func (r *reader) fail(err error) {
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("line %d: %w", r.line, err)
	}
}

func (r *reader) word(what string) []byte {
	if r.err == nil && !r.words.Scan() {
		r.fail(cmp.Or(r.words.Err(), errors.New("the file ends before "+what)))
	}
	return r.words.Bytes()
}

// number returns least after any error.
func (r *reader) number(what string, least, most int64) int64 {
	word := r.word(what)
	n, err := strconv.ParseInt(string(word), 10, 64)
	if err != nil || n < least || n > most {
		r.fail(fmt.Errorf("%s is %.24q, where a whole number from %d to %d is needed", what, word, least, most))
	}
	if r.err != nil {
		return least
	}
	return n
}

func (r *reader) cost() graph.Cost {
	c := graph.Cost(r.number("a cost", 0, math.MaxInt64))
	if c >= r.Bound {
		return graph.Inf
	}
	if c > graph.MaxTotal {
		r.fail(graph.ErrOverflow)
	}
	return c
}

func (r *reader) addCells(n int64) {
	if r.cells += n; r.cells > MaxCells {
		r.fail(fmt.Errorf("the vectors and matrices have more than %d cells", MaxCells))
	}
}

func (r *reader) function() {
	var scope [2]graph.Node
	var steps [2]int
	arity, cells := r.number("a function's arity", 0, 2), 1
	for i := range arity {
		scope[i] = graph.Node(r.number("a variable", 0, int64(len(r.sizes))-1))
		if r.err != nil {
			return
		}
		cells *= r.sizes[scope[i]]
	}
	switch {
	case arity < 2:
		scope[1], steps[0] = scope[0], 1
	case scope[0] == scope[1]:
		r.fail(fmt.Errorf("variable %d stands twice in one function", scope[0]))
	case scope[0] < scope[1]:
		steps = [2]int{r.sizes[scope[1]], 1}
	default:
		steps = [2]int{1, r.sizes[scope[0]]}
	}
	r.addCells(int64(cells))
	f := function{a: min(scope[0], scope[1]), b: max(scope[0], scope[1]), line: r.line, start: len(r.tuples)}
	f.fallback = r.cost()
	for n := r.number("a count of tuples", 0, int64(cells)*arity); n > 0 && r.err == nil; n-- {
		cell := 0
		for i := range arity {
			cell += steps[i] * int(r.number("a value", 0, int64(r.sizes[scope[i]])-1))
		}
		r.tuples = append(r.tuples, tuple{cell, r.cost()})
	}
	if f.end = len(r.tuples); arity > 0 {
		r.functions = append(r.functions, f)
	} else if r.Graph.AddConstant(f.fallback); r.Graph.Constant() > graph.MaxTotal && r.Graph.Constant() < graph.Inf {
		r.fail(graph.ErrOverflow)
	}
}

// build adds the nodes and then the edges, each as the sum of its functions.
func (r *reader) build() {
	for n := range graph.Node(len(r.sizes)) {
		r.functions = append(r.functions, function{a: n, b: n, line: r.line})
	}
	slices.SortStableFunc(r.functions, func(f, g function) int {
		return cmp.Or(cmp.Compare(min(f.b-f.a, 1), min(g.b-g.a, 1)), cmp.Compare(f.b, g.b), cmp.Compare(f.a, g.a))
	})
	var sum, one []graph.Cost
	for rest := r.functions; len(rest) > 0 && r.err == nil; {
		first, cells := rest[0], r.sizes[rest[0].a]
		if first.a != first.b {
			cells *= r.sizes[first.b]
		}
		r.line, sum = first.line, mem.Zeroed(sum, cells)
		for ; len(rest) > 0 && rest[0].a == first.a && rest[0].b == first.b; rest = rest[1:] {
			one = mem.Filled(one, cells, rest[0].fallback)
			for _, t := range r.tuples[rest[0].start:rest[0].end] {
				one[t.cell] = t.cost
			}
			for i, c := range one {
				sum[i] = sum[i].Plus(c)
			}
		}
		if first.a == first.b {
			_, err := r.Graph.AddVector(sum)
			r.fail(err)
		} else {
			r.fail(r.Graph.AddTable(first.a, first.b, r.sizes[first.b], sum))
		}
	}
}
