package ir

import (
	"cmp"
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
	Saved target.RegSet // the callee-saved registers that the host saves at the entry and restores at the exits
	// Wrapped says that the function writes other callee-saved registers too, which edits save and restore.
	Wrapped bool

	Places    []Place // by operand; see [Func.FirstOperand]
	Dropped   []bool  // by instruction: a remat that need not run
	Commuted  []bool  // by instruction, or empty: the values of its commutative uses have traded places
	Edits     []Edit
	Before    []Span     // by instruction, into Edits
	OnEdge    []Span     // by edge, into Edits
	Roots     []Root     // ordered by instruction
	Constants []Constant // ordered by operand
	Live      []LiveRegs // ordered by instruction
	Unreached []bool     // by block: it can never run, and its operands have no places
}

// An Op is a kind of edit.
type Op uint8

// The kinds of edit. None may change the machine's flags or any other state that the host keeps between instructions.
const (
	Move  Op = 1 + iota // copy a value of Class between two places, never both on the stack
	Swap                // exchange the registers From and To of Class
	Remat               // run the instruction that defines Value again, into the register To
)

// An EditRole is what an edit means to an unwinder. The zero value is an ordinary edit.
type EditRole uint8

// The roles in a shrink-wrapped function. Each is a [Move] of the widest class of a callee-saved register.
const (
	Save    EditRole = 1 + iota // stores the value that the register entered with, in a slot
	Restore                     // loads that value back into the register
)

// An Edit is an instruction that the allocator adds.
type Edit struct {
	Op       Op
	Class    target.Class
	Role     EditRole
	From, To Place
	Value    Value
}

// A Root is a place that holds a live reference at a safepoint. The collector must update it if the object
// moves; no other copy is read afterwards.
type Root struct {
	Inst  Inst
	Place Place
}

// A Constant stands for the place of a cold use that has none, since the host can make its value.
type Constant struct {
	Operand int   // an index into [Allocation.Places]
	Value   Value // whose remat makes it: the use's own value, or one that it is a copy of
}

// LiveRegs are the registers that are live across an instruction.
type LiveRegs struct {
	Inst Inst
	Regs target.RegSet
}

// A Step is one thing to emit: an edit, or one of the host's instructions with the places of its operands.
type Step struct {
	Edit       Edit // if Inst is NoInst
	Inst       Inst
	Defs, Uses []Place
	Commuted   bool // the values of its commutative uses have traded places; Uses is by position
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
			if !f.IsCopy(i) && !a.Dropped[i] &&
				!yield(Step{Inst: i, Defs: a.Defs(i), Uses: a.Uses(i), Commuted: a.IsCommuted(i)}) {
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

// IsCommuted reports whether the values of the commutative uses of i have traded places.
func (a *Allocation) IsCommuted(i Inst) bool { return int(i) < len(a.Commuted) && a.Commuted[i] }

// UsedValue returns the value that i reads at the position of a use, which is another's if the two have commuted.
func (a *Allocation) UsedValue(i Inst, use int) Value {
	if a.IsCommuted(i) {
		if first, second, ok := a.Func.Commutative(i); ok && (use == first || use == second) {
			use = first + second - use
		}
	}
	return a.Func.Uses(i)[use].Value
}

// ConstantAt returns, for a cold use whose place is [Nowhere], the value that the host must make in its stead:
// [Func.RematInst] gives the instruction.
func (a *Allocation) ConstantAt(i Inst, use int) (Value, bool) {
	in := &a.Func.insts[i]
	byOperand := func(c Constant, operand int) int { return cmp.Compare(c.Operand, operand) }
	k, found := slices.BinarySearchFunc(a.Constants, int(in.operands)+int(in.defs)+use, byOperand)
	if !found {
		return -1, false
	}
	return a.Constants[k].Value, true
}

// LiveAcross returns the registers that i, which was marked with [Func.ReportLive], must leave as it found them: those
// that are read later, its late and cold uses, its roots, and the callee-saved ones that hold the caller's values.
// It may overwrite any other that a class can allocate, once it has read its uses. Its defs are never among them.
func (a *Allocation) LiveAcross(i Inst) target.RegSet {
	k, found := slices.BinarySearchFunc(a.Live, i, func(l LiveRegs, i Inst) int { return cmp.Compare(l.Inst, i) })
	if !found {
		return target.RegSet{}
	}
	return a.Live[k].Regs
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
		len(a.OnEdge) == len(f.edges) && len(a.Unreached) == len(f.blocks) &&
		(len(a.Commuted) == 0 || len(a.Commuted) == len(f.insts))
}

// CopyFrom makes a equal to from, in a's own memory. Both then refer to the same [Func].
func (a *Allocation) CopyFrom(from *Allocation) {
	*a = Allocation{
		Func: from.Func, Frame: from.Frame, Saved: from.Saved, Wrapped: from.Wrapped,
		Places: append(a.Places[:0], from.Places...), Dropped: append(a.Dropped[:0], from.Dropped...),
		Edits: append(a.Edits[:0], from.Edits...), Before: append(a.Before[:0], from.Before...),
		OnEdge: append(a.OnEdge[:0], from.OnEdge...), Roots: append(a.Roots[:0], from.Roots...),
		Unreached: append(a.Unreached[:0], from.Unreached...), Commuted: append(a.Commuted[:0], from.Commuted...),
		Constants: append(a.Constants[:0], from.Constants...), Live: append(a.Live[:0], from.Live...),
	}
}

// Reset makes a an allocation of f with no places and no edits, and keeps its memory.
func (a *Allocation) Reset(f *Func) {
	*a = Allocation{
		Func: f, Places: mem.Zeroed(a.Places, len(f.operands)), Dropped: mem.Zeroed(a.Dropped, len(f.insts)),
		Edits: a.Edits[:0], Before: mem.Zeroed(a.Before, len(f.insts)), OnEdge: mem.Zeroed(a.OnEdge, len(f.edges)),
		Roots: a.Roots[:0], Unreached: mem.Zeroed(a.Unreached, len(f.blocks)),
		Commuted: mem.Zeroed(a.Commuted, len(f.insts)), Constants: a.Constants[:0], Live: a.Live[:0],
	}
}
