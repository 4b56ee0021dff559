package ir

import "github.com/regalloc/regalloc/target"

// OutgoingSize returns the bytes of the [Outgoing] area: enough for each operand there, and for what each
// [Func.Call] owes its callee. The function must be valid for t.
func (f *Func) OutgoingSize(t *target.Target) int {
	size := f.callArea
	for _, o := range f.operands {
		if o.constraint == InOutgoing && t != nil && int(f.Class(o.Value)) < t.NumClasses() {
			size = max(size, int(o.detail)+t.ClassSize(f.Class(o.Value)))
		}
	}
	return size
}

// FrameAlign returns the alignment, in bytes, that the starts of the [Spill] and [Outgoing] areas need for each value
// in them to be aligned: the size of the largest. It is 1 if there is none. The ABI may ask for more.
func (a *Allocation) FrameAlign(t *target.Target) int {
	align := 1
	if t == nil || !a.FitsFunc() {
		return align
	}
	note := func(p Place, c target.Class) {
		if area := p.Area(); (area == Spill || area == Outgoing) && int(c) < t.NumClasses() {
			align = max(align, t.ClassSize(c))
		}
	}
	for k, p := range a.Places {
		if p.IsStack() {
			note(p, a.Func.Class(a.Func.operands[k].Value))
		}
	}
	for _, e := range a.Edits {
		note(e.From, e.Class)
		note(e.To, e.Class)
	}
	return align
}
