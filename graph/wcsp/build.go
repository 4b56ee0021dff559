package wcsp

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
)

func (f *function) arity() int64 {
	if f.scope[0] == f.scope[1] {
		return 1
	}
	return 2
}

// ends returns the variables of f in order.
func (f *function) ends() [2]graph.Node {
	return [2]graph.Node{min(f.scope[0], f.scope[1]), max(f.scope[0], f.scope[1])}
}

// compact keeps of each wide variable the values that some tuple names, and the lowest of the others. A narrow one
// costs little as it is, and the heuristics go by its number of registers.
func (r *reader) compact() {
	named := make([][]bool, len(r.sizes))
	for n, size := range r.sizes {
		named[n] = make([]bool, size)
	}
	for _, f := range r.functions {
		for _, t := range r.tuples[f.start:f.end] {
			named[f.scope[0]][t.values[0]], named[f.scope[1]][t.values[1]] = true, true
		}
	}
	r.values = make([][]graph.Option, len(r.sizes))
	for n := range named {
		other := slices.Index(named[n], false)
		for value, isNamed := range named[n] {
			if isNamed || value == other || r.sizes[n] <= graph.MaxRegisters+1 {
				r.values[n] = append(r.values[n], graph.Option(value))
			}
		}
		r.sizes[n] = len(r.values[n])
	}
}

// option returns the option of variable n that stands for a value which a tuple names.
func (r *reader) option(n graph.Node, value graph.Option) int {
	if r.values == nil {
		return int(value)
	}
	o, _ := slices.BinarySearch(r.values[n], value)
	return o
}

// build adds the nodes and then the edges, each as the sum of its functions.
func (r *reader) build() {
	for n := range graph.Node(len(r.sizes)) {
		r.functions = append(r.functions, function{scope: [2]graph.Node{n, n}, line: r.line})
	}
	slices.SortStableFunc(r.functions, func(f, g function) int {
		a, b := f.ends(), g.ends()
		return cmp.Or(cmp.Compare(f.arity(), g.arity()), cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0]))
	})
	var sum, table []graph.Cost
	for rest := r.functions; len(rest) > 0 && r.err == nil; {
		ends := rest[0].ends()
		r.line = rest[0].line
		sum = r.tabulate(&rest[0], sum)
		for rest = rest[1:]; len(rest) > 0 && rest[0].ends() == ends; rest = rest[1:] {
			table = r.tabulate(&rest[0], table)
			for i, c := range table {
				sum[i] = sum[i].Plus(c)
			}
		}
		if ends[0] == ends[1] {
			_, err := r.Graph.AddVector(sum)
			r.fail(err)
		} else {
			r.fail(r.Graph.AddTable(ends[0], ends[1], r.sizes[ends[1]], sum))
		}
	}
}

// tabulate returns the costs of f in the memory of table, with a row for each option of its lower variable.
func (r *reader) tabulate(f *function, table []graph.Cost) []graph.Cost {
	first, second := r.sizes[f.scope[0]], r.sizes[f.scope[1]]
	cells, steps := first*second, [2]int{second, 1}
	switch {
	case f.arity() == 1:
		cells, steps = first, [2]int{1, 0}
	case f.scope[0] > f.scope[1]:
		steps = [2]int{1, first}
	}
	table = mem.Filled(table, cells, f.fallback)
	for _, t := range r.tuples[f.start:f.end] {
		table[steps[0]*r.option(f.scope[0], t.values[0])+steps[1]*r.option(f.scope[1], t.values[1])] = t.cost
	}
	return table
}
