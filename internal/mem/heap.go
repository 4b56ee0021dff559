package mem

import "cmp"

// PushHeap adds x to a binary heap. Package container/heap would allocate for each element.
func PushHeap[T cmp.Ordered](heap []T, x T) []T {
	heap = append(heap, x)
	i := len(heap) - 1
	for ; i > 0 && x < heap[(i-1)/2]; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = x
	return heap
}

// PopHeap removes the least element of a heap that is not empty.
func PopHeap[T cmp.Ordered](heap []T) (least T, rest []T) {
	n := len(heap) - 1
	least, x, i := heap[0], heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && heap[child+1] < heap[child] {
			child++
		}
		if x <= heap[child] {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = x
	return least, heap[:n]
}
