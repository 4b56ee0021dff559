// Package search improves the choices of a core, and proves how good they are.
//
// Three searches take turns on each connected part, with twice the work in each round: branch and bound, on the
// whole part and on small windows around what costs most; annealing, for spills and dense edges; and recolouring, for
// moves. A part is left alone once its cost meets its bound.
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
	Recolourer Recolourer
	brancher   brancher
	annealer   annealer

	core   *core.Core
	meter  *work.Meter
	end    int64
	nodes  []core.ID
	ends   []int
	parts  []part
	window []core.ID
	kept   []graph.Option
	seeds  core.Buckets[core.ID]
}

type part struct {
	nodes []core.ID
	outcome
	owed int64 // work
}

// Run improves c.Choice, and returns a lower bound.
func (s *Searcher) Run(c *core.Core, meter *work.Meter, settings Settings) (bound graph.Cost) {
	s.start(c, meter, settings.Work)
	s.findParts()
	for round := int64(firstRound); ; round = min(2*round, 1<<50) {
		cost := c.Graph.Constant()
		bound = cost
		for i := range s.parts {
			p := &s.parts[i]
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
		s.Recolourer.Pass(c, meter, Zeal{Work: min(round/8, s.left()), WorkEach: 4000, Share: 62, Wide: true})
		for i := range s.parts {
			s.parts[i].cost = s.brancher.measure(s.parts[i].nodes).cost
		}
	}
}

const (
	firstRound = 1 << 18
	annealWork = 1 << 20 // the most for each node in one run
)

func (s *Searcher) start(c *core.Core, meter *work.Meter, work int64) {
	s.core, s.meter, s.end = c, meter, meter.Spent+min(work, 1<<62)
	s.brancher.start(c, meter)
	s.annealer.Core, s.annealer.meter = c, meter
	s.annealer.random.Seed(1, 2)
}

func (s *Searcher) left() int64 {
	if !s.meter.Running() {
		return 0
	}
	return max(s.end-s.meter.Spent, 0)
}

func (s *Searcher) findParts() {
	b := &s.brancher
	s.nodes, s.parts = s.nodes[:0], s.parts[:0]
	for x := range core.ID(len(b.vars)) {
		s.nodes, b.vars[x].active = append(s.nodes, x), true
	}
	s.ends = b.split(s.nodes, s.ends[:0])
	clear(b.vars)
	start := 0
	for _, end := range s.ends {
		s.parts, start = append(s.parts, part{nodes: s.nodes[start:end], outcome: b.measure(s.nodes[start:end])}), end
	}
}

func (s *Searcher) turn(p *part, work int64, prove bool) {
	local, exact := work, work/4
	if prove {
		local, exact = work/8, work
	}
	// A bound over large tables takes more than an early round allows, so later rounds first pay off what it took.
	if p.owed -= exact; p.owed < 0 && s.left() > 0 {
		before := s.meter.Spent
		found := s.brancher.improve(p.nodes, min(exact, s.left()))
		p.cost, p.bound, p.owed = found.cost, max(p.bound, found.bound), 4*max(s.meter.Spent-before-exact, 0)
	}
	s.meter.CheckContext()
	// Past some length, several runs do better than one.
	run := min(local, annealWork*int64(len(p.nodes)))
	for ; p.bound < p.cost && s.left() > 0 && local > 0; local -= run {
		s.anneal(p, min(run, s.left()))
	}
	if p.bound < p.cost && p.cost < graph.Inf && len(p.nodes) > windowSize {
		s.polish(p.nodes, work/16)
		p.cost = s.brancher.measure(p.nodes).cost
	}
}

func (s *Searcher) anneal(p *part, work int64) {
	s.kept = s.kept[:0]
	for _, x := range p.nodes {
		s.kept = append(s.kept, s.core.Choice[x])
	}
	s.annealer.anneal(p.nodes, s.brancher.measure(p.nodes).ceiling, work)
	if cost := s.brancher.measure(p.nodes).cost; cost <= p.cost {
		p.cost = cost
		return
	}
	for i, x := range p.nodes {
		s.core.Choice[x] = s.kept[i]
	}
}
