package graph

import (
	"context"
	"errors"
)

// ErrBudget says that a solver spent its budget of work before it had any answer.
var ErrBudget = errors.New("the solver spent its budget of work")

// A Solver gives each node of a graph an option.
type Solver interface {
	// Select returns an option for each node, in the solver's own memory. If every node may spill and no edge forbids
	// a spill, the selection has a finite cost. It fails with ErrBudget, with the context's error, or on a broken
	// invariant.
	Select(ctx context.Context, g *Graph) ([]Option, error)
}
