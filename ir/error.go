package ir

import (
	"fmt"
	"strings"
)

// NoBlock and NoInst stand in an [Error] that concerns no one block or instruction.
const (
	NoBlock Block = -1
	NoInst  Inst  = -1
)

// An Error says what is wrong with a function or its allocation, and where.
type Error struct {
	Func  string
	Block Block
	Inst  Inst
	Cause string
	where string
}

func (e *Error) Error() string { return "func " + e.Func + e.where + ": " + e.Cause }

// Errorf returns an error at instruction i of block b. Either may be absent.
func (f *Func) Errorf(b Block, i Inst, format string, args ...any) *Error {
	var where strings.Builder
	if uint(b) < uint(len(f.blocks)) {
		fmt.Fprintf(&where, ": block %s", f.BlockName(b))
		if first, end := f.Insts(b); first <= i && i < end {
			fmt.Fprintf(&where, ", instruction %d (%s)", i-first, f.Opcode(i))
		}
	}
	return &Error{Func: f.name, Block: b, Inst: i, Cause: fmt.Sprintf(format, args...), where: where.String()}
}
