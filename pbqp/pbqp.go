package pbqp

import (
	"context"
	"log/slog"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/search"
)

// An Effort is how hard a [Solver] tries.
type Effort uint8

// The efforts.
const (
	Reduce Effort = iota // reductions and back-propagation, in linear time
	Search               // then local search, and exact search on small parts; never worse than Reduce
	Exact                // then branch and bound, until the answer is proved or the budget is spent
)

// Reductions counts the steps of one solve by kind. All but RN and Spill keep the optimum.
type Reductions struct {
	SetAside   int // nodes with more cheapest registers than their neighbours can block
	R0, R1, R2 int // nodes with no, one or two neighbours, folded into them
	RM         int // nodes merged into a neighbour whose option settles theirs
	RN         int // nodes that are sure of a register, removed to be decided late
	Spill      int // nodes removed in the same way without being sure of one
	Normalised int // edges that vanished when their row and column minima were taken out
}

// A Solver is a [graph.Solver]. The zero value is ready, keeps its memory between graphs, and serves one goroutine.
type Solver struct {
	Effort Effort
	// Budget is the most work that one solve may take, in units of roughly a nanosecond. 0 means an amount linear
	// in the graph.
	Budget int64
	// CheckInvariants tests the solver's state after every reduction, which is slow.
	CheckInvariants bool
	// Trace, if set, is told of each reduction and each choice.
	Trace *slog.Logger

	core       core.Core
	planner    planner
	recolourer search.Recolourer
	original   core.TieID // the ties from here on were made by reductions
	meter      core.Meter
	counts     Reductions
	bound      graph.Cost // what the reductions have shown that every selection pays

	nodes      []node
	vectors    []graph.Cost
	exact      []core.ID
	colourable core.Buckets[core.ID]
	doubtful   core.Heap
	heapReady  bool
	stack      []core.ID
	follows    []graph.Option

	regrets               core.Prices
	costs, table, columns []graph.Cost
}

// Reductions returns the counts of the last solve.
func (s *Solver) Reductions() Reductions { return s.counts }

// Select implements [graph.Solver].
func (s *Solver) Select(ctx context.Context, g *graph.Graph) ([]graph.Option, error) {
	s.meter.Start(ctx, s.budget(g))
	s.core.Load(g)
	s.reduce()
	s.propagateBack()
	s.improve()
	if s.meter.Err != nil {
		return nil, s.meter.Err
	}
	return s.core.Finish(), nil
}

func (s *Solver) budget(g *graph.Graph) int64 {
	if s.Budget != 0 {
		return s.Budget
	}
	return 1<<30 + 1<<12*int64(g.NumNodes()+g.NumEdges())
}

func (s *Solver) trace(step string, x core.ID) {
	if s.Trace != nil {
		s.log(step, x)
	}
}

func (s *Solver) log(step string, x core.ID) {
	s.Trace.Debug("pbqp "+step, "node", s.core.Nodes[x].Origin, "option", s.core.Choice[x])
}

func (r *Reductions) heuristic() bool { return r.RN+r.Spill > 0 }
