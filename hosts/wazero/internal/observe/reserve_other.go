//go:build !unix

package observe

func reserve(size int) []byte { return make([]byte, size) }

func release([]byte) {}
