package explain

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/ir"
)

const (
	// maxStretch is how many instructions of a long block are shown or left out together.
	maxStretch = 100
	// wordsPerRow is how many operands or live values take as much of the page as a row does.
	wordsPerRow = 32
)

// A stretch is a block, or a part of a long one.
type stretch struct {
	block      ir.Block
	first, end ir.Inst
	cost       float64 // at all levels together
	words      int
	shown      bool
}

// An excerpt is as much of a function as there is room for.
type excerpt struct {
	stretches []*stretch // in the function's order
	around    []*stretch // by instruction; nil if it never runs
	weight    int        // in rows
}

// newExcerpt shows the wanted instructions, and then the dearest code until the room is full.
func newExcerpt(levels []*level, wanted []ir.Inst, room int) *excerpt {
	x := cutInStretches(levels[0].f, levels[0].Unreached)
	for _, l := range levels {
		for _, c := range l.charges {
			x.around[c.inst].cost += c.cost
			x.around[c.inst].words += wordsPerRow / 2
		}
		for _, s := range x.stretches {
			s.words += l.mostLive[s.block]
		}
	}
	var queue []*stretch
	for _, i := range wanted {
		queue = append(queue, x.around[i])
	}
	dearestFirst := func(a, b *stretch) int { return cmp.Compare(b.cost, a.cost) }
	for _, s := range append(queue, slices.SortedStableFunc(slices.Values(x.stretches), dearestFirst)...) {
		if !s.shown && x.weight < room {
			s.shown = true
			x.weight += s.words / wordsPerRow
		}
	}
	return x
}

func cutInStretches(f *ir.Func, unreached []bool) *excerpt {
	x := &excerpt{around: make([]*stretch, f.NumInsts())}
	for b := range ir.Block(f.NumBlocks()) {
		if unreached[b] {
			continue
		}
		for first, end := f.Insts(b); first < end; first += maxStretch {
			s := &stretch{block: b, first: first, end: min(first+maxStretch, end), words: wordsPerRow + len(f.Params(b))}
			for i := s.first; i < s.end; i++ {
				x.around[i] = s
				s.words += wordsPerRow + len(f.Operands(i))
			}
			x.stretches = append(x.stretches, s)
		}
		for e, end := f.Edges(b); e < end; e++ {
			x.stretches[len(x.stretches)-1].words += 1 + len(f.Args(e))
		}
	}
	return x
}

func (x *excerpt) shows(i ir.Inst) bool { return x.around[i] != nil && x.around[i].shown }
