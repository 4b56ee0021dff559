// Package irc colours a graph by iterated register coalescing (George and Appel, 1996). It is a stage of the
// allocator, and may change.
//
// Four steps take the graph apart, each tried only when those before it have nothing to do. Simplify removes a
// colourable node that has no move. Coalesce merges the ends of the heaviest move, if the Briggs or the George test
// shows that this keeps the graph colourable. Freeze gives up the moves of the lightest colourable node. Spill removes
// the node that is cheapest for its degree, in the hope that it gets a register anyway. Select then colours the nodes
// in the reverse order:
//
//	var s irc.Solver
//	selection, err := s.Select(ctx, g)
//
// A node's k is the number of its allowed registers, and its degree is the most of them that its neighbours can
// block, so classes and overlaps need no special case. A precoloured node is a preference, or a register that its
// neighbours are not allowed.
package irc

import (
	"context"
	"log/slog"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// A Heuristic is how the spill step chooses.
type Heuristic uint8

// The heuristics.
const (
	LoopWeighted Heuristic = iota // least spill cost over degree
	FlatUses                      // fewest uses over degree
)

// A Solver is a [graph.Solver]. The zero value is ready, and keeps its memory between graphs.
type Solver struct {
	Heuristic Heuristic
	// Budget is the work that coalescing may take, after which the remaining moves are frozen: the solver always
	// finishes. 0 means an amount linear in the graph.
	Budget int64
	// MinMoveWeight is the weight below which moves are frozen from the start, and left to biased colouring.
	MinMoveWeight graph.Cost
	// CheckInvariants tests the worklists after every step, which is slow.
	CheckInvariants bool
	// Trace, if set, is told of each step.
	Trace *slog.Logger

	core    core.Core
	chooser core.Chooser
	meter   work.Meter

	nodes      []node
	marks      []mark
	alias      []core.ID // the node that each was coalesced into, or itself
	adjacent   []core.Interference
	moves      []move // beside core.CostEdges: the first end of each holds the state
	simplify   []core.ID
	coalesce   core.Buckets[core.EdgeID]
	freeze     core.Buckets[core.ID]
	spill      core.SpillQueue
	spillReady bool
	stack      []core.ID
	left       int   // nodes still in the graph
	allowance  int64 // what is left of the budget
	stamp      int64

	prices core.Prices
}

// Select implements [graph.Solver].
func (s *Solver) Select(ctx context.Context, g *graph.Graph) ([]graph.Option, error) {
	s.meter.Start(ctx, work.Unlimited)
	s.core.LoadSmaller(g, s.MinMoveWeight)
	s.makeWorklists()
	for s.left > 0 && s.meter.Running() {
		s.step()
		if s.CheckInvariants {
			s.meter.Checked(s.checkWorklists())
		}
	}
	s.selectColours()
	if s.meter.Err != nil {
		return nil, s.meter.Err
	}
	return s.core.Finish(), nil
}

func (s *Solver) step() {
	switch {
	case len(s.simplify) > 0:
		x := mem.Pop(&s.simplify)
		s.trace("simplify", x)
		s.remove(x)
	case !s.coalesce.Empty():
		s.tryMove(s.coalesce.PopHeaviest())
	case !s.freeze.Empty():
		if x := s.freeze.PopLightest(); s.nodes[x].list == freezeList {
			s.trace("freeze", x)
			s.remove(x)
		}
	default:
		x := s.spillCandidate()
		s.trace("spill", x)
		s.remove(x)
	}
}

func (s *Solver) trace(step string, x core.ID) {
	if s.Trace != nil {
		s.log(step, x)
	}
}

func (s *Solver) log(step string, x core.ID) {
	s.Trace.Debug("irc "+step, "node", s.core.Nodes[x].Origin, "degree", s.degree(x), "option", s.core.Choice[x])
}
