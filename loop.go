package regalloc

import (
	"context"
	"errors"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/coalesce"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/onepass"
	"github.com/regalloc/regalloc/internal/reassign"
	"github.com/regalloc/regalloc/internal/resolve"
	"github.com/regalloc/regalloc/internal/shrinkwrap"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/irc"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/pbqp"
	"github.com/regalloc/regalloc/spill"
	"github.com/regalloc/regalloc/split"
)

// stages holds a worker for each stage, in the order in which a function meets them. Each keeps its own memory.
type stages struct {
	ssa        ssa.Builder
	live       live.Finder
	coalesce   coalesce.Joiner
	scanner    live.Scanner
	splitter   split.Splitter
	stores     spill.Placer
	builder    builder.Builder
	pbqp       pbqp.Solver
	irc        irc.Solver
	spills     builder.SpillFinder
	assignment builder.Assignment
	improver   reassign.Improver
	resolver   resolve.Resolver
	wrapper    shrinkwrap.Wrapper
	onePass    onepass.Allocator // at Baseline, in place of all those

	machine *machine.Machine
	options *Options
	meter   work.Meter
	result  Result
	toBeat  Result // at Best: the cheapest so far
}

func (s *stages) allocate(ctx context.Context, f *ir.Func, level Level, options *Options) error {
	s.options = options
	s.meter.Start(ctx, work.Unlimited)
	if level == Baseline {
		return s.allocateBaseline(ctx, f)
	}
	return s.allocateByGraph(ctx, f, level)
}

func (s *stages) allocateByGraph(ctx context.Context, f *ir.Func, level Level) error {
	fn, ranges, err := s.analyse(f)
	if err != nil {
		return err
	}
	if level == Best {
		return s.allocateBest(ctx, fn, ranges)
	}
	return s.loop(ctx, fn, ranges, level)
}

// analyse is the front end: what is live where, and where too much is.
func (s *stages) analyse(f *ir.Func) (*ssa.Func, *live.Ranges, error) {
	o, meter := s.options, &s.meter
	fn, err := s.ssa.Build(s.machine, f, o.ssaSettings(), meter)
	if err != nil {
		return nil, nil, err
	}
	sets := s.live.Compute(fn, meter)
	webs := s.coalesce.Join(fn, sets, o.uses(SpillCoalescing), meter)
	ranges, err := s.scanner.Scan(fn, sets, webs, o.uses(EarlySpill), meter)
	if err == nil {
		s.reportAnalysis(fn, sets, ranges)
	}
	return fn, ranges, err
}

// loop splits the ranges. It then builds a graph, solves it, spills what got no register, and tries again until
// nothing is spilled. See split.Splitter.Spill for why it ends.
func (s *stages) loop(ctx context.Context, fn *ssa.Func, ranges *live.Ranges, level Level) error {
	o, meter := s.options, &s.meter
	s.result.start(level)
	plan := s.splitter.Split(fn, ranges, o.splitSettings(level), meter)
	for round := 1; ; round++ {
		stores := s.stores.Place(fn, ranges, plan, o.uses(StoreSinking), meter)
		s.splitter.Trim(stores.InSlot)
		g, layout := s.builder.Build(fn, ranges, plan, o.builderSettings(level), meter)
		selection, err := s.solve(ctx, fn, g)
		if err != nil {
			return err
		}
		s.reportRound(fn, ranges, plan, stores, layout, g, selection)
		spilled := s.spills.Spilled(fn, plan, layout, selection, o.spillsHarshly(round))
		if spilled.Empty() {
			layout.Assign(&s.assignment, fn, plan, stores, selection)
			return s.finish(ctx, fn, ranges, plan)
		}
		if err := s.splitter.Spill(spilled); err != nil {
			return err
		}
	}
}

// finish solves the costliest webs of the assignment again, and makes the edits.
func (s *stages) finish(ctx context.Context, fn *ssa.Func, ranges *live.Ranges, plan *split.Plan) error {
	o, r := s.options, &s.result
	if r.Level != Fast && !r.FellBack && o.uses(Reassignment) && o.CostHook == nil {
		gains, err := s.improver.Improve(ctx, fn, ranges, plan, &s.assignment, reassignSettings(r.Level), &s.meter)
		if err != nil {
			return err
		}
		r.Reassigned, r.ChoseMemory = gains.Improved, gains.ToMemory
	}
	err := s.resolver.Resolve(&r.Allocation, fn, ranges, plan, &s.assignment, o.uses(SlotColouring), &s.meter)
	if err == nil && o.ShrinkWrap {
		s.wrapper.Wrap(&r.Allocation, fn, &s.meter)
	}
	return err
}

// solve runs the level's solver, or IRC once that has spent its budget.
func (s *stages) solve(ctx context.Context, fn *ssa.Func, g *graph.Graph) ([]graph.Option, error) {
	selection, err := s.solver(fn).Select(ctx, g)
	if errors.Is(err, graph.ErrBudget) {
		s.result.FellBack = true
		return s.solver(fn).Select(ctx, g)
	}
	return selection, err
}

// coldMoves is how many of the average instruction's moves one must be worth for IRC to coalesce it. Higher is quicker,
// and leaves more moves.
const coldMoves = 4

func (s *stages) solver(fn *ssa.Func) graph.Solver {
	o, meanMove := s.options, fn.MeanWeight*s.machine.Prices.Move
	if s.result.Level == Fast || s.result.FellBack {
		s.irc.Heuristic, s.irc.MinMoveWeight = o.SpillHeuristic, coldMoves*meanMove
		s.irc.Budget = max(o.Budget, 0)
		s.irc.CheckInvariants, s.irc.Trace = o.CheckInvariants, o.Trace
		return &s.irc
	}
	s.pbqp.Effort = pbqp.Reduce
	if s.result.Level == Best {
		s.pbqp.Effort = pbqp.Search
	}
	s.pbqp.Budget = o.Budget
	s.pbqp.CheckInvariants, s.pbqp.Trace = o.CheckInvariants, o.Trace
	return &s.pbqp
}
