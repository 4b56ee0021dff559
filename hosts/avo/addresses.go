package avo

import (
	"fmt"
	"slices"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Go's runtime may move the stack or free an object during a call. It updates the arguments, whose types it knows, but
// not a slot of ours, so an address must not wait in one.

// withArgumentsReloaded returns the function with each argument, and each address of a local or a global, that lives
// across such a call loaded again after it.
func (f *flow) withArgumentsReloaded() *avoir.Function {
	loads := map[reg.ID]*avoir.Instruction{} // nil if the register has some other def
	for _, s := range f.instructions {
		for id := range s.writes {
			if _, seen := loads[id]; seen || id.IsPhysical() || !f.isRepeatable(s.inst) {
				loads[id] = nil
			} else {
				loads[id] = s.inst
			}
		}
	}
	fn := *f.fn
	fn.Nodes = nil
	for _, s := range f.steps {
		if fn.Nodes = append(fn.Nodes, s.node); s.reachesRuntime {
			for _, id := range sortedIDs(s.liveOut) {
				if loads[id] != nil {
					fn.Nodes = append(fn.Nodes, loads[id])
				}
			}
		}
	}
	return &fn
}

func (f *flow) isRepeatable(load *avoir.Instruction) bool {
	if load.Opcode != "LEAQ" && load.Opcode != "MOVQ" || len(load.Operands) != 2 {
		return false
	}
	from, isMemory := load.Operands[0].(operand.Mem)
	if !isMemory || from.Index != nil || !operand.IsPseudo(from.Base) {
		return false
	}
	return load.Opcode == "LEAQ" ||
		from.Base == reg.FramePointer && !f.has(func(s *step) bool { return mayStoreToArgument(s.inst, from.Disp) })
}

func mayStoreToArgument(inst *avoir.Instruction, offset int) bool {
	return slices.ContainsFunc(inst.Operands, func(o operand.Op) bool {
		m, isMemory := o.(operand.Mem)
		isOnlyRead := slices.Contains(inst.Inputs, o) && !slices.Contains(inst.Outputs, o) && inst.Opcode != "LEAQ"
		return isMemory && m.Base == reg.FramePointer && m.Disp < offset+8 && !isOnlyRead
	})
}

func (f *flow) refuseAddressesAcrossCalls() error {
	if !f.has(func(s *step) bool { return s.reachesRuntime }) {
		return nil
	}
	_, addresses := f.solveBackward(addressesBefore)
	for k, s := range f.instructions {
		if s.reachesRuntime && s.isReached && slices.ContainsFunc(sortedIDs(addresses[k]), reg.ID.IsVirtual) {
			return fmt.Errorf("an address lives across %s %s, which may move the stack or collect: "+
				"work it out again from the arguments", s.inst.Opcode, symbolCalled(s.inst))
		}
	}
	return nil
}

// addressesBefore returns the registers whose contents, perhaps copied or offset, will be the base of an access.
func addressesBefore(s *step, after reg.MaskSet) reg.MaskSet {
	if s.inst == nil {
		return after
	}
	before := after.Difference(s.writes.Difference(s.reads))
	op, operands := s.inst.Opcode, s.inst.Operands
	for _, o := range operands {
		if m, isMemory := o.(operand.Mem); isMemory && !computesAddress.MatchString(op) {
			add(before, wholeIfGeneral(m.Base))
		}
	}
	if (op == "MOVQ" || op == "LEAQ") && len(operands) == 2 {
		to, isRegister := operands[1].(reg.Register)
		if from := operand.Registers(operands[0]); isRegister && after[to.ID()] != 0 && len(from) > 0 {
			add(before, from[0])
		}
	}
	return before
}

var computesAddress = opcodes(`LEA[WLQ]`)
