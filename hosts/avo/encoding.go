package avo

import (
	"slices"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"
)

// Some encodings reach only the first so many registers of a kind, in the processor's numbering.
const (
	limitABCD   = 4 // have a high byte, and a low byte without a REX prefix
	limitNoREX  = 8 // can stand beside a high byte
	limitNoEVEX = 16
	noLimit     = 32
)

// limitOf returns how many registers inst can have in the place of id.
func limitOf(id reg.ID, inst *avoir.Instruction) reg.Index {
	var hasHighByte, isByte bool
	for _, r := range inst.Registers() {
		hasHighByte = hasHighByte || r.Mask() == reg.S8H.Mask()
		isByte = isByte || r.ID() == id && (r.Mask() == reg.S8L.Mask() || r.Mask() == reg.S8H.Mask())
	}
	switch {
	case id.Kind() == reg.KindGP && hasHighByte && isByte:
		return limitABCD
	case id.Kind() == reg.KindGP && hasHighByte:
		return limitNoREX
	case id.Kind() == reg.KindVector && !isEVEX(inst):
		return limitNoEVEX
	default:
		return noLimit
	}
}

func isEVEX(inst *avoir.Instruction) bool {
	isAVX512 := func(extension string) bool { return strings.HasPrefix(extension, "AVX512") }
	isZ := func(r reg.Register) bool { return r.Mask() == reg.S512.Mask() }
	return slices.ContainsFunc(inst.ISA, isAVX512) || slices.ContainsFunc(inst.Registers(), isZ)
}

// needsDistinctRegisters is true of a gather, which faults if two of its vectors are one, even with equal contents.
func needsDistinctRegisters(inst *avoir.Instruction) bool {
	return strings.Contains(inst.Opcode, "GATHER")
}

// onlyVEX are the AVX instructions that AVX-512 dropped, renamed, or gave a mask for a result.
var onlyVEX = opcodes(`V(ADDSUBP.|AESIMC|AESKEYGENASSIST|BLEND.*|BROADCAST[FI]128|CMP[PS][SD]|DPP.|` +
	`(EXTRACT|INSERT|PERM2)[FI]128|P?GATHER.*|P?H(ADD|SUB).*|LDDQU|P?MASKMOV.*|MOVDQ[AU]|P?MOVMSK.*|MPSADBW|` +
	`P(AND|ANDN|OR|XOR)|PBLEND.*|PCMP.*|PHMINPOSUW|PSIGN.|PTEST|TESTP.|(RCP|RSQRT|ROUND)[PS][SD]|ZERO.*)`)

// The extensions are those that a function's instructions need.
type extensions map[string]bool

func extensionsOf(fn *avoir.Function) extensions {
	isa := extensions{}
	for _, inst := range fn.Instructions() {
		for _, extension := range inst.ISA {
			isa[extension] = true
		}
	}
	return isa
}

func (isa extensions) has(prefix string) bool {
	for extension := range isa {
		if strings.HasPrefix(extension, prefix) {
			return true
		}
	}
	return false
}

// canPromote reports whether the assembler can give an AVX instruction X16 and up, by encoding it with EVEX, in a
// function that needs AVX-512 anyway. avo's allocator counts on that. Ours does not.
func (isa extensions) canPromote(inst *avoir.Instruction) bool {
	switch op := inst.Opcode; {
	case !isa.has("AVX512") || !strings.HasPrefix(op, "V") || onlyVEX.MatchString(op):
		return false
	case strings.HasPrefix(op, "VAES"):
		return isa["VAES"]
	case op == "VPCLMULQDQ":
		return isa["VPCLMULQDQ"]
	default:
		return true
	}
}
