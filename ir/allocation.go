package ir

import (
	"iter"
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/target"
)

// An Allocation gives each operand of a function a place, and lists the edits that bring the values there.
// A host reads it through [Allocation.Block] and [Allocation.Detour]. The fields are the same facts as flat tables.
type Allocation struct {
	Func  *Func
	Frame int           // bytes of the spill area; each slot is aligned to its class's size
	Saved target.RegSet // the callee-saved registers that the function writes

	Places    []Place // by operand; see [Func.FirstOperand]
	Dropped   []bool  // by instruction: a remat that need not run
	Edits     []Edit
	Before    []Span // by instruction, into Edits
	OnEdge    []Span // by edge, into Edits
	Roots     []Root // ordered by instruction
	Unreached []bool // by block: it can never run, and its operands have no places
}

// An Op is a kind of edit.
type Op uint8

// The kinds of edit. None may change the machine's flags or any other state that the host keeps between instructions.
const (
	Move  Op = 1 + iota // copy a value of Class between two places, never both on the stack
	Swap                // exchange the registers From and To of Class
	Remat               // run the instruction that defines Value again, into the register To
)

// An Edit is an instruction that the allocator adds.
type Edit struct {
	Op       Op
	Class    target.Class
	From, To Place
	Value    Value
}

// A Root is a stack place that holds a live reference at a safepoint. The collector must update it if the object
// moves; no other copy is read afterwards.
type Root struct {
	Inst  Inst
	Place Place
}

// A Step is one thing to emit: an edit, or one of the host's instructions with the places of its operands.
type Step struct {
	Edit       Edit // if Inst is NoInst
	Inst       Inst
	Defs, Uses []Place
}

// IsEdit reports whether s is an edit.
func (s *Step) IsEdit() bool { return s.Inst == NoInst }

// Block yields what to emit for b, in order: its instructions but for copies and dropped ones, their edits, and the
// edits of edges that go [AtStart] or [BeforeLast]. It yields nothing for a block that can never run.
func (a *Allocation) Block(b Block) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		f := a.Func
		edits := func(edits []Edit) bool {
			for _, e := range edits {
				if !yield(Step{Edit: e, Inst: NoInst}) {
					return false
				}
			}
			return true
		}
		if a.Unreached[b] {
			return
		}
		if in := f.blocks[b].lastPred; f.NumPreds(b) == 1 && f.Site(in) == AtStart && !edits(a.EditsOn(in)) {
			return
		}
		out, endOut := f.Edges(b)
		for i, end := f.Insts(b); i < end; i++ {
			if !edits(a.EditsBefore(i)) || i == end-1 && out < endOut && f.Site(out) == BeforeLast && !edits(a.EditsOn(out)) {
				return
			}
			if !f.IsCopy(i) && !a.Dropped[i] && !yield(Step{Inst: i, Defs: a.Defs(i), Uses: a.Uses(i)}) {
				return
			}
		}
	}
}

// Detour returns the edits of e that [Allocation.Block] does not yield: those that go [AfterLast] or in a [NewBlock].
// If there are any, the host must run them on the way from one block to the other.
func (a *Allocation) Detour(e Edge) []Edit {
	if a.Func.Site(e) < AfterLast {
		return nil
	}
	return a.EditsOn(e)
}

// Defs returns the places of the defs of i.
func (a *Allocation) Defs(i Inst) []Place {
	in := &a.Func.insts[i]
	return a.Places[in.operands:][:in.defs]
}

// Uses returns the places of the uses of i.
func (a *Allocation) Uses(i Inst) []Place {
	in := &a.Func.insts[i]
	return a.Places[in.operands+int32(in.defs):][:in.uses]
}

// EditsBefore returns the edits to run before i, which may be a copy or dropped.
func (a *Allocation) EditsBefore(i Inst) []Edit { return a.Edits[a.Before[i].Start:a.Before[i].End] }

// EditsOn returns the edits to run on e. [Func.Site] says where they go.
func (a *Allocation) EditsOn(e Edge) []Edit { return a.Edits[a.OnEdge[e].Start:a.OnEdge[e].End] }

// RootsAt returns the places of the references that live across the safepoint i.
func (a *Allocation) RootsAt(i Inst) []Root {
	byInst := func(r Root, i Inst) int { return int(r.Inst - i) }
	start, _ := slices.BinarySearchFunc(a.Roots, i, byInst)
	end, _ := slices.BinarySearchFunc(a.Roots, i+1, byInst)
	return a.Roots[start:end]
}

// FitsFunc reports whether a has a function, and tables of that function's sizes.
func (a *Allocation) FitsFunc() bool {
	if a == nil || a.Func == nil {
		return false
	}
	f := a.Func
	return len(f.blocks) > 0 && !f.revision.isStale() && len(a.Places) == len(f.operands) &&
		len(a.Dropped) == len(f.insts) && len(a.Before) == len(f.insts) &&
		len(a.OnEdge) == len(f.edges) && len(a.Unreached) == len(f.blocks)
}

// CopyFrom makes a equal to from, in a's own memory. Both then refer to the same [Func].
func (a *Allocation) CopyFrom(from *Allocation) {
	*a = Allocation{
		Func: from.Func, Frame: from.Frame, Saved: from.Saved,
		Places: append(a.Places[:0], from.Places...), Dropped: append(a.Dropped[:0], from.Dropped...),
		Edits: append(a.Edits[:0], from.Edits...), Before: append(a.Before[:0], from.Before...),
		OnEdge: append(a.OnEdge[:0], from.OnEdge...), Roots: append(a.Roots[:0], from.Roots...),
		Unreached: append(a.Unreached[:0], from.Unreached...),
	}
}

// Reset makes a an allocation of f with no places and no edits, and keeps its memory.
func (a *Allocation) Reset(f *Func) {
	*a = Allocation{
		Func: f, Places: mem.Zeroed(a.Places, len(f.operands)), Dropped: mem.Zeroed(a.Dropped, len(f.insts)),
		Edits: a.Edits[:0], Before: mem.Zeroed(a.Before, len(f.insts)), OnEdge: mem.Zeroed(a.OnEdge, len(f.edges)),
		Roots: a.Roots[:0], Unreached: mem.Zeroed(a.Unreached, len(f.blocks)),
	}
}
