package regalloc

import (
	"context"
	"errors"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/coalesce"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/resolve"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/irc"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/pbqp"
	"github.com/regalloc/regalloc/split"
)

// stages holds each stage's memory, in the order in which a function meets them.
//
// What a stage finds is added around what the one before it found: a program lies within its gaps, those within a
// plan, and that within the builder's layout. They nest by value, so that no inner loop follows a chain of pointers.
type stages struct {
	intervals live.Intervals
	webs      coalesce.Webs
	splitter  split.Splitter
	builder   builder.Builder
	pbqp      pbqp.Solver
	irc       irc.Solver
	resolver  resolve.Resolver
	checker   check.Checker

	options  *Options
	result   Result
	baseline Result // what Best must beat
}

func (s *stages) allocate(ctx context.Context, f *ir.Func, level Level, options *Options) error {
	s.options = options
	s.builder.Watch.Reset(ctx)
	if err := s.analyse(f); err != nil {
		return err
	}
	if level == Best {
		return s.allocateBest(ctx, f)
	}
	return s.loop(ctx, level)
}

// analyse is the front end: what is live where, and where too much is.
func (s *stages) analyse(f *ir.Func) error {
	program, gaps := &s.builder.Program, &s.builder.Gaps
	if err := program.Build(f, s.options.ssaSettings()); err != nil {
		return err
	}
	s.intervals.Build(program)
	if s.options.uses(SpillCoalescing) {
		s.webs.Join(program, &s.intervals)
	}
	return gaps.Build(&s.intervals, s.options.uses(EarlySpill))
}

// patientRounds is how long refused pieces are cut gently. It bounds the time taken; the loop would end without it.
const patientRounds = 6

// loop splits the intervals. It then builds a graph, solves it, spills what was refused, and tries again until
// nothing is. See builder.Builder.Spill for why it ends.
func (s *stages) loop(ctx context.Context, level Level) error {
	plan := &s.builder.Plan
	s.splitter.Split(plan, s.options.splitSettings(level))
	s.result = Result{Allocation: s.result.Allocation, Level: level, Refused: s.result.Refused[:0]}
	for {
		s.result.Rounds++
		s.builder.Stores.Place(plan, s.options.uses(StoreSinking))
		s.builder.Build(s.options.CostHook)
		selection, err := s.solve(ctx, &s.builder.Graph)
		if err != nil {
			return err
		}
		s.report(selection)
		refused, err := s.builder.Spill(selection, s.result.Rounds > patientRounds || !s.options.uses(LocalSplitting))
		if err != nil {
			return err
		}
		if refused == 0 {
			return s.resolver.Resolve(&s.result.Allocation, &s.builder.Layout, selection, s.options.uses(SlotColouring))
		}
	}
}

// solve runs the level's solver, or IRC once that has spent its budget.
func (s *stages) solve(ctx context.Context, g *graph.Graph) ([]graph.Option, error) {
	o, r := s.options, &s.result
	r.Nodes, r.Edges = g.NumNodes(), g.NumEdges()
	// Most code is cold. A move that runs less often than the average instruction is not worth a solver's time.
	meanMove := graph.Cost(s.builder.MeanWeight * s.builder.Prices.Move)
	s.pbqp.Trifle, s.irc.MinMoveWeight = meanMove, 4*meanMove
	if r.Level != Fast && !r.FellBack {
		s.pbqp.Budget, s.pbqp.CheckInvariants, s.pbqp.Trace = o.Budget, o.CheckInvariants, o.Trace
		if s.pbqp.Effort = pbqp.Reduce; r.Level == Best {
			s.pbqp.Effort = pbqp.Search
		}
		selection, err := s.pbqp.Select(ctx, g)
		if r.Reductions, r.FellBack = s.pbqp.Reductions(), errors.Is(err, graph.ErrBudget); !r.FellBack {
			return selection, err
		}
	}
	s.irc.Heuristic, s.irc.CheckInvariants, s.irc.Trace = o.SpillHeuristic, o.CheckInvariants, o.Trace
	return s.irc.Select(ctx, g)
}

func (s *stages) report(selection []graph.Option) {
	s.result.Refused = s.builder.AppendRefusals(s.result.Refused, s.result.Rounds, selection)
	if s.options.OnGraph != nil {
		s.options.OnGraph(s.builder.Source, s.result.Rounds, &s.builder.Graph)
	}
	if log := s.options.Trace; log != nil {
		log.Debug("round", "func", s.builder.Source.Name(), "round", s.result.Rounds, "nodes", s.result.Nodes,
			"edges", s.result.Edges, "cost", int64(s.builder.Graph.Cost(selection)))
	}
}
