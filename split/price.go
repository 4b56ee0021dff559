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

// spillCosts estimates what a plan will cost.
type spillCosts struct {
	of     []spillCost // by web; zero for those with none
	webs   []live.Web  // those with a cost
	picked []int32
}

type spillCost struct {
	reloads   machine.Cost
	evictions machine.Cost // their weight
	listed    bool
}

func (c *spillCost) add(more spillCost) {
	c.reloads += more.reloads
	c.evictions += more.evictions
}

func (c *spillCosts) charge(w live.Web, more spillCost) {
	cost := &c.of[w]
	if !cost.listed {
		c.webs, cost.listed = append(c.webs, w), true
	}
	cost.add(more)
}

func (c *spillCosts) reset(webs int) {
	for _, w := range c.webs {
		c.of[w] = spillCost{}
	}
	c.webs = c.webs[:0]
	if len(c.of) < webs {
		c.of = mem.Zeroed(c.of, webs)
	}
}

// sort puts the webs with the costliest reloads first.
func (c *spillCosts) sort() {
	slices.SortFunc(c.webs, func(a, b live.Web) int {
		if x, y := c.of[a].reloads, c.of[b].reloads; x != y {
			return cmp.Compare(y, x)
		}
		return int(a - b)
	})
}

type bankCosts [target.MaxClasses]machine.Cost

func (s *Splitter) weighDefs() {
	r, graph := s.ranges, &s.fn.CFG
	weights := mem.Sized(s.plan.defWeights, len(r.Webs.Info))
	for w := range weights {
		weights[w] = r.Webs.Info[w].DefWeight
	}
	for _, e := range graph.Taken() {
		for k := 0; r.Copies[e] && k < len(r.On(e)); k++ {
			if link := &r.On(e)[k]; link.Copy {
				weights[r.Segments[link.To].Web] += graph.Edges[e].Weight
			}
		}
	}
	s.plan.defWeights = weights
}

// price finds the spill cost of each web under the plan, and returns the total of each bank.
func (s *Splitter) price() (total bankCosts) {
	r, costs := s.ranges, &s.costs
	costs.reset(len(r.Webs.Info))
	segments, links, inRegister := r.Segments, r.Links, s.plan.InRegister[:len(r.Segments)]
	// Which segments are in registers is close to random, so the few that cost something are picked with no branch.
	picked, n := mem.Sized(costs.picked, max(len(segments), len(links))), 0
	for _, id := range r.Needed {
		picked[n] = int32(id)
		n += mem.Bit(!inRegister[id]) & mem.Bit(id < r.EntryEnd)
	}
	for id := int(r.EntryEnd); id < len(inRegister); id++ {
		picked[n] = int32(id)
		n += mem.Bit(!inRegister[id])
	}
	for _, id := range picked[:n] {
		costs.charge(segments[id].Web, s.costInMemory(live.SegmentID(id)))
	}
	n = 0
	for i := range links {
		picked[n] = int32(i)
		n += mem.Bit(inRegister[links[i].From] != inRegister[links[i].To])
	}
	for _, i := range picked[:n] {
		costs.charge(segments[links[i].To].Web, s.costOfLink(&links[i]))
	}
	costs.picked = picked
	s.meter.Tick(len(links) + len(segments))
	for _, id := range r.RematDefs {
		if inRegister[id] {
			costs.charge(segments[id].Web, spillCost{reloads: s.rematDefCost(&segments[id])})
		}
	}
	for _, w := range costs.webs {
		total[r.Webs.Info[w].Bank] += s.total(w, costs.of[w])
	}
	return total
}

// total guesses that w is stored after its defs or where it is evicted, whichever is rarer, and that its reloads will
// cost no more than one at each use.
func (s *Splitter) total(w live.Web, cost spillCost) machine.Cost {
	return min(cost.reloads, s.atUses[w]) + min(cost.evictions, s.plan.defWeights[w])*s.fn.Machine.Prices.Store
}

func (s *Splitter) costInMemory(id live.SegmentID) spillCost {
	segment := &s.ranges.Segments[id]
	if id < s.ranges.EntryEnd || segment.Prev != live.Dead && !s.plan.InRegister[segment.Prev] {
		return spillCost{reloads: segment.Reload}
	}
	return spillCost{reloads: segment.Reload, evictions: s.fn.CFG.Blocks[segment.Block].Weight}
}

// costOfLink prices a link of which one end is in a register and the other is not.
func (s *Splitter) costOfLink(link *live.Link) spillCost {
	switch {
	case link.Copy:
		return spillCost{}
	case s.plan.InRegister[link.To]:
		return spillCost{reloads: s.fn.EdgeCost(link.Edge, s.ranges.WebOf(link.To).Restore())}
	default:
		return spillCost{evictions: s.fn.CFG.Edges[link.Edge].Weight}
	}
}

// rematDefCost returns what a register for a segment costs, if it starts at a def that could otherwise be dropped.
func (s *Splitter) rematDefCost(segment *live.Segment) machine.Cost {
	if segment.Flags&live.AfterDef == 0 {
		return 0
	}
	if web := &s.ranges.Webs.Info[segment.Web]; web.Flags&ssa.Remat != 0 {
		return s.fn.CFG.Blocks[segment.Block].Weight * web.Restore()
	}
	return 0
}
