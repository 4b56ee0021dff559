package main

import (
	"encoding/binary"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A label is an index into assembler.labels. The first ones are the program's functions.
type label int

// An assembler encodes the few amd64 instructions that the language needs.
type assembler struct {
	target  *target.Target
	code    []byte
	labels  []int
	patches map[int]label   // by the end of a jump or call
	areas   map[ir.Area]int // where each area of the stack starts, from rbp
}

// An encoding is an instruction with a register operand and a register or memory operand.
type encoding struct {
	prefix []byte
	opcode []byte
}

func sse(prefix, opcode byte) encoding { return encoding{[]byte{prefix}, []byte{0x0f, opcode}} }

func plain(opcode ...byte) encoding { return encoding{nil, opcode} }

var encodings = map[string]encoding{
	"load": plain(0x8b), "store": plain(0x89), "add": plain(0x03), "sub": plain(0x2b), "mul": plain(0x0f, 0xaf),
	"idiv": plain(0xf7), "lt": plain(0x3b), "gt": plain(0x3b), "eq": plain(0x3b),
	"fload": sse(0xf2, 0x10), "fstore": sse(0xf2, 0x11), "fmove": plain(0x0f, 0x28), "fgt": sse(0x66, 0x2e),
	"fadd": sse(0xf2, 0x58), "fsub": sse(0xf2, 0x5c), "fmul": sse(0xf2, 0x59), "fdiv": sse(0xf2, 0x5e),
	"frombits": sse(0x66, 0x6e), "float64": sse(0xf2, 0x2a), "int": sse(0xf2, 0x2c),
}

// jumps holds the conditional jump that follows each comparison.
var jumps = map[string]byte{"lt": 0x8c, "gt": 0x8f, "eq": 0x84, "fgt": 0x87}

const opCall, opJump, rexW = 0xe8, 0xe9, 0x48

func (a *assembler) put(code ...byte) { a.code = append(a.code, code...) }

func (a *assembler) put32(n int) { a.code = binary.LittleEndian.AppendUint32(a.code, uint32(n)) }

func (a *assembler) number(register ir.Place) byte { return byte(a.target.Encoding(register.Reg())) }

func (a *assembler) encode(name string, register, other ir.Place) {
	reg, mode, rm := a.number(register), byte(0x80), a.number(ir.RegPlace(target.RBP))
	if other.IsReg() {
		mode, rm = 0xc0, a.number(other)
	}
	a.put(encodings[name].prefix...)
	a.put(rexW | reg>>3<<2 | rm>>3)
	a.put(encodings[name].opcode...)
	a.put(mode | reg&7<<3 | rm&7)
	if other.IsStack() {
		a.put32(a.areas[other.Area()] + other.Offset())
	}
}

func (a *assembler) move(class target.Class, to, from ir.Place) {
	switch float := class == target.F64; {
	case float && to.IsStack():
		a.encode("fstore", from, to)
	case float && from.IsStack():
		a.encode("fload", to, from)
	case float:
		a.encode("fmove", to, from)
	case to.IsStack():
		a.encode("store", from, to)
	default:
		a.encode("load", to, from)
	}
}

// constant does not use xor for zero: no edit may change the flags.
func (a *assembler) constant(to ir.Place, bits int64) {
	a.put(rexW|a.number(to)>>3, 0xb8|a.number(to)&7)
	a.code = binary.LittleEndian.AppendUint64(a.code, uint64(bits))
}

func (a *assembler) divide(by ir.Place) {
	a.put(rexW, 0x99)                             // cqo
	a.encode("idiv", ir.RegPlace(target.RDI), by) // rdi's number, 7, completes the opcode
}

func (a *assembler) prologue(frame int) {
	a.put(0x55, rexW, 0x89, 0xe5, rexW, 0x81, 0xec) // push rbp; mov rbp, rsp; sub rsp, frame
	a.put32(frame)
}

func (a *assembler) epilogue() { a.put(0xc9, 0xc3) } // leave; ret

func (a *assembler) newLabel() label {
	a.labels = append(a.labels, 0)
	return label(len(a.labels) - 1)
}

func (a *assembler) bind(l label) { a.labels[l] = len(a.code) }

// transfer emits a jump or a call.
func (a *assembler) transfer(to label, opcode ...byte) {
	a.put(opcode...)
	a.put32(0)
	a.patches[len(a.code)] = to
}

func (a *assembler) link() []byte {
	for end, to := range a.patches {
		binary.LittleEndian.PutUint32(a.code[end-4:], uint32(a.labels[to]-end))
	}
	return a.code
}
