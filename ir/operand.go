package ir

import "github.com/regalloc/regalloc/target"

// A Constraint is a kind of rule for an operand's place.
type Constraint uint8

// The constraints. The methods of [Operand] that set them say what they mean.
const (
	InClass Constraint = iota
	InReg
	InSet
	Anywhere
	OnStack
	TiedToUse
	InIncoming
	InOutgoing
	outOfRange
)

// MaxArgumentOffset is the last byte offset at which a stack argument can start.
const MaxArgumentOffset = 1<<16 - 1

// An Operand is one def or use of a value. Without a constraint, it is in a register of the value's class.
type Operand struct {
	Value      Value
	constraint Constraint
	flags      operandFlags
	detail     uint16 // the register, set, use or offset that the constraint names
}

type operandFlags uint8

const (
	isDef operandFlags = 1 << iota
	isEarly
	isLate
	isCold
)

// Def returns an operand that writes v.
func Def(v Value) Operand { return Operand{Value: v, flags: isDef} }

// Use returns an operand that reads v.
func Use(v Value) Operand { return Operand{Value: v} }

func (o Operand) with(c Constraint, detail int) Operand {
	o.constraint, o.detail = c, uint16(detail)
	if int(o.detail) != detail {
		o.constraint = outOfRange
	}
	return o
}

// Fixed puts the operand in r.
func (o Operand) Fixed(r target.Reg) Operand { return o.with(InReg, int(r)) }

// In puts the operand in a register of its class that is also in s.
func (o Operand) In(s target.Set) Operand { return o.with(InSet, int(s)) }

// Any lets the operand be in a register or a stack slot.
func (o Operand) Any() Operand { return o.with(Anywhere, 0) }

// Stack puts the operand in a stack slot.
func (o Operand) Stack() Operand { return o.with(OnStack, 0) }

// Tied puts a def in the same place as one of the instruction's uses, which are counted from 0.
func (o Operand) Tied(use int) Operand { return o.with(TiedToUse, use) }

// Incoming puts the operand at an offset in the stack area that the function shares with its caller.
// On a def of the function's first instruction it is a stack argument, which keeps that home and needs no slot.
// On a use of an instruction that leaves the function it is a stack result, or an argument of a tail call.
func (o Operand) Incoming(offset int) Operand { return o.with(InIncoming, offset) }

// Outgoing puts the operand at an offset in the stack area that the function shares with its callees: a use is an
// argument of a call, and a def is a result. Nothing else in that area outlasts an instruction.
func (o Operand) Outgoing(offset int) Operand { return o.with(InOutgoing, offset) }

// Early marks a def as written before the uses are read, so it shares a place with none but the one it is tied to.
func (o Operand) Early() Operand { o.flags |= isEarly; return o }

// Late marks a use as read after the defs and clobbers are written, so it shares a place with none of them.
func (o Operand) Late() Operand { o.flags |= isLate; return o }

// Cold is [Operand.Any] for a use that is read only on a rare path, such as a trap or a deoptimisation.
// It costs nothing on the stack, and does not count toward the instruction's limit of memory operands. It can be read
// after the instruction, as a late use can, and a cold reference at a safepoint is in the place of a root.
func (o Operand) Cold() Operand { o.flags |= isCold; return o.Any() }

// IsDef reports whether the operand writes its value.
func (o Operand) IsDef() bool { return o.flags&isDef != 0 }

// IsEarly reports whether [Operand.Early] was applied.
func (o Operand) IsEarly() bool { return o.flags&isEarly != 0 }

// IsLate reports whether [Operand.Late] was applied.
func (o Operand) IsLate() bool { return o.flags&isLate != 0 }

// IsCold reports whether [Operand.Cold] was applied.
func (o Operand) IsCold() bool { return o.flags&isCold != 0 }

// IsReadAfter reports whether the operand is a use that outlasts its instruction: a late or a cold one.
func (o Operand) IsReadAfter() bool { return o.flags&(isLate|isCold) != 0 }

// Constraint returns the kind of the operand's constraint.
func (o Operand) Constraint() Constraint { return o.constraint }

// Reg returns the register of an [InReg] operand.
func (o Operand) Reg() target.Reg { return target.Reg(o.detail) }

// Set returns the set of an [InSet] operand.
func (o Operand) Set() target.Set { return target.Set(o.detail) }

// TiedUse returns the use of a [TiedToUse] operand.
func (o Operand) TiedUse() int { return int(o.detail) }

// FixedPlace returns the one place that the constraint allows, or [Nowhere] if it leaves a choice.
func (o Operand) FixedPlace() Place {
	switch o.constraint {
	case InReg:
		return RegPlace(o.Reg())
	case InIncoming:
		return StackPlace(Incoming, int(o.detail))
	case InOutgoing:
		return StackPlace(Outgoing, int(o.detail))
	default:
		return Nowhere
	}
}

// Regs returns the registers that meet the constraint, for a value of class c. A tie does not narrow them.
func (o Operand) Regs(t *target.Target, c target.Class) target.RegSet {
	switch o.constraint {
	case InReg:
		return t.ClassSet(c).Intersect(target.SetOf(o.Reg()))
	case InSet:
		return t.ClassSet(c).Intersect(t.SetRegs(o.Set()))
	case OnStack, InIncoming, InOutgoing:
		return target.RegSet{}
	default:
		return t.ClassSet(c)
	}
}
