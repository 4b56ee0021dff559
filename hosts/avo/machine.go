package avo

import (
	"slices"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"

	"github.com/regalloc/regalloc/target"
)

const (
	classGP target.Class = iota
	classXMM
	classYMM
	classZMM
	classMask
)

// The registers that instructions of some encodings are limited to.
const (
	setABCD  target.Set = iota // have a high byte, and a low byte without a REX prefix
	setNoREX                   // can stand beside a high byte
	setNoEVEX
)

// A machine is amd64, with the registers and moves of the extensions that one function already needs.
type machine struct {
	*target.Target
	isa      map[string]bool
	physical []reg.ID // by target.Reg
	regs     map[reg.ID]target.Reg
}

var specs = [...]reg.Spec{
	classGP: reg.S64, classXMM: reg.S128, classYMM: reg.S256, classZMM: reg.S512, classMask: reg.S64,
}

func newMachine(fn *avoir.Function) (*machine, error) {
	m := &machine{isa: map[string]bool{}, regs: map[reg.ID]target.Reg{}}
	named, calls := map[string]bool{}, false
	for _, inst := range fn.Instructions() {
		for _, extension := range inst.ISA {
			m.isa[extension] = true
		}
		for _, r := range inst.Registers() {
			named[r.Asm()] = true
		}
		calls = calls || inst.Opcode == "CALL"
	}
	gp, vectors := strings.Fields("AX CX DX BX SI DI R8 R9 R10 R11 R12 R13 R14 R15 BP"), target.Range("Z", 0, 31)
	narrow := vectors[:16]
	isNamed := func(z string) bool { return named["X"+z[1:]] || named["Y"+z[1:]] }
	if m.isa["AVX512VL"] || slices.ContainsFunc(vectors[16:], isNamed) {
		narrow = vectors
	}
	d := target.Description{
		Name: "avo",
		Classes: []target.ClassDescription{
			classGP: {Name: "gp", Size: 8, Regs: gp}, classXMM: {Name: "xmm", Size: 16, Regs: narrow},
			classYMM: {Name: "ymm", Size: 32, Regs: narrow}, classZMM: {Name: "zmm", Size: 64, Regs: vectors},
			classMask: {Name: "mask", Size: 8, Regs: target.Range("K", 1, 7)},
		},
		Sets: []target.Group{
			setABCD: {Name: "abcd", Regs: gp[:4]}, setNoREX: {Name: "norex", Regs: append(gp[:6:6], "BP")},
			setNoEVEX: {Name: "noevex", Regs: vectors[:16]},
		},
		Saved: []string{"BP"}, // by the assembler, once there is a frame
		Costs: target.DefaultCosts(),
	}
	if (calls || fn.Attributes.NOFRAME()) && !named["BP"] {
		d.Reserved = []string{"BP"}
	}
	var err error
	if m.Target, err = target.New(d); err == nil {
		m.matchRegisters()
	}
	return m, err
}

func (m *machine) matchRegisters() {
	m.physical = make([]reg.ID, m.NumRegs())
	for _, family := range reg.Families {
		for _, physical := range family.Registers() {
			if r, ok := m.Reg(physical.Asm()); ok {
				m.physical[r], m.regs[physical.ID()] = physical.ID(), r
			}
		}
	}
}

func classOf(r reg.Register) target.Class {
	switch {
	case r.Kind() == reg.KindGP:
		return classGP
	case r.Kind() == reg.KindOpmask:
		return classMask
	case operand.IsXMM(r):
		return classXMM
	case operand.IsYMM(r):
		return classYMM
	default:
		return classZMM
	}
}

func (m *machine) has(prefix string) bool {
	for extension := range m.isa {
		if strings.HasPrefix(extension, prefix) {
			return true
		}
	}
	return false
}

// move returns an instruction that copies a whole value, at any alignment, and leaves the flags alone.
func (m *machine) move(class target.Class, from, to operand.Op) (*avoir.Instruction, error) {
	needsEVEX := func(o operand.Op) bool {
		r, ok := o.(reg.Physical)
		return ok && r.PhysicalIndex() >= 16
	}
	switch {
	case class == classGP:
		return x86.MOVQ(from, to)
	case class == classMask && (m.has("AVX512B") || m.has("AVX512VBMI")): // only these make masks of over 16 bits
		return x86.KMOVQ(from, to)
	case class == classMask:
		return x86.KMOVW(from, to)
	case class == classZMM || needsEVEX(from) || needsEVEX(to):
		return x86.VMOVDQU64(from, to)
	case class == classYMM || m.has("AVX") || m.has("FMA"):
		return x86.VMOVDQU(from, to)
	default:
		return x86.MOVOU(from, to)
	}
}
