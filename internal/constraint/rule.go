// Package constraint turns the constraints of an instruction into a rule for each operand, and proves that they can
// be met.
//
//	%q@rax, %r@=1 = op %a@rax, %b, %c@any [clobber=rdx]
//
//	%q, %a   Fixed in rax; no other value is there, or in rdx, across the instruction
//	%r       Tied to use 1
//	%b       AnyReg, and Overwritten
//	%c       RegOrSlot
//
// An instruction that is too irregular for such rules, or whose operands a solver spilled, is pinned: an exact search
// gives each operand one place.
package constraint

import (
	"strings"

	"github.com/regalloc/regalloc/ir"
)

// A Role says how an operand gets its place.
type Role uint8

// The roles.
const (
	AnyReg      Role = iota // the register of its value's live range
	Tied                    // a def in the place of a use
	RegOrSlot               // AnyReg, or in its slot if its value is there
	SlotIfSpare             // RegOrSlot, but only if the others leave room within the limit of memory operands
	Cold                    // a use that reads its value wherever that is as the instruction ends
	InSlot                  // its value's slot
	Fixed                   // Rule.Place, by the host's word or by pinning; a copy joins that place to its value's
)

func (r Role) String() string {
	return [...]string{"reg", "tied", "any", "any-if-spare", "cold", "slot", "fixed"}[r]
}

// Marks are further facts about an operand.
type Marks uint8

// The marks.
const (
	Early       Marks = 1 << iota // a def that is written before the uses are read
	Late                          // a use that is read after the defs are written
	Overwritten                   // a use that a def is tied to
	Restricted                    // only a subset of its class will do
)

func (m Marks) String() string {
	var words strings.Builder
	for bit, word := range [...]string{"!early", "!late", "!overwritten", "!restricted"} {
		if m>>bit&1 != 0 {
			words.WriteString(word)
		}
	}
	return words.String()
}

// A Rule says where one operand may be. The zero value is any register of its class.
type Rule struct {
	Place ir.Place // if it is Fixed, and otherwise ir.Nowhere
	Role  Role
	Marks Marks
	Tie   uint16 // of a Tied def: the index of its use among the uses; of that use: the index of the def
}

// TakesRange reports whether the operand is in its value's live range, if that has one.
func (r *Rule) TakesRange() bool { return r.Role == AnyReg || r.MayBeInSlot() }

// MayBeInSlot reports whether the allocator chooses between a register and the slot.
func (r *Rule) MayBeInSlot() bool { return r.Role == RegOrSlot || r.Role == SlotIfSpare }

// WorksInPlace reports whether a use and the def that is tied to it may be in the def's slot. Only those of a Wide
// instruction can count on that.
func (r *Rule) WorksInPlace() bool { return r.Role == RegOrSlot && r.Marks&Overwritten != 0 }

// NeedsNoRegister reports whether a use is served without one, and so does not end its value's segment.
func (r *Rule) NeedsNoRegister() bool { return r.Role == Cold || r.Role == InSlot }

// Flags say which of the slower paths an instruction needs. Most need none.
type Flags uint16

// The flags.
const (
	// Constrained marks an instruction that blocks registers, is a safepoint, or has an operand that is fixed,
	// restricted, related, early, late or bound to the stack. Any other is unconstrained.
	Constrained Flags = 1 << iota
	HasTie
	HasMemoryOperand // some operand may be in its slot
	HasCold
	Safepoint
	Droppable   // it need not run if its value is not wanted here
	Sealing     // it ends a block that has sealed edges
	Sending     // it ends a block that has computed edges
	Commutes    // two of its uses may trade values
	AvoidsSaved // it leaves the function, and its operands keep out of the registers that the epilogue restores
	Pinned
	// Wide marks an instruction with more operands than are sure to fit in registers, any of which may be on the stack.
	// Each of those is in a register only if its value is wanted in one.
	Wide
	IsCopy // a copy that cannot be folded: its def is tied to its use, and the host emits nothing for it
)

// An Inst is what the stages know of one of the host's instructions.
type Inst struct {
	Source     ir.Inst
	First      int32 // the index of its first operand; the defs come first
	Defs, Uses uint16
	Flags      Flags
	MemLimit   uint16
}

// FirstUse returns the index of the first use.
func (in *Inst) FirstUse() int32 { return in.First + int32(in.Defs) }

// End returns the index after that of the last operand.
func (in *Inst) End() int32 { return in.First + int32(in.Defs) + int32(in.Uses) }

// Relations returns those that are still to be met.
func (in *Inst) Relations(f *ir.Func) []ir.Related {
	if in.Flags&(Pinned|IsCopy|Constrained) != Constrained {
		return nil
	}
	return f.Relations(in.Source)
}
