package text

import (
	"errors"
	"fmt"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// An Error is a fault at a line of a file.
type Error struct {
	File string
	Line int   // from 1
	Err  error // an [*ir.Error] or a [*target.Error], unless the fault is in the syntax or the reading
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// A Unit is a function that was read from a file, with its target.
type Unit struct {
	Func   *ir.Func
	Target *target.Target
	File   string
	Line   int // of the word func

	blockLines, instLines []int
}

// Locate wraps an error about u's function in an [*Error]. The line is that of the instruction or block that an
// [*ir.Error] names, and otherwise the function's own. Locate(nil) is nil.
func (u *Unit) Locate(err error) error {
	if err == nil {
		return nil
	}
	line := u.Line
	if fault := (*ir.Error)(nil); errors.As(err, &fault) {
		if uint(fault.Inst) < uint(len(u.instLines)) {
			line = u.instLines[fault.Inst]
		} else if uint(fault.Block) < uint(len(u.blockLines)) {
			line = u.blockLines[fault.Block]
		}
	}
	return &Error{u.File, line, err}
}
