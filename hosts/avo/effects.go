package avo

import (
	"errors"
	"slices"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// completeEffects adds what avo's tables leave out of each instruction's inputs and outputs. An allocator that never
// moves a value gets by without them, and this one would not.
func completeEffects(fn *avoir.Function) error {
	named := namedRegisters(fn)
	for _, inst := range fn.Instructions() {
		hidden := hiddenOperands(inst, named)
		inst.Inputs, inst.Outputs = slices.Concat(inst.Inputs, hidden), slices.Concat(inst.Outputs, hidden)
		inst.CancellingInputs = inst.CancellingInputs && len(inst.Inputs) == 2 // or a mask would be cancelled too
		if err := pass.ZeroExtend32BitOutputs(inst); err != nil {
			return err
		}
		for k, out := range inst.Outputs {
			if r, ok := out.(reg.Register); ok && r.Kind() == reg.KindVector && strings.HasPrefix(inst.Opcode, "V") {
				inst.Outputs[k] = wholeVector(r) // VEX and EVEX forms clear the rest of the register
			}
		}
	}
	return nil
}

// hiddenOperands returns registers that inst may both read and write.
func hiddenOperands(inst *avoir.Instruction, named []operand.Op) []operand.Op {
	switch op := inst.Opcode; {
	case op == "CALL":
		return named
	case op == "SYSCALL":
		return append(slices.Clone(named), reg.RAX)
	case slices.Contains([]string{"CMPXCHGB", "CMPXCHGW", "CMPXCHGL", "CMPXCHGQ"}, op):
		return []operand.Op{reg.RAX}
	case isGather(inst) || strings.Contains(op, "SCATTER"): // they clear their mask
		return slices.DeleteFunc(slices.Clone(inst.Operands), func(o operand.Op) bool { return !operand.IsK(o) })
	}
	return nil
}

func isGather(inst *avoir.Instruction) bool { return strings.Contains(inst.Opcode, "GATHER") }

// namedRegisters returns the physical registers that the generator wrote out, each once.
func namedRegisters(fn *avoir.Function) (named []operand.Op) {
	for _, inst := range fn.Instructions() {
		for _, r := range inst.Registers() {
			if r.ID().IsPhysical() && isAllocatable(r) && !slices.Contains(named, operand.Op(r)) {
				named = append(named, r)
			}
		}
	}
	return named
}

func wholeVector(r reg.Register) reg.Register {
	if r.ID().IsVirtual() {
		return reg.NewVirtual(r.ID().Index(), reg.KindVector, reg.S512)
	}
	return reg.LookupID(r.ID(), reg.S512)
}

// isAllocatable is false for the pseudo-registers, the stack pointer and K0.
func isAllocatable(r reg.Register) bool {
	physical := reg.ToPhysical(r)
	return physical == nil || r.Kind() != reg.KindPseudo && physical.Info()&reg.Restricted == 0
}

func refuseVZEROALL(fn *avoir.Function) error {
	for _, inst := range fn.Instructions() {
		if inst.Opcode == "VZEROALL" && len(inst.LiveOut.OfKind(reg.KindVector)) > 0 {
			return errors.New("a vector register is read after VZEROALL, which would miss it if it were spilled")
		}
	}
	return nil
}
