package avo

import (
	"fmt"
	"regexp"
	"slices"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// A generator makes an instruction by hand when avo lacks it, and seldom says more than its opcode and operands.

var (
	prefixes = opcodes(`LOCK|REPN?|XACQUIRE|XRELEASE`)
	rawBytes = opcodes(`BYTE|WORD|LONG|QUAD`)
	// These have no effect on a register that can be allocated, though some have no operand to say so.
	inert = opcodes(`CL[CD]|CMC|ST[CD]|[LMS]FENCE|NOP|PAUSE|RET|UD2|VZERO(ALL|UPPER)|LOCK|XACQUIRE|XRELEASE|` +
		`(PUSH|POP)F[WQ]|NO_LOCAL_POINTERS|GO_ARGS|GO_RESULTS_INITIALIZED`)
)

// implicitRegisters has the registers that Intel's manual gives an instruction beside its operands.
var implicitRegisters = []struct {
	opcodes   *regexp.Regexp
	registers []reg.Register
}{
	{opcodes(`I?(MUL|DIV)[BWLQ]|CBW|CWDE?|CDQE?|CQO|V?PCMPESTR[IM]|RDTSC|TPAUSE|UMWAIT|X(SAVE|RSTOR).*`),
		[]reg.Register{reg.RAX, reg.RDX}},
	{opcodes(`MONITOR|MWAIT|RDTSCP|XGETBV|(RD|WR)PKRU`), []reg.Register{reg.RAX, reg.RCX, reg.RDX}},
	{opcodes(`CPUID|CMPXCHG(8|16)B`), []reg.Register{reg.RAX, reg.RBX, reg.RCX, reg.RDX}},
	{opcodes(`[LS]AHF|XBEGIN|(STOS|LODS|SCAS)[BWLQ]`), []reg.Register{reg.RAX}},
	{opcodes(`XLAT`), []reg.Register{reg.RAX, reg.RBX}},
	{opcodes(`REPN?|JCXZ[LQ]|LOOP(EQ|NE)?|V?PCMP[EI]STRI`), []reg.Register{reg.RCX}},
	{opcodes(`MULX[LQ]`), []reg.Register{reg.RDX}},
	{opcodes(`(MOVS|CMPS|LODS)[BWLQ]`), []reg.Register{reg.RSI}},
	{opcodes(`(MOVS|CMPS|STOS|SCAS)[BWLQ]|V?MASKMOV(DQU|OU)`), []reg.Register{reg.RDI}},
	{opcodes(`SYSCALL`), []reg.Register{reg.RCX, reg.R11}},
	{opcodes(`V?PCMP[EI]STRM|BLENDVP[SD]|PBLENDVB|SHA256RNDS2`), []reg.Register{reg.X0}},
}

func declaresNothing(inst *avoir.Instruction) bool { return len(inst.Inputs)+len(inst.Outputs) == 0 }

// undeclaredRegisters returns the registers that inst has, but not as inputs or outputs. It may change any of them.
func undeclaredRegisters(inst *avoir.Instruction) (registers []reg.Register) {
	for _, o := range inst.Operands {
		r, isRegister := o.(reg.Register)
		if isRegister && !slices.Contains(inst.Inputs, o) && !slices.Contains(inst.Outputs, o) {
			registers = append(registers, wholeIfGeneral(r))
		}
	}
	isMultiplyInPlace := len(inst.Operands) > 1 && inst.Opcode[:len(inst.Opcode)-1] == "IMUL"
	if declaresNothing(inst) && !isMultiplyInPlace {
		for _, implicit := range implicitRegisters {
			if implicit.opcodes.MatchString(inst.Opcode) {
				registers = append(registers, implicit.registers...)
			}
		}
	}
	return registers
}

// isOpaque reports whether inst is raw bytes, a macro or the like, which could use any register.
func isOpaque(inst *avoir.Instruction) bool {
	return rawBytes.MatchString(inst.Opcode) || declaresNothing(inst) && len(inst.Operands) == 0 &&
		!inert.MatchString(inst.Opcode) && len(undeclaredRegisters(inst)) == 0
}

// markBranches flags the jumps to labels that were made by hand, or the labels would be pruned and the edges missed.
func markBranches(fn *avoir.Function) {
	labels := fn.Labels()
	for _, inst := range fn.Instructions() {
		if inst.IsBranch || len(inst.Operands) == 0 || inst.Opcode == "CALL" {
			continue
		}
		if ref, ok := inst.Operands[0].(operand.LabelRef); ok && slices.Contains(labels, avoir.Label(ref)) {
			inst.IsBranch, inst.IsConditional = true, inst.Opcode != "JMP"
		}
	}
}

// relativeTarget returns the n of a jump to n(PC), which counts instructions.
func relativeTarget(inst *avoir.Instruction) (n int, ok bool) {
	if len(inst.Operands) != 1 {
		return 0, false
	}
	m, isMemory := inst.Operands[0].(operand.Mem)
	return m.Disp, isMemory && m.Base == reg.ProgramCounter
}

// verify refuses what avo's own functions would panic on.
func verify(inst *avoir.Instruction) error {
	if inst.Opcode == "" {
		return fmt.Errorf("an instruction with %d operands has no opcode", len(inst.Operands))
	}
	for _, o := range slices.Concat(inst.Operands, inst.Inputs, inst.Outputs) {
		switch o.(type) {
		case reg.Register, operand.Mem, operand.Constant, operand.Rel, operand.LabelRef:
		default:
			return fmt.Errorf("%s has an operand of type %T, which is none of avo's", inst.Opcode, o)
		}
	}
	if err := pass.VerifyMemOperands(inst); err != nil {
		return fmt.Errorf("%s: %w", inst.Opcode, err)
	}
	return nil
}
