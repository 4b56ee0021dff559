package split

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// guessOpened estimates how many registers pay for their saves, with no sweep. A lane that a block is short of avoids
// about half a reload at its first call, less at each later call, and half a reload at its worst other peak. Each
// further register goes to a value that is used less.
func (s *Splitter) guessOpened(q *savedSearch, peaks []live.Peak, save machine.Cost) int {
	most := q.lanes[len(q.closed)]
	if most == 0 {
		return q.least
	}
	var shortOf [target.MaxClassRegs + 1]machine.Cost // by lanes: the weight of the moments that lack just so many
	calls, worst := machine.Cost(0), int32(0)
	for p := 1; p < len(peaks); p++ {
		peak := &peaks[p]
		lack, weight := min(peak.Live-int32(peak.Room), most), s.Blocks[peak.Block].Weight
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
	weight, lanes := machine.Cost(0), most
	for n := len(q.closed); n > q.least; n-- {
		for ; lanes > q.lanes[n-1]; lanes-- {
			weight += shortOf[lanes]
		}
		if avoided := 3 * weight * s.Prices.Load / machine.Cost(3+n); avoided > save {
			return n
		}
	}
	return q.least
}
