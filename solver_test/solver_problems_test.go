package solver_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/regalloc/regalloc/graph"
)

// A problem is built twice: as a graph, and as plain gonum vectors and matrices that know nothing of kinds.
type problem struct {
	graph   graph.Graph
	vectors []*mat.VecDense
	edges   []denseEdge
}

type denseEdge struct {
	a, b  int
	costs *mat.Dense
}

func (p *problem) cost(selection []graph.Option) float64 {
	total := 0.0
	for n, v := range p.vectors {
		total += v.AtVec(int(selection[n]))
	}
	for _, e := range p.edges {
		total += e.costs.At(int(selection[e.a]), int(selection[e.b]))
	}
	return total
}

// bruteForce tries every selection.
func (p *problem) bruteForce() float64 {
	best, selection := math.Inf(1), make([]graph.Option, len(p.vectors))
	for {
		best = min(best, p.cost(selection))
		n := 0
		for ; n < len(selection) && int(selection[n]) == p.vectors[n].Len()-1; n++ {
			selection[n] = 0
		}
		if n == len(selection) {
			return best
		}
		selection[n]++
	}
}

func (p *problem) addEdge(a, b int, cell func(i, j int) float64) *mat.Dense {
	costs := mat.NewDense(p.vectors[a].Len(), p.vectors[b].Len(), nil)
	costs.Apply(func(i, j int, _ float64) float64 { return cell(i, j) }, costs)
	p.edges = append(p.edges, denseEdge{a, b, costs})
	return costs
}

func infIf(forbidden bool) float64 {
	if forbidden {
		return math.Inf(1)
	}
	return 0
}

// generalProblem has a matrix of a random kind on each of the pairs, and negative and infinite costs.
func generalProblem(t *testing.T, r *rand.Rand, nodes, options int, pairs [][2]int) *problem {
	t.Helper()
	p := new(problem)
	for range nodes {
		v := mat.NewVecDense(1+r.IntN(options), nil)
		for o := range v.Len() {
			v.SetVec(o, float64(r.IntN(3)*(r.IntN(9)-3))+infIf(o > 0 && r.IntN(10) == 0))
		}
		p.vectors = append(p.vectors, v)
		if _, err := p.graph.AddNode(v); err != nil {
			t.Fatal(err)
		}
	}
	for _, pair := range pairs {
		weight, shift := float64(1+r.IntN(9)), r.IntN(2)
		kinds := []func(i, j int) float64{
			func(i, j int) float64 { return infIf(i > 0 && j > 0 && i == j+shift) },
			func(i, j int) float64 { return infIf(i > 0 && i == j) },
			func(i, j int) float64 { return -weight * float64(1-min((i-j-shift)*(i-j-shift), 1)) },
			func(i, j int) float64 { return float64(i*2 - j) },
			func(i, j int) float64 { return float64(r.IntN(12)-3) + infIf(i*j > 0 && r.IntN(5) == 0) },
			func(_, _ int) float64 { return float64(r.IntN(4)) + infIf(r.IntN(12) == 0) },
			func(i, j int) float64 { return float64(r.IntN(4)) + infIf(j != (i+shift)%p.vectors[pair[1]].Len()) },
		}
		costs := p.addEdge(pair[0], pair[1], kinds[r.IntN(len(kinds))])
		if err := p.graph.AddEdge(graph.Node(pair[0]), graph.Node(pair[1]), costs); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func randomPairs(r *rand.Rand, nodes, count int) (pairs [][2]int) {
	for range count {
		if a, b := r.IntN(nodes), r.IntN(nodes); a != b {
			pairs = append(pairs, [2]int{a, b})
		}
	}
	return pairs
}

// seriesParallel joins each new node to one end, or both ends, of an earlier edge.
func seriesParallel(r *rand.Rand, nodes int) [][2]int {
	pairs := [][2]int{{0, 1}}
	for n := 2; n < nodes; n++ {
		base := pairs[r.IntN(len(pairs))]
		if pairs = append(pairs, [2]int{n, base[0]}); r.IntN(3) > 0 {
			pairs = append(pairs, [2]int{base[1], n})
		}
	}
	return pairs
}

// A machine lists its domains, and for each register the parts that it is made of.
type machine [][]uint

func (m machine) describe(g *graph.Graph) {
	for _, registers := range m {
		g.AddDomain(len(registers))
	}
	for a := range m {
		for b := range m {
			overlap, same := make([]graph.Mask, len(m[a])), make([]graph.Mask, len(m[a]))
			for i, x := range m[a] {
				for j, y := range m[b] {
					if x&y != 0 {
						overlap[i] |= 1 << j
					}
					if x == y {
						same[i] |= 1 << j
					}
				}
			}
			g.SetOverlap(graph.Domain(a), graph.Domain(b), overlap, same)
		}
	}
}

// registerProblem has overlapping domains, subsets, preferences, affinities and dense relations.
func registerProblem(r *rand.Rand, nodes int) *problem {
	m := machine{{1, 2, 4, 8}, {3, 12}, {4, 2}, {16, 32, 64}}[:1+r.IntN(4)]
	p, parts := new(problem), make([][]uint, nodes)
	m.describe(&p.graph)
	for n := range nodes {
		d := r.IntN(len(m)) * r.IntN(2)
		parts[n] = append([]uint{0}, m[d]...)
		p.addRegisterNode(r, graph.Domain(d), parts)
	}
	for _, pair := range randomPairs(r, nodes, r.IntN(nodes+1)) {
		a, b, weight := pair[0], pair[1], 1+r.IntN(9)
		if r.IntN(6) > 0 {
			p.graph.AddAffinity(graph.Node(a), graph.Node(b), graph.Cost(weight))
			p.addEdge(a, b, func(i, j int) float64 { return float64(weight) * float64(min(parts[a][i]^parts[b][j], 1)) })
			continue
		}
		var cells []graph.Cost
		p.addEdge(a, b, func(i, j int) float64 {
			c := []graph.Cost{0, 0, 1, 2, graph.Inf}[r.IntN(4+min(i*j, 1))]
			cells = append(cells, c)
			return p.graph.Float(c) * float64(weight)
		})
		matrix := p.graph.AddMatrix(len(parts[a]), len(parts[b]), cells)
		p.graph.AddMatrixEdge(graph.Node(a), graph.Node(b), matrix, graph.Cost(weight))
	}
	return p
}

func (p *problem) addRegisterNode(r *rand.Rand, d graph.Domain, parts [][]uint) {
	n, allowed, spill := len(p.vectors), ^graph.Mask(r.IntN(16)*(r.IntN(3)/2)), 1+r.IntN(40)
	v := mat.NewVecDense(len(parts[n]), nil)
	v.SetVec(0, float64(spill))
	for o := 1; o < v.Len(); o++ {
		v.SetVec(o, infIf(!allowed.Has(graph.Option(o))))
	}
	p.vectors = append(p.vectors, v)
	var live []graph.Node
	for m, share := max(n-8, 0), r.IntN(5); m < n; m++ {
		if r.IntN(4) < share {
			live = append(live, graph.Node(m))
			p.addEdge(n, m, func(i, j int) float64 { return infIf(parts[n][i]&parts[m][j] != 0) })
		}
	}
	node := p.graph.AddRegisterNode(d, allowed, graph.Cost(spill), live)
	switch o, weight := r.IntN(v.Len()), 1+r.IntN(9); r.IntN(5) {
	case 0:
		p.graph.AddCost(node, graph.Option(o), graph.Cost(weight))
		v.SetVec(o, v.AtVec(o)+float64(weight))
	case 1:
		p.graph.Prefer(node, graph.Option(o), graph.Cost(weight))
		for other := range v.Len() {
			if other != o {
				v.SetVec(other, v.AtVec(other)+float64(weight))
			}
		}
	}
}

// fittingGraph is shaped like the allocator's: chordal, with fewer than k nodes live when a node is added.
func fittingGraph(r *rand.Rand, nodes, k int) *graph.Graph {
	g := new(graph.Graph)
	d := g.AddDomain(k)
	var live []graph.Node
	for range nodes {
		for len(live) >= k || len(live) > 0 && r.IntN(2*k) < len(live) {
			i := max(r.IntN(len(live)), r.IntN(len(live)))
			live = append(live[:i], live[i+1:]...)
		}
		allowed := ^graph.Mask(0)
		if len(live) < k/2 && r.IntN(3) == 0 {
			allowed <<= k - k/2
		}
		n := g.AddRegisterNode(d, allowed, 1<<40-1, live)
		for n > 0 && r.IntN(3) == 0 {
			g.AddAffinity(n, n-1-graph.Node(r.IntN(min(int(n), 30))), 1<<r.IntN(30))
		}
		if r.IntN(6) == 0 {
			g.Prefer(n, graph.Option(1+r.IntN(k)), 1<<r.IntN(30))
		}
		live = append(live, n)
	}
	return g
}
