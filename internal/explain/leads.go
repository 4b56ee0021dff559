package explain

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// maxLeads is the length of each ranking. Together they fit on the first screen or two.
const maxLeads = 6

// A lead is a site that is worth a look.
type lead struct {
	site
	costs costs
}

// leads are what the top of a section links to.
type leads struct {
	loops, obstacles, differences []lead
	dearest                       [][]*charge // by level
}

// A ranking is a table of leads.
type ranking struct {
	Title string
	Rows  []rankedRow
}

type rankedRow struct {
	Words []word
	Costs costs
}

func (s *section) findLeads() leads {
	var blocks []lead
	for _, b := range s.flow.order {
		blocks = append(blocks, lead{s.labelOf(b), s.blocks[b]})
	}
	found := leads{
		loops:       top(s.loopCosts(), func(l lead) float64 { return s.flow.freqs[l.block] }),
		obstacles:   top(s.obstacleCosts(), func(l lead) float64 { return l.costs.most() }),
		differences: top(blocks, func(l lead) float64 { return l.costs.spread() }),
	}
	for _, l := range s.levels {
		found.dearest = append(found.dearest, top(slices.Clone(l.charges), func(c *charge) float64 { return c.cost }))
	}
	return found
}

// top returns the first few by a measure, of those for which it is above 0.
func top[T any](all []T, measure func(T) float64) []T {
	all = slices.DeleteFunc(all, func(x T) bool { return measure(x) <= 0 })
	slices.SortStableFunc(all, func(x, y T) int { return cmp.Compare(measure(y), measure(x)) })
	return all[:min(len(all), maxLeads)]
}

// loopCosts returns what each loop costs, with those inside it.
func (s *section) loopCosts() (loops []lead) {
	totals := map[*loop]costs{nil: make(costs, len(s.levels))}
	for _, l := range s.flow.loops {
		totals[l] = make(costs, len(s.levels))
		loops = append(loops, lead{s.labelOf(l.header), totals[l]})
	}
	for _, b := range s.flow.order {
		totals[s.flow.loopOf[b]].add(s.blocks[b])
	}
	for _, l := range slices.Backward(s.flow.loops) {
		totals[l.parent].add(totals[l])
	}
	return loops
}

// obstacleCosts returns what is blamed on each instruction.
func (s *section) obstacleCosts() (obstacles []lead) {
	totals := map[site]costs{}
	for k, l := range s.levels {
		for _, c := range l.charges {
			if c.cause == nil {
				continue
			}
			if totals[c.cause.site] == nil {
				totals[c.cause.site] = make(costs, len(s.levels))
				obstacles = append(obstacles, lead{c.cause.site, totals[c.cause.site]})
			}
			totals[c.cause.site][k] += c.cost
		}
	}
	return obstacles
}

// insts returns the instructions that the leads link to.
func (found leads) insts() (insts []ir.Inst) {
	for _, c := range slices.Concat(found.dearest...) {
		insts = append(insts, c.inst)
		if c.cause != nil {
			insts = append(insts, c.cause.inst)
		}
	}
	for _, l := range slices.Concat(found.loops, found.obstacles, found.differences) {
		insts = append(insts, l.inst)
	}
	return insts
}

func (s *section) showLeads(found leads) {
	for k, charges := range found.dearest {
		var items []item
		for _, c := range charges {
			it := s.itemOf(s.levels[k], c)
			it.Where = []word{s.link(c.site, s.f.BlockName(c.block))}
			items = append(items, it)
		}
		s.Dearest = append(s.Dearest, items)
	}
	s.rank("Hottest loops", found.loops, s.describeBlock)
	s.rank("Dearest calls and peaks", found.obstacles, s.describeInst)
	s.rank("Where the levels differ most", found.differences, s.describeBlock)
}

func (s *section) rank(title string, leads []lead, describe func(site) []word) {
	r := ranking{Title: title}
	for _, l := range leads {
		r.Rows = append(r.Rows, rankedRow{describe(l.site), l.costs})
	}
	if len(leads) > 0 {
		s.Rankings = append(s.Rankings, r)
	}
}

func (s *section) describeBlock(at site) []word {
	return []word{s.blockLink(at.block), plain(" ×%s", number(s.flow.freqs[at.block]))}
}

func (s *section) describeInst(at site) []word {
	kind := "peak"
	if s.f.HasClobbers(at.inst) || s.f.IsSafepoint(at.inst) {
		kind = s.f.Opcode(at.inst)
	}
	return []word{s.instLink(at, kind), plain(" ×%s", number(s.flow.freqs[at.block]))}
}
