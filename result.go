package regalloc

import (
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/pbqp"
	"github.com/regalloc/regalloc/target"
)

// A Result is an allocation, and how it was found. It lives in the allocator's memory until the next Allocate, and
// refers to the function, which must not change while the result is read.
type Result struct {
	ir.Allocation
	Level    Level
	FellBack bool    // IRC finished: the level spent its budget of work, or Baseline handed the function to Fast
	Spent    Budgets // those that ran out

	Rounds       int
	Nodes, Edges int               // of the last round's graph
	Reductions   pbqp.Reductions   // by the PBQP solver, on that graph
	Refused      []builder.Refusal // what each round spilled, beyond what splitting had left in memory
	Reassigned   int               // webs that cost less once they were solved again
	ChoseMemory  int               // their segments that had a register, and for which the solver found memory cheaper
}

// Clone returns a copy of r, and of its function, that outlives the next Allocate.
func (r *Result) Clone() *Result {
	var c Result
	c.copyFrom(r)
	c.Func = r.Func.Clone()
	return &c
}

func (r *Result) start(level Level) {
	*r = Result{Allocation: r.Allocation, Level: level, Refused: r.Refused[:0]}
}

func (r *Result) copyFrom(from *Result) {
	own, refused := r.Allocation, r.Refused[:0]
	refused = append(refused, from.Refused...)
	own.CopyFrom(&from.Allocation)
	*r = *from
	r.Allocation, r.Refused = own, refused
}

// An InternalError is a fault of the allocator, not of its input. Printing Func and Target with package ir/text
// gives a file that replays it.
type InternalError struct {
	Func    *ir.Func // a copy
	Target  *target.Target
	Level   Level
	Options Options
	Err     error
}

func (e *InternalError) Error() string {
	return "regalloc: internal error in func " + e.Func.Name() + " at level " + e.Level.String() + ": " + e.Err.Error()
}

func (e *InternalError) Unwrap() error { return e.Err }
