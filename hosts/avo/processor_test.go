package avo

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"
)

// A state is all that an instruction can see or change, at these offsets.
type state [stateSize]byte

const (
	vectorsAt  = 0
	generalsAt = vectorsAt + 32*64
	masksAt    = generalsAt + 16*8
	memoryAt   = masksAt + 8*8 // aligned to 64, with room for XLAT's table
	flagsAt    = memoryAt + 256
	probeAt    = flagsAt + 8
	stateSize  = probeAt + 8

	statusFlags = 0x8d5
	probeSize   = 32
)

func (s *state) register(id reg.ID) []byte {
	switch n := int(id.Index()); id.Kind() {
	case reg.KindGP:
		return s[generalsAt+8*n:][:8]
	case reg.KindOpmask:
		return s[masksAt+8*n:][:8]
	default:
		return s[vectorsAt+64*n:][:64]
	}
}

// A processor runs probes, each of one instruction, in a process of its own.
type processor struct {
	features  []string
	registers []reg.Physical // each at its full width
	memory    uint64         // the address of the state's memory
	in        io.WriteCloser
	out       io.Reader
	stderr    bytes.Buffer
	cmd       *exec.Cmd
}

func thisProcessor(t *testing.T) *processor {
	info, err := os.ReadFile("/proc/cpuinfo")
	_, flags, found := strings.Cut(string(info), "\nflags")
	if runtime.GOARCH != "amd64" || err != nil || !found {
		t.Skip("this needs amd64, and Linux's list of the processor's features")
	}
	flags, _, _ = strings.Cut(flags, "\n")
	p := &processor{features: strings.Fields(strings.ReplaceAll(flags, "_", ""))}
	vectors, width := limitNoEVEX, reg.S128
	if p.has("AVX512BW") {
		vectors, width = noLimit, reg.S512
		p.addRegisters(reg.KindOpmask, 8, reg.S64)
	} else if p.has("AVX") {
		width = reg.S256
	}
	p.addRegisters(reg.KindVector, vectors, width)
	p.addRegisters(reg.KindGP, 16, reg.S64)
	return p
}

func (p *processor) addRegisters(kind reg.Kind, n int, width reg.Spec) {
	for index := range reg.Index(n) {
		if r := reg.LookupPhysical(kind, index, width); isAllocatable(r) {
			p.registers = append(p.registers, r)
		}
	}
}

func (p *processor) has(extension string) bool {
	if strings.HasPrefix(extension, "AVX512") && !slices.Contains(p.features, "avx512bw") { // to load the masks
		return false
	}
	name, isRenamed := map[string]string{
		"BMI": "bmi1", "FMA3": "fma", "LZCNT": "abm", "MMX+": "sse", "SHA": "shani", "SSE3": "pni",
	}[extension]
	if !isRenamed {
		name = strings.ToLower(strings.ReplaceAll(extension, ".", ""))
	}
	return slices.Contains(p.features, name)
}

// start builds and starts the runner, with a probe for each instruction.
func (p *processor) start(t *testing.T, insts []*avoir.Instruction) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/runner")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "probes.s"), []byte(p.execute()+probes(insts)), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "go", "mod", "init", "runner")
	run(t, dir, "go", "build")
	p.cmd = exec.CommandContext(t.Context(), filepath.Join(dir, "runner"), strconv.Itoa(stateSize))
	p.cmd.Stderr = &p.stderr
	var err error
	if p.in, err = p.cmd.StdinPipe(); err == nil {
		p.out, err = p.cmd.StdoutPipe()
	}
	if err == nil {
		err = p.cmd.Start()
	}
	if err == nil {
		t.Cleanup(p.stop)
		err = binary.Read(p.out, binary.LittleEndian, &p.memory)
	}
	if p.memory += memoryAt; err != nil {
		t.Fatal(err)
	}
}

func (p *processor) stop() {
	_ = p.in.Close()
	_ = p.cmd.Wait() // run has reported any crash
}

// execute returns the assembly of the runner's function of that name. AX is loaded last, as it points to the state.
func (p *processor) execute() string {
	var loads, stores string
	for _, r := range p.registers {
		move := map[uint]string{8: "MOVQ", 16: "MOVOU", 32: "VMOVDQU", 64: "VMOVDQU64"}[r.Size()]
		if r.Kind() == reg.KindOpmask {
			move = "KMOVQ"
		}
		if offset := stateSize - cap(new(state).register(r.ID())); r.ID() != reg.RAX.ID() {
			loads += fmt.Sprintf("\t%s %d(AX), %s\n", move, offset, r.Asm())
			stores += fmt.Sprintf("\t%s %s, %d(AX)\n", move, r.Asm(), offset)
		}
	}
	return fmt.Sprintf(`#include "textflag.h"
TEXT ·execute(SB), NOSPLIT, $16-8
	MOVQ state+0(FP), AX
	LEAQ probes<>(SB), BX
	ADDQ %[3]d(AX), BX
	MOVQ BX, 0(SP)
	PUSHQ %[4]d(AX)
	POPFQ
%[1]s	MOVQ %[5]d(AX), AX
	CALL 0(SP)
	MOVQ AX, 0(SP)
	MOVQ state+0(FP), AX
	PUSHFQ
	POPQ %[4]d(AX)
	CLD
%[2]s	MOVQ 0(SP), BX
	MOVQ BX, %[5]d(AX)
	RET
`, loads, stores, probeAt, flagsAt, generalsAt)
}

// probes shows in memory what an instruction does that is in no register: a branch, or a push.
func probes(insts []*avoir.Instruction) string {
	var text strings.Builder
	text.WriteString("TEXT probes<>(SB), NOSPLIT|NOFRAME, $0\n")
	memory := "(" + probeBase.Asm() + ")"
	for k, inst := range insts {
		code := asm(inst)
		switch op := inst.Opcode; {
		case inst.IsBranch:
			code = fmt.Sprintf("%s%d; NOTB %s; taken%[2]d:", code, k, memory)
		case strings.HasPrefix(op, "PUSH"):
			code += "; POP" + op[len("PUSH"):] + " " + memory
		case strings.HasPrefix(op, "POP") && movesStackPointer.MatchString(op):
			code = "PUSH" + op[len("POP"):] + " 8" + memory + "; " + code
		}
		fmt.Fprintf(&text, "\t%s; RET; PCALIGN $%d\n", code, probeSize)
	}
	return text.String()
}

// run returns what a probe makes of each state.
func (p *processor) run(probe int, states []state) ([]state, error) {
	batch := append(make([]byte, 0, 1+len(states)*stateSize), byte(len(states)))
	for k := range states {
		binary.LittleEndian.PutUint64(states[k][probeAt:], uint64(probe*probeSize))
		batch = append(batch, states[k][:]...)
	}
	_, err := p.in.Write(batch)
	if err == nil {
		_, err = io.ReadFull(p.out, batch[1:])
	}
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("%w: %.300s", err, p.stderr.String())
	}
	results := make([]state, len(states))
	for k := range results {
		results[k] = state(batch[1+k*stateSize:])
	}
	return results, nil
}
