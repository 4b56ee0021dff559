package check

import "github.com/regalloc/regalloc/internal/mem"

// A table is rows of items in flat memory. Items are added in any order, then grouped, and keep their order in a row.
type table[T any] struct {
	added  []rowItem[T]
	starts []int32
	items  []T
}

type rowItem[T any] struct {
	row  int32
	item T
}

func (t *table[T]) reset(rows int) { t.added, t.starts = t.added[:0], mem.Zeroed(t.starts, rows+2) }

func (t *table[T]) add(row int32, item T) {
	t.added = append(t.added, rowItem[T]{row, item})
	t.starts[row+2]++
}

// group is a counting sort.
func (t *table[T]) group() {
	for k := 1; k < len(t.starts); k++ {
		t.starts[k] += t.starts[k-1]
	}
	t.items = mem.Sized(t.items, len(t.added))
	for _, x := range t.added {
		t.items[t.starts[x.row+1]] = x.item
		t.starts[x.row+1]++
	}
}

func (t *table[T]) row(row int32) []T { return t.items[t.starts[row]:t.starts[row+1]] }
