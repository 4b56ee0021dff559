package onepass

import (
	"math/bits"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
)

// liveSets holds the globals that are live into each block, as a list of the words that are not zero.
// A block's parameters are not among them.
type liveSets struct {
	first []wordID // by cfg.BlockID
	words []liveWord
}

type wordID int32 // into liveSets.words; 0 is none

type liveWord struct {
	bits  uint64
	index int32
	next  wordID
}

// A globalSet has a bit for each global.
type globalSet []uint64

func (s globalSet) has(g globalID) bool { return s[g>>6]>>(g&63)&1 != 0 }
func (s globalSet) add(g globalID)      { s[g>>6] |= 1 << (g & 63) }
func (s globalSet) remove(g globalID)   { s[g>>6] &^= 1 << (g & 63) }

// addTo adds to s what is live into b, and returns the number of words.
func (l *liveSets) addTo(s globalSet, b cfg.BlockID) (words int) {
	for w := l.first[b]; w != 0; w = l.words[w].next {
		s[l.words[w].index] |= l.words[w].bits
		words++
	}
	return words
}

// wipe empties the words of s that addTo wrote.
func (l *liveSets) wipe(s globalSet, b cfg.BlockID) {
	for w := l.first[b]; w != 0; w = l.words[w].next {
		s[l.words[w].index] = 0
	}
}

// appendLive appends the values that are live into b and in among, and then its parameters.
func (l *liveSets) appendLive(list []valueID, p *program, b cfg.BlockID, among globalSet) []valueID {
	for w := l.first[b]; w != 0; w = l.words[w].next {
		word := &l.words[w]
		for left := word.bits & among[word.index]; left != 0; left &= left - 1 {
			list = append(list, p.globals[int(word.index)<<6|bits.TrailingZeros64(left)])
		}
	}
	for id := p.blocks[b].params.Start; id < p.blocks[b].params.End; id++ {
		list = append(list, valueID(id))
	}
	return list
}

// A worklist holds blocks, and gives them back in sweeps from the last to the first, which suits a backward analysis.
type worklist struct {
	words   []uint64
	count   int
	reached cfg.BlockID // by this sweep, which has yet to take the blocks before
	end     cfg.BlockID // the next sweep starts before this block
}

func (l *worklist) reset(blocks int) { *l = worklist{words: mem.Zeroed(l.words, blocks/64+1)} }

func (l *worklist) push(b cfg.BlockID) {
	l.count += int(^l.words[b>>6] >> (b & 63) & 1)
	l.words[b>>6] |= 1 << (b & 63)
	l.end = max(l.end, b+1)
}

// pop returns false once the list is empty or the budget is spent.
func (l *worklist) pop(budget *work.Meter) (cfg.BlockID, bool) {
	for l.count > 0 {
		budget.Spend(1)
		if l.reached == 0 {
			l.reached, l.end = l.end, 0
		}
		last := l.reached - 1
		if word := l.words[last>>6] << (63 - last&63); word != 0 {
			l.reached = last - cfg.BlockID(bits.LeadingZeros64(word))
			l.words[last>>6] &^= 1 << (l.reached & 63)
			l.count--
			return l.reached, budget.Running()
		}
		l.reached = last &^ 63
	}
	l.reached, l.end = 0, 0
	return 0, false
}

// A liveFinder solves liveness for 64 globals at a time, and visits only the blocks that some of them enter.
// Globals are numbered as they are met, so those of one word tend to live in the same few blocks.
type liveFinder struct {
	sets      liveSets
	flow      []blockFlow // by cfg.BlockID
	touched   []cfg.BlockID
	pending   worklist
	firstFact []int32 // by word: into program.facts, plus one
	nextFact  []int32 // by fact: the next of its word, likewise
}

type blockFlow struct{ liveIn, written uint64 }

func (l *liveFinder) find(j job, p *program) *liveSets {
	blocks := len(j.graph.Blocks)
	l.sets = liveSets{mem.Zeroed(l.sets.first, blocks), append(l.sets.words[:0], liveWord{})}
	l.flow = mem.Zeroed(l.flow, blocks)
	l.pending.reset(blocks)
	l.firstFact, l.nextFact = mem.Zeroed(l.firstFact, len(p.globals)/64+1), mem.Sized(l.nextFact, len(p.facts))
	for k, f := range p.facts {
		l.nextFact[k], l.firstFact[f.global>>6] = l.firstFact[f.global>>6], int32(k+1)
	}
	for word := 0; word < len(l.firstFact) && j.budget.Running(); word++ {
		l.seed(p, word)
		l.propagate(j)
		l.collect(word)
	}
	if l.sets.first[0] != 0 {
		j.budget.Fail(errUndefined)
	}
	return &l.sets
}

func (l *liveFinder) touch(b cfg.BlockID) *blockFlow {
	flow := &l.flow[b]
	if flow.liveIn|flow.written == 0 {
		l.touched = append(l.touched, b)
	}
	return flow
}

func (l *liveFinder) seed(p *program, word int) {
	for k := l.firstFact[word]; k != 0; k = l.nextFact[k-1] {
		f := p.facts[k-1]
		if flow, bit := l.touch(f.block), uint64(1)<<(f.global&63); f.writes {
			flow.written |= bit
		} else {
			flow.liveIn |= bit
			l.pending.push(f.block)
		}
	}
}

func (l *liveFinder) propagate(j job) {
	for b, ok := l.pending.pop(j.budget); ok; b, ok = l.pending.pop(j.budget) {
		in := j.graph.In(b)
		j.budget.Spend(len(in))
		for k := range in {
			from := in[k].From
			if more := l.flow[b].liveIn &^ (l.flow[from].liveIn | l.flow[from].written); more != 0 {
				l.touch(from).liveIn |= more
				l.pending.push(from)
			}
		}
	}
}

func (l *liveFinder) collect(word int) {
	sets := &l.sets
	for _, b := range l.touched {
		if live := l.flow[b].liveIn; live != 0 {
			sets.words = append(mem.Roomy(sets.words, 1), liveWord{live, int32(word), sets.first[b]})
			sets.first[b] = wordID(len(sets.words) - 1)
		}
		l.flow[b] = blockFlow{}
	}
	l.touched = l.touched[:0]
}
