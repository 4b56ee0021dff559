package ir

import (
	"fmt"

	"github.com/regalloc/regalloc/target"
)

// A conventionUse is an instruction that was placed by some target's convention. The function may be allocated for
// another target, and only validation sees both.
type conventionUse struct {
	target *target.Target
	block  Block
	inst   Inst
	role   conventionRole
}

type conventionRole uint8

const (
	entering conventionRole = iota
	calling
	tailCalling
	returning
)

// enteredBy returns the target that [Func.Enter] was given, or else assumed.
func (f *Func) enteredBy(assumed *target.Target) *target.Target {
	for _, use := range f.conventions {
		if use.role == entering {
			return use.target
		}
	}
	return assumed
}

func (f *Func) conventionFault(t *target.Target) *Error {
	related := t // the latest target found to be of t's architecture
	for _, use := range f.conventions {
		if use.target != related && !t.SharesIDs(use.target) {
			return f.Errorf(use.block, use.inst, "it follows the convention of %s, whose registers are not those of %s",
				use.target.Name(), t.Name())
		}
		related = use.target
		if cause := f.roleFault(t, use); cause != "" {
			return f.Errorf(use.block, use.inst, "%s", cause)
		}
	}
	return nil
}

func (f *Func) roleFault(t *target.Target, use conventionUse) string {
	other := use.target
	switch _, end := f.Insts(use.block); {
	case use.role == tailCalling && (use.inst != end-1 || f.blocks[use.block].edges.Len() > 0):
		return "a tail call must end a block that has no edges"
	case other.CallClobbers() == t.CallClobbers() || !other.HasConvention():
		return ""
	case use.role == calling:
		return f.ownedFault(t, use)
	case use.role == tailCalling:
		for r := range t.OverlapsAny(other.CallClobbers().Intersect(t.AllRegs())).Intersect(t.Saved()).All() {
			return fmt.Sprintf("a tail call by %s loses %s, which %s saves", other.Name(), t.RegName(r), t.Name())
		}
		return f.ownedFault(t, use)
	}
	// The caller relies on each register that its convention does not destroy.
	destroyed := t.OverlapsAny(other.CallClobbers().Minus(other.Owned()).Intersect(t.AllRegs()))
	kept := t.Allocatable().Intersect(other.AllRegs()).Minus(destroyed)
	for r := range kept.Minus(t.OverlapsAny(t.Saved())).All() {
		return fmt.Sprintf("a caller by %s relies on %s, which %s neither saves nor reserves",
			other.Name(), t.RegName(r), t.Name())
	}
	return ""
}

// ownedFault finds a use that could land in a register which the host must set before it calls.
func (f *Func) ownedFault(t *target.Target, use conventionUse) string {
	unset := use.target.Owned().Intersect(t.AllRegs())
	for _, o := range f.Uses(use.inst) {
		if o.constraint == InReg {
			unset = unset.Minus(target.SetOf(o.Reg()))
		}
	}
	unset = t.OverlapsAny(unset)
	for _, o := range f.Uses(use.inst) {
		class := f.Class(o.Value)
		if o.IsReadAfter() || int(class) >= t.NumClasses() || o.constraint == InSet && int(o.Set()) >= t.NumSets() {
			continue // it avoids the clobbers, or has a fault of its own
		}
		for r := range o.Regs(t, class).Intersect(unset).All() {
			return fmt.Sprintf("%%%s could be in %s, which %s owns: fix it elsewhere, or pass that register's value too",
				f.ValueName(o.Value), t.RegName(r), use.target.Name())
		}
	}
	return ""
}
