// Package amd64 encodes the few instructions of the examples, with the allocator's places as operands, and runs them:
//
//	a := amd64.New(t)
//	a.Encode("add", step.Defs[0], step.Uses[1])
//	code, err := amd64.Load(a.Link())
package amd64

import (
	"encoding/binary"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Label is a place in the code. They count from 0.
type Label int

// An Assembler collects the code of some functions.
type Assembler struct {
	Target *target.Target
	Areas  map[ir.Area]int // where each area of the stack starts, from rbp

	code    []byte
	labels  []int
	patches map[int]Label // by the end of the instruction that refers to it
}

// New returns an empty assembler.
func New(t *target.Target) *Assembler { return &Assembler{Target: t, patches: map[int]Label{}} }

// An encoding is an instruction with a register operand and a register or memory operand.
type encoding struct {
	prefix []byte
	opcode []byte
}

func sse(prefix, opcode byte) encoding { return encoding{[]byte{prefix}, []byte{0x0f, opcode}} }

func plain(opcode ...byte) encoding { return encoding{nil, opcode} }

var encodings = map[string]encoding{
	"load": plain(0x8b), "store": plain(0x89), "add": plain(0x03), "sub": plain(0x2b), "mul": plain(0x0f, 0xaf),
	"lea": plain(0x8d), "idiv": plain(0xf7), "ijmp": plain(0xff),
	"lt": plain(0x3b), "gt": plain(0x3b), "eq": plain(0x3b),
	"fload": sse(0xf2, 0x10), "fstore": sse(0xf2, 0x11), "fmove": plain(0x0f, 0x28), "fgt": sse(0x66, 0x2e),
	"fadd": sse(0xf2, 0x58), "fsub": sse(0xf2, 0x5c), "fmul": sse(0xf2, 0x59), "fdiv": sse(0xf2, 0x5e),
	"frombits": sse(0x66, 0x6e), "float64": sse(0xf2, 0x2a), "int": sse(0xf2, 0x2c),
}

// jumps holds the conditional jump that follows each comparison.
var jumps = map[string]byte{"lt": 0x8c, "gt": 0x8f, "eq": 0x84, "fgt": 0x87}

// Knows reports whether [Assembler.Encode] has an instruction of that name.
func Knows(name string) bool { return encodings[name].opcode != nil }

// IsComparison reports whether [Assembler.JumpIf] has a comparison of that name.
func IsComparison(name string) bool { return jumps[name] != 0 }

const rexW = 0x48

func (a *Assembler) put(code ...byte) { a.code = append(a.code, code...) }

func (a *Assembler) put32(n int) { a.code = binary.LittleEndian.AppendUint32(a.code, uint32(n)) }

func (a *Assembler) number(register ir.Place) byte { return byte(a.Target.Encoding(register.Reg())) }

// Encode emits an instruction on a register and on another register or a slot.
func (a *Assembler) Encode(name string, register, other ir.Place) {
	if other.IsStack() {
		a.EncodeAt(name, register, ir.RegPlace(target.RBP), a.Areas[other.Area()]+other.Offset())
	} else {
		a.begin(name, 0xc0, a.number(register), a.number(other))
	}
}

// EncodeAt emits an instruction on a register and on the memory at an offset from another.
func (a *Assembler) EncodeAt(name string, register, base ir.Place, offset int) {
	a.begin(name, 0x80, a.number(register), a.number(base))
	if a.number(base)&7 == 4 { // rsp and r12 need a byte that says there is no index
		a.put(0x24)
	}
	a.put32(offset)
}

func (a *Assembler) begin(name string, mode, reg, rm byte) {
	a.put(encodings[name].prefix...)
	a.put(rexW | reg>>3<<2 | rm>>3)
	a.put(encodings[name].opcode...)
	a.put(mode | reg&7<<3 | rm&7)
}

// Move emits a move, a load or a store.
func (a *Assembler) Move(class target.Class, to, from ir.Place) {
	switch float := class == target.F64; {
	case float && to.IsStack():
		a.Encode("fstore", from, to)
	case float && from.IsStack():
		a.Encode("fload", to, from)
	case float:
		a.Encode("fmove", to, from)
	case to.IsStack():
		a.Encode("store", from, to)
	default:
		a.Encode("load", to, from)
	}
}

// Constant sets a register. It does not use xor for zero: no edit may change the flags.
func (a *Assembler) Constant(to ir.Place, bits int64) {
	a.put(rexW|a.number(to)>>3, 0xb8|a.number(to)&7)
	a.code = binary.LittleEndian.AppendUint64(a.code, uint64(bits))
}

// Divide leaves the quotient of rax in rax, and the remainder in rdx.
func (a *Assembler) Divide(by ir.Place) {
	a.put(rexW, 0x99)                             // cqo
	a.Encode("idiv", ir.RegPlace(target.RDI), by) // rdi's number, 7, completes the opcode
}

// Prologue opens a frame of so many bytes below rbp.
func (a *Assembler) Prologue(frame int) {
	a.put(0x55, rexW, 0x89, 0xe5, rexW, 0x81, 0xec) // push rbp; mov rbp, rsp; sub rsp, frame
	a.put32(frame)
}

// Leave closes the frame.
func (a *Assembler) Leave() { a.put(0xc9) }

// Return goes back to the caller.
func (a *Assembler) Return() { a.put(0xc3) }

// NewLabel returns a label that is yet to be bound.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, 0)
	return Label(len(a.labels) - 1)
}

// Bind puts l at the next instruction.
func (a *Assembler) Bind(l Label) { a.labels[l] = len(a.code) }

// Offset returns where l is in the code.
func (a *Assembler) Offset(l Label) int { return a.labels[l] }

// Call calls a label.
func (a *Assembler) Call(to Label) { a.refer(to, 0xe8) }

// Jump goes to a label.
func (a *Assembler) Jump(to Label) { a.refer(to, 0xe9) }

// JumpIf goes to a label if the comparison that was last encoded holds.
func (a *Assembler) JumpIf(comparison string, to Label) { a.refer(to, 0x0f, jumps[comparison]) }

// JumpTo goes to the address in a register or a slot.
func (a *Assembler) JumpTo(address ir.Place) {
	a.Encode("ijmp", ir.RegPlace(target.RSP), address) // rsp's number, 4, completes the opcode
}

func (a *Assembler) refer(to Label, opcode ...byte) {
	a.put(opcode...)
	a.put32(0)
	a.patches[len(a.code)] = to
}

// Link returns the code, once every label is bound.
func (a *Assembler) Link() []byte {
	for end, to := range a.patches {
		binary.LittleEndian.PutUint32(a.code[end-4:], uint32(a.labels[to]-end))
	}
	return a.code
}
