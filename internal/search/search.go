// Package search improves the choices of a core, and proves how good they are.
//
// Three searches take turns on each connected component, with twice the work in each round: branch and bound, on
// the whole of it and on small windows around what costs most; annealing, for spills and dense edges; and recolouring,
// for moves. A component is left alone once its cost meets its bound.
//
//	bound := s.Run(c, meter, search.Settings{Work: 1e6})
package search

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/core"
	"github.com/regalloc/regalloc/internal/work"
)

// Settings say how a search is to go.
type Settings struct {
	Work     int64
	Prove    bool                         // give most of the work to the proof
	Progress func(cost, bound graph.Cost) // if set, is told after each round
}

// A Searcher keeps its memory between runs.
type Searcher struct {
	recolourer Recolourer
	brancher   brancher
	annealer   annealer

	core       *core.Core
	meter      *work.Meter
	end        int64
	nodes      []core.ID
	ends       []int
	components []component
	window     []core.ID
	kept       []graph.Option
	seeds      core.Buckets[core.ID]
}

type component struct {
	nodes []core.ID
	outcome
	owed int64 // work that its bound took beyond its share
}

// Run improves c.Choice, and returns a lower bound.
func (s *Searcher) Run(c *core.Core, meter *work.Meter, settings Settings) (bound graph.Cost) {
	s.start(c, meter, settings.Work)
	s.findComponents()
	for round := int64(firstRound); ; round = min(2*round, lastRound) {
		cost := c.Graph.Constant()
		bound = cost
		for i := range s.components {
			p := &s.components[i]
			if p.bound < p.cost {
				s.turn(p, round, settings.Prove)
			}
			cost, bound = cost.Plus(p.cost), bound.Plus(p.bound)
		}
		if settings.Progress != nil {
			settings.Progress(cost, bound)
		}
		if bound >= cost || s.left() == 0 {
			return bound
		}
		s.recolourer.Pass(c, meter, exhaustive, min(round/recolourShare, s.left()))
		for i := range s.components {
			s.components[i].cost = s.brancher.measure(s.components[i].nodes).cost
		}
	}
}

// The work of a round. A small first round answers easy problems soon, and doubling wastes at most half on hard ones.
const (
	firstRound = 1 << 18
	lastRound  = 1 << 50 // keeps the doubling from overflowing
)

// The search that the settings favour gets the whole work of a round, and the others get one part in so many. These
// trade a good answer against a proof.
const (
	proofShare    = 4 // branch and bound, when the answer comes first
	annealShare   = 8 // annealing, when the proof comes first
	recolourShare = 8
	windowShare   = 16
)

const (
	annealWork    = 1 << 20 // the most for each node in one run: past that, several runs do better than one
	overrunFactor = 4       // how many times over a component repays work that its bound took beyond its share
)

func (s *Searcher) start(c *core.Core, meter *work.Meter, budget int64) {
	s.core, s.meter = c, meter
	s.end = meter.Spent + min(budget, 1<<62)
	s.brancher.start(c, meter)
	s.annealer.core, s.annealer.meter = c, meter
	s.annealer.random.Seed(1, 2)
}

func (s *Searcher) left() int64 {
	if !s.meter.Running() {
		return 0
	}
	return max(s.end-s.meter.Spent, 0)
}

func (s *Searcher) findComponents() {
	b := &s.brancher
	s.nodes, s.components = s.nodes[:0], s.components[:0]
	for x := range core.ID(len(b.vars)) {
		s.nodes = append(s.nodes, x)
		b.vars[x].active = true
	}
	s.ends = b.split(s.nodes, s.ends[:0])
	clear(b.vars)
	start := 0
	for _, end := range s.ends {
		nodes := s.nodes[start:end]
		s.components = append(s.components, component{nodes: nodes, outcome: b.measure(nodes)})
		start = end
	}
}

func (s *Searcher) turn(p *component, budget int64, prove bool) {
	local, exact := budget, budget/proofShare
	if prove {
		local, exact = budget/annealShare, budget
	}
	// A bound over large tables takes more than an early round allows, so later rounds first pay off what it took.
	p.owed -= exact
	if p.owed < 0 && s.left() > 0 {
		before := s.meter.Spent
		found := s.brancher.improve(p.nodes, min(exact, s.left()))
		p.cost = found.cost
		p.bound = max(p.bound, found.bound)
		p.owed = overrunFactor * max(s.meter.Spent-before-exact, 0)
	}
	s.meter.CheckContext()
	run := min(local, annealWork*int64(len(p.nodes)))
	for ; p.bound < p.cost && s.left() > 0 && local > 0; local -= run {
		s.anneal(p, min(run, s.left()))
	}
	if p.bound < p.cost && p.cost < graph.Inf && len(p.nodes) > windowSize {
		s.solveWindows(p.nodes, budget/windowShare)
		p.cost = s.brancher.measure(p.nodes).cost
	}
}

func (s *Searcher) anneal(p *component, budget int64) {
	s.kept = s.kept[:0]
	for _, x := range p.nodes {
		s.kept = append(s.kept, s.core.Choice[x])
	}
	s.annealer.anneal(p.nodes, s.brancher.measure(p.nodes).ceiling, budget)
	if cost := s.brancher.measure(p.nodes).cost; cost <= p.cost {
		p.cost = cost
		return
	}
	for i, x := range p.nodes {
		s.core.Choice[x] = s.kept[i]
	}
}
