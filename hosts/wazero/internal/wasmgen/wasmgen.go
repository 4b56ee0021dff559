// Package wasmgen makes random wasm modules that every right engine runs alike.
//
//	wasm := wasmgen.Module(seed)
//
// A module always ends, since its loops and calls burn fuel, and it never shows the bits of a NaN that it computed.
// Its exported functions take and return scalars, and leave their locals in memory. Its imports, from the module
// "host", may return anything. It touches no more than the first and the last page of its memory.
package wasmgen

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// The layout of the first page.
const (
	scratchBytes = 512  // from 0: what random loads and stores reach, before their offsets
	addressTable = 1024 // addresses of 16 bits, which nothing writes
	addresses    = 16
	dumpStart    = 2048 // where the functions leave their locals
)

const (
	imports    = 3
	fuelGlobal = 0
	allPages   = 1 << 16
)

// A module is the declarations that function bodies refer to.
type module struct {
	*rand.Rand
	types     []signature
	functions []signature // the imports, then the inner functions, then the exports
	exports   int
	globals   []valueType
	tags      []signature
	isHuge    bool // its memory has 4 GiB, so a negative i32 is an address
	dumpEnd   int
}

// Module returns the module of that seed, in the binary format.
func Module(seed uint64) []byte {
	m := &module{Rand: rand.New(rand.NewPCG(seed, 0)), dumpEnd: dumpStart}
	m.declare()
	var bodies []code
	for index := imports; index < len(m.functions); index++ {
		bodies = append(bodies, m.body(index))
	}
	return m.encode(bodies)
}

func (m *module) declare() {
	m.isHuge, m.exports = m.oneIn(2), 3
	m.globals = append([]valueType{fuelGlobal: i32}, allTypes...)
	for range 2 {
		m.tags = append(m.tags, signature{params: m.someOf(scalarTypes, 3)})
	}
	for range imports {
		m.functions = append(m.functions, m.signatureOf(scalarTypes))
	}
	for k := range 2 + m.IntN(4) {
		s := m.signatureOf(allTypes)
		if k > 0 && m.oneIn(2) { // a tail call needs a callee with the same results
			s.results = m.functions[len(m.functions)-1].results
		}
		m.functions = append(m.functions, s)
	}
	for range m.exports {
		m.functions = append(m.functions, m.signatureOf(scalarTypes))
	}
}

// signatureOf now and then has more arguments or results than there are registers for.
func (m *module) signatureOf(types []valueType) signature {
	return signature{m.someOf(types, pick(m, 4, 4, 12, 24)), m.someOf(types, pick(m, 1, 3, 3, 20))}
}

func (m *module) someOf(types []valueType, most int) []valueType {
	list := make([]valueType, m.IntN(most+1))
	for k := range list {
		list[k] = pick(m, types...)
	}
	return list
}

func (m *module) firstExport() int { return len(m.functions) - m.exports }

func (m *module) typeIndex(s signature) int {
	if !slices.ContainsFunc(m.types, s.equal) {
		m.types = append(m.types, s)
	}
	return slices.IndexFunc(m.types, s.equal)
}

func (m *module) oneIn(n int) bool { return m.IntN(n) == 0 }

func pick[T any](m *module, list ...T) T { return list[m.IntN(len(list))] }

// bits returns a value of type t, or half of a vector, and favours those at which instructions change their ways.
func (m *module) bits(t valueType) uint64 {
	number := pick(m, 0, math.Copysign(0, -1), 1, -1.5, math.Inf(1), math.NaN(), 1<<31, 1<<63, 1000*m.NormFloat64())
	switch {
	case m.oneIn(3):
		return m.Uint64()
	case t == f32:
		return uint64(math.Float32bits(float32(number)))
	case t == f64:
		return math.Float64bits(number)
	}
	return pick(m, 0, 1, math.MaxUint64, 1<<m.IntN(64), 1<<m.IntN(64)-1, m.Uint64N(64), -m.Uint64N(64))
}

// safeAddress returns an address that is aligned and has room for any access.
func (m *module) safeAddress() int {
	address := m.IntN(scratchBytes) &^ 15
	if m.isHuge && !m.oneIn(3) {
		return address - 2*scratchBytes
	}
	return address
}

func (m *module) data() []byte {
	var data []byte
	for len(data) < addressTable {
		data = binary.LittleEndian.AppendUint64(data, m.bits(pick(m, allTypes...)))
	}
	for range addresses {
		data = binary.LittleEndian.AppendUint16(data, uint16(m.safeAddress()))
	}
	return data
}

func (m *module) encode(bodies []code) []byte {
	var rest code // the types come first, and are known last
	rest.section(importSection, imports, func(c *code, k int) {
		c.sized([]byte("host"))
		c.sized([]byte("h" + strconv.Itoa(k)))
		c.unsigned(aFunction, m.typeIndex(m.functions[k]))
	})
	rest.section(functionSection, len(bodies), func(c *code, k int) { c.unsigned(m.typeIndex(m.functions[imports+k])) })
	rest.section(tableSection, 1, func(c *code, _ int) { c.unsigned(funcref, onlyMinimum, m.firstExport()) })
	rest.section(memorySection, 1, func(c *code, _ int) {
		if m.isHuge { // wazero takes the length of such a memory for 0 unless it is shared
			c.unsigned(withMaximum|shared, allPages, allPages)
		} else {
			c.unsigned(withMaximum, 1, 4)
		}
	})
	rest.section(tagSection, len(m.tags), func(c *code, k int) { c.unsigned(0, m.typeIndex(m.tags[k])) })
	rest.section(globalSection, len(m.globals), func(c *code, k int) {
		c.bytes(byte(m.globals[k]), mutable)
		c.constant(m.globals[k], m.bits(m.globals[k]), m.bits(i64))
		c.op(opEnd)
	})
	rest.section(exportSection, m.exports, func(c *code, k int) {
		c.sized([]byte("f" + strconv.Itoa(k)))
		c.unsigned(aFunction, m.firstExport()+k)
	})
	rest.section(elementSection, 1, func(c *code, _ int) { // each function is at its own index
		c.activeAtZero()
		c.unsigned(m.firstExport())
		for index := range m.firstExport() {
			c.unsigned(index)
		}
	})
	rest.section(codeSection, len(bodies), func(c *code, k int) { c.sized(bodies[k]) })
	rest.section(dataSection, 1, func(c *code, _ int) {
		c.activeAtZero()
		c.sized(m.data())
	})

	whole := code(preamble)
	whole.section(typeSection, len(m.types), func(c *code, k int) {
		c.bytes(functionType)
		c.types(m.types[k].params)
		c.types(m.types[k].results)
	})
	return append(whole, rest...)
}

// activeAtZero starts a segment that is copied to the start of the table or the memory.
func (c *code) activeAtZero() {
	c.unsigned(0)
	c.i32(0)
	c.op(opEnd)
}
