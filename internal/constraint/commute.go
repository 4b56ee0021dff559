package constraint

import "github.com/regalloc/regalloc/ir"

// MarkCommuting flags an instruction whose commutative uses can trade values with no further proof that it can be
// placed: neither value is read by another operand, and neither position is bound to the stack.
func MarkCommuting(f *ir.Func, in *Inst, rules []Rule) {
	first, second, ok := f.Commutative(in.Source)
	if !ok {
		return
	}
	uses := f.Uses(in.Source)
	for k, use := range uses {
		commutes := k == first || k == second
		if commutes && rules[int(in.Defs)+k].Role == InSlot ||
			!commutes && (use.Value == uses[first].Value || use.Value == uses[second].Value) {
			return
		}
	}
	if uses[first].Value != uses[second].Value && in.Flags&Wide == 0 {
		in.Flags |= Commutes
	}
}

// Commuting returns the operands of a Commutes instruction that may trade values. If just one of them is overwritten,
// it comes first and tied is true.
func (in *Inst) Commuting(f *ir.Func, rules []Rule) (first, second int32, tied bool) {
	a, b, _ := f.Commutative(in.Source)
	first, second = in.FirstUse()+int32(a), in.FirstUse()+int32(b)
	if rules[second].Marks&Overwritten != 0 {
		first, second = second, first
	}
	return first, second, (rules[first].Marks^rules[second].Marks)&Overwritten != 0
}
