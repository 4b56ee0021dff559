// Package mem resizes slices in place, so that a warm allocator needs no new memory.
//
//	marks = mem.Zeroed(marks, f.NumBlocks())
package mem

// Sized returns a slice of n elements that reuses s where it can. The elements hold anything.
func Sized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, n+n/8)
}

// Zeroed is Sized with every element zero.
func Zeroed[T any](s []T, n int) []T {
	s = Sized(s, n)
	clear(s)
	return s
}

// Filled is Sized with every element set to x.
func Filled[T any](s []T, n int, x T) []T {
	s = Sized(s, n)
	for i := range s {
		s[i] = x
	}
	return s
}
