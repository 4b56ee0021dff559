package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/ir"
)

// maxRefusals is how many of a solver's refusals are listed, the dearest first.
const maxRefusals = 10

// figures sum up one level.
type figures struct {
	*regalloc.Result
	ir.Tally
	Price    price
	Ratio    string // to the first level
	Refusals []string
}

func (s *section) figuresOf(k int) figures {
	r := s.Results[k]
	f := figures{Result: r, Tally: r.Tally(s.Target, nil), Price: s.Costs.Prices()[k]}
	if s.Costs[0] > 0 {
		f.Ratio = fmt.Sprintf("%.2f", s.Costs[k]/s.Costs[0])
	}
	refused := slices.DeleteFunc(slices.Clone(r.Refused), func(r builder.Refusal) bool { return r.Pinned })
	slices.SortStableFunc(refused, func(a, b builder.Refusal) int { return cmp.Compare(b.Cost, a.Cost) })
	for _, refusal := range refused[:min(len(refused), maxRefusals)] {
		name := "a join"
		if refusal.Value >= 0 {
			name = "%" + s.f.ValueName(refusal.Value)
		}
		f.Refusals = append(f.Refusals, fmt.Sprintf("%s from %s, in round %d, for about %s",
			name, s.f.BlockName(refusal.Block), refusal.Round, number(refusal.Cost)))
	}
	return f
}
