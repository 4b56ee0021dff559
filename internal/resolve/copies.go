package resolve

import (
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/parallel"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

func (r *Resolver) addCopy(w live.Web, from, to ir.Place) {
	r.copies = append(r.copies, webCopy{location{w, from}, location{w, to}, r.ranges.Webs.Info[w].Class})
}

// addLink adds a copy that may lead to another web.
func (r *Resolver) addLink(from, to location) {
	r.addCopyOfClass(from, to, r.ranges.Webs.Info[to.web].Class)
}

// addCopyOfClass adds a copy to a place that holds that class. A register takes all of the source.
func (r *Resolver) addCopyOfClass(from, to location, class target.Class) {
	if to.place.IsReg() {
		class = r.ranges.Webs.Info[from.web].Class
	}
	r.copies = append(r.copies, webCopy{from, to, class})
}

// operandClass returns the class by which the host reads operand k.
func (r *Resolver) operandClass(in *constraint.Inst, k int32) target.Class {
	if in.Flags&constraint.IsCopy != 0 {
		return r.ranges.Webs.Info[r.ranges.WebAt[k]].Class
	}
	return r.fn.Source.Class(r.fn.Source.Operands(in.Source)[k-in.First].Value)
}

// closeCopy makes a parallel copy of the copies since the last one. If it comes before an instruction that reads, in is
// that instruction.
func (r *Resolver) closeCopy(before ir.Inst, at ssa.InstID, in *constraint.Inst) parallelCopy {
	p := parallelCopy{before: before, block: r.walk.block, copies: r.takeCopies(at, at)}
	if !r.mayNeedSpare(p.copies) {
		return p
	}
	p.inUse.Start = int32(len(r.inUse))
	for reg, web := range r.walk.holders[:r.fn.Machine.NumRegs()] {
		if place := r.walk.webs[web].register; place == ir.RegPlace(target.Reg(reg)) {
			r.markInUse(web, place)
		}
	}
	if in != nil {
		for k := in.FirstUse(); k < in.End(); k++ {
			r.markInUse(r.ranges.WebAt[k], r.places.Operands[k].At)
		}
	}
	p.inUse.End = int32(len(r.inUse))
	return p
}

func (r *Resolver) markInUse(w live.Web, place ir.Place) {
	if place.IsReg() {
		r.inUse = append(r.inUse, parallel.Holding{Reg: place.Reg(), Class: r.ranges.Webs.Info[w].Class})
	}
}

// takeCopies returns the copies since the last parallel copy, and notes when they read and write their slots.
func (r *Resolver) takeCopies(read, written ssa.InstID) ir.Span {
	for _, c := range r.copies[r.walk.pending:] {
		if c.from.place == ir.Nowhere && !r.isRemat(c.from.web) {
			r.frame.Touch(c.from.web, read)
		}
		if c.to.place == ir.Nowhere {
			r.frame.Touch(c.to.web, written)
		}
	}
	span := ir.Span{Start: int32(r.walk.pending), End: int32(len(r.copies))}
	r.walk.pending = len(r.copies)
	return span
}

// mayNeedSpare reports whether the copies could form a cycle, or go from stack to stack.
func (r *Resolver) mayNeedSpare(copies ir.Span) bool {
	for _, c := range r.copies[copies.Start:copies.End] {
		if c.from.place.IsReg() && copies.Len() > 1 || !c.from.place.IsReg() && !c.to.place.IsReg() {
			return true
		}
	}
	return false
}
