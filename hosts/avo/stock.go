package avo

import (
	"maps"
	"slices"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// Our allocator is a heuristic, and may spill where avo's stock one happens not to. Keeping the stock allocation when
// it is right guarantees that such a function is never refused, and never gets a larger frame.

// allocateAsStock returns the function with the registers that avo would give it, or nil if that fails or is wrong.
func allocateAsStock(fn *avoir.Function, f *flow) *avoir.Function {
	allocation := stockAllocation(fn)
	if allocation == nil || !f.isRight(allocation) {
		return nil
	}
	allocated, err := f.withAllocation(allocation)
	if err != nil {
		return nil
	}
	// BP goes unsaved if avo missed the write, and Go's tracer and profilers follow it up the stack.
	mustKeepBP := allocated.LocalSize == 0 || f.has(func(s *step) bool { return s.reachesRuntime })
	if mustKeepBP && slices.Contains(slices.Collect(maps.Values(allocation)), reg.RBP.ID()) {
		return nil
	}
	return allocated
}

func stockAllocation(fn *avoir.Function) reg.Allocation {
	// It panics if, for one, a function's only general registers are implicit operands.
	defer func() { _ = recover() }()
	fn = clone(fn)
	err := pass.Concat(
		pass.FunctionPass(pass.PruneJumpToFollowingLabel),
		pass.FunctionPass(pass.PruneDanglingLabels),
		pass.FunctionPass(pass.LabelTarget),
		pass.FunctionPass(pass.CFG),
		pass.InstructionPass(pass.ZeroExtend32BitOutputs),
		pass.FunctionPass(pass.Liveness),
		pass.FunctionPass(pass.AllocateRegisters),
	).Execute(&avoir.File{Sections: []avoir.Section{fn}})
	if err != nil {
		return nil
	}
	return fn.Allocation
}

// isRight reports whether every instruction can be encoded, and none overwrites a register that another value needs.
func (f *flow) isRight(allocation reg.Allocation) bool {
	isa, place := extensionsOf(f.fn), allocation.LookupDefault
	for _, s := range f.instructions {
		operands := reg.NewMaskSetFromRegisters(s.inst.Registers())
		if clearedLanes(s.inst) != 0 {
			operands = s.writes
		}
		for id := range operands {
			if id.IsVirtual() && place(id).Index() >= limitOf(id, s.inst) && !isa.canPromote(s.inst) {
				return false
			}
		}
		if needsDistinctRegisters(s.inst) && overlap(s.writes, s.reads, allocation) {
			return false
		}
		losesValue := s.destroysAll && slices.ContainsFunc(sortedIDs(s.liveOut), reg.ID.IsVirtual)
		if s.isReached && (losesValue || overlap(s.writes, s.liveOut, allocation)) {
			return false
		}
	}
	return true
}

// overlap reports whether two different values, one from each set, have part of a register in common.
func overlap(first, second reg.MaskSet, allocation reg.Allocation) bool {
	for a, partsOfA := range first {
		for b, partsOfB := range second {
			if a != b && partsOfA&partsOfB != 0 && allocation.LookupDefault(a) == allocation.LookupDefault(b) {
				return true
			}
		}
	}
	return false
}

// mayKnowItsRegisters reports whether the function may count on its registers in a way that does not show: by a
// convention with other assembly, or in bytes or macros. If it works with avo's, then no others are safer.
func (f *flow) mayKnowItsRegisters() bool {
	isNamed := func(r reg.Register) bool { return r.ID().IsPhysical() && isAllocatable(r) }
	return f.has(func(s *step) bool {
		return isCall(s.inst) || isOpaque(s.inst) || len(undeclaredRegisters(s.inst)) > 0 ||
			slices.ContainsFunc(s.inst.Registers(), isNamed)
	})
}

// withAllocation returns a copy of the function with one register for each value throughout.
func (f *flow) withAllocation(allocation reg.Allocation) (*avoir.Function, error) {
	fn := clone(f.fn)
	for _, inst := range fn.Instructions() {
		bind(inst, allocation)
	}
	fn.Nodes = slices.DeleteFunc(fn.Nodes, isIdleMove)
	return fn, finishFrame(fn, f.fn)
}

// isIdleMove stands in for pass.PruneSelfMoves, which also removes the moves that clear the top of their register.
func isIdleMove(node avoir.Node) bool {
	inst, ok := node.(*avoir.Instruction)
	return ok && slices.Contains([]string{"MOVB", "MOVW", "MOVQ"}, inst.Opcode) && len(inst.Operands) == 2 &&
		operand.IsRegisterKind(inst.Operands[0], reg.KindGP) && inst.Operands[0] == inst.Operands[1]
}
