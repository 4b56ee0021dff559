package ir

import (
	"strconv"

	"github.com/regalloc/regalloc/target"
)

// A Place is a register or an offset in an area of the stack.
type Place uint32

// Nowhere is the place of an operand that needs none: one of a copy or of an instruction that never runs, or a
// cold use of a constant; see [Allocation.ConstantAt].
const Nowhere Place = 0

// An Area is a kind of place. The host decides where each area of the stack lies.
type Area uint8

// The areas.
const (
	Register Area = 1 + iota
	Spill         // the allocator's own slots, [Allocation.Frame] bytes in all
	Incoming      // shared with the caller; see [Operand.Incoming]
	Outgoing      // shared with callees; see [Operand.Outgoing]
)

const areaShift = 29

// MaxFrame is the limit of the spill area, in bytes.
const MaxFrame = 1 << areaShift

// RegPlace returns the place that is r.
func RegPlace(r target.Reg) Place { return Place(Register)<<areaShift | Place(r) }

// StackPlace returns the place at an offset, from 0 to below [MaxFrame], in an area of the stack.
func StackPlace(area Area, offset int) Place { return Place(area)<<areaShift | Place(offset) }

// Area returns the kind of p.
func (p Place) Area() Area { return Area(p >> areaShift) }

// IsReg reports whether p is a register.
func (p Place) IsReg() bool { return p.Area() == Register }

// IsStack reports whether p is in an area of the stack.
func (p Place) IsStack() bool { return p.Area() > Register }

// Reg returns the register that p is.
func (p Place) Reg() target.Reg { return target.Reg(p) }

// Offset returns the byte offset of p in its area of the stack.
func (p Place) Offset() int { return int(p & (MaxFrame - 1)) }

// Name returns p as text: rax, [8] in the spill area, in[8], out[8], or - for [Nowhere].
func (p Place) Name(t *target.Target) string {
	prefix := "["
	switch p.Area() {
	case Register:
		return t.RegName(p.Reg())
	case Spill:
	case Incoming:
		prefix = "in["
	case Outgoing:
		prefix = "out["
	default:
		return "-"
	}
	return prefix + strconv.Itoa(p.Offset()) + "]"
}
