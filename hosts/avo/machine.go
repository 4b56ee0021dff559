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

// The sets of the limits in encoding.go.
const (
	setABCD target.Set = iota
	setNoREX
	setNoEVEX
)

// A machine is amd64, with the registers and moves of the extensions that one function already needs.
type machine struct {
	*target.Target
	isa          extensions
	hasWideMasks bool     // of over 16 bits
	physical     []reg.ID // by target.Reg
	regs         map[reg.ID]target.Reg
}

var specs = [...]reg.Spec{
	classGP: reg.S64, classXMM: reg.S128, classYMM: reg.S256, classZMM: reg.S512, classMask: reg.S64,
}

func newMachine(f *flow) (*machine, error) {
	m := &machine{isa: extensionsOf(f.fn), regs: map[reg.ID]target.Reg{}}
	m.hasWideMasks = f.has(mayHaveWideMask)
	gp, vectors := strings.Fields("AX CX DX BX SI DI R8 R9 R10 R11 R12 R13 R14 R15 BP"), target.Range("Z", 0, 31)
	narrow := vectors[:16]
	if m.isa["AVX512VL"] {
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
	calls := f.has(func(s *step) bool { return s.inst.Opcode == "CALL" })
	canSaveBP := f.fn.LocalSize > 0 && !f.fn.Attributes.NOFRAME() || canGrowFrame(f.fn) == nil
	if (calls || !canSaveBP) && !f.has(func(s *step) bool { return s.touches(reg.RBP.ID()) }) {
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

// classOf returns the narrowest class that holds these parts of a register. X16 and up are moved whole, which every
// processor that has them can do.
func classOf(id reg.ID, parts uint16) target.Class {
	switch {
	case id.Kind() == reg.KindGP:
		return classGP
	case id.Kind() == reg.KindOpmask:
		return classMask
	case parts > reg.S256.Mask() || id.IsPhysical() && id.Index() >= limitNoEVEX:
		return classZMM
	case parts > reg.S128.Mask():
		return classYMM
	default:
		return classXMM
	}
}

// mayHaveWideMask reports whether s may make or read a mask of over 16 bits. Only AVX512BW can move one, and these
// other extensions come with it.
func mayHaveWideMask(s *step) bool {
	isMask := func(r reg.Register) bool { return r.Kind() == reg.KindOpmask }
	isByteWise := func(extension string) bool {
		return strings.HasPrefix(extension, "AVX512B") || strings.HasPrefix(extension, "AVX512VBMI") || extension == "GFNI"
	}
	return slices.ContainsFunc(s.inst.ISA, isByteWise) || slices.ContainsFunc(undeclaredRegisters(s.inst), isMask) ||
		isCall(s.inst) && len(s.reads.OfKind(reg.KindOpmask))+len(s.writes.OfKind(reg.KindOpmask)) > 0
}

// move returns an instruction that copies a whole value, at any alignment, and leaves the flags alone.
func (m *machine) move(class target.Class, from, to operand.Op) (*avoir.Instruction, error) {
	needsEVEX := func(o operand.Op) bool {
		r, ok := o.(reg.Physical)
		return ok && r.PhysicalIndex() >= limitNoEVEX
	}
	switch {
	case class == classGP:
		return x86.MOVQ(from, to)
	case class == classMask && m.hasWideMasks:
		return x86.KMOVQ(from, to)
	case class == classMask:
		return x86.KMOVW(from, to)
	case class == classZMM || needsEVEX(from) || needsEVEX(to):
		return x86.VMOVDQU64(from, to)
	case class == classYMM || m.isa.has("AVX") || m.isa.has("FMA"):
		return x86.VMOVDQU(from, to)
	default:
		return x86.MOVOU(from, to)
	}
}
