package onepass

import (
	"context"
	"errors"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
)

// Why a function is left to another level.
var (
	errRegisters   = errors.New("the target has registers of several parts, or more than 64")
	errComputed    = errors.New("an edge is computed")
	errRelation    = errors.New("an instruction has a relation")
	errUndefined   = errors.New("a use is not defined on every path")
	errUndelivered = errors.New("a def cannot cross a sealed edge as it stands")
	errFrame       = errors.New("the frame is too large")
)

// The work that can grow faster than the function is limited to so many steps, and so many more for each instruction,
// operand and edge. Higher hands over fewer functions, and wastes more on those.
const (
	baseBudget    = 1 << 16
	budgetPerItem = 64
)

// An Allocator holds a worker for each stage. It serves one machine, and keeps its memory between functions.
type Allocator struct {
	units   *units
	budget  work.Meter
	graph   cfg.Graph
	cfg     cfg.Builder
	scanner scanner
	live    liveFinder
	joiner  joiner
	walker  walker
	framer  framer
	pruner  pruner
	emitter emitter
}

// A job is what every stage is given.
type job struct {
	f      *ir.Func
	graph  *cfg.Graph
	units  *units
	meter  *work.Meter // of all work, which it unwinds if the context is cancelled
	budget *work.Meter // of the work that may not be linear; a stage that cannot go on makes it fail
}

// Allocate makes out an allocation of f, which is valid. A budget of 0 grows with the function.
//
// An error other than the context's says why another level must take f. That level also has the last word on whether
// the input is at fault, so that all give the same errors.
func (a *Allocator) Allocate(
	ctx context.Context, out *ir.Allocation, m *machine.Machine, f *ir.Func, budget int64, meter *work.Meter,
) error {
	if a.units == nil {
		a.units = newUnits(m)
	}
	switch {
	case !a.units.fit:
		return errRegisters
	case f.HasComputedEdges():
		return errComputed
	case budget <= 0:
		budget = baseBudget + budgetPerItem*int64(f.NumInsts()+f.NumOperands()+f.NumEdges())
	}
	a.budget.Start(ctx, budget)
	a.cfg.Build(&a.graph, f, meter)
	j := job{f, &a.graph, a.units, meter, &a.budget}
	out.Reset(f)

	p := a.scanner.scan(j)
	live := a.live.find(j, p)
	webs := a.joiner.join(j, p, live)
	if !j.budget.Running() {
		return j.budget.Err
	}
	log := a.walker.walk(j, p, live, webs, out.Places)
	if !j.budget.Running() {
		return j.budget.Err
	}
	needed := a.pruner.prune(j, p, log, a.framer.number(j, p, log))
	frame := a.framer.lay(j, p, log, needed)
	if !j.budget.Running() {
		return j.budget.Err
	}
	return a.emitter.emit(out, j, p, log, needed, frame)
}
