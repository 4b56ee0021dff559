package avo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A form is a row of avo's table of instructions. avo does not export the table, so the tests read its source.
type form struct {
	opcode, features string
	suffixes, isa    []string
	operands         []formOperand
}

type formOperand struct {
	kind, action string
	isImplicit   bool
}

func readForms(t *testing.T) (forms []form) {
	dir := run(t, ".", "go", "list", "-f", "{{.Dir}}", "github.com/mmcloughlin/avo/x86")
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(dir), "zoptab.go"))
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile(`(?m)^\t\{opc(\w+), sffxscls(\w+), (.*?), isas(\w+), \d, oprnds\{(.*)\}\},$`)
	operands := regexp.MustCompile(`uint8\((oprndtype|implreg)(\w+)\), \w+, action(\w+)`)
	spelling := strings.NewReplacer("Base", "", "SSE41", "SSE4.1", "SSE42", "SSE4.2", "MMX", "MMX+", "_", " ")
	for _, row := range rows.FindAllStringSubmatch(string(source), -1) {
		f := form{opcode: row[1], features: row[3], isa: strings.Fields(spelling.Replace(row[4]))}
		f.suffixes = strings.Fields(strings.NewReplacer("NIL", "", "ER", "RU_SAE", "_", " ").Replace(row[2]))
		for _, o := range operands.FindAllStringSubmatch(row[5], -1) {
			f.operands = append(f.operands, formOperand{kind: o[2], action: o[3], isImplicit: o[1] == "implreg"})
		}
		forms = append(forms, f)
	}
	if want := strings.Count(string(source), "\n\t{opc"); len(forms) != want || want < 12000 {
		t.Fatalf("read %d forms of %d", len(forms), want)
	}
	return forms
}

// A choice picks the operands of a form.
type choice struct {
	immediate   uint8
	firstVector reg.Index
	shared      int // so many of the first operands have one register, if they are of a kind
}

var (
	namedByForms = map[string]reg.Register{
		"AL": reg.AL, "AX": reg.AX, "CL": reg.CL, "DX": reg.DX, "EAX": reg.EAX, "EBX": reg.EBX, "ECX": reg.ECX,
		"EDX": reg.EDX, "R11": reg.R11, "RAX": reg.RAX, "RBX": reg.RBX, "RCX": reg.RCX, "RDI": reg.RDI, "RDX": reg.RDX,
		"X0": reg.X0, "XMM0": reg.X0,
	}
	generalSpecs = map[string]reg.Spec{"R8": reg.S8, "R16": reg.S16, "R32": reg.S32, "R64": reg.S64}
	vectorSpecs  = map[string]reg.Spec{"XMM": reg.S128, "YMM": reg.S256, "ZMM": reg.S512}
	probeBase    = reg.R13
)

// operand returns an operand of that kind, in its kth register.
func (c choice) operand(kind string, k reg.Index) operand.Op {
	switch {
	case namedByForms[kind] != nil:
		return namedByForms[kind]
	case generalSpecs[kind] != 0:
		return reg.LookupPhysical(reg.KindGP, 8+k, generalSpecs[kind])
	case vectorSpecs[kind] != 0:
		return reg.LookupPhysical(reg.KindVector, c.firstVector+k, vectorSpecs[kind])
	case kind == "K":
		return reg.LookupPhysical(reg.KindOpmask, 1+k, reg.S64)
	case strings.HasPrefix(kind, "VM"):
		return operand.Mem{Base: probeBase, Index: c.operand(kind[4:]+"MM", k).(reg.Register), Scale: 1}
	case strings.HasPrefix(kind, "M"):
		return operand.Mem{Base: probeBase}
	case strings.HasPrefix(kind, "REL"):
		return operand.LabelRef("taken")
	case kind == "1" || kind == "3":
		return operand.U8(kind[0] - '0')
	default:
		return operand.U8(c.immediate)
	}
}

// instruction does as avo's constructors do.
func (f form) instruction(c choice) *avoir.Instruction {
	inst := &avoir.Instruction{
		Opcode: f.opcode, Suffixes: f.suffixes, ISA: f.isa, IsBranch: strings.Contains(f.features, "Branch"),
		CancellingInputs: strings.Contains(f.features, "Cancelling"),
	}
	for k, spec := range f.operands {
		if k < c.shared {
			k = 0
		}
		o := c.operand(spec.kind, reg.Index(k))
		if !spec.isImplicit {
			inst.Operands = append(inst.Operands, o)
		}
		if strings.Contains(spec.action, "R") {
			inst.Inputs = append(inst.Inputs, o)
		}
		if strings.Contains(spec.action, "W") {
			inst.Outputs = append(inst.Outputs, o)
		}
	}
	return inst
}

// instructions returns f with distinct registers, with another immediate, with the inputs that avo says cancel, and
// with one register throughout, as an allocator may give it.
func (f form) instructions() []*avoir.Instruction {
	insts := []*avoir.Instruction{f.instruction(choice{immediate: 1, firstVector: 1})}
	if slices.ContainsFunc(f.operands, func(o formOperand) bool { return strings.HasPrefix(o.kind, "IMM") }) {
		insts = append(insts, f.instruction(choice{firstVector: 1}))
	}
	if insts[0].CancellingInputs {
		insts = append(insts, f.instruction(choice{firstVector: 1, shared: 2}))
	}
	if len(insts[0].Registers()) > 1 && !needsDistinctRegisters(insts[0]) {
		insts = append(insts, f.instruction(choice{immediate: 1, firstVector: 1, shared: len(f.operands)}))
	}
	return insts
}

func asm(inst *avoir.Instruction) string {
	var operands []string
	for _, o := range inst.Operands {
		operands = append(operands, o.Asm())
	}
	return inst.OpcodeWithSuffixes() + " " + strings.Join(operands, ", ")
}

// rejectedByAssembler tells, for each instruction, whether Go's assembler has no encoding for it.
func rejectedByAssembler(t *testing.T, insts []*avoir.Instruction) []bool {
	dir, rejected := t.TempDir(), make([]bool, len(insts))
	for range 3 { // it encodes nothing until everything parses
		var source strings.Builder
		for k, inst := range insts {
			if !rejected[k] && !inst.IsBranch && !isCall(inst) && !movesStackPointer.MatchString(inst.Opcode) {
				fmt.Fprintf(&source, "TEXT f%d(SB), 4, $0; %s", k, asm(inst))
			}
			source.WriteByte('\n')
		}
		if err := os.WriteFile(filepath.Join(dir, "forms.s"), []byte(source.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "go", "tool", "asm", "-e", "-p", "forms", "forms.s")
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOARCH=amd64")
		out, err := cmd.CombinedOutput()
		if err == nil {
			return rejected
		}
		for _, line := range regexp.MustCompile(`forms\.s:(\d+)`).FindAllSubmatch(out, -1) {
			n, _ := strconv.Atoi(string(line[1]))
			rejected[n-1] = true
		}
	}
	t.Fatal("the assembler fails, and does not say where")
	return nil
}

func TestUntestedFormsMayReadWhatTheyWrite(t *testing.T) {
	untested := 0
	for _, f := range readForms(t) {
		inst := f.instructions()[0]
		if !isUntested(inst) {
			continue
		}
		untested++
		e := effectsOf(inst)
		for _, r := range slices.Concat(inst.OutputRegisters(), inst.Registers()) {
			if (e.reads[r.ID()]|e.doubts[r.ID()])&r.Mask() != r.Mask() {
				t.Errorf("%s is never run, yet we say that it does not read %s", asm(inst), r.Asm())
			}
		}
	}
	if untested == 0 {
		t.Error("every form counts as tested, even the system's")
	}
}

func TestFormsMadeByHandLoseNoEffect(t *testing.T) {
	for _, f := range readForms(t) {
		inst := f.instructions()[0]
		byHand := &avoir.Instruction{Opcode: inst.Opcode, Suffixes: inst.Suffixes, Operands: inst.Operands}
		got, want := effectsOf(byHand), effectsOf(inst)
		for id := range want.writes { // what it may change stays in one register, so the rest of that is safe too
			if got.writes[id] == 0 || got.reads[id] == 0 {
				t.Errorf("%s, made by hand, loses a write", asm(inst))
			}
		}
		if len(want.reads.Difference(got.reads)) > 0 {
			t.Errorf("%s, made by hand, loses a read", asm(inst))
		}
		if isOpaque(inst) {
			t.Errorf("avo's own %s is taken for a macro", asm(inst))
		}
	}
}

func TestTheAssemblerAgreesOnWhatReachesX16(t *testing.T) {
	var insts []*avoir.Instruction
	for _, f := range readForms(t) {
		insts = append(insts, f.instruction(choice{firstVector: 1}), f.instruction(choice{firstVector: 17}))
	}
	rejected := rejectedByAssembler(t, insts)
	everything := extensions{"AVX512F": true, "VAES": true, "VPCLMULQDQ": true}
	for k := 0; k < len(insts); k += 2 {
		low, high := insts[k], insts[k+1]
		if rejected[k] || asm(low) == asm(high) {
			continue
		}
		if reaches := limitOf(reg.X17.ID(), high) == noLimit || everything.canPromote(high); reaches == rejected[k+1] {
			t.Errorf("%s: we say %t, and the assembler %t", asm(high), reaches, !rejected[k+1])
		}
	}
}
