package pbqp

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/search"
	"github.com/regalloc/regalloc/internal/work"
)

// An Effort is how hard a [Solver] tries.
type Effort uint8

// The efforts.
const (
	Reduce Effort = iota // reductions and back-propagation, in linear time
	Search               // then local search, and exact search on small components; never worse than Reduce
	Exact                // then branch and bound, until the answer is proved or the budget is spent
)

// Reductions counts the steps of one solve by kind. All but RN and Spill keep the optimum.
type Reductions struct {
	SetAside   int // nodes with more cheapest registers than their neighbours can block
	R0, R1, R2 int // nodes with no, one or two neighbours, folded into them
	RM         int // nodes merged into a neighbour whose option settles theirs
	RN         int // colourable nodes, removed to be decided late
	Spill      int // spill candidates, removed in the same way
	Normalised int // edges that vanished when their row and column minima were taken out
}

// A Solver is a [graph.Solver]. The zero value is ready, keeps its memory between graphs, and serves one goroutine.
type Solver struct {
	Effort Effort
	// Budget is the most work that one solve may take, in units of roughly a nanosecond. 0 means an amount linear
	// in the graph.
	Budget int64
	// Trifle lets Select spend less on cold code. A colourable node whose affinities and preferences all weigh
	// less than this goes to RN before its edges are looked at.
	Trifle graph.Cost
	// CheckInvariants tests the solver's state after every reduction, which is slow.
	CheckInvariants bool
	// Trace, if set, is told of each reduction and each choice.
	Trace *slog.Logger
	// Progress, if set, is told now and then of the best cost and the bound that a search has reached.
	Progress func(cost, bound graph.Cost)

	core       core.Core
	chooser    core.Chooser
	planner    planner
	recolourer search.Recolourer
	searcher   search.Searcher
	meter      work.Meter

	proving      bool // the solve is to give a bound or the optimum, and so takes no short cut
	counts       Reductions
	bound        graph.Cost  // what the reductions have shown that every selection pays
	proved       graph.Cost  // a search's bound
	firstDerived core.EdgeID // the cost edges from here on were made by reductions
	largeR2Spent int64

	nodes   []node
	vectors []graph.Cost
	stack   []core.ID      // the removed nodes, in order
	reduced []graph.Option // the answer before any search

	// The worklists, in the order in which reduce turns to them.
	reducible       []core.ID // an exact rule may apply
	awaitingTable   []core.ID // R2 applies, but needs a table
	colourable      core.Buckets[core.ID]
	spillCandidates core.SpillQueue
	candidatesReady bool // spillCandidates is filled only once it is needed

	// Scratch.
	follows               []graph.Option
	prices                core.Prices
	costs, table, columns []graph.Cost
}

// Reductions returns the counts of the last solve.
func (s *Solver) Reductions() Reductions { return s.counts }

// Select implements [graph.Solver]. It is quicker than Solve, since it keeps no bound and, short of Exact,
// heeds Trifle. A search that spends its budget is no error.
func (s *Solver) Select(ctx context.Context, g *graph.Graph) ([]graph.Option, error) {
	s.begin(ctx, g, s.Effort == Exact)
	if !s.load(g, s.Trifle) || !s.run() {
		return nil, s.meter.Err
	}
	selection := s.core.Finish()
	s.counts.SetAside -= s.core.Hinted
	s.counts.RN += s.core.Hinted
	if s.Effort != Reduce {
		s.reduced = append(s.reduced[:0], selection...)
		selection = s.searchBeyondReduced(g)
	}
	if s.failed() {
		return nil, s.meter.Err
	}
	return selection, nil
}

// searchBeyondReduced returns the cheaper of s.reduced and what a search finds. Its passes over the whole graph are not
// counted as work, so it looks at the context between them.
func (s *Solver) searchBeyondReduced(g *graph.Graph) []graph.Option {
	s.meter.CheckContext()
	if s.failed() {
		return s.reduced
	}
	toBeat := g.Cost(s.reduced)
	if s.core.Hinted > 0 && (!s.load(g, 0) || !s.run()) {
		return s.reduced
	}
	s.improve()
	s.meter.CheckContext()
	if s.failed() {
		return s.reduced
	}
	searched := s.core.Finish()
	s.meter.CheckContext()
	if s.failed() || g.Cost(searched) > toBeat {
		return s.reduced
	}
	return searched
}

// failed reports whether Select was stopped by anything but a search's budget.
func (s *Solver) failed() bool { return s.meter.Err != nil && !errors.Is(s.meter.Err, graph.ErrBudget) }

func (s *Solver) begin(ctx context.Context, g *graph.Graph, proving bool) {
	s.proving = proving
	s.meter.Start(ctx, cmp.Or(s.Budget, s.defaultBudget(g)))
	s.proved = -graph.Inf
}

// load finds the core of g, unless the solve is stopped first.
func (s *Solver) load(g *graph.Graph, minWeight graph.Cost) bool {
	s.meter.Spend(g.NumNodes())
	if !s.meter.Running() {
		return false
	}
	if s.proving {
		s.core.Load(g)
	} else {
		s.core.LoadSmaller(g, minWeight)
	}
	return true
}

// run leaves a choice for each node of the core, unless the solve is stopped first.
func (s *Solver) run() bool {
	s.meter.CheckContext()
	if s.meter.Err == nil {
		s.reduce()
	}
	if s.meter.Err == nil {
		s.propagateBack()
	}
	if s.meter.Err != nil {
		return false
	}
	s.recolour()
	return true
}

// The default budget is ample for the reductions of any graph whose tables fit in memory, so that it only ends a solve
// that has gone wrong. Search sets itself a lower limit.
const (
	baseBudget    = 1 << 33
	budgetPerItem = 1 << 14 // for each node and each edge
)

func (s *Solver) defaultBudget(g *graph.Graph) int64 {
	if s.Effort == Exact {
		return work.Unlimited
	}
	return baseBudget + budgetPerItem*int64(g.NumNodes()+g.NumEdges())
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
