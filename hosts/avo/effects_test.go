package avo

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// TestEveryFormDoesWhatWeSay runs each form on pairs of states that differ wherever we say that it does not read. It
// must write the same in both, and change nothing else.
func TestEveryFormDoesWhatWeSay(t *testing.T) {
	p := thisProcessor(t)
	var insts []*avoir.Instruction
	skipped := map[string]int{}
	for _, f := range readForms(t) {
		if why := p.whyNotRun(f); why != "" {
			skipped[why]++
		} else {
			insts = append(insts, f.instructions()...)
		}
	}
	rejected, all := rejectedByAssembler(t, insts), insts
	insts = nil
	for k, inst := range all {
		if rejected[k] {
			skipped["Go cannot assemble "+inst.Opcode]++
		} else {
			insts = append(insts, inst)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(skipped)) {
		t.Logf("skipped %d: %s", skipped[why], why)
	}
	t.Logf("running %d instructions", len(insts))
	p.start(t, insts)
	random := rand.NewChaCha8([32]byte{1})
	for probe, inst := range insts {
		e := experiment{processor: p, inst: inst, effects: effectsWithAllVectorsLive(inst)}
		before := e.states(random)
		after, err := p.run(probe, before)
		if err != nil {
			t.Fatalf("%s: %v", asm(inst), err)
		}
		for k := 0; k < len(before); k += 2 {
			if fault := e.judge(before[k:k+2], after[k:k+2]); fault != "" {
				t.Errorf("%s: %s", asm(inst), fault)
				break
			}
		}
	}
}

func (p *processor) whyNotRun(f form) string {
	inst := f.instructions()[0]
	if systemOpcodes.MatchString(f.opcode) {
		return "a system instruction"
	}
	if f.opcode == "CALL" || f.opcode == "RET" || f.opcode == "JMP" && len(inst.Inputs) > 0 {
		return "it leaves the probe"
	}
	if slices.Contains(f.suffixes, "Z") && slices.ContainsFunc(inst.Outputs, operand.IsMem) {
		return "no processor has a store that zeroes"
	}
	for _, extension := range f.isa {
		if !p.has(extension) {
			return "this processor lacks " + extension
		}
	}
	return ""
}

func effectsWithAllVectorsLive(inst *avoir.Instruction) effects {
	e := effectsOf(inst)
	if cleared := clearedLanes(inst); cleared != 0 {
		e.writes = clearedRegisters(cleared)
	}
	e.reads.Update(e.doubts)
	return e
}

type experiment struct {
	*processor
	effects
	inst *avoir.Instruction
}

// states returns pairs. Zeros and ones are the inputs with which an instruction may leave its destination alone.
func (e experiment) states(random *rand.ChaCha8) (states []state) {
	for _, fill := range []func([]byte){
		func(b []byte) { _, _ = random.Read(b) },
		func(b []byte) { clear(b) },
		func(b []byte) { copy(b, bytes.Repeat([]byte{0xff}, len(b))) },
		func(b []byte) { _, _ = random.Read(b); clear(b[generalsAt:memoryAt]) },
		func(b []byte) { _, _ = random.Read(b); clear(b[memoryAt:]) },
	} {
		var first, noise state
		fill(first[:])
		_, _ = random.Read(noise[:])
		second := first
		for _, r := range e.registers {
			contents, changes := second.register(r.ID()), noise.register(r.ID())
			for _, k := range bytesOf(r.Mask() &^ e.reads[r.ID()]) {
				contents[k] ^= changes[k] | 1
			}
		}
		e.avoidFaults(&first)
		e.avoidFaults(&second)
		states = append(states, first, second)
	}
	return states
}

// bytesOf returns the bytes of a register that a mask of avo's stands for.
var bytesOf = func() func(mask uint16) []int {
	var table [1 << 7][]int
	for mask := range table {
		for k := range 64 {
			if mask>>bits.Len(uint(k))&1 != 0 {
				table[mask] = append(table[mask], k)
			}
		}
	}
	return func(mask uint16) []int { return table[mask] }
}()

var (
	divides      = opcodes(`I?DIV[BWLQ]`)
	indexesBits  = opcodes(`BT[CRS]?[WLQ]`)
	storesAtDI   = opcodes(`V?MASKMOV(DQU|OU)`)
	loadsControl = opcodes(`V?LDMXCSR`)
	isRandom     = opcodes(`RD(RAND|SEED)L`)
)

// avoidFaults gives the instruction valid addresses, divisors and the like, but only where we say that it reads.
func (e experiment) avoidFaults(s *state) {
	set := func(r reg.Register, value uint64) {
		for _, k := range bytesOf(e.reads[r.ID()]) {
			s.register(r.ID())[k] = byte(value >> (k % 8 * 8))
		}
	}
	flags := binary.LittleEndian.Uint64(s[flagsAt:])
	binary.LittleEndian.PutUint64(s[flagsAt:], flags&statusFlags)
	switch op := e.inst.Opcode; {
	case divides.MatchString(op):
		set(reg.RAX, 100)
		set(reg.RDX, 0)
		set(reg.R8, 7)
		s[memoryAt] |= 1
	case indexesBits.MatchString(op):
		set(reg.R8, 77)
	case storesAtDI.MatchString(op):
		set(reg.RDI, e.memory)
	case op == "XLAT":
		set(reg.RBX, e.memory)
	case loadsControl.MatchString(op):
		binary.LittleEndian.PutUint32(s[memoryAt:], 0x1f80)
	}
	if e.inst.IsBranch || movesStackPointer.MatchString(e.inst.Opcode) { // for the rest of the probe
		binary.LittleEndian.PutUint64(s.register(probeBase.ID()), e.memory)
	}
	for _, o := range e.inst.Operands {
		if m, ok := o.(operand.Mem); ok {
			if set(m.Base, e.memory); m.Index != nil {
				set(m.Index, 24)
			}
		}
	}
}

// judge returns what a pair of runs shows to be wrong with the effects, or "".
func (e experiment) judge(before, after []state) string {
	for _, r := range e.registers {
		id := r.ID()
		old := [2][]byte{before[0].register(id), before[1].register(id)}
		got := [2][]byte{after[0].register(id), after[1].register(id)}
		for _, k := range bytesOf(r.Mask() &^ e.writes[id]) {
			if got[0][k] != old[0][k] || got[1][k] != old[1][k] {
				return fmt.Sprintf("it writes byte %d of %s", k, r.Asm())
			}
		}
		for _, k := range bytesOf(r.Mask() & e.writes[id]) {
			if got[0][k] != got[1][k] && !isRandom.MatchString(e.inst.Opcode) {
				return fmt.Sprintf("byte %d of %s depends on what we say is unread", k, r.Asm())
			}
		}
		isWideMask := r.Kind() == reg.KindOpmask && e.writes[id] != 0 && binary.LittleEndian.Uint64(got[0])>>16 != 0
		if isWideMask && !mayHaveWideMask(&step{inst: e.inst, effects: e.effects}) {
			return fmt.Sprintf("we would spill only 16 bits of %s", r.Asm())
		}
	}
	if !bytes.Equal(after[0][memoryAt:], after[1][memoryAt:]) && !isRandom.MatchString(e.inst.Opcode) {
		return "memory or the flags depend on what we say is unread"
	}
	return ""
}
