// Package graph holds a partitioned Boolean quadratic problem (PBQP): give each node one of its options, so that the
// costs of the options, and of the pairs of options at the ends of each edge, add up to the least.
//
// There are two ways to build one. [Graph.AddNode] and [Graph.AddEdge] take gonum vectors and matrices, and check
// them:
//
//	var g graph.Graph
//	a, _ := g.AddNode(mat.NewVecDense(2, []float64{3, 0}))
//	b, _ := g.AddNode(mat.NewVecDense(2, []float64{1, 0}))
//	err := g.AddEdge(a, b, mat.NewDense(2, 2, []float64{0, 0, 0, math.Inf(1)}))
//
// [Graph.AddRegisterNode], [Graph.AddAffinity] and the other methods that return no error speak of registers and
// spills. They are an allocator's hot path, and trust their arguments as indexing a slice does.
//
// Either way, a matrix is kept by its [Kind]. An interference or an affinity is a few numbers and a shared
// [Relation] of bit masks; only what fits neither is stored as a dense table, once for all edges that have it.
package graph
