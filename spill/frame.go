package spill

import (
	"cmp"
	"math/bits"
	"slices"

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
	Size    int // in bytes
	p       *ssa.Program
	tenants []tenant
	index   []int32 // by value: into tenants, plus one
	order   []int32
	busy    [sizeClasses][]uint64 // heaps of the end of a tenancy, then its offset
}

const sizeClasses = 11 // the powers of two up to target.MaxClassSize

var _ [1<<(sizeClasses-1) - target.MaxClassSize]struct{}

type tenant struct {
	value      ssa.Value
	first, end ssa.InstID
	slot       ir.Place
}

// Reset starts a frame for p, with no webs in it.
func (f *Frame) Reset(p *ssa.Program) {
	f.p, f.tenants, f.index, f.Size = p, f.tenants[:0], mem.Zeroed(f.index, len(p.Values)), p.PinArea
}

// Touch says that the slot of v is read or written at an instruction.
func (f *Frame) Touch(v ssa.Value, at ssa.InstID) {
	if f.index[v] == 0 {
		f.tenants = append(f.tenants, tenant{value: v, first: at, end: at})
		f.index[v] = int32(len(f.tenants))
	}
	t := &f.tenants[f.index[v]-1]
	t.first, t.end = min(t.first, at), max(t.end, at)
}

// Slot returns the place of a web that was touched.
func (f *Frame) Slot(v ssa.Value) ir.Place { return f.tenants[f.index[v]-1].slot }

// Lay gives each touched web a slot. Without share, each has one of its own.
func (f *Frame) Lay(extents []live.Extent, share bool) {
	if len(f.tenants) == 0 {
		return
	}
	f.order = f.order[:0]
	for i := range f.tenants {
		t := &f.tenants[i]
		if extent := extents[t.value]; extent.End > 0 {
			t.first, t.end = min(t.first, extent.First), max(t.end, extent.End-1)
		}
		switch flags := f.p.Values[t.value].Flags; {
		case flags&ssa.Homed != 0:
			t.slot = f.p.SourceDef(t.value).FixedPlace()
			continue
		case flags&ssa.InMemory != 0 || !share:
			t.first, t.end = 0, ssa.AtExit
		}
		f.order = append(f.order, int32(i))
	}
	slices.SortFunc(f.order, func(a, b int32) int { return cmp.Or(int(f.tenants[a].first-f.tenants[b].first), int(a-b)) })
	for i := range f.busy {
		f.busy[i] = f.busy[i][:0]
	}
	for _, i := range f.order {
		f.house(&f.tenants[i])
	}
}

func (f *Frame) house(t *tenant) {
	size := f.p.Classes[f.p.Values[t.value].Class].Size
	busy, offset := &f.busy[bits.TrailingZeros(uint(size))], 0
	if len(*busy) > 0 && ssa.InstID((*busy)[0]>>32) < t.first {
		var vacated uint64
		vacated, *busy = mem.PopHeap(*busy)
		offset = int(uint32(vacated))
	} else {
		offset = Reserve(&f.Size, size)
	}
	t.slot, *busy = ir.StackPlace(ir.Spill, offset), mem.PushHeap(*busy, uint64(t.end)<<32|uint64(offset))
}

// Reserve adds an aligned slot to a frame of *end bytes, and returns its offset. At ir.MaxFrame it stops growing, and
// the allocation must be refused.
func Reserve(end *int, size int) (offset int) {
	if offset = (*end + size - 1) &^ (size - 1); offset+size >= ir.MaxFrame {
		*end = ir.MaxFrame
		return 0
	}
	*end = offset + size
	return offset
}
