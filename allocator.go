package regalloc

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/liveregs"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// An Allocator allocates functions for one target. It keeps its memory between them, and serves one goroutine.
type Allocator struct {
	Options Options // may change between calls

	target  *target.Target
	work    *workspace
	largest int // the size of the largest function that the stages have grown for
	smaller int // how many functions in a row have been much smaller
}

// A workspace is the memory that one function is allocated in.
type workspace struct {
	stages
	liveRegs liveregs.Finder
	checker  check.Checker
	hooks    hookGuard
	busy     bool
}

// New returns an allocator for t.
func New(t *target.Target) *Allocator { return &Allocator{target: t} }

// Allocate gives each operand of f a place. It does not change f.
//
// Bad input is an [*ir.Error], a panic in a hook a [*HookError], and a fault of the allocator an [*InternalError].
// If ctx is cancelled, Allocate soon returns its error. After any error the allocator is as good as new.
func (a *Allocator) Allocate(ctx context.Context, f *ir.Func, level Level) (result *Result, err error) {
	if err := a.checkCall(ctx, f, level); err != nil {
		return nil, err
	}
	if err := f.Validate(a.target); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s := a.workspaceFor(f)
	s.busy = true
	defer func() {
		s.busy = false
		switch cause := recover().(type) {
		case nil:
		case work.Cancelled:
			result, err = nil, cause.Err
		default:
			a.work = nil
			result, err = nil, a.blame(f, level, s.hooks.running, cause)
		}
	}()
	if err := s.allocate(ctx, f, level, s.hooks.guard(&a.Options)); err != nil {
		if bad := (*ir.Error)(nil); errors.As(err, &bad) || ctx.Err() != nil {
			return nil, err
		}
		return nil, a.internalError(f, level, err)
	}
	s.liveRegs.Find(a.target, &s.result.Allocation)
	if a.Options.Check {
		if err := s.checker.Check(a.target, &s.result.Allocation); err != nil {
			return nil, a.internalError(f, level, err)
		}
	}
	return &s.result, nil
}

func (a *Allocator) checkCall(ctx context.Context, f *ir.Func, level Level) error {
	switch {
	case a == nil || ctx == nil || f == nil || a.target == nil || a.target.NumClasses() == 0:
		return errors.New("regalloc: Allocate needs a context, a function and a target made by package target")
	case a.work != nil && a.work.busy:
		return fmt.Errorf("regalloc: func %s: the Allocator is in use, so a hook needs one of its own", f.Name())
	case level > Baseline:
		return fmt.Errorf("regalloc: the level is %v", level)
	case a.Options.Splitting > SplitOff:
		return fmt.Errorf("regalloc: the splitting is %v", a.Options.Splitting)
	}
	return ctx.Err()
}

// blame turns a panic into an error: the host's if one of its hooks was running, and otherwise ours.
func (a *Allocator) blame(f *ir.Func, level Level, hook string, cause any) error {
	err, isError := cause.(error)
	if !isError {
		err = fmt.Errorf("%v", cause)
	}
	if hook != "" {
		return &HookError{Func: f.Name(), Hook: hook, Err: err, Stack: debug.Stack()}
	}
	return a.internalError(f, level, fmt.Errorf("%w\n%s", err, debug.Stack()))
}

func (a *Allocator) internalError(f *ir.Func, level Level, err error) error {
	return &InternalError{Func: f.Clone(), Target: a.target, Level: level, Options: a.Options, Err: err}
}

// workspaceFor returns the memory to allocate f in. What a giant function made it grow to is let go after a run of
// much smaller ones.
func (a *Allocator) workspaceFor(f *ir.Func) *workspace {
	const giant, run = 1 << 18, 32
	size := f.NumInsts() + f.NumOperands()
	a.smaller++
	if 8*size >= a.largest || a.largest < giant {
		a.largest, a.smaller = max(a.largest, size), 0
	} else if a.smaller >= run {
		a.work, a.largest, a.smaller = nil, size, 0
	}
	if a.work == nil {
		a.work = new(workspace)
		a.work.machine = machine.New(a.target)
	}
	return a.work
}
