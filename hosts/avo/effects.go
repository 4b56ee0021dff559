package avo

import (
	"regexp"
	"slices"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The effects of an instruction are the parts of registers that it reads and writes. A part that it may or may not
// write is both read and written.
type effects struct {
	reads, writes reg.MaskSet
	// Doubts are read for all we know. Our allocation allows for them, but they are no reason to call avo's wrong.
	doubts reg.MaskSet
	// An unknown callee destroys every register. One that reaches Go's runtime may also move the stack, or collect.
	destroysAll, reachesRuntime bool
}

func noEffects() effects {
	return effects{reads: reg.MaskSet{}, writes: reg.MaskSet{}, doubts: reg.MaskSet{}}
}

func (e effects) touches(id reg.ID) bool { return e.reads[id]|e.writes[id] != 0 }

func (e effects) mayChange(registers ...reg.Register) {
	add(e.reads, registers...)
	add(e.writes, registers...)
}

func add(set reg.MaskSet, registers ...reg.Register) {
	for _, r := range registers {
		if isAllocatable(r) {
			set.AddRegister(r)
		}
	}
}

// isAllocatable is false for the pseudo-registers, the stack pointer and K0.
func isAllocatable(r reg.Register) bool {
	physical := reg.ToPhysical(r)
	return physical == nil || r.Kind() != reg.KindPseudo && physical.Info()&reg.Restricted == 0
}

func opcodes(pattern string) *regexp.Regexp { return regexp.MustCompile("^(" + pattern + ")$") }

// Where avo's tables differ from the processor. An allocator that never moves or shares a value mostly gets by with
// them, and ours would not. TestEveryFormDoesWhatWeSay runs each form to show that these are all.
var (
	readsItsDestination = opcodes(`AESDEC(LAST)?|PSIGN[BWD]`)
	doesNotCancel       = opcodes(`V?PHSUB(W|D|SW)`)
	// These are wider than some of their operands, or may leave the top half of a 32-bit destination as it was.
	readsWholeRegisters  = opcodes(`BS[FR]L|CMPXCHG(L|8B)|MOV(D|DQ2Q|Q)|XLAT`)
	writesWholeRegisters = opcodes(`RD(RAND|SEED)L`)
	comparedRegisters    = map[string]reg.Register{
		"CMPXCHGB": reg.AL, "CMPXCHGW": reg.AX, "CMPXCHGL": reg.RAX, "CMPXCHGQ": reg.RAX,
	}
	clearsItsMask = opcodes(`VP?(GATHER|SCATTER).*`)
)

// What that test has not run, and so what may read the registers that it writes.
var (
	systemOpcodes    = opcodes(`CPUID|INT|MONITOR|MWAIT|RDTSCP?|RETF[WLQ]|SYSCALL|UD2|XGETBV`)
	testedExtensions = strings.Fields(`ADX AES AVX AVX2 AVX512BITALG AVX512BW AVX512CD AVX512DQ AVX512F AVX512IFMA
		AVX512VBMI AVX512VBMI2 AVX512VL AVX512VNNI AVX512VPOPCNTDQ BMI BMI2 CLFLUSH CLFLUSHOPT CMOV F16C FMA3 GFNI
		LZCNT MMX+ MOVBE PCLMULQDQ POPCNT RDRAND SHA SSE SSE2 SSE3 SSE4.1 SSE4.2 SSSE3 VAES VPCLMULQDQ`)
)

func isUntested(inst *avoir.Instruction) bool {
	isNew := func(extension string) bool { return !slices.Contains(testedExtensions, extension) }
	return slices.ContainsFunc(inst.ISA, isNew) || systemOpcodes.MatchString(inst.Opcode)
}

// effectsOf returns what can be told from inst alone. The flow adds what depends on the rest of the function.
func effectsOf(inst *avoir.Instruction) effects {
	e, op := noEffects(), inst.Opcode
	inputs := inst.Inputs
	if cancels(inst) {
		if inputs = inputs[2:]; isUntested(inst) {
			add(e.doubts, operand.Registers(inst.Inputs[0])...)
		}
	}
	for _, o := range inputs {
		for _, r := range operand.Registers(o) {
			if readsWholeRegisters.MatchString(op) {
				r = wholeIfGeneral(r)
			}
			add(e.reads, r)
		}
	}
	for _, r := range inst.OutputRegisters() {
		add(e.writes, writtenPart(op, r))
		if readsItsDestination.MatchString(op) {
			add(e.reads, r)
		} else if isUntested(inst) {
			add(e.doubts, wholeIfGeneral(r))
		}
	}
	for _, o := range slices.Concat(inst.Operands, inst.Outputs) {
		if operand.IsMem(o) { // an address has 64 bits, whatever its registers are called
			for _, r := range operand.Registers(o) {
				add(e.reads, wholeIfGeneral(r))
			}
		} else if operand.IsK(o) && clearsItsMask.MatchString(op) {
			e.mayChange(operand.Registers(o)...)
		}
	}
	if r, ok := comparedRegisters[op]; ok {
		e.mayChange(r)
	}
	e.mayChange(undeclaredRegisters(inst)...)
	return e
}

// cancels reports whether the first two inputs are one register whose contents do not matter, as in XORQ AX, AX.
func cancels(inst *avoir.Instruction) bool {
	if !inst.CancellingInputs || len(inst.Inputs) < 2 || doesNotCancel.MatchString(inst.Opcode) {
		return false
	}
	first, isRegister := inst.Inputs[0].(reg.Register)
	second, isRegisterToo := inst.Inputs[1].(reg.Register)
	return isRegister && isRegisterToo && reg.Equal(first, second)
}

// writtenPart widens r if the write clears the rest of it: any to 32 bits, and a VEX or EVEX write to a vector.
func writtenPart(opcode string, r reg.Register) reg.Register {
	switch {
	case operand.IsR32(r) || writesWholeRegisters.MatchString(opcode):
		return wholeIfGeneral(r)
	case r.Kind() == reg.KindVector && strings.HasPrefix(opcode, "V"):
		return resized(r, reg.S512)
	default:
		return r
	}
}

func wholeIfGeneral(r reg.Register) reg.Register {
	if r.Kind() != reg.KindGP {
		return r
	}
	return resized(r, reg.S64)
}

func resized(r reg.Register, spec reg.Spec) reg.Register {
	if r.ID().IsVirtual() {
		return reg.NewVirtual(r.ID().Index(), r.Kind(), spec)
	}
	return reg.LookupID(r.ID(), spec)
}

// clearedLanes returns the part of every vector register that inst sets to zero.
func clearedLanes(inst *avoir.Instruction) uint16 {
	switch inst.Opcode {
	case "VZEROALL":
		return reg.S512.Mask()
	case "VZEROUPPER":
		return reg.S512.Mask() &^ reg.S128.Mask()
	default:
		return 0
	}
}

// clearedRegisters returns those lanes of each register that VZEROUPPER and VZEROALL reach.
func clearedRegisters(lanes uint16) reg.MaskSet {
	set := reg.MaskSet{}
	for index := range reg.Index(limitNoEVEX) {
		if lanes != 0 {
			set.Add(reg.LookupPhysical(reg.KindVector, index, reg.S512).ID(), lanes)
		}
	}
	return set
}
