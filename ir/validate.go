package ir

import (
	"cmp"
	"fmt"

	"github.com/regalloc/regalloc/target"
)

// Validate returns an [*Error] if f is malformed, or names something that t lacks. After it has passed, every ID in
// f is in range. Allocating calls it, and also proves that each use is defined and each instruction can be placed.
func (f *Func) Validate(t *target.Target) error {
	if fault := f.wholeFault(t); fault != nil {
		return fault
	}
	for v, classes := 0, t.NumClasses(); v < len(f.values) && int(f.lastClass) >= classes; v++ {
		if int(f.values[v].class) >= classes {
			return f.Errorf(NoBlock, NoInst, "%%%s has the unknown class %d", f.ValueName(Value(v)), f.values[v].class)
		}
	}
	for b := range Block(len(f.blocks)) {
		if cause := f.blockFault(b); cause != "" {
			return f.Errorf(b, NoInst, "%s", cause)
		}
		first, end := f.Insts(b)
		for i := first; i < end; i++ {
			in := &f.insts[i]
			if in.marks == 0 && (in.flags&^isConstrained == 0 || in.flags == isCopy && i < end-1 && f.isSoundCopy(in)) {
				continue
			}
			if cause := f.instFault(t, b, i); cause != "" {
				return f.Errorf(b, i, "%s", cause)
			}
		}
		for e, endEdge := f.Edges(b); e < endEdge; e++ {
			if edge := &f.edges[e]; edge.to != 0 && edge.args.Len()|f.blocks[edge.to].params.Len() == 0 {
				continue
			}
			if cause := f.edgeFault(e); cause != "" {
				return f.Errorf(b, end-1, "the edge to %s %s", f.BlockName(f.edges[e].to), cause)
			}
		}
	}
	return nil
}

func (f *Func) wholeFault(t *target.Target) *Error {
	switch {
	case f == nil:
		return &Error{Func: "nil", Block: NoBlock, Inst: NoInst, Cause: "there is no function"}
	case t == nil || t.NumClasses() == 0:
		return f.Errorf(NoBlock, NoInst, "there is no target made by package target")
	case f.revision.isStale():
		return f.Errorf(NoBlock, NoInst, "the Func was copied by value, and the other copy has changed since: use Clone")
	case f.misuse != nil:
		return f.misuse
	case len(f.blocks) == 0:
		return f.Errorf(NoBlock, NoInst, "there is no block")
	}
	return f.conventionFault(t)
}

func (f *Func) blockFault(b Block) string {
	switch blk := &f.blocks[b]; {
	case blk.insts.Len() == 0:
		return "the block has no instruction"
	case b == 0 && blk.params.Len() > 0:
		return "the entry block has parameters"
	case !(blk.freq >= 0 && blk.freq <= MaxFreq):
		return fmt.Sprintf("the frequency %v is not a number from 0 to %v", blk.freq, MaxFreq)
	}
	return ""
}

func (f *Func) edgeFault(e Edge) string {
	args, params := f.Args(e), f.Params(f.edges[e].to)
	if f.edges[e].to == 0 {
		return "enters the entry block"
	}
	if len(args) != len(params) {
		return fmt.Sprintf("has %d arguments for %d parameters", len(args), len(params))
	}
	for k, arg := range args {
		if !f.alike(arg, params[k]) {
			return fmt.Sprintf("passes %%%s to %%%s, which has another class or is not equally a reference",
				f.ValueName(arg), f.ValueName(params[k]))
		}
	}
	return ""
}

func (f *Func) alike(a, b Value) bool {
	return f.values[a].class == f.values[b].class && f.values[a].ref == f.values[b].ref
}

func (f *Func) isSoundCopy(in *inst) bool {
	return in.defs == 1 && in.uses == 1 && f.alike(f.operands[in.operands].Value, f.operands[in.operands+1].Value)
}

func (f *Func) instFault(t *target.Target, b Block, i Inst) string {
	last := int32(i) == f.blocks[b].insts.End-1
	switch {
	case last && f.IsCopy(i):
		return "a block cannot end with a copy"
	case last && f.IsRemat(i):
		return "a block cannot end with a remat"
	case f.IsNoReturn(i) && (!last || f.blocks[b].edges.Len() > 0):
		return "it is marked as never returning, but does not leave the function"
	case f.IsCopy(i):
		return f.copyFault(t, i)
	case f.IsRemat(i):
		if cause := f.rematFault(i); cause != "" {
			return cause
		}
	case f.HasClobbers(i):
		for r := range f.Clobbers(i).Minus(t.AllRegs()).All() {
			return fmt.Sprintf("it clobbers the unknown register %d", r)
		}
	}
	if f.IsSafepoint(i) {
		for r := range f.ScannedRegs(i).Minus(t.AllRegs()).All() {
			return fmt.Sprintf("it scans the unknown register %d", r)
		}
	}
	for _, o := range f.Operands(i) {
		if o.constraint == InClass && o.flags&^isDef == 0 {
			continue
		}
		if cause := f.operandFault(t, b, i, o); cause != "" {
			return fmt.Sprintf("%%%s %s", f.ValueName(o.Value), cause)
		}
	}
	if in := &f.insts[i]; in.marks&isCommutative == 0 && in.flags&hasRelations == 0 {
		return ""
	}
	return cmp.Or(f.commuteFault(i), f.relationFault(t, i))
}

func (f *Func) copyFault(t *target.Target, i Inst) string {
	in := &f.insts[i]
	if in.defs != 1 || in.uses != 1 {
		return fmt.Sprintf("a copy has one def and one use, not %d and %d", in.defs, in.uses)
	}
	for _, o := range f.Operands(i) {
		if o.constraint != InClass || o.flags&^isDef != 0 {
			return fmt.Sprintf("a copy cannot constrain or mark %%%s", f.ValueName(o.Value))
		}
	}
	toValue, fromValue := f.Defs(i)[0].Value, f.Uses(i)[0].Value
	switch to, from := f.Class(toValue), f.Class(fromValue); {
	case in.flags != isCopy || in.marks != 0:
		return "a copy cannot have an attribute"
	case f.IsRef(toValue) != f.IsRef(fromValue):
		return fmt.Sprintf("only one of %%%s and %%%s is a reference", f.ValueName(toValue), f.ValueName(fromValue))
	case t.ClassSet(to) != t.ClassSet(from):
		return fmt.Sprintf("a copy cannot go from %s to %s, which has other registers", t.ClassName(from), t.ClassName(to))
	case t.ClassSize(to) > t.ClassSize(from):
		return fmt.Sprintf("a copy cannot widen %s to %s", t.ClassName(from), t.ClassName(to))
	case to != from && f.IsRef(toValue):
		return "a copy cannot change the class of a reference"
	}
	return ""
}

func (f *Func) rematFault(i Inst) string {
	in := &f.insts[i]
	switch cost := f.RematCost(i); {
	case in.defs != 1:
		return fmt.Sprintf("a remat has one def, not %d", in.defs)
	case in.uses != 0:
		return fmt.Sprintf("a remat cannot use %%%s, or any value", f.ValueName(f.Uses(i)[0].Value))
	case f.HasClobbers(i):
		return "a remat cannot clobber"
	case f.IsSafepoint(i):
		return "a remat cannot be a safepoint"
	case f.ReportsLive(i):
		return "a remat cannot report live registers, since it may run anywhere"
	case f.values[f.Defs(i)[0].Value].defs != 1:
		return fmt.Sprintf("%%%s is the value of a remat, so it can have no other def", f.ValueName(f.Defs(i)[0].Value))
	case !(cost >= 0 && cost <= target.MaxCost):
		return fmt.Sprintf("%v is not a cost from 0 to %v", cost, target.MaxCost)
	}
	return ""
}

func (f *Func) commuteFault(i Inst) string {
	first, second, ok := f.Commutative(i)
	if !ok {
		return ""
	}
	switch a, b := f.Uses(i)[first], f.Uses(i)[second]; {
	case a.IsCold() || b.IsCold():
		return "a cold use cannot commute"
	case !f.alike(a.Value, b.Value):
		return fmt.Sprintf("%%%s cannot commute with %%%s, which has another class or is not equally a reference",
			f.ValueName(a.Value), f.ValueName(b.Value))
	}
	return ""
}

func (f *Func) operandFault(t *target.Target, b Block, i Inst, o Operand) string {
	switch {
	case o.IsDef() && o.flags&(isLate|isCold) != 0:
		return "is a def, so it cannot be late or cold"
	case !o.IsDef() && (o.IsEarly() || o.constraint == TiedToUse):
		return "is a use, so it cannot be early or tied"
	case o.IsCold() && o.constraint != Anywhere:
		return "is cold, so it can have no constraint but any"
	case f.IsSafepoint(i) && f.IsRef(o.Value) && o.flags&(isEarly|isLate) != 0 && !o.IsCold():
		return "is a reference at a safepoint, so it cannot be early or late"
	}
	switch class := f.Class(o.Value); o.constraint {
	case InReg:
		if !t.ClassSet(class).Has(o.Reg()) {
			return fmt.Sprintf("is fixed to %s, which class %s cannot allocate", t.RegName(o.Reg()), t.ClassName(class))
		}
	case InSet:
		if int(o.Set()) >= t.NumSets() || o.Regs(t, class).IsEmpty() {
			return fmt.Sprintf("has no register of class %s in %s", t.ClassName(class), t.SetName(o.Set()))
		}
	case TiedToUse:
		if uses, k := f.Uses(i), o.TiedUse(); k >= len(uses) || uses[k].IsCold() || uses[k].constraint >= InIncoming {
			return fmt.Sprintf("is tied to use %d, which is absent, cold or a stack argument", o.TiedUse())
		}
	case InIncoming:
		arrives := o.IsDef() && int32(i) == f.blocks[0].insts.Start
		leaves := !o.IsDef() && int32(i) == f.blocks[b].insts.End-1 && f.blocks[b].edges.Len() == 0
		if !arrives && !leaves {
			return "is in the incoming area, but is no def of the first instruction or use of one that leaves the function"
		}
	case outOfRange:
		return fmt.Sprintf("has a tie or an offset that is not from 0 to %d", MaxArgumentOffset)
	case InClass, Anywhere, OnStack, InOutgoing:
	}
	return ""
}

func (f *Func) relationFault(t *target.Target, i Inst) string {
	operands := f.Operands(i)
	inRegister := func(k int) bool {
		if uint(k) >= uint(len(operands)) {
			return false
		}
		o := operands[k]
		if o.constraint == TiedToUse {
			o = f.Uses(i)[o.TiedUse()]
		}
		return o.constraint <= InSet
	}
	for _, r := range f.Relations(i) {
		if int(r.Relation) >= t.NumRelations() {
			return fmt.Sprintf("it has the unknown relation %d", r.Relation)
		}
		if r.First == r.Second || !inRegister(r.First) || !inRegister(r.Second) {
			return fmt.Sprintf("relation %s needs two of its operands that must be in registers", t.RelationName(r.Relation))
		}
	}
	return ""
}
