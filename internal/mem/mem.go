// Package mem holds the small tools of flat, reused memory: slices resized in place, a heap, and logic with no branch.
//
//	marks = mem.Zeroed(marks, f.NumBlocks())
package mem

// Sized returns a slice of n elements that reuses s where it can. The elements hold anything.
func Sized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, cap(s)+cap(s)/2))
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
	const few = 16 // the rest are copied, many at a time
	for i := range min(n, few) {
		s[i] = x
	}
	for done := few; done < n; done *= 2 {
		copy(s[done:], s[:done])
	}
	return s
}

// Emptied returns a slice of no elements with room for n. Append alone grows a large slice in small steps, which
// copies it many times over.
func Emptied[T any](s []T, n int) []T { return Sized(s, n)[:0] }

// Roomy returns s with room for n more elements, and doubles it if it must grow.
func Roomy[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(len(s)+n, 2*cap(s))), s...)
}

// Extend adds n elements, which hold anything, and returns them.
func Extend[T any](s *[]T, n int) []T {
	old := len(*s)
	if old+n > cap(*s) {
		*s = Roomy(*s, n)
	}
	*s = (*s)[:old+n]
	return (*s)[old:][:n]
}

// Push appends a zero element and returns it, to be filled in. To append a literal of small fields, the compiler writes
// them one by one and reads them back as a whole, which stalls the processor.
func Push[T any](s *[]T) *T {
	n := len(*s)
	if n == cap(*s) {
		*s = append(*s, *new(T))
	}
	*s = (*s)[:n+1]
	var zero T
	(*s)[n] = zero
	return &(*s)[n]
}

// Pop removes and returns the last element of a slice that is not empty.
func Pop[T any](s *[]T) T {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}
