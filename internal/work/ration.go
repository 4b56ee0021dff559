package work

import (
	"math"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
)

// guessGrowth is how much higher each guess at an item's cost is than the last. Lower ranks the items more finely, and
// throws more work away.
const guessGrowth = 4

// A Rationer spends a budget on the items that give the most for their cost, when the only way to learn a cost is to do
// the work. It keeps its memory between calls.
type Rationer struct {
	queue   []rank // a heap
	guesses []int  // by item
}

// A rank holds an item in its low half, and orders items by their merit, highest first.
type rank uint64

func rankOf(item int, merit float32) rank { return rank(^math.Float32bits(merit))<<32 | rank(item) }

func (r rank) item() int { return int(uint32(r)) }

// An Attempt does the work for an item and returns what is left of the allowance. If that would be negative, it stops
// there and undoes the work.
type Attempt func(item, allowance int) (left int)

// A Ration says how much may be spent on items.
type Ration struct {
	Budget   int
	Free     int     // each item is known to cost more than this
	MinMerit float32 // above 0: an item must be worth so much for each unit of its cost
}

// Spend attempts items until one does not fit in what is left of the budget, or none is worth its cost.
//
// It guesses low at each cost, and attempts the item that is worth most for its guess. One that overruns goes back in
// line with a higher guess. Overruns may waste a second budget. After half of that, the rest go by their worth alone.
func (r *Rationer) Spend(ration Ration, worth []graph.Cost, attempt Attempt) {
	r.queue, r.guesses = mem.Emptied(r.queue, len(worth)), mem.Filled(r.guesses, len(worth), max(ration.Free, 1))
	for item := range worth {
		r.guessHigher(item, worth[item])
	}
	budget, wasted := ration.Budget, 0
	for guessing := true; len(r.queue) > 0 && wasted <= ration.Budget; {
		if guessing && wasted > ration.Budget/2 {
			r.stopGuessing(worth)
			guessing = false
		}
		var next rank
		next, r.queue = mem.PopHeap(r.queue)
		item := next.item()
		justified := int(min(float32(worth[item])/ration.MinMerit, math.MaxInt32/2))
		allowance := min(r.guesses[item], budget, justified)
		left := attempt(item, allowance)
		if left >= 0 {
			budget -= allowance - left
			continue
		}
		if allowance == budget {
			return
		}
		wasted += allowance
		if allowance < justified {
			r.guessHigher(item, worth[item])
		}
	}
}

func (r *Rationer) guessHigher(item int, worth graph.Cost) {
	r.guesses[item] = min(r.guesses[item], math.MaxInt/guessGrowth) * guessGrowth
	r.queue = mem.PushHeap(r.queue, rankOf(item, float32(worth)/float32(r.guesses[item])))
}

func (r *Rationer) stopGuessing(worth []graph.Cost) {
	waiting := r.queue
	r.queue = r.queue[:0] // it overwrites only what has been read
	for _, old := range waiting {
		item := old.item()
		r.guesses[item] = math.MaxInt
		r.queue = mem.PushHeap(r.queue, rankOf(item, float32(worth[item])))
	}
}
