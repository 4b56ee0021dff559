package split

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A pricer estimates what a plan will cost.
type pricer struct {
	picked []int32
	bills  []bill      // by value; zero for those with none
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
	values, blocks, weights := s.Values, s.Blocks, s.DefWeights
	for v := range values {
		info := &values[v]
		if stored := info.Flags&(ssa.Remat|ssa.SavedAtDef) == 0; stored && uint32(info.Def) < uint32(ssa.AtExit) {
			weights[info.Same] += blocks[info.Block].Weight
		}
	}
	for _, e := range s.Taken() {
		for k := 0; s.Copies[e] && k < len(s.On(e)); k++ {
			if c := &s.On(e)[k]; c.Copy {
				s.DefWeights[s.All[c.To].Value] += s.Edges[e].Weight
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
	if len(s.bills) < len(s.Values) {
		s.bills = mem.Zeroed(s.bills, len(s.Values))
	}
	all, crossings, held, entryEnd := s.All, s.Crossings, s.Held[:len(s.All)], s.EntryEnd
	picked, n := mem.Sized(s.picked, max(len(all), len(crossings))), 0
	for _, id := range s.Needed {
		picked[n] = int32(id)
		n += mem.Bit(!held[id]) & mem.Bit(id < entryEnd)
	}
	for id := int(entryEnd); id < len(held); id++ {
		picked[n] = int32(id)
		n += mem.Bit(!held[id])
	}
	for _, id := range picked[:n] {
		s.charge(all[id].Value, s.billDropped(live.GapID(id)))
	}
	n = 0
	for i := range crossings {
		picked[n] = int32(i)
		n += mem.Bit(held[crossings[i].From] != held[crossings[i].To])
	}
	for _, i := range picked[:n] {
		s.charge(all[crossings[i].To].Value, s.billCrossing(&crossings[i]))
	}
	s.picked = picked
	s.Watch.Tick(len(crossings) + len(all))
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
func (s *Splitter) billCrossing(c *live.Crossing) bill {
	switch {
	case c.Copy:
		return bill{}
	case s.Held[c.To]:
		return bill{reloads: s.EdgeCost(c.Edge, s.RestorePrice(s.All[c.To].Value))}
	default:
		return bill{evictions: s.Edges[c.Edge].Weight}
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
