// Package avo replaces the register allocator of github.com/mmcloughlin/avo with one that can spill.
// It takes one line in a generator, anywhere before build.Generate:
//
//	pass.Compile = avo.Compile(regalloc.Best)
//
// Each of avo's registers becomes one value, whatever widths it is seen at. A physical register is a value too, with
// all its operands fixed, so it can be borrowed between its uses. Edits are plain moves, which leave the flags alone.
// Spill slots follow the function's own locals, so a NOFRAME function cannot spill. docs/avo.md has the other limits.
package avo

import (
	"context"
	"fmt"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"

	"github.com/regalloc/regalloc"
)

// Compile returns what to use in place of avo's pass.Compile.
//
// It leaves out avo's pass.PruneSelfMoves, which would also remove a MOVL that clears the top of its register.
func Compile(level regalloc.Level) pass.Interface {
	return pass.Concat(
		pass.Verify,
		pass.FunctionPass(pass.PruneJumpToFollowingLabel),
		pass.FunctionPass(pass.PruneDanglingLabels),
		pass.FunctionPass(func(fn *avoir.Function) error {
			if err := allocate(fn, level); err != nil {
				return fmt.Errorf("%s: %w", fn.Name, err)
			}
			return nil
		}),
		pass.FunctionPass(pass.VerifyAllocation),
		pass.FunctionPass(pass.EnsureBasePointerCalleeSaved),
		pass.Func(pass.IncludeTextFlagHeader),
		pass.FunctionPass(pass.RequiredISAExtensions),
	)
}

func allocate(fn *avoir.Function, level regalloc.Level) error {
	if len(fn.Instructions()) == 0 {
		return nil
	}
	analyses := []pass.FunctionPass{pass.LabelTarget, pass.CFG, completeEffects, pass.Liveness, refuseVZEROALL}
	for _, step := range analyses {
		if err := step(fn); err != nil {
			return err
		}
	}
	m, err := newMachine(fn)
	if err != nil {
		return err
	}
	d := describe(fn, m)
	allocator := regalloc.New(m.Target)
	allocator.Options.Check = true
	result, err := allocator.Allocate(context.Background(), &d.Func, level)
	if err != nil {
		return err
	}
	return rewrite(fn, d, &result.Allocation)
}
