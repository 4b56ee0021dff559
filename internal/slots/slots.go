// Package slots lays out a frame from the intervals over which its slots are in use. Nothing bounds how many values
// are in memory at once, so there is no graph: a slot is used again by a later interval of the same size.
//
//	8 bytes over 1-4, 8 over 3-9, 8 over 5-7      at [0], [8] and [0], in a frame of 16
package slots

import (
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// An Interval asks for a slot from position First to Last, both included and neither negative.
type Interval struct {
	First, Last int32
	Size        int32
	Slot        ir.Place // ir.Nowhere until it is laid
}

// A Layer keeps the memory for laying frames.
type Layer struct {
	order []uint64              // the start of an interval, then its index
	busy  [sizeClasses][]uint64 // heaps of the end of an interval, then the offset of its slot
}

const sizeClasses = 11 // the powers of two up to target.MaxClassSize

var _ [1<<(sizeClasses-1) - target.MaxClassSize]struct{}

// Lay gives each interval that has no slot one after the first reserved bytes, and returns the size of the frame.
func (l *Layer) Lay(intervals []Interval, reserved int) (size int) {
	l.order = l.order[:0]
	for i, interval := range intervals {
		if interval.Slot == ir.Nowhere {
			l.order = append(l.order, uint64(interval.First)<<32|uint64(i))
		}
	}
	slices.Sort(l.order)
	for i := range l.busy {
		l.busy[i] = l.busy[i][:0]
	}
	size = reserved
	for _, key := range l.order {
		l.assign(&intervals[uint32(key)], &size)
	}
	return size
}

func (l *Layer) assign(interval *Interval, frameEnd *int) {
	busy := &l.busy[bits.TrailingZeros32(uint32(interval.Size))]
	if len(*busy) > 0 && int32((*busy)[0]>>32) < interval.First {
		var vacated uint64
		vacated, *busy = mem.PopHeap(*busy)
		interval.Slot = ir.StackPlace(ir.Spill, int(uint32(vacated)))
	} else {
		interval.Slot = machine.ReserveSlot(frameEnd, int(interval.Size))
	}
	*busy = mem.PushHeap(*busy, uint64(interval.Last)<<32|uint64(interval.Slot.Offset()))
}
