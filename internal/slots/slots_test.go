package slots

import (
	"slices"
	"testing"

	"github.com/regalloc/regalloc/ir"
)

func TestLay(t *testing.T) {
	home := ir.StackPlace(ir.Incoming, 0)
	intervals := []Interval{
		{First: 5, Last: 7, Size: 8}, {First: 1, Last: 4, Size: 8}, {First: 4, Last: 9, Size: 8},
		{First: 8, Last: 9, Size: 16}, {First: 0, Last: 9, Size: 8, Slot: home},
	}
	size := new(Layer).Lay(intervals, 4)
	var got []ir.Place
	for _, interval := range intervals {
		got = append(got, interval.Slot)
	}
	at := func(offset int) ir.Place { return ir.StackPlace(ir.Spill, offset) }
	if want := []ir.Place{at(8), at(8), at(16), at(32), home}; size != 48 || !slices.Equal(got, want) {
		t.Errorf("got %v in %d bytes, want %v in 48", got, size, want)
	}
}
