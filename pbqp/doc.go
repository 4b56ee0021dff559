// Package pbqp solves partitioned Boolean quadratic problems, the graphs of package graph.
//
//	s := pbqp.Solver{Effort: pbqp.Search}
//	solution, err := s.Solve(ctx, g)
//
// The solver takes nodes out of the graph one by one, and then decides them in the reverse order (Scholz and Eckstein,
// 2002). Five rules lose nothing:
//
//   - R0, R1 and R2 fold a node with no, one or two neighbours into their vector or into an edge between them.
//   - RM merges a node into a neighbour whose option settles its own (Buchwald, Zwinkau and Bersch, 2011).
//   - A node with more cheapest registers than its neighbours can block is set aside.
//
// Where none applies, RN removes a node and leaves its edges for when it is decided (Hames and Scholz, 2006). It takes
// the lightest colourable node, or else the one that is cheapest to spill for its degree. To make up for the edges
// that it ignored, trees of affinities and of related registers, such as runs, reserve their registers together, and a
// last pass recolours nodes for the heaviest edges that are still broken.
//
// Option 0 is treated as the spill: the one to fall back on, which interference never forbids. Any problem is solved
// correctly, but the heuristics do best on one that keeps to this.
//
// The [Effort] says what follows: nothing, a search under a budget, or a search to the proof. Budgets count work and
// the search's random numbers are seeded, so the same graph gives the same answer on every machine.
package pbqp
