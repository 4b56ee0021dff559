package target

import "fmt"

// An Assigner places the arguments of one call by a target's [Convention], in order, and then its results.
type Assigner struct {
	t         *Target
	inResults bool
	position  int
	taken     RegSet
	stack     int // bytes of the stack area so far
	spillRoom int
}

// An Assignment is a register, or an offset in the stack area that a caller shares with its callee.
type Assignment struct {
	OnStack bool
	Reg     Reg
	Offset  int
}

// Assigner returns an assigner that has placed nothing yet.
func (t *Target) Assigner() Assigner { return Assigner{t: t, stack: t.desc.Convention.Shadow} }

// Arg places the next argument.
func (a *Assigner) Arg(c Class) (Assignment, error) {
	if !a.passes(c) {
		return Assignment{}, a.refuse("has no rule to pass", c, "")
	}
	p := &a.t.classes[c].passing
	if p.ByReference {
		return Assignment{}, a.refuse("passes", c, " by reference")
	}
	if r, ok := a.take(p.args); ok {
		if a.t.desc.Convention.SpillRoom {
			a.push(&a.spillRoom, c)
		}
		return Assignment{Reg: r}, nil
	}
	if _, ok := a.find(p.overflow); ok {
		return Assignment{}, a.refuse("passes this", c, " as a "+p.Overflow)
	}
	return Assignment{OnStack: true, Offset: a.push(&a.stack, c)}, nil
}

// Result places the next result. All arguments come first.
func (a *Assigner) Result(c Class) (Assignment, error) {
	conv := &a.t.desc.Convention
	if !a.inResults {
		a.inResults, a.position, a.taken, a.stack = true, 0, RegSet{}, roundUp(a.stack, conv.Word)
	}
	if !a.passes(c) {
		return Assignment{}, a.refuse("has no rule to return", c, "")
	}
	if r, ok := a.take(a.t.classes[c].results); ok {
		return Assignment{Reg: r}, nil
	}
	if !conv.StackResults {
		return Assignment{}, a.refuse("has no register to return this", c, " in")
	}
	return Assignment{OnStack: true, Offset: a.push(&a.stack, c)}, nil
}

// StackSize returns the bytes of stack that the caller must provide for what was placed.
func (a *Assigner) StackSize() int {
	word := a.t.desc.Convention.Word
	return roundUp(a.stack, word) + roundUp(a.spillRoom, word)
}

// ResultsOffset returns where results on the stack would start after the arguments so far, or 0 if the convention
// returns none there.
func (a *Assigner) ResultsOffset() int {
	if conv := &a.t.desc.Convention; conv.StackResults {
		return roundUp(a.stack, conv.Word)
	}
	return 0
}

func (a *Assigner) passes(c Class) bool {
	return int(c) < len(a.t.classes) && a.t.classes[c].Passing != nil
}

func (a *Assigner) refuse(before string, c Class, after string) error {
	return fmt.Errorf("target %s %s %s%s", a.t.Name(), before, a.t.ClassName(c), after)
}

// take takes the register that find gives, and if there is none closes all of regs.
func (a *Assigner) take(regs []Reg) (Reg, bool) {
	r, ok := a.find(regs)
	a.position++
	if ok {
		a.taken.Add(r)
	} else {
		a.taken = a.taken.Union(SetOf(regs...))
	}
	return r, ok
}

func (a *Assigner) find(regs []Reg) (Reg, bool) {
	for i, r := range regs {
		if a.t.overlaps[r].Intersect(a.taken).IsEmpty() && (i == a.position || !a.t.desc.Convention.Positional) {
			return r, true
		}
	}
	return 0, false
}

// push adds a value of c to an area of so many bytes, and returns its offset.
func (a *Assigner) push(area *int, c Class) int {
	slot, size := a.t.desc.Convention.Slot, a.t.ClassSize(c)
	align := a.t.classes[c].Align
	if align == 0 {
		align = size
	}
	offset := roundUp(*area, max(align, slot))
	*area = offset + max(size, slot)
	return offset
}

func roundUp(n, multiple int) int {
	multiple = max(multiple, 1)
	return (n + multiple - 1) / multiple * multiple
}
