// Package regalloc allocates registers.
package regalloc

import (
	"context"
	"errors"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// An Allocator allocates functions for one target. It keeps its memory between them, and serves one goroutine.
type Allocator struct {
	Options Options // may change between calls
	target  *target.Target
}

// New returns an allocator for t.
func New(t *target.Target) *Allocator { return &Allocator{target: t} }

// A Result is an allocation, and how it was found. It lives in the allocator's memory until the next Allocate.
type Result struct {
	ir.Allocation
	Level    Level
	FellBack bool // the level spent its budget of work, and IRC finished
	Rounds   int
}

// Clone returns a copy of r, and of its function, that outlives the next Allocate.
func (r *Result) Clone() *Result {
	c := *r
	c.Allocation = ir.Allocation{}
	c.CopyFrom(&r.Allocation)
	c.Func = r.Func.Clone()
	return &c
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

// Allocate gives each operand of f a place. Bad input is an [*ir.Error].
func (a *Allocator) Allocate(ctx context.Context, f *ir.Func, level Level) (*Result, error) {
	if err := f.Validate(a.target); err != nil {
		return nil, err
	}
	return nil, errors.New("no stages yet")
}
