package split

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// halfUseAt is the number of open registers at which a further one avoids half as much. Higher opens more.
const halfUseAt = 3

// guessOpened estimates how many registers pay for their saves, with no sweep. A unit that a block is short of avoids
// about half a reload at its first call, less at each later call, and half a reload at its worst other peak. Each
// further register goes to a value that is used less.
func (s *Splitter) guessOpened(q *savedSearch, peaks []live.Peak) int {
	most := q.units[len(q.closed)]
	if most == 0 {
		return q.least
	}
	var shortOf [target.MaxClassRegs + 1]machine.Cost // by units: the weight of the moments that lack just so many
	calls, worst := machine.Cost(0), int32(0)
	for p := 1; p < len(peaks); p++ {
		peak := &peaks[p]
		lack, weight := min(peak.Live-int32(peak.Room), most), s.fn.CFG.Blocks[peak.Block].Weight
		if peak.Call {
			calls++
			shortOf[lack] += weight / calls
		} else {
			worst = max(worst, lack)
		}
		if p+1 == len(peaks) || peaks[p+1].Block != peak.Block {
			shortOf[worst] += weight
			calls, worst = 0, 0
		}
	}
	weight, units := machine.Cost(0), most
	for n := len(q.closed); n > q.least; n-- {
		for ; units > q.units[n-1]; units-- {
			weight += shortOf[units]
		}
		if avoided := halfUseAt * weight * s.fn.Machine.Prices.Load / machine.Cost(halfUseAt+n); avoided > q.priceOf(n) {
			return n
		}
	}
	return q.least
}
