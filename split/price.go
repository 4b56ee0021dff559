package split

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A pricer estimates what a plan will cost.
type pricer struct {
	defWeights []machine.Cost // by value: how often it would be stored, if after each def
	bills      []bill         // by value
	billed     []ssa.Value    // those with a bill
}

type bill struct {
	reloads   machine.Cost
	evictions machine.Cost // their weight
	listed    bool
}

type bankCosts [target.MaxClasses]machine.Cost

func (s *Splitter) weighDefs() {
	s.defWeights = mem.Zeroed(s.defWeights, len(s.Values))
	s.bills, s.billed = mem.Zeroed(s.bills, len(s.Values)), s.billed[:0]
	for v := range s.Values {
		switch info := &s.Values[v]; {
		case info.Flags&(ssa.Remat|ssa.SavedAtDef) != 0 || info.Def == ssa.AtExit:
		case info.Def != ssa.AtEntry:
			s.defWeights[info.Same] += s.Blocks[info.Block].Weight
		}
	}
	for _, phi := range s.Phis {
		in, web := s.Program.In(s.Values[phi].Block), s.Values[phi].Same
		for k, arg := range s.ArgsOf(phi) {
			if s.Values[arg].Same != web {
				s.defWeights[web] += in[k].Weight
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
	for id := live.FirstGap; int(id) < len(s.All); id++ {
		if s.Held[id] {
			continue
		}
		if gap := &s.All[id]; id >= s.EntryEnd {
			s.charge(gap.Value, gap.Reload, s.Blocks[gap.Block].Weight)
		} else if gap.Reload > 0 {
			s.charge(gap.Value, gap.Reload, 0)
		}
	}
	for _, e := range s.Taken() {
		s.priceEdge(e)
	}
	for _, v := range s.billed {
		total[s.Values[v].Bank] += s.bills[v].reloads + min(s.bills[v].evictions, s.defWeights[v])*s.Prices.Store
	}
	return total
}

func (s *Splitter) priceEdge(e cfg.EdgeID) {
	edge, inflows := &s.Edges[e], s.Inflows(e)
	entry := s.In[edge.To].Entry
	held := s.Held[entry:][:len(inflows)]
	for k, from := range inflows {
		if s.Held[from] == held[k] {
			continue
		}
		switch v := s.All[entry+live.GapID(k)].Value; {
		case s.All[from].Value != v:
		case held[k]:
			s.charge(v, s.EdgeCost(e, s.RestorePrice(v)), 0)
		default:
			s.charge(v, 0, edge.Weight)
		}
	}
	s.Watch.Tick(len(inflows))
}

func (s *Splitter) charge(v ssa.Value, reloads, evictions machine.Cost) {
	b := &s.bills[v]
	if !b.listed {
		s.billed = append(s.billed, v)
	}
	*b = bill{b.reloads + reloads, b.evictions + evictions, true}
}
