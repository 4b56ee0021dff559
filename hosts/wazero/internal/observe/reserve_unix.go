//go:build unix

package observe

import "golang.org/x/sys/unix"

// reserve returns zeros that cost nothing until they are touched, where Go's heap might clear them all.
// Like make, it panics if there is no room.
func reserve(size int) []byte {
	zeros, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		panic(err)
	}
	return zeros
}

func release(zeros []byte) {
	if err := unix.Munmap(zeros); err != nil {
		panic(err)
	}
}
