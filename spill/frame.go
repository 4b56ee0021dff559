package spill

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/slots"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// A Frame gives slots to webs. Each web has one interval, over each instruction that touches its slot and each block
// that it enters or leaves.
type Frame struct {
	intervals []slots.Interval
	webs      []live.Web // by interval
	index     []int32    // by web: into intervals, plus one
	layer     slots.Layer
}

// Reset starts a frame in which none of so many webs has a slot.
func (f *Frame) Reset(webs int) {
	f.intervals, f.webs = f.intervals[:0], f.webs[:0]
	f.index = mem.Zeroed(f.index, webs)
}

// Touch says that the slot of w is read or written at an instruction.
func (f *Frame) Touch(w live.Web, at ssa.InstID) {
	if f.index[w] == 0 {
		f.intervals, f.webs = append(f.intervals, slots.Interval{First: int32(at), Last: int32(at)}), append(f.webs, w)
		f.index[w] = int32(len(f.intervals))
	}
	cover(&f.intervals[f.index[w]-1], at, at)
}

func cover(interval *slots.Interval, first, last ssa.InstID) {
	interval.First, interval.Last = min(interval.First, int32(first)), max(interval.Last, int32(last))
}

// Slot returns the place of a web that was touched.
func (f *Frame) Slot(w live.Web) ir.Place { return f.intervals[f.index[w]-1].Slot }

// Lay gives each touched web a slot after the first reserved bytes, and returns the size of the frame. Without share,
// each has a slot of its own.
func (f *Frame) Lay(fn *ssa.Func, ranges *live.Ranges, reserved int, share bool) (size int) {
	if len(f.intervals) == 0 {
		return reserved
	}
	for _, home := range fn.Homes {
		if i := f.index[ranges.Webs.Of[home.Value]]; i != 0 {
			f.intervals[i-1].Slot = home.Place
		}
	}
	for i, w := range f.webs {
		interval, web := &f.intervals[i], &ranges.Webs.Info[w]
		interval.Size = int32(fn.Machine.Classes[web.Class].Size)
		if extent := ranges.Extents[w]; extent.End > 0 {
			cover(interval, extent.First, extent.End-1)
		}
		if web.Flags&ssa.InMemory != 0 || !share {
			cover(interval, 0, ssa.AtExit)
		}
	}
	return f.layer.Lay(f.intervals, reserved)
}
