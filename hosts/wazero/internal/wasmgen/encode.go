package wasmgen

import (
	"encoding/binary"
	"slices"
)

// The binary format, as in chapter 5 of the WebAssembly specification.

type valueType byte

const (
	i32 valueType = 0x7f - iota
	i64
	f32
	f64
	v128
)

var (
	allTypes    = []valueType{i32, i64, f32, f64, v128}
	scalarTypes = allTypes[:4]
)

// An opcode may have a prefix, which is then in its upper byte.
type opcode uint16

const (
	misc   opcode = 0xfc00
	simd   opcode = 0xfd00
	atomic opcode = 0xfe00
)

const (
	opUnreachable        opcode = 0x00
	opBlock              opcode = 0x02
	opLoop               opcode = 0x03
	opIf                 opcode = 0x04
	opElse               opcode = 0x05
	opThrow              opcode = 0x08
	opEnd                opcode = 0x0b
	opBr                 opcode = 0x0c
	opBrIf               opcode = 0x0d
	opBrTable            opcode = 0x0e
	opReturn             opcode = 0x0f
	opCall               opcode = 0x10
	opCallIndirect       opcode = 0x11
	opReturnCall         opcode = 0x12
	opReturnCallIndirect opcode = 0x13
	opDrop               opcode = 0x1a
	opSelect             opcode = 0x1b
	opTryTable           opcode = 0x1f
	opLocalGet           opcode = 0x20
	opLocalSet           opcode = 0x21
	opLocalTee           opcode = 0x22
	opGlobalGet          opcode = 0x23
	opGlobalSet          opcode = 0x24
	opI32Load16S         opcode = 0x2e
	opMemoryGrow         opcode = 0x40
	opI32Const           opcode = 0x41
	opI64Const           opcode = 0x42
	opF32Const           opcode = 0x43
	opF64Const           opcode = 0x44
	opI32Eqz             opcode = 0x45
	opI32GtS             opcode = 0x4a
	opF32Eq              opcode = 0x5b
	opF64Eq              opcode = 0x61
	opI32Add             opcode = 0x6a
	opI32And             opcode = 0x71
	opI32Or              opcode = 0x72
	opI64Or              opcode = 0x84
	opF32ConvertI32U     opcode = 0xb3
	opF64ConvertI32U     opcode = 0xb8
	opMemoryCopy                = misc | 10
	opMemoryFill                = misc | 11
	opV128Const                 = simd | 12
	opShuffle                   = simd | 13
	opF32x4Eq                   = simd | 65
	opF64x2Eq                   = simd | 71
	opV128And                   = simd | 78
	opFence                     = atomic | 3
)

type sectionID byte

const (
	typeSection     sectionID = 1
	importSection   sectionID = 2
	functionSection sectionID = 3
	tableSection    sectionID = 4
	memorySection   sectionID = 5
	globalSection   sectionID = 6
	exportSection   sectionID = 7
	elementSection  sectionID = 9
	codeSection     sectionID = 10
	dataSection     sectionID = 11
	tagSection      sectionID = 13
)

const (
	preamble = "\x00asm\x01\x00\x00\x00"

	noResults    = 0x40 // as the type of a block
	functionType = 0x60
	funcref      = 0x70
	aFunction    = 0 // as the kind of an import or export
	mutable      = 1
	onlyMinimum  = 0 // as the flags of limits
	withMaximum  = 1
	shared       = 2
	catchOne     = 0 // as the kind of a catch clause
	catchAll     = 2
)

// code is a part of a module in the making.
type code []byte

func (c *code) bytes(b ...byte) { *c = append(*c, b...) }

func (c *code) unsigned(numbers ...int) {
	for _, n := range numbers {
		*c = binary.AppendUvarint(*c, uint64(n))
	}
}

func (c *code) signed(n int64) {
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		c.bytes(byte(n) | 0x80)
	}
	c.bytes(byte(n) & 0x7f)
}

func (c *code) op(op opcode, immediates ...int) {
	if prefix := byte(op >> 8); prefix != 0 {
		c.bytes(prefix)
		c.unsigned(int(op & 0xff))
	} else {
		c.bytes(byte(op))
	}
	c.unsigned(immediates...)
}

func (c *code) i32(n int) { c.constant(i32, uint64(n), 0) }

// constant emits the constant with those bits. Only a vector has high ones.
func (c *code) constant(t valueType, low, high uint64) {
	switch t {
	case i32:
		c.op(opI32Const)
		c.signed(int64(int32(low)))
	case i64:
		c.op(opI64Const)
		c.signed(int64(low))
	case f32:
		c.op(opF32Const)
		*c = binary.LittleEndian.AppendUint32(*c, uint32(low))
	case f64:
		c.op(opF64Const)
		*c = binary.LittleEndian.AppendUint64(*c, low)
	case v128:
		c.op(opV128Const)
		*c = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(*c, low), high)
	}
}

func (c *code) sized(content []byte) {
	c.unsigned(len(content))
	c.bytes(content...)
}

func (c *code) types(list []valueType) {
	c.unsigned(len(list))
	for _, t := range list {
		c.bytes(byte(t))
	}
}

func (c *code) section(id sectionID, entries int, entry func(c *code, index int)) {
	var content code
	content.unsigned(entries)
	for index := range entries {
		entry(&content, index)
	}
	c.bytes(byte(id))
	c.sized(content)
}

type signature struct{ params, results []valueType }

func (s signature) equal(other signature) bool {
	return slices.Equal(s.params, other.params) && slices.Equal(s.results, other.results)
}
