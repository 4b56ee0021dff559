package gen

import (
	"fmt"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Wild returns a small target and a function of one block that passes [ir.Func.Validate]. Its instruction inst has a
// few operands whose constraints were drawn with no regard for each other, so there may be no way to place them.
func Wild(seed uint64) (t *target.Target, f *ir.Func, inst ir.Inst) {
	d := newDice(seed)
	t, f = newTarget(d, 4), new(ir.Func)
	for {
		f.Reset(fmt.Sprint("wild", seed))
		inst = addWild(d, t, f)
		if f.Validate(t) == nil {
			return t, f, inst
		}
	}
}

func addWild(d dice, t *target.Target, f *ir.Func) ir.Inst {
	newValue := func() ir.Value { return f.NewValue(target.Class(d.mostlySmall(0, t.NumClasses()-1))) }
	f.Start(f.NewBlock())
	var inputs []ir.Value
	var operands, survivors []ir.Operand
	for range d.between(1, 4) {
		inputs = append(inputs, newValue())
		f.Add("load", ir.Def(inputs[len(inputs)-1]))
	}
	if d.chance(40) { // the inputs then come from memory
		f.Clobber(f.Add("call"), t.AllRegs())
	}
	uses := d.between(0, 4)
	for range uses {
		o := ir.Use(pick(d, inputs...))
		operands = append(operands, wildConstraint(d, t, f, pick(d, o, o, o, o.Late())))
	}
	for range d.between(0, 3) {
		o := ir.Def(newValue())
		o = wildConstraint(d, t, f, pick(d, o, o, o.Early()))
		if uses > 0 && d.chance(30) {
			o = o.Tied(d.IntN(uses))
		}
		operands, inputs = append(operands, o), append(inputs, o.Value)
	}
	i := f.Add("wild", operands...)
	if d.chance(30) {
		f.Clobber(i, t.SetRegs(target.Set(d.IntN(t.NumSets()))))
	}
	if d.chance(50) {
		f.LimitMem(i, d.IntN(2))
	}
	for t.NumRelations() > 0 && len(operands) > 1 && d.chance(50) {
		f.Relate(i, target.Relation(d.IntN(t.NumRelations())), d.IntN(len(operands)), d.IntN(len(operands)))
	}
	for _, v := range some(d, 50, inputs) {
		survivors = append(survivors, ir.Use(v).Any())
	}
	f.Add("ret", survivors...)
	return i
}

func wildConstraint(d dice, t *target.Target, f *ir.Func, o ir.Operand) ir.Operand {
	class := f.Class(o.Value)
	return pick(d, o, o, o, o.Any(), o.Any(), o.Fixed(pick(d, t.ClassRegs(class)...)),
		o.In(target.Set(d.IntN(t.NumSets()))), pick(d, o.Stack(), o.Outgoing(d.IntN(2)*t.ClassSize(class))))
}
