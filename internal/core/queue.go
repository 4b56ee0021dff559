package core

import (
	"math/bits"

	"github.com/regalloc/regalloc/graph"
)

// rankOf returns the binary magnitude of a weight that is not negative.
func rankOf(weight graph.Cost) int { return bits.Len64(uint64(weight)) & 63 }

// Buckets is a queue of items by weight, in which weights within a factor of two count as equal and the last to come
// is the first to go. Each step takes constant time.
type Buckets[T any] struct {
	filled  uint64
	first   [64]int32
	entries []entry[T]
}

type entry[T any] struct {
	item T
	next int32
}

// Reset empties b.
func (b *Buckets[T]) Reset() { b.filled, b.entries = 0, b.entries[:0] }

// Empty reports whether b has no item.
func (b *Buckets[T]) Empty() bool { return b.filled == 0 }

// Push adds an item of a weight that is not negative.
func (b *Buckets[T]) Push(item T, weight graph.Cost) {
	i, next := rankOf(weight), int32(None)
	if b.filled>>i&1 != 0 {
		next = b.first[i]
	}
	b.filled |= 1 << i
	b.first[i] = int32(len(b.entries))
	b.entries = append(b.entries, entry[T]{item, next})
}

// PopLightest removes and returns an item of the least weight.
func (b *Buckets[T]) PopLightest() T { return b.pop(bits.TrailingZeros64(b.filled) & 63) }

// PopHeaviest removes and returns an item of the greatest weight.
func (b *Buckets[T]) PopHeaviest() T { return b.pop((bits.Len64(b.filled) - 1) & 63) }

func (b *Buckets[T]) pop(i int) T {
	e := b.entries[b.first[i]]
	b.first[i] = e.next
	if e.next == None {
		b.filled &^= 1 << i
	}
	return e.item
}

// A Heap yields the node of the lowest key, and among equals the newest. Unlike container/heap, it boxes nothing.
type Heap struct{ entries []keyed }

type keyed struct {
	key float64
	x   ID
}

func (a keyed) before(b keyed) bool { return a.key < b.key || a.key == b.key && a.x > b.x }

// Reset empties h.
func (h *Heap) Reset() { h.entries = h.entries[:0] }

// Empty reports whether h has no node.
func (h *Heap) Empty() bool { return len(h.entries) == 0 }

// Push adds x.
func (h *Heap) Push(x ID, key float64) {
	e, i := keyed{key, x}, len(h.entries)
	h.entries = append(h.entries, e)
	for ; i > 0 && e.before(h.entries[(i-1)/2]); i = (i - 1) / 2 {
		h.entries[i] = h.entries[(i-1)/2]
	}
	h.entries[i] = e
}

// Pop removes the first node, and returns it with the key that it was pushed with.
func (h *Heap) Pop() (ID, float64) {
	n := len(h.entries) - 1
	top := h.entries[0]
	e := h.entries[n]
	i := 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && h.entries[child+1].before(h.entries[child]) {
			child++
		}
		if !h.entries[child].before(e) {
			break
		}
		h.entries[i] = h.entries[child]
	}
	h.entries[i] = e
	h.entries = h.entries[:n]
	return top.x, top.key
}
