package spill

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A Frame gives slots to webs. Nothing bounds how many are in memory at once, so slots are not coloured by a graph:
// each web has one interval, over each instruction that touches its slot and each block that it enters or leaves.
// A slot is used again by a later web of the same size.
type Frame struct {
	intervals []slotInterval
	index     []int32 // by web: into intervals, plus one
	order     []int32
	busySlots [sizeClasses][]uint64 // heaps of the end of an interval, then the offset of its slot
}

const sizeClasses = 11 // the powers of two up to target.MaxClassSize

var _ [1<<(sizeClasses-1) - target.MaxClassSize]struct{}

type slotInterval struct {
	web         live.Web
	first, last ssa.InstID
	slot        ir.Place
}

// Reset starts a frame in which none of so many webs has a slot.
func (f *Frame) Reset(webs int) { f.intervals, f.index = f.intervals[:0], mem.Zeroed(f.index, webs) }

// Touch says that the slot of w is read or written at an instruction.
func (f *Frame) Touch(w live.Web, at ssa.InstID) {
	if f.index[w] == 0 {
		f.intervals = append(f.intervals, slotInterval{web: w, first: at, last: at})
		f.index[w] = int32(len(f.intervals))
	}
	interval := &f.intervals[f.index[w]-1]
	interval.first, interval.last = min(interval.first, at), max(interval.last, at)
}

// Slot returns the place of a web that was touched.
func (f *Frame) Slot(w live.Web) ir.Place { return f.intervals[f.index[w]-1].slot }

// Lay gives each touched web a slot after the first reserved bytes, and returns the size of the frame. Without share,
// each has a slot of its own.
func (f *Frame) Lay(fn *ssa.Func, ranges *live.Ranges, reserved int, share bool) (size int) {
	if len(f.intervals) == 0 {
		return reserved
	}
	for _, home := range fn.Homes {
		if i := f.index[ranges.Webs.Of[home.Value]]; i != 0 {
			f.intervals[i-1].slot = home.Place
		}
	}
	f.order = f.order[:0]
	for i := range f.intervals {
		interval := &f.intervals[i]
		if extent := ranges.Extents[interval.web]; extent.End > 0 {
			interval.first, interval.last = min(interval.first, extent.First), max(interval.last, extent.End-1)
		}
		if ranges.Webs.Info[interval.web].Flags&ssa.InMemory != 0 || !share {
			interval.first, interval.last = 0, ssa.AtExit
		}
		if interval.slot == ir.Nowhere {
			f.order = append(f.order, int32(i))
		}
	}
	slices.SortFunc(f.order, func(a, b int32) int {
		return cmp.Or(int(f.intervals[a].first-f.intervals[b].first), int(a-b))
	})
	for i := range f.busySlots {
		f.busySlots[i] = f.busySlots[i][:0]
	}
	size = reserved
	for _, i := range f.order {
		interval := &f.intervals[i]
		f.assignSlot(interval, fn.Machine.Classes[ranges.Webs.Info[interval.web].Class].Size, &size)
	}
	return size
}

func (f *Frame) assignSlot(interval *slotInterval, size int, frameEnd *int) {
	busy := &f.busySlots[bits.TrailingZeros(uint(size))]
	if len(*busy) > 0 && ssa.InstID((*busy)[0]>>32) < interval.first {
		var vacated uint64
		vacated, *busy = mem.PopHeap(*busy)
		interval.slot = ir.StackPlace(ir.Spill, int(uint32(vacated)))
	} else {
		interval.slot = machine.ReserveSlot(frameEnd, size)
	}
	*busy = mem.PushHeap(*busy, uint64(interval.last)<<32|uint64(interval.slot.Offset()))
}
