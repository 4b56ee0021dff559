package explain

import (
	"encoding/json"
	"slices"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A chart is what page.js draws beside a passage. Each register has a lane, so its width does not grow with the
// function, and a value that is in two registers is in two lanes.
type chart struct {
	Bars     [][]bar  `json:"bars"`     // by level
	Waiting  [][]int  `json:"waiting"`  // by level and row: how many values are only on the stack after it
	Clobbers [][2]int `json:"clobbers"` // a row and a lane
}

// A bar is a value, its lane, the row that puts it there, and the row that reads it last. The first is -1 if it is
// there from above, and the last is the number of rows if it goes on below.
type bar [4]int

const (
	barValue = iota
	barLane
	barFrom
	barTo
)

// stackLane stands for any slot.
const stackLane = -1

// JSON returns the chart for the script.
func (c chart) JSON() (string, error) {
	data, err := json.Marshal(c)
	return string(data), err
}

// findLanes returns the registers that any level uses.
func (s *section) findLanes() []target.Reg {
	var used target.RegSet
	note := func(place ir.Place) {
		if place.IsReg() {
			used.Add(place.Reg())
		}
	}
	for _, l := range s.levels {
		for _, place := range l.Places {
			note(place)
		}
		for _, e := range l.Edits {
			note(e.From)
			note(e.To)
		}
	}
	for r := range used.All() {
		s.Lanes = append(s.Lanes, s.Target.RegName(r))
	}
	return slices.Collect(used.All())
}

func (s *section) chartOf(byLevel [][]point, lanes []target.Reg) chart {
	c := chart{Clobbers: [][2]int{}}
	for _, rows := range byLevel {
		bars, waiting := s.barsOf(rows, lanes)
		c.Bars, c.Waiting = append(c.Bars, bars), append(c.Waiting, waiting)
	}
	for row, p := range byLevel[0] {
		if p.phase != atInst {
			continue
		}
		destroyed := s.Target.OverlapsAny(s.f.Clobbers(p.inst))
		for lane, r := range lanes {
			if destroyed.Has(r) {
				c.Clobbers = append(c.Clobbers, [2]int{row, lane})
			}
		}
	}
	return c
}

func (s *section) barsOf(rows []point, lanes []target.Reg) (bars []bar, waiting []int) {
	bars = []bar{}
	latest := map[check.Location]int{} // into bars
	extend := func(row int, live liveSet) {
		for _, at := range live {
			if k, ok := latest[at]; ok && bars[k][barTo] >= row {
				bars[k][barTo] = row + 1
			} else if at.Place != ir.Nowhere {
				latest[at] = len(bars)
				bars = append(bars, bar{barValue: int(at.Value), barLane: laneOf(at.Place, lanes), barFrom: row, barTo: row + 1})
				s.ValueNames[at.Value] = s.f.ValueName(at.Value)
			}
		}
	}
	live := rows[0].before
	extend(-1, live)
	for row, p := range rows {
		if p.phase != onEdge { // edges are alternatives, so their rows all show what leaves the block
			live = p.after
		}
		extend(row, live)
		waiting = append(waiting, len(live.waiting()))
	}
	return bars, waiting
}

func laneOf(place ir.Place, lanes []target.Reg) int {
	if place.IsStack() {
		return stackLane
	}
	return slices.Index(lanes, place.Reg())
}
