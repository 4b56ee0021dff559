package observe

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/tetratelabs/wazero/experimental"
)

const page = 1 << 16

// An address with a dirty top half leads just below the memory. A guard page lies there, so that such an access gives
// a wrong outcome and harms nothing.
var guard = bytes.Repeat([]byte{0xa5}, page)

type guardedMemory struct {
	whole   []byte // the guard, and room for the largest size
	content []byte
}

func (m *guardedMemory) Allocate(_, most uint64) experimental.LinearMemory {
	m.whole = reserve(page + int(most))
	copy(m.whole, guard)
	return m
}

func (m *guardedMemory) Reallocate(size uint64) []byte {
	m.content = m.whole[page:][:size]
	return m.content
}

func (m *guardedMemory) Free() { release(m.whole) }

// describe digests only the first and the last page, since there may be 4 GiB between them.
func (m *guardedMemory) describe() string {
	if m.whole != nil && !bytes.HasPrefix(m.whole, guard) {
		return "written out of bounds"
	}
	end := min(page, len(m.content))
	return fmt.Sprintf("%x", crc32.ChecksumIEEE(slices.Concat(m.content[:end], m.content[len(m.content)-end:])))
}
