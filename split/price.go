package split

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A pricer estimates what a plan will cost.
type pricer struct {
	bills  []bill      // by value
	billed []ssa.Value // those with a bill
}

type bill struct {
	reloads   machine.Cost
	evictions machine.Cost // their weight
	listed    bool
}

type bankCosts [target.MaxClasses]machine.Cost

func (s *Splitter) weighDefs() {
	s.DefWeights = mem.Zeroed(s.DefWeights, len(s.Values))
	s.bills, s.billed = mem.Zeroed(s.bills, len(s.Values)), s.billed[:0]
	for v := range s.Values {
		switch info := &s.Values[v]; {
		case info.Flags&(ssa.Remat|ssa.SavedAtDef) != 0 || info.Def == ssa.AtExit:
		case info.Def != ssa.AtEntry:
			s.DefWeights[info.Same] += s.Blocks[info.Block].Weight
		}
	}
	for _, phi := range s.Phis {
		in, web := s.Program.In(s.Values[phi].Block), s.Values[phi].Same
		for k, arg := range s.ArgsOf(phi) {
			if s.Values[arg].Same != web {
				s.DefWeights[web] += in[k].Weight
			}
		}
	}
}

// price bills each value for Held, and returns the total of each bank.
func (s *Splitter) price() (total bankCosts) {
	for _, v := range s.billed {
		s.bills[v] = bill{}
	}
	s.billed = s.billed[:0]
	all, isHeld, entryEnd := s.All, s.Held[:len(s.All)], s.EntryEnd
	for id := live.FirstGap; int(id) < len(all); id++ {
		if !isHeld[id] && (id >= entryEnd || all[id].Reload > 0) {
			s.charge(all[id].Value, s.billDropped(id))
		}
	}
	for _, e := range s.Taken() {
		inflows, entry := s.Inflows(e), s.In[s.Edges[e].To].Entry
		held := isHeld[entry:][:len(inflows)]
		for k, from := range inflows {
			if to := entry + live.GapID(k); isHeld[from] != held[k] {
				s.charge(s.All[to].Value, s.billCrossing(e, from, to))
			}
		}
		s.Watch.Tick(len(inflows))
	}
	for _, id := range s.RematDefs {
		if gap := &s.All[id]; s.Held[id] {
			s.charge(gap.Value, bill{reloads: s.rematDefCost(gap)})
		}
	}
	for _, v := range s.billed {
		total[s.Values[v].Bank] += s.total(v, s.bills[v])
	}
	return total
}

// total guesses that v is stored after its defs or where it is evicted, whichever is rarer.
func (s *Splitter) total(v ssa.Value, b bill) machine.Cost {
	return b.reloads + min(b.evictions, s.DefWeights[v])*s.Prices.Store
}

func (s *Splitter) billDropped(id live.GapID) bill {
	gap := &s.All[id]
	if id < s.EntryEnd || gap.Prev != live.Dead && !s.Held[gap.Prev] {
		return bill{reloads: gap.Reload}
	}
	return bill{reloads: gap.Reload, evictions: s.Blocks[gap.Block].Weight}
}

// billCrossing bills an edge on which one gap is held and the other is not.
func (s *Splitter) billCrossing(e cfg.EdgeID, from, to live.GapID) bill {
	switch v := s.All[to].Value; {
	case s.All[from].Value != v:
		return bill{}
	case s.Held[to]:
		return bill{reloads: s.EdgeCost(e, s.RestorePrice(v))}
	default:
		return bill{evictions: s.Edges[e].Weight}
	}
}

// rematDefCost returns what it costs to hold a gap, if it starts at a def that could otherwise be dropped.
func (s *Splitter) rematDefCost(gap *live.Gap) machine.Cost {
	if gap.Flags&live.AfterDef == 0 || s.Values[gap.Value].Flags&ssa.Remat == 0 {
		return 0
	}
	return s.Blocks[gap.Block].Weight * s.RestorePrice(gap.Value)
}

func (s *Splitter) charge(v ssa.Value, more bill) {
	b := &s.bills[v]
	if !b.listed {
		s.billed, b.listed = append(s.billed, v), true
	}
	b.add(more)
}

func (b *bill) add(more bill) {
	b.reloads, b.evictions = b.reloads+more.reloads, b.evictions+more.evictions
}

// sortBills puts the values with the dearest reloads first.
func (s *Splitter) sortBills() {
	slices.SortFunc(s.billed, func(a, b ssa.Value) int {
		if x, y := s.bills[a].reloads, s.bills[b].reloads; x != y {
			return cmp.Compare(y, x)
		}
		return int(a - b)
	})
}
