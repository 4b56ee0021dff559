package explain

import (
	"slices"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A line is a label, an instruction, an edit, or a blank that keeps the columns level.
type line struct {
	Kind  string // its class in the style sheet
	Words []word
}

// A word is a run of text, which has a colour if it is a register.
type word struct {
	Text  string
	IsReg bool
	Hue   int
}

func plain(text string) word { return word{Text: text} }

func placeWord(t *target.Target, prefix string, p ir.Place) word {
	const goldenAngle = 137 // keeps the hues of neighbouring registers far apart
	return word{prefix + p.Name(t), p.IsReg(), int(p.Reg()) * goldenAngle % 360}
}

// A liveSet is where the live values are just before a line, ordered by value.
type liveSet []check.Location

// before returns where the values were before e ran.
func (live liveSet) before(e ir.Edit) liveSet {
	sources := map[ir.Place]ir.Place{e.To: e.From}
	if e.Op == ir.Swap {
		sources[e.From] = e.To
	}
	live = slices.Clone(live)
	for k := range live {
		if source, moved := sources[live[k].Place]; moved {
			live[k].Place = source
		}
	}
	return live
}

type lister struct {
	Func
	f       *ir.Func
	result  *regalloc.Result
	entries []liveSet // by block: before the edits of its first instruction
	visit   func(line, liveSet)
}

// list visits the lines of one result. Every result of f has as many.
func list(f Func, r *regalloc.Result, visit func(line, liveSet)) error {
	locations, err := check.Locate(f.Target, &r.Allocation)
	if err != nil {
		return err
	}
	l := lister{f, r.Func, r, make([]liveSet, r.Func.NumBlocks()), visit}
	for b := range ir.Block(l.f.NumBlocks()) {
		first, _ := l.f.Insts(b)
		l.entries[b] = locations.Block(b)[0]
		for _, e := range slices.Backward(editsBefore(r, b, first)) {
			l.entries[b] = l.entries[b].before(e)
		}
	}
	for b := range ir.Block(l.f.NumBlocks()) {
		if !r.Unreached[b] {
			l.block(b, locations.Block(b))
		}
	}
	return nil
}

func (l *lister) block(b ir.Block, locations [][]check.Location) {
	l.visit(line{"label", []word{plain(l.f.BlockName(b) + ":")}}, l.entries[b])
	first, end := l.f.Insts(b)
	for i := first; i < end; i++ {
		l.edits(func(r *regalloc.Result) []ir.Edit { return editsBefore(r, b, i) }, locations[i-first], "")
		inst := l.inst(i)
		for e, endEdge := l.f.Edges(b); i == end-1 && e < endEdge; e++ {
			inst.Words = append(inst.Words, plain(l.destination(e)))
		}
		l.visit(inst, locations[i-first])
	}
	for e, end := l.f.Edges(b); e < end; e++ {
		if _, to := l.f.Ends(e); l.f.Site(e) != ir.BeforeLast {
			l.edits(func(r *regalloc.Result) []ir.Edit { return r.EditsOn(e) }, l.entries[to], l.destination(e))
		}
	}
}

// editsBefore includes those of an edge that go before its jump.
func editsBefore(r *regalloc.Result, b ir.Block, i ir.Inst) []ir.Edit {
	_, end := r.Func.Insts(b)
	if e, endEdge := r.Func.Edges(b); i == end-1 && e < endEdge && r.Func.Site(e) == ir.BeforeLast {
		return slices.Concat(r.EditsBefore(i), r.EditsOn(e))
	}
	return r.EditsBefore(i)
}

func (l *lister) destination(e ir.Edge) string {
	_, to := l.f.Ends(e)
	return " → " + l.f.BlockName(to)
}

// edits lists the edits at one point, and then blanks up to the most that any level has there.
func (l *lister) edits(of func(*regalloc.Result) []ir.Edit, after liveSet, suffix string) {
	edits := of(l.result)
	live := append(make([]liveSet, len(edits)), after)
	for k, e := range slices.Backward(edits) {
		live[k] = live[k+1].before(e)
	}
	for k, e := range edits {
		l.visit(line{"edit", append(l.edit(e), plain(suffix))}, live[k])
	}
	most := 0
	for _, r := range l.Results {
		most = max(most, len(of(r)))
	}
	for range most - len(edits) {
		l.visit(line{}, after)
	}
}

func (l *lister) edit(e ir.Edit) []word {
	verb, from := " = move ", placeWord(l.Target, "", e.From)
	switch {
	case e.Op == ir.Remat:
		verb, from = " = remat ", plain("%"+l.f.ValueName(e.Value))
	case e.Op == ir.Swap:
		verb = " swaps with "
	case e.From.IsStack():
		verb = " = load "
	case e.To.IsStack():
		verb = " = store "
	}
	return []word{plain("+ "), placeWord(l.Target, "", e.To), plain(verb), from}
}

func (l *lister) inst(i ir.Inst) line {
	kind := "inst"
	if l.f.IsCopy(i) || l.result.Dropped[i] {
		kind = "gone"
	}
	operands := func(operands []ir.Operand, places []ir.Place) (words []word) {
		for k, o := range operands {
			if name := " %" + l.f.ValueName(o.Value); kind == "gone" {
				words = append(words, plain(name))
			} else {
				words = append(words, placeWord(l.Target, name+"@", places[k]))
			}
		}
		return words
	}
	defs, opcode := operands(l.f.Defs(i), l.result.Defs(i)), " "+l.f.Opcode(i)
	if len(defs) > 0 {
		opcode = " =" + opcode
	}
	uses := operands(l.f.Uses(i), l.result.Uses(i))
	return line{kind, slices.Concat([]word{plain(" ")}, defs, []word{plain(opcode)}, uses)}
}
