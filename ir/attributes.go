package ir

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/target"
)

func (f *Func) attributesOf(i Inst, flag instFlags) *attributes {
	in := &f.insts[i]
	in.flags |= flag
	if in.attributes == 0 {
		f.attributes = append(mem.Roomy(f.attributes, 1), attributes{})
		in.attributes = int32(len(f.attributes))
	}
	return &f.attributes[in.attributes-1]
}

// Clobber adds to the registers and parts that i destroys. Its own defs, early or not, may sit in them and survive.
func (f *Func) Clobber(i Inst, regs target.RegSet) {
	if f.knowsInst(i) && !regs.IsEmpty() {
		a := f.attributesOf(i, hasClobbers)
		a.clobbers = a.clobbers.Union(regs)
	}
}

// MarkRemat says that i can be run again anywhere at that cost, or dropped. It has one def, no use and no clobber,
// and its value has no other def. If that is a reference, this also says that it never moves, as nil does not.
func (f *Func) MarkRemat(i Inst, cost float64) {
	if f.knowsInst(i) {
		f.attributesOf(i, isRemat).remat = cost
	}
}

// LimitMem lets at most n of i's [Operand.Any] operands be on the stack. A tied pair counts once.
func (f *Func) LimitMem(i Inst, n int) {
	if f.knowsInst(i) && (n >= 0 || f.misused("the limit of memory operands is %d", n)) {
		f.insts[i].memLimit = uint16(min(n, MaxInstOperands) + 1)
		f.insts[i].flags |= isConstrained
	}
}

// MarkSafepoint says that a collector may run during i, after its uses are read and before its defs are written.
// Each reference that lives across i is then in a place that [Allocation.RootsAt] lists: on the stack, unless
// [Func.ScanRegs] allows a register.
func (f *Func) MarkSafepoint(i Inst) {
	if f.knowsInst(i) {
		f.insts[i].flags |= isSafepoint
	}
}

// ScanRegs makes i a safepoint, and adds to the registers that the collector can read and update there. A reference
// may stay in one that i does not clobber, which is then a root.
func (f *Func) ScanRegs(i Inst, regs target.RegSet) {
	if !f.knowsInst(i) {
		return
	}
	a := f.attributesOf(i, isSafepoint)
	if a.scanned == 0 {
		f.scanned = append(f.scanned, target.RegSet{})
		a.scanned = int32(len(f.scanned))
	}
	f.scanned[a.scanned-1] = f.scanned[a.scanned-1].Union(regs)
}

func (f *Func) mark(i Inst, mark instMarks) bool {
	if !f.knowsInst(i) {
		return false
	}
	f.insts[i].marks |= mark
	f.allMarks |= mark
	return true
}

// MarkCommutative lets the values of two uses of i, which are counted from 0 among the uses, trade places. Constraints,
// ties and relations stay with the positions. [Step.Commuted] says whether they did.
func (f *Func) MarkCommutative(i Inst, first, second int) {
	if !f.mark(i, isCommutative) {
		return
	}
	a := f.attributesOf(i, 0)
	if uses := uint(f.insts[i].uses); uint(first) >= uses || uint(second) >= uses || first == second {
		f.misuseAt(i, "%d and %d are not two of its uses, so they cannot commute", first, second)
		return
	}
	a.commutative = [2]uint16{uint16(first), uint16(second)}
}

// MarkNoReturn says that i, which leaves the function, never goes back to the caller, as a trap or an abort does not.
// A shrink-wrapped register is not restored for it, and need not be saved on a path that leads only to such exits.
func (f *Func) MarkNoReturn(i Inst) { f.mark(i, isNoReturn) }

// ReportLive asks for the registers that are live across i; see [Allocation.LiveAcross].
func (f *Func) ReportLive(i Inst) { f.mark(i, reportsLive) }

// Relate applies r to two register operands of i, which are counted from 0 with the defs first.
// The relations of one instruction are given together.
func (f *Func) Relate(i Inst, r target.Relation, first, second int) {
	if !f.knowsInst(i) || !f.hasRoom(len(f.related), MaxOperands, "relations") {
		return
	}
	if f.extend(&f.attributesOf(i, hasRelations).related, len(f.related), "relations of an instruction") {
		f.related = append(f.related, Related{r, first, second})
	}
}

// HasClobbers reports whether i destroys any register.
func (f *Func) HasClobbers(i Inst) bool { return f.insts[i].flags&hasClobbers != 0 }

// Clobbers returns the registers and parts that i destroys.
func (f *Func) Clobbers(i Inst) target.RegSet {
	if !f.HasClobbers(i) {
		return target.RegSet{}
	}
	return f.attributes[f.insts[i].attributes-1].clobbers
}

// RematCost returns the cost of running i again, or 0 if it cannot be.
func (f *Func) RematCost(i Inst) float64 {
	if !f.IsRemat(i) {
		return 0
	}
	return f.attributes[f.insts[i].attributes-1].remat
}

// MemLimit returns how many of i's [Operand.Any] operands may be on the stack, and whether the host set that limit.
func (f *Func) MemLimit(i Inst) (limit int, given bool) {
	if n := f.insts[i].memLimit; n > 0 {
		return int(n) - 1, true
	}
	return MaxInstOperands, false
}

// Relations returns the relations between the operands of i.
func (f *Func) Relations(i Inst) []Related {
	if f.insts[i].flags&hasRelations == 0 {
		return nil
	}
	s := f.attributes[f.insts[i].attributes-1].related
	return f.related[s.Start:s.End:s.End]
}

// ScannedRegs returns the registers that can be roots at i.
func (f *Func) ScannedRegs(i Inst) target.RegSet {
	if k := f.insts[i].attributes; k > 0 && f.attributes[k-1].scanned > 0 {
		return f.scanned[f.attributes[k-1].scanned-1]
	}
	return target.RegSet{}
}

// Commutative returns the two uses of i whose values may trade places, if it has them.
func (f *Func) Commutative(i Inst) (first, second int, ok bool) {
	in := &f.insts[i]
	if in.marks&isCommutative == 0 {
		return 0, 0, false
	}
	pair := f.attributes[in.attributes-1].commutative
	return int(pair[0]), int(pair[1]), true
}

// HasCommutative reports whether any instruction is commutative.
func (f *Func) HasCommutative() bool { return f.allMarks&isCommutative != 0 }

// IsNoReturn reports whether i was marked with [Func.MarkNoReturn].
func (f *Func) IsNoReturn(i Inst) bool { return f.insts[i].marks&isNoReturn != 0 }

// ReportsLive reports whether i was marked with [Func.ReportLive].
func (f *Func) ReportsLive(i Inst) bool { return f.insts[i].marks&reportsLive != 0 }

// ReportsAnyLive reports whether any instruction was.
func (f *Func) ReportsAnyLive() bool { return f.allMarks&reportsLive != 0 }
