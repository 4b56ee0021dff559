package explain

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// maxPredecessors is how many of the ways into a block its label lists.
const maxPredecessors = 8

// A passage is a stretch of code as rows, with a chart for each level.
type passage struct {
	LeftOut int // the instructions between it and the last
	Rows    []row
	Chart   chart
}

// A row is a site: the function's own text, and a cell for each level.
type row struct {
	ID, Kind     string
	Inst         ir.Inst
	Source, Note []word
	Cells        []cell
	Prices       []price // of the whole block, on the row of its label
	Differs      bool
}

type cell struct {
	Places []word
	Items  []item
}

func (s *section) showCode() {
	src, lanes := newSource(s), s.findLanes()
	points, block := make([][]point, len(s.levels)), ir.NoBlock
	for _, stretch := range s.excerpt.stretches {
		if !stretch.shown {
			s.LeftOut += int(stretch.end - stretch.first)
			s.LeftAtEnd += int(stretch.end - stretch.first)
			continue
		}
		if stretch.block != block {
			block = stretch.block
			for k, l := range s.levels {
				points[k] = slices.Concat(l.points(block))
			}
		}
		p := passage{LeftOut: s.LeftAtEnd}
		shown := s.pointsToShow(stretch, points)
		for _, at := range shown[0] {
			p.Rows = append(p.Rows, s.rowAt(src, at.site))
		}
		p.Chart = s.chartOf(shown, lanes)
		s.Passages, s.LeftAtEnd = append(s.Passages, p), 0
	}
}

// pointsToShow picks, for each level, the points of a stretch's rows from those of its block.
// A row for edits is there if any level has some.
func (s *section) pointsToShow(stretch *stretch, points [][]point) [][]point {
	shown := make([][]point, len(points))
	start, _ := slices.BinarySearchFunc(points[0], stretch.first, func(p point, i ir.Inst) int { return int(p.inst - i) })
	for n := start; n < len(points[0]) && points[0][n].inst < stretch.end; n++ {
		at := points[0][n].site
		isCharged := func(charges map[site][]*charge) bool { return len(charges[at]) > 0 }
		if at.phase == atLabel || at.phase == atInst || slices.ContainsFunc(s.charges, isCharged) {
			for k := range points {
				shown[k] = append(shown[k], points[k][n])
			}
		}
	}
	return shown
}

func (s *section) rowAt(src *source, at site) row {
	r := row{ID: s.rowID(at), Inst: at.inst, Kind: "edits"}
	switch at.phase {
	case atLabel:
		r.Kind, r.Source, r.Note = "label", src.label(at.block), s.noteOn(at.block)
		r.Prices = s.blocks[at.block].Prices()
		return r
	case atInst:
		r.Kind, r.Source = "inst", src.inst(at)
		if s.f.IsCopy(at.inst) {
			r.Kind = "copy"
		}
	case onEdge:
		_, to := s.f.Ends(at.edge)
		r.Note = []word{plain("on the way to "), s.blockLink(to), plain(" ×%s", number(s.flow.freqAt(at)))}
	case beforeInst:
	}
	total := make(costs, len(s.levels))
	for k, l := range s.levels {
		var c cell
		if r.Kind == "inst" && !l.Dropped[at.inst] {
			c.Places = s.placesOf(l, at.inst)
		}
		for _, charge := range s.charges[k][at] {
			c.Items = append(c.Items, s.itemOf(l, charge))
			total[k] += charge.cost
		}
		r.Cells = append(r.Cells, c)
	}
	r.Differs = total.spread() > 0
	return r
}

// noteOn says how often a block runs, which loop it is in, and what leads to it.
func (s *section) noteOn(b ir.Block) []word {
	words := []word{plain("×%s", number(s.flow.freqs[b]))}
	if l := s.flow.loopOf[b]; l != nil && l.header == b {
		words = append(words, plain(" · loop at depth %d", l.depth))
	} else if l != nil {
		words = append(words, plain(" · in loop "), s.blockLink(l.header))
	}
	separator := " · from "
	for k, e := range s.flow.in[b] {
		if k == maxPredecessors {
			return append(words, plain(" and %d more", len(s.flow.in[b])-k))
		}
		from, _ := s.f.Ends(e)
		_, end := s.f.Insts(from)
		branch := site{block: from, inst: end - 1, phase: atInst}
		words, separator = append(words, word{Text: separator}, s.link(branch, s.f.BlockName(from))), ", "
	}
	return words
}

// placesOf lists the places of the operands of i, in the order of its text.
func (s *section) placesOf(l *level, i ir.Inst) (words []word) {
	defs := len(s.f.Defs(i))
	for k, place := range l.places(i) {
		name := place.Name(s.Target)
		if k >= defs {
			if constant, ok := l.ConstantAt(i, k-defs); ok {
				name = "remat(%" + s.f.ValueName(constant) + ")"
			}
		}
		if k > 0 && k == defs {
			words = append(words, plain(" = "))
		} else if k > 0 {
			words = append(words, plain(", "))
		}
		words = append(words, valueWord(l.valueOf(i, k), name))
	}
	if l.IsCommuted(i) {
		words = append(words, plain(" (commuted)"))
	}
	return words
}
