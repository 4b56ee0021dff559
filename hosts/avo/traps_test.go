package avo

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mmcloughlin/avo/attr"
	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/sys/cpu"

	"github.com/regalloc/regalloc"
)

// inPlace applies op to a copy of a vector, which an allocator may drop only if op does not read it.
func inPlace(op func(g generator, key, work operand.Op)) func(generator) {
	return func(g generator) {
		p, state, key, work := g.argument(), g.XMM(), g.XMM(), g.XMM()
		g.MOVOU(p, state)
		g.MOVOU(p.Offset(16), key)
		g.MOVO(state, work)
		op(g, key, work)
		g.PXOR(state, work)
		g.MOVOU(work, p.Offset(32))
	}
}

// clearing fills n vectors with ones, clears them with opcode, and stores their union. So many others come and go
// meanwhile that some must be spilled.
func clearing(opcode string, n int) func(generator) {
	ones := func(g generator, n int) (vectors []reg.Register) {
		for i := range n {
			vectors = append(vectors, g.YMM())
			g.VPCMPEQB(vectors[i], vectors[i], vectors[i])
		}
		return vectors
	}
	storeUnion := func(g generator, vectors []reg.Register, offset int) {
		for _, y := range vectors[1:] {
			g.VPOR(y, vectors[0], vectors[0])
		}
		g.VMOVDQU(vectors[0], g.argument().Offset(offset))
	}
	return func(g generator) {
		cleared := ones(g, n)
		storeUnion(g, ones(g, 16), 64)
		g.byHand(opcode)
		storeUnion(g, cleared, 32)
	}
}

// helped keeps values live across a call to a function of the same file, which adds 1 to R13 and destroys R12.
func helped(live int) func(generator) {
	return func(g generator) {
		p := g.argument()
		g.crowd(live, func([]reg.GPVirtual) {
			g.MOVQ(p, reg.R13)
			g.call(g.helper)
			g.MOVQ(reg.R13, p.Offset(40))
		})
		g.RET()
		g.writeHelper()
	}
}

func (g generator) writeHelper() {
	g.Function(g.helper)
	g.MOVQ(operand.U32(1), reg.R12)
	g.ADDQ(reg.R12, reg.R13)
}

func onlyPhysical(g generator) {
	g.Attributes(attr.NOSPLIT | attr.NOFRAME)
	p := operand.Mem{Base: g.Load(g.Param("p"), reg.RAX)}
	all := []reg.Register{
		reg.RCX, reg.RDX, reg.RBX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14, reg.R15,
	}
	for _, r := range all {
		g.MOVQ(p, r)
	}
	for _, r := range all {
		g.ADDQ(r, p.Offset(32))
	}
}

const firstWord = 0x2140a95c59a0310c // of the caller's bytes

func times(n uint64) uint64 { return n * firstWord }

// Each trap writes the four words at 32.
var traps = map[string]struct {
	isUnsupported bool
	body          func(generator)
	want          [4]uint64
}{
	"aesdec": {
		!cpu.X86.HasAES, inPlace(func(g generator, key, x operand.Op) { g.AESDEC(key, x) }),
		[4]uint64{0x573a8600b318393d, 0x152f0f5cd0ab89f3},
	},
	"psignb": {
		!cpu.X86.HasSSSE3, inPlace(func(g generator, key, x operand.Op) { g.PSIGNB(key, x) }),
		[4]uint64{0xfe40fef800c0fe00, 0xfe00fe0000000000},
	},
	"phsubw": {
		!cpu.X86.HasSSSE3, inPlace(func(g generator, _, x operand.Op) { g.PHSUBW(x, x) }),
		[4]uint64{0xc93c9e90d1bce660, 0x791c4e10019c1620},
	},
	"vzeroupper": {!cpu.X86.HasAVX2, clearing("VZEROUPPER", 16), [4]uint64{1<<64 - 1, 1<<64 - 1}},
	"vzeroall":   {!cpu.X86.HasAVX2, clearing("VZEROALL", 16), [4]uint64{}},
	"byHand": {want: [4]uint64{firstWord - 7}, body: func(g generator) {
		g.crowd(1, func(v []reg.GPVirtual) { g.byHand("SUBQ", operand.Imm(7), v[0]) })
	}},
	"prefix": {want: [4]uint64{firstWord, firstWord}, body: func(g generator) {
		p, d, old := g.argument(), g.GP64(), g.GP64()
		g.MOVQ(p, d)
		g.MOVQ(d, old)
		g.byHand("LOCK")
		g.XADDQ(old, p.Offset(32))
		g.ADDQ(d, old)
		g.MOVQ(old, p.Offset(40))
	}},
	"ifdef": {want: [4]uint64{0x990d3b370083d52c}, body: func(g generator) {
		g.crowd(20, func(values []reg.GPVirtual) {
			for i, v := range values {
				g.Comment("#ifdef CHOSEN")
				g.TZCNTQ(v, v)
				g.Comment("#else")
				g.BSFQ(v, v)
				g.Comment("#endif")
				g.ADDQ(values[19-i], v)
			}
		})
	}},
	"collect": {want: [4]uint64{firstWord}, body: func(g generator) {
		g.crowd(1, func([]reg.GPVirtual) { g.call("collect") })
	}},
	"collectWithItsOwnMap": {want: [4]uint64{firstWord}, body: func(g generator) {
		g.byHand("NO_LOCAL_POINTERS")
		g.crowd(1, func([]reg.GPVirtual) { g.call("collect") })
	}},
	"pointerAcrossMovingStack": {want: [4]uint64{times(2), 9}, body: func(g generator) {
		p := g.argument()
		g.crowd(2, func([]reg.GPVirtual) { g.call("growStack") })
		g.MOVQ(operand.U32(9), p.Offset(40))
	}},
	"helper":        {want: [4]uint64{times(3), firstWord + 1}, body: helped(3)},
	"crowdedHelper": {want: [4]uint64{times(20), firstWord + 1}, body: helped(20)},
	"onlyPhysical":  {want: [4]uint64{times(13)}, body: onlyPhysical},
}

func TestTrapsGiveTheRightAnswer(t *testing.T) {
	var p program
	for name, trap := range traps {
		if trap.isUnsupported {
			t.Log("this processor cannot run", name)
			continue
		}
		for _, level := range levels() {
			p.add(t, name+"_"+level.String(), "defined", Compile(level), trap.body)
		}
	}
	for name, result := range p.run(t) {
		var got [4]uint64
		if _, err := binary.Decode(result[32:], binary.LittleEndian, &got); err != nil {
			t.Fatal(err)
		}
		if want := traps[strings.Split(name, "_")[0]].want; got != want {
			t.Errorf("%s: got %#x, want %#x", name, got, want)
		}
	}
}

func TestAStackMapComesWithItsHeader(t *testing.T) {
	file := generate(t, "F", traps["collect"].body)
	if err := Compile(regalloc.Default).Execute(file); err != nil || !slices.Contains(file.Includes, "funcdata.h") {
		t.Errorf("includes %q: %v", file.Includes, err)
	}
}

func TestADirectiveAfterTheLastInstructionStaysLast(t *testing.T) {
	file := generate(t, "F", randomFunction{seed: 1, snippets: plainSnippets}.write)
	file.Functions()[0].AddComment("#endif")
	if err := Compile(regalloc.Default).Execute(file); err != nil {
		t.Fatal(err)
	}
	if text := assembly(t, file); !strings.Contains(text, "// #endif\n\n// func F_helper") {
		t.Error(text)
	}
}

func TestBPStaysTheFramePointerForACallToGo(t *testing.T) {
	file := generate(t, "F", crowded(15, func(g generator) { g.call("collect") }))
	if err := Compile(regalloc.Default).Execute(file); err != nil || strings.Contains(assembly(t, file), "BP") {
		t.Error(err, assembly(t, file))
	}
}

// crowded runs begin, and then keeps n values live.
func crowded(n int, begin func(generator)) func(generator) {
	return func(g generator) {
		begin(g)
		g.crowd(n, func([]reg.GPVirtual) {})
	}
}

func noFrame(g generator) { g.Attributes(attr.NOFRAME) }

func TestWhatAvoGetsRightGetsNoLargerFrame(t *testing.T) {
	for name, body := range map[string]func(generator){
		"only physical registers": onlyPhysical,
		"every register":          crowded(14, noFrame),
		"a call to a helper":      helped(8),
		"an untested instruction": func(g generator) {
			g.crowd(14, func([]reg.GPVirtual) {})
			g.RDTSC()
		},
		"AVX instructions in Y16 and up": func(g generator) {
			var vectors []reg.Register
			for i := range 32 {
				vectors = append(vectors, g.YMM())
				g.VMOVDQU64(g.argument(), vectors[i])
			}
			for _, y := range vectors {
				g.VPADDD(y, vectors[0], vectors[0])
			}
			g.VMOVDQU64(vectors[0], g.argument())
		},
	} {
		stock := generate(t, "F", body)
		if err := pass.Compile.Execute(stock); err != nil {
			t.Fatal(name, err)
		}
		checkFrame(t, name, body, stock)
	}
}

func checkFrame(t *testing.T, name string, body func(generator), stock *avoir.File) {
	t.Helper()
	for _, level := range levels() {
		ours := generate(t, "F", body)
		err := Compile(level).Execute(ours)
		if got, want := ours.Functions()[0].LocalSize, stock.Functions()[0].LocalSize; err != nil || got > want {
			t.Errorf("%s at %s: %d bytes for avo's %d: %v", name, level, got, want, err)
		}
	}
}

type foreignOperand struct{}

func (foreignOperand) Asm() string { return "?" }

func TestRefusals(t *testing.T) {
	inArm := func(g generator, body func()) {
		g.Comment("#ifdef CHOSEN")
		body()
		g.Comment("#endif")
	}
	for want, body := range map[string]func(generator){
		"bytes to spill registers to, but a NOFRAME function": crowded(15, noFrame),
		"its PUSHQ moves the stack pointer":                   crowded(40, func(g generator) { g.PUSHQ(reg.RAX) }),
		"its PUSHFQ moves the stack pointer":                  crowded(40, func(g generator) { g.byHand("PUSHFQ") }),
		"its SUBQ moves the stack pointer": crowded(40, func(g generator) {
			g.SUBQ(operand.U8(8), reg.RSP)
		}),
		"its MOVQ reaches outside the locals": crowded(40, func(g generator) {
			g.MOVQ(operand.NewStackAddr(8), g.GP64())
		}),
		"the stack map of its FUNCDATA": crowded(40, func(g generator) {
			g.byHand("FUNCDATA", operand.Imm(1), operand.LabelRef("·locals(SB)"))
		}),
		"its JMP to another function": func(g generator) {
			g.crowd(40, func([]reg.GPVirtual) {})
			g.byHand("JMP", operand.LabelRef("·next(SB)"))
		},
		"VZEROUPPER needs more than 16 values": clearing("VZEROUPPER", 17),
		"VZEROALL needs more than 16 values":   clearing("VZEROALL", 17),
		"#ifdef CHOSEN needs more than 15 values": func(g generator) {
			inArm(g, func() { g.crowd(16, func([]reg.GPVirtual) {}) })
		},
		"#ifdef CHOSEN has virtual registers and a call": func(g generator) {
			g.crowd(1, func(v []reg.GPVirtual) { inArm(g, func() { g.call("collect"); g.INCQ(v[0]) }) })
		},
		"an address lives across CALL ·collect": func(g generator) {
			p, q := g.argument(), g.GP64()
			g.ADDQ(operand.U8(8), p.Base)
			g.call("collect")
			g.MOVQ(p.Base, q)
			g.INCQ(operand.Mem{Base: q})
		},
		`unknown label "nowhere"`: func(g generator) { g.JMP(operand.LabelRef("nowhere")) },
		"JNE 9(PC) leaves the function": func(g generator) {
			g.byHand("JNE", operand.Mem{Base: reg.ProgramCounter, Disp: 9})
		},
		"INCQ has an operand of type avo.foreignOperand": func(g generator) { g.byHand("INCQ", foreignOperand{}) },
		"INCQ: bad memory operand":                       func(g generator) { g.byHand("INCQ", operand.Mem{}) },
	} {
		file := generate(t, "F", body)
		good := generate(t, "Good", crowded(40, func(generator) {})).Functions()[0]
		file.Sections = slices.Insert(file.Sections, 0, avoir.Section(good))
		before := assembly(t, file)
		got := fmt.Sprint(Compile(regalloc.Default).Execute(file))
		if !strings.HasPrefix(got, "F: ") || !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
		if assembly(t, file) != before {
			t.Errorf("the file changed, though %s", got)
		}
	}
}
