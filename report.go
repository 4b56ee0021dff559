package regalloc

import (
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/spill"
	"github.com/regalloc/regalloc/split"
)

// Dumps is a set of the stages' results. Their text is for people to read, and may change.
type Dumps uint8

// The results that can be dumped. The last three come once for each round.
const (
	DumpSSA    Dumps = 1 << iota // the function with one def for each value
	DumpLive                     // the live-in set of each block
	DumpWebs                     // the values that share a slot
	DumpRanges                   // segments, and peaks of pressure
	DumpPlan                     // which segments are in registers
	DumpStores                   // which are in their slots
	DumpGraph                    // the live ranges, their costs, and what the solver chose
)

func dumpNames() []string {
	return []string{"ssa", "live", "webs", "ranges", "plan", "stores", "graph"}
}

func (d Dumps) String() string { return namesOfSet(dumpNames(), d) }

// MarshalText returns the names of the results, with commas between them.
func (d Dumps) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a list of names with commas between them.
func (d *Dumps) UnmarshalText(text []byte) error { return parseSet(dumpNames(), text, d) }

func (s *stages) dump(which Dumps, format func() string) {
	if o := s.options; o.Dump&which != 0 && o.OnDump != nil {
		o.OnDump(which, format())
	}
}

func (s *stages) reportAnalysis(fn *ssa.Func, sets *live.Sets, ranges *live.Ranges) {
	s.dump(DumpSSA, fn.String)
	s.dump(DumpLive, func() string { return sets.Format(fn) })
	s.dump(DumpWebs, func() string { return ranges.Webs.Format(fn) })
	s.dump(DumpRanges, func() string { return ranges.Format(fn) })
}

func (s *stages) reportRound(fn *ssa.Func, ranges *live.Ranges, plan *split.Plan, stores *spill.Stores,
	layout *builder.Layout, g *graph.Graph, selection []graph.Option,
) {
	r := &s.result
	r.Rounds++
	r.Nodes, r.Edges = g.NumNodes(), g.NumEdges()
	r.Spent = s.spentBudgets(ranges, plan, stores)
	if r.Level != Fast {
		r.Reductions = s.pbqp.Reductions()
	}
	r.Refused = layout.AppendRefusals(r.Refused, fn, ranges.Webs, r.Rounds, selection)
	s.dump(DumpPlan, func() string { return plan.Format(fn, ranges) })
	s.dump(DumpStores, func() string { return stores.Format(fn, ranges) })
	s.dump(DumpGraph, func() string { return layout.Format(fn, ranges, g, selection) })
	if s.options.OnGraph != nil {
		s.options.OnGraph(fn.Source, r.Rounds, g)
	}
	if log := s.options.Trace; log != nil {
		log.Debug("round", "func", fn.Source.Name(), "round", r.Rounds, "nodes", r.Nodes, "edges", r.Edges,
			"cost", int64(g.Cost(selection)))
	}
}
