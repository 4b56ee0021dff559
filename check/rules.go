package check

import (
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// rules checks what can be seen one instruction or edit at a time. It remembers the first fault.
type rules struct {
	subject
	vars    *variables
	block   ir.Block
	inst    ir.Inst
	written target.RegSet
	fault   *ir.Error
}

func (r *rules) failf(format string, args ...any) {
	if r.fault == nil {
		r.fault = r.f.Errorf(r.block, r.inst, format, args...)
	}
}

func (r *rules) check(s subject, vars *variables) *ir.Error {
	*r = rules{subject: s, vars: vars}
	r.inst, _ = r.f.Insts(0)
	if r.a.Before[r.inst].Len() > 0 {
		r.failf("there are edits before the function's first instruction")
	}
	for b := range ir.Block(r.f.NumBlocks()) {
		if r.fault == nil && !r.a.Unreached[b] {
			r.checkBlock(b)
		}
	}
	for _, s := range vars.slots {
		// The host sizes these areas by the operands that it fixed there.
		if s.place.Area() != ir.Spill && s.size > s.named {
			r.block, r.inst = s.block, s.inst
			r.failf("no operand names %d bytes at %s", s.size, s.place.Name(r.t))
		}
	}
	r.checkSaved()
	if r.f.ReportsAnyLive() {
		r.checkCallersLive()
	}
	return r.fault
}

func (r *rules) checkBlock(b ir.Block) {
	r.block = b
	for i, end := r.f.Insts(b); i < end; i++ {
		r.inst = i
		for _, edit := range r.a.EditsBefore(i) {
			r.checkEdit(edit)
		}
		switch {
		case r.f.IsCopy(i):
		case !r.a.Dropped[i]:
			r.checkInst(i)
		case !r.f.IsRemat(i):
			r.failf("it is dropped, but is no remat")
		}
	}
	if first, end := r.f.Edges(b); first == end && r.fault == nil && !r.f.IsNoReturn(r.inst) {
		r.checkExit(r.inst)
	}
	for e, end := r.f.Edges(b); e < end; e++ {
		if _, to := r.f.Ends(e); r.a.OnEdge[e].Len() > 0 && (r.f.IsSealed(e) || r.f.Site(e) == ir.NoSite) {
			r.failf("the edge to %s cannot be split, but has edits", r.f.BlockName(to))
		}
		for _, edit := range r.a.EditsOn(e) {
			r.checkEdit(edit)
		}
	}
}

// checkPlace reports whether p can hold a value of class c.
func (r *rules) checkPlace(p ir.Place, c target.Class) bool {
	if p == ir.RegPlace(p.Reg()) && r.t.ClassSet(c).Has(p.Reg()) {
		return true
	}
	switch size := r.t.ClassSize(c); {
	case !p.IsStack() || p.Area() > ir.Outgoing:
		r.failf("%s is no place for class %s", p.Name(r.t), r.t.ClassName(c))
	case p.Area() == ir.Spill && (p.Offset()&(size-1) != 0 || p.Offset()+size > r.a.Frame):
		r.failf("%s is misaligned for class %s, or outside the frame of %d bytes", p.Name(r.t), r.t.ClassName(c), r.a.Frame)
	default:
		r.vars.touch(p, size, r.block, r.inst)
		return true
	}
	return false
}

func (r *rules) write(p ir.Place) {
	if p.IsReg() {
		r.written.Add(p.Reg())
	}
}

func (r *rules) checkEdit(e ir.Edit) {
	switch {
	case e.Op == ir.Remat:
		r.checkRemat(e)
	case e.Op != ir.Move && e.Op != ir.Swap || int(e.Class) >= r.t.NumClasses():
		r.failf("an edit has an unknown kind or class")
	case !r.checkPlace(e.From, e.Class) || !r.checkPlace(e.To, e.Class):
	case e.Op == ir.Move && e.From.IsStack() && e.To.IsStack():
		r.failf("a move goes from stack to stack: %s to %s", e.From.Name(r.t), e.To.Name(r.t))
	case e.Op == ir.Move:
		r.write(e.To)
	case !r.t.Costs().CanSwap || e.From.IsStack() || e.To.IsStack():
		r.failf("the target cannot swap %s and %s", e.From.Name(r.t), e.To.Name(r.t))
	default:
		r.write(e.From)
		r.write(e.To)
	}
	if e.Role != 0 && r.fault == nil {
		r.checkRole(e)
	}
}

func (r *rules) checkRemat(e ir.Edit) {
	if uint(e.Value) >= uint(r.f.NumValues()) {
		r.failf("a remat names the unknown value %d", e.Value)
		return
	}
	i, ok := r.f.RematInst(e.Value)
	if !ok || !e.To.IsReg() || !r.meets(r.f.Defs(i)[0], e.To) {
		r.failf("%%%s cannot be rematerialised into %s", r.f.ValueName(e.Value), e.To.Name(r.t))
	} else if r.checkPlace(e.To, r.f.Class(e.Value)) {
		r.write(e.To)
	}
}
