package check

import (
	"math"

	"github.com/regalloc/regalloc/ir"
)

// meets reports whether p meets the constraint of o, ties aside.
func (r *rules) meets(o ir.Operand, p ir.Place) bool {
	switch o.Constraint() {
	case ir.InClass:
		return p.IsReg()
	case ir.InSet:
		return p.IsReg() && r.t.SetRegs(o.Set()).Has(p.Reg())
	case ir.OnStack:
		return p.IsStack()
	case ir.Anywhere, ir.TiedToUse:
		return true
	default:
		return p == o.FixedPlace()
	}
}

func (r *rules) checkInst(i ir.Inst) {
	operands := r.f.Operands(i)
	places := r.a.Places[r.f.FirstOperand(i):][:len(operands)]
	defs := 0
	for k, o := range operands {
		if places[k] == ir.Nowhere && o.IsCold() {
			r.checkConstant(i, k-defs)
			continue
		}
		if !r.checkPlace(places[k], r.f.Class(o.Value)) {
			return
		}
		if !r.meets(o, places[k]) {
			r.failf("%s does not meet the constraint on %%%s", places[k].Name(r.t), r.f.ValueName(o.Value))
			return
		}
		if o.IsDef() {
			defs++
			r.write(places[k])
		}
	}
	if defs > 1 || !r.f.IsPlain(i) {
		r.checkSharing(operands, places, defs)
		r.checkAttributes(i, operands, places)
	}
	if r.f.IsSafepoint(i) {
		r.checkRoots(i)
	}
	if r.f.ReportsLive(i) {
		r.checkLive(i)
	}
}

func (r *rules) checkConstant(i ir.Inst, use int) {
	if _, ok := r.a.ConstantAt(i, use); !ok {
		r.failf("%%%s has no place, and no constant stands for it", r.f.ValueName(r.f.Uses(i)[use].Value))
	}
}

func (r *rules) checkRoots(i ir.Inst) {
	for _, root := range r.a.RootsAt(i) {
		switch p := root.Place; {
		case p.IsStack() && p.Area() <= ir.Outgoing:
			r.vars.touch(p, r.vars.refSize, r.block, i)
		case p != ir.RegPlace(p.Reg()) || !r.f.ScannedRegs(i).Has(p.Reg()):
			r.failf("the root %s is not on the stack, nor in a register that is scanned", p.Name(r.t))
		}
	}
}

// checkSharing checks ties, and that nothing is overwritten by a def before it is read.
func (r *rules) checkSharing(operands []ir.Operand, places []ir.Place, defs int) {
	for d, def := range operands[:defs] {
		tied := -1
		if def.Constraint() == ir.TiedToUse {
			tied = defs + def.TiedUse()
			if places[d] != places[tied] {
				r.failf("%%%s is in %s, and the use that it is tied to in %s",
					r.f.ValueName(def.Value), places[d].Name(r.t), places[tied].Name(r.t))
			}
		}
		for k := d + 1; k < len(operands); k++ {
			o := operands[k]
			if k != tied && (k < defs || def.IsEarly() || o.IsReadAfter()) && r.overlap(def, places[d], o, places[k]) {
				r.failf("%%%s in %s overwrites %%%s in %s",
					r.f.ValueName(def.Value), places[d].Name(r.t), r.f.ValueName(o.Value), places[k].Name(r.t))
				return
			}
		}
	}
}

func (r *rules) overlap(a ir.Operand, p ir.Place, b ir.Operand, q ir.Place) bool {
	if p.IsReg() && q.IsReg() {
		return r.t.Overlaps(p.Reg()).Has(q.Reg())
	}
	return p.Area() == q.Area() &&
		p.Offset() < q.Offset()+r.vars.sizeOf(b.Value) && q.Offset() < p.Offset()+r.vars.sizeOf(a.Value)
}

func (r *rules) checkAttributes(i ir.Inst, operands []ir.Operand, places []ir.Place) {
	if r.f.HasClobbers(i) {
		r.written = r.written.Union(r.f.Clobbers(i))
	}
	inMemory := 0
	for k, o := range operands {
		p := places[k]
		if o.IsReadAfter() && r.destroys(i, o, p) {
			r.failf("%%%s is read late from %s, which is destroyed by then", r.f.ValueName(o.Value), p.Name(r.t))
		}
		if c := o.Constraint(); c == ir.InIncoming || c == ir.InOutgoing {
			s := r.vars.touch(p, 0, r.block, i)
			s.named = max(s.named, r.vars.sizeOf(o.Value))
		} else if c == ir.Anywhere && p.IsStack() && !o.IsCold() {
			inMemory++
		}
	}
	if limit, _ := r.f.MemLimit(i); inMemory > limit {
		r.failf("%d operands are on the stack, where %d may be", inMemory, limit)
	}
	for _, related := range r.f.Relations(i) {
		p, q := places[related.First], places[related.Second]
		if r.fault == nil && math.IsInf(r.t.RelationCost(related.Relation, p.Reg(), q.Reg()), 1) {
			r.failf("relation %s forbids %s with %s", r.t.RelationName(related.Relation), p.Name(r.t), q.Name(r.t))
		}
	}
}

// destroys reports whether i itself destroys its operand o in p.
func (r *rules) destroys(i ir.Inst, o ir.Operand, p ir.Place) bool {
	if p.IsReg() {
		return !r.t.Overlaps(p.Reg()).Intersect(r.f.Clobbers(i)).IsEmpty()
	}
	return p.Area() == ir.Outgoing && o.Constraint() != ir.InOutgoing && endsOutgoing(r.f, i)
}

// endsOutgoing reports whether i destroys the outgoing area, as a call does.
func endsOutgoing(f *ir.Func, i ir.Inst) bool {
	for _, o := range f.Operands(i) {
		if o.Constraint() == ir.InOutgoing {
			return true
		}
	}
	return f.HasClobbers(i)
}
