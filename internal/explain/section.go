package explain

import (
	"fmt"
	"slices"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
)

// A section is the part of the page for one function.
type section struct {
	*entry
	ID         string
	Estimated  bool // the frequencies are not the host's
	Located    bool // the live values are known, which causes and charts need
	Figures    []figures
	Dearest    [][]item // by level
	Rankings   []ranking
	Lanes      []string // the registers of the chart
	Passages   []passage
	LeftOut    int                 // instructions, in all
	LeftAtEnd  int                 // of those, after the last passage
	ValueNames map[ir.Value]string // of those in the chart

	f       *ir.Func
	levels  []*level
	charges []map[site][]*charge // by level
	blocks  []costs              // by block, with the edges that leave it
	excerpt *excerpt
}

func newSection(id string, e *entry, room int) (*section, error) {
	s := &section{entry: e, ID: id, f: e.source(), ValueNames: map[ir.Value]string{}}
	s.Estimated = !s.f.HasFreqs()
	s.Located = slices.ContainsFunc(e.Results, func(r *regalloc.Result) bool {
		return check.QuickToLocate(&r.Allocation)
	})
	for range s.f.NumBlocks() {
		s.blocks = append(s.blocks, make(costs, len(e.Results)))
	}
	m := machine.New(e.Target)
	for k, r := range e.Results {
		l, err := newLevel(m, e.flow, r, s.Located)
		if err != nil {
			return nil, err
		}
		bySite := map[site][]*charge{}
		for _, c := range l.charges {
			bySite[c.site] = append(bySite[c.site], c)
			s.blocks[c.block][k] += c.cost
		}
		s.levels, s.charges = append(s.levels, l), append(s.charges, bySite)
		s.Figures = append(s.Figures, s.figuresOf(k))
	}
	leads := s.findLeads()
	s.excerpt = newExcerpt(s.levels, leads.insts(), room)
	s.showLeads(leads)
	s.showCode()
	return s, nil
}

// A word is a run of text. It may be a link, or a value that can be selected.
type word struct {
	Text, Href string
	Value      ir.Value
	IsValue    bool
}

func plain(format string, args ...any) word { return word{Text: fmt.Sprintf(format, args...)} }

func valueWord(v ir.Value, text string) word { return word{Text: text, Value: v, IsValue: v >= 0} }

// link returns a word that leads to a site, if the page shows it.
func (s *section) link(to site, text string) word {
	if !s.excerpt.shows(to.inst) {
		return word{Text: text}
	}
	return word{Text: text, Href: "#" + s.rowID(to)}
}

func (s *section) labelOf(b ir.Block) site {
	first, _ := s.f.Insts(b)
	return site{block: b, inst: first, phase: atLabel}
}

func (s *section) blockLink(b ir.Block) word { return s.link(s.labelOf(b), s.f.BlockName(b)) }

func (s *section) rowID(at site) string {
	if at.phase == onEdge {
		return fmt.Sprintf("%s-edge%d", s.ID, at.edge)
	}
	prefixes := [...]string{atLabel: "label", beforeInst: "before", atInst: "i"}
	return fmt.Sprintf("%s-%s%d", s.ID, prefixes[at.phase], at.inst)
}
