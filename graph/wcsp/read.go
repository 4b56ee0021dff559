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
// Functions on the same variables add up, and a cost at or above the bound is infinite. A negative arity shares the
// function's table, and a count of -n stands for the nth table so shared. Arities above two, interval domains and
// functions given by a keyword are errors.
package wcsp

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/regalloc/regalloc/graph"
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

	values [][]graph.Option // after ReadCompact: by variable, the value that each option stands for
}

// Values returns the file's value for each option of a selection, in new memory.
func (p *Problem) Values(selection []graph.Option) []graph.Option {
	values := append([]graph.Option{}, selection...)
	for n := range min(len(p.values), len(values)) {
		if o := values[n]; o >= 0 && int(o) < len(p.values[n]) {
			values[n] = p.values[n][o]
		}
	}
	return values
}

// A function prices the values of one variable or two.
type function struct {
	scope      [2]graph.Node // both are the same if it has only one
	line       int
	fallback   graph.Cost
	start, end int // its part of reader.tuples
}

type tuple struct {
	values [2]graph.Option // beside function.scope
	cost   graph.Cost
}

type reader struct {
	words *bufio.Scanner
	line  int
	err   error

	Problem
	sizes     []int
	cells     int64
	functions []function
	shared    []function
	tuples    []tuple
}

// Read reads a problem, whose options are the file's values. An error names its line.
func Read(in io.Reader) (*Problem, error) { return read(in, false) }

// ReadCompact is Read, but gives a variable of over 65 values just one option for all those that no tuple names, since
// nothing tells them apart. The optimum is the same, and a short file makes a small graph however large its domains.
// [Problem.Values] translates a selection back.
func ReadCompact(in io.Reader) (*Problem, error) { return read(in, true) }

func read(in io.Reader, compact bool) (*Problem, error) {
	r := &reader{words: bufio.NewScanner(in), line: 1, Problem: Problem{Graph: new(graph.Graph)}}
	r.words.Split(r.split)
	r.Name = string(bytes.TrimPrefix(r.word("the name"), []byte("\ufeff")))
	variables := r.number("the number of variables", 0, MaxVariables)
	r.number("the largest domain", 0, math.MaxInt64) // only a hint, which toulbar2 does not hold the domains to
	functions := r.number("the number of cost functions", 0, MaxFunctions)
	r.Bound = graph.Cost(r.number("the bound", 0, math.MaxInt64))
	for ; variables > 0 && r.err == nil; variables-- {
		r.domain()
	}
	for ; functions > 0 && r.err == nil; functions-- {
		r.function()
	}
	if r.err == nil && r.words.Scan() {
		r.fail(fmt.Errorf("%.20q follows the last cost function", r.words.Bytes()))
	}
	r.fail(r.words.Err())
	if r.err == nil && compact {
		r.compact()
	}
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

// number reads a whole number in a range. It returns least after any error.
func (r *reader) number(what string, least, most int64) int64 {
	return r.parse(r.word(what), what, least, most)
}

func (r *reader) parse(word []byte, what string, least, most int64) int64 {
	n, err := strconv.ParseInt(string(word), 10, 64)
	if err != nil || n < least || n > most {
		r.fail(fmt.Errorf("%s is %.24q, where a whole number from %d to %d is needed", what, word, least, most))
	}
	if r.err != nil {
		return least
	}
	return n
}

// cost turns a number of the file into a cost.
func (r *reader) cost(n int64) graph.Cost {
	c := graph.Cost(n)
	if c >= r.Bound {
		return graph.Inf
	}
	if c > graph.MaxTotal {
		r.fail(graph.ErrOverflow)
	}
	return c
}

func (r *reader) addCells(n int64) {
	r.cells += n
	if r.cells > MaxCells {
		r.fail(fmt.Errorf("the vectors and matrices have more than %d cells", MaxCells))
	}
}

func (r *reader) domain() {
	const what = "a domain's size"
	word := r.word(what)
	if isNegative(word) {
		r.fail(fmt.Errorf("%s is %.24q, which makes it an interval, and those are not supported", what, word))
	}
	size := r.parse(word, what, 1, graph.MaxOptions)
	r.sizes = append(r.sizes, int(size))
	r.addCells(size)
}

func isNegative(word []byte) bool {
	if !bytes.HasPrefix(word, []byte("-")) {
		return false
	}
	n, err := strconv.ParseInt(string(word), 10, 64)
	return err == nil && n < 0
}

func (r *reader) function() {
	arity := r.number("a function's arity", -2, 2)
	shares := arity < 0
	arity = max(arity, -arity)
	f, cells := r.scope(arity)
	r.addCells(cells)
	f.fallback = r.fallback()
	count := r.number("a count of tuples", -int64(len(r.shared)), cells*arity)
	switch {
	case r.err != nil:
		return
	case arity == 0 && count == 0:
		r.addConstant(f.fallback)
		return
	case count < 0:
		r.reuse(&f, arity, -count)
	default:
		r.readTuples(&f, arity, count)
	}
	r.functions = append(r.functions, f)
	if shares {
		r.shared = append(r.shared, f)
	}
}

// scope reads the variables of a function, and returns it with the size of its table.
func (r *reader) scope(arity int64) (f function, cells int64) {
	cells = 1
	for i := range arity {
		f.scope[i] = graph.Node(r.number("a variable", 0, int64(len(r.sizes))-1))
		if r.err != nil {
			return f, 0
		}
		cells *= int64(r.sizes[f.scope[i]])
	}
	if arity < 2 {
		f.scope[1] = f.scope[0]
	} else if f.scope[0] == f.scope[1] {
		r.fail(fmt.Errorf("variable %d stands twice in one function", f.scope[0]))
	}
	f.line = r.line
	return f, cells
}

// fallback reads a function's default cost, in whose place -1 announces a keyword.
func (r *reader) fallback() graph.Cost {
	word := r.word("a cost")
	if string(word) == "-1" {
		r.fail(fmt.Errorf("the function is given by the keyword %.24q, and only tables are supported", r.word("a keyword")))
	}
	return r.cost(r.parse(word, "a cost", 0, math.MaxInt64))
}

func (r *reader) addConstant(c graph.Cost) {
	r.Graph.AddConstant(c)
	if total := r.Graph.Constant(); total > graph.MaxTotal && total < graph.Inf {
		r.fail(graph.ErrOverflow)
	}
}

func (r *reader) readTuples(f *function, arity, count int64) {
	f.start = len(r.tuples)
	for ; count > 0 && r.err == nil; count-- {
		var t tuple
		for i := range arity {
			t.values[i] = graph.Option(r.number("a value", 0, int64(r.sizes[f.scope[i]])-1))
		}
		if arity == 1 {
			t.values[1] = t.values[0]
		}
		t.cost = r.cost(r.number("a cost", 0, math.MaxInt64))
		r.tuples = append(r.tuples, t)
	}
	f.end = len(r.tuples)
}

// reuse gives f the nth shared table, default cost and all.
func (r *reader) reuse(f *function, arity, n int64) {
	table := &r.shared[n-1]
	if arity != table.arity() || r.sizes[f.scope[0]] != r.sizes[table.scope[0]] ||
		r.sizes[f.scope[1]] != r.sizes[table.scope[1]] {
		r.fail(fmt.Errorf("shared table %d, of line %d, has another shape than this function", n, table.line))
	}
	f.fallback = table.fallback
	f.start, f.end = table.start, table.end
}
