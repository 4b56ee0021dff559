package core

import (
	"math"
	"math/bits"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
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

// A SpillKey ranks spill candidates, of which the one with the lowest key goes first.
type SpillKey uint32

// KeyOf returns the key of a node's spill cost over its degree. The bits of floats that are not negative sort as the
// floats do.
func KeyOf(spill graph.Cost, degree int32) SpillKey {
	return SpillKey(math.Float32bits(float32(float64(max(spill, 0)) / float64(max(degree, 1)))))
}

// A SpillQueue yields the node of the lowest key, and among equals the newest.
type SpillQueue struct{ heap []uint64 }

// Reset empties q.
func (q *SpillQueue) Reset() { q.heap = q.heap[:0] }

// Push adds x.
func (q *SpillQueue) Push(x ID, key SpillKey) {
	q.heap = mem.PushHeap(q.heap, uint64(key)<<32|uint64(^uint32(x)))
}

// Pop removes the first node, and returns it with the key that it was pushed with.
func (q *SpillQueue) Pop() (ID, SpillKey) {
	var first uint64
	first, q.heap = mem.PopHeap(q.heap)
	return ID(^uint32(first)), SpillKey(first >> 32)
}
