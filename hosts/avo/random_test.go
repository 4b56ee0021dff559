package avo

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/sys/cpu"
)

var functionCount = flag.Uint64("funcs", 60, "how many functions each random test generates")

// A scene is what a snippet works on: distinct values, 32 bytes of memory, and a label of its own.
type scene struct {
	generator
	a, b, c general
	x, y    reg.Register
	memory  operand.Mem
	label   string
}

type snippet func(s scene)

type general interface {
	reg.Register
	reg.GP
}

// avo's allocator is right about these.
var plainSnippets = []snippet{
	func(s scene) { s.ADDQ(s.a, s.b) },
	func(s scene) { s.MOVQ(s.a, s.b) },
	func(s scene) { s.MOVQ(s.a, s.b); s.XORQ(s.c, s.b) },
	func(s scene) { s.MOVQ(s.memory, s.a) },
	func(s scene) { s.ADDQ(s.a, s.memory) },
	func(s scene) { s.LEAQ(operand.Mem{Base: s.a, Index: s.b, Scale: 2}, s.c) },
	func(s scene) { s.MOVW(s.a.As16(), s.b.As16()) },
	func(s scene) { s.XORL(s.a.As32(), s.a.As32()); s.CMPQ(s.b, s.c); s.SETCS(s.a.As8()) },
	func(s scene) { s.XCHGQ(s.a, s.b) },
	func(s scene) { s.MOVO(s.x, s.y); s.PADDQ(s.x, s.y) },
	func(s scene) { s.PXOR(s.x, s.y); s.MOVQ(s.y, s.a) },
	func(s scene) { s.PSHUFD(operand.U8(27), s.x, s.y) },
}

// And about these, which name physical registers.
var physicalSnippets = []snippet{
	func(s scene) { s.MOVQ(s.a, reg.RAX); s.MULQ(s.b); s.XORQ(reg.RDX, s.c) },
	func(s scene) { s.MOVQ(s.a, reg.RCX); s.ROLQ(reg.CL, s.b) },
	func(s scene) { s.MOVQ(s.a, reg.R13); s.call(s.helper); s.MOVQ(reg.R13, s.b) },
}

var trickySnippets = []snippet{
	func(s scene) { s.MOVO(s.x, s.y); s.PSIGNB(s.x, s.y) },
	func(s scene) { s.MOVO(s.x, s.y); s.PHSUBW(s.y, s.y) },
	func(s scene) { s.MOVBLZX(s.a.As8H(), s.b.As32()) },
	func(s scene) { s.MOVL(s.a.As32(), s.a.As32()) },
	func(s scene) { s.MOVQ(s.a, s.b); s.byHand("SUBQ", operand.Imm(7), s.b) },
	func(s scene) { s.byHand("MOVL", s.a.As32(), s.x) },
	func(s scene) { s.MOVQ(s.a, reg.RAX); s.byHand("MULQ", s.b); s.MOVQ(reg.RAX, s.c) },
	func(s scene) { s.MOVQ(s.a, s.b); s.byHand("LOCK"); s.Comment("atomic"); s.XADDQ(s.b, s.memory) },
	func(s scene) { // a jump over a prefix
		s.CMPQ(s.a, s.b)
		s.JB(operand.LabelRef(s.label))
		s.byHand("LOCK")
		s.Label(s.label)
		s.XADDQ(s.c, s.memory)
	},
	func(s scene) {
		s.LEAQ(s.memory, reg.RDI)
		s.MOVQ(s.a, reg.RAX)
		s.MOVQ(operand.U32(3), reg.RCX)
		s.byHand("REP")
		s.byHand("STOSQ")
	},
	func(s scene) { // BSWAPQ AX
		s.MOVQ(s.a, reg.RAX)
		for _, b := range []operand.U8{0x48, 0x0f, 0xc8} {
			s.byHand("BYTE", b)
		}
		s.MOVQ(reg.RAX, s.b)
	},
	func(s scene) {
		s.CMPQ(s.a, s.b)
		s.byHand("JCS", operand.LabelRef(s.label))
		s.NOTQ(s.c)
		s.Label(s.label)
	},
	func(s scene) {
		s.CMPQ(s.a, s.b)
		s.byHand("JCS", operand.Mem{Base: reg.ProgramCounter, Disp: 2})
		s.NOTQ(s.c)
		s.NOP()
	},
	func(s scene) { s.Comment("#ifdef CHOSEN"); s.MOVQ(s.a, s.b); s.Comment("#endif") },
	func(s scene) {
		s.Comment("two arms", "#ifndef CHOSEN")
		s.MOVQ(s.a, s.b)
		s.ADDQ(s.c, s.b)
		s.Comment("#else")
		s.MOVQ(s.c, s.b)
		s.PADDQ(s.x, s.y)
		s.Comment("#endif")
	},
	func(s scene) { // a branch out of an arm
		s.Comment("#ifdef CHOSEN")
		s.SUBQ(s.a, s.b)
		s.JB(operand.LabelRef(s.label))
		s.Comment("#endif")
		s.MOVQ(s.b, s.c)
		s.INCQ(s.a)
		s.Label(s.label)
	},
}

// A randomFunction runs snippets in a loop, and branches around some.
type randomFunction struct {
	seed     uint64
	snippets []snippet
	callsGo  bool
	// A reference keeps every value in memory but during a snippet, and so leaves no choice to an allocator.
	isReference bool
}

// Where a random function has things in its bytes. The values start there, and those that are results end there.
const (
	counterOffset  = 32
	generalsOffset = 64
	vectorsOffset  = 256
	scratchOffset  = 640
	resultsOffset  = 704
)

// A home is the offset of a value in the function's bytes.
type home int

// A randomWriter is a randomFunction being written.
type randomWriter struct {
	randomFunction
	generator
	p         operand.Mem
	registers map[home]reg.Register
}

func (f randomFunction) write(g generator) {
	random := rand.New(rand.NewPCG(f.seed, 1))
	w := randomWriter{randomFunction: f, generator: g, registers: map[home]reg.Register{}}
	w.p = operand.Mem{Base: reg.R8}
	if !f.isReference {
		w.p = g.argument()
	}
	generals := w.newValues(8+random.IntN(12), generalsOffset, 8)
	vectors := w.newValues(2+random.IntN(18), vectorsOffset, 16)
	pick := func(homes []home, n int) []home {
		random.Shuffle(len(homes), func(i, j int) { homes[i], homes[j] = homes[j], homes[i] })
		return homes[:n]
	}
	g.Label("loop")
	for k := range 6 {
		skip := fmt.Sprint("skip", k)
		w.with(pick(generals, 2), func(r []reg.Register) { g.CMPQ(r[0], r[1]) })
		if random.IntN(2) == 0 {
			g.JB(operand.LabelRef(skip))
		}
		for n := range 1 + random.IntN(10) {
			w.with(slices.Concat(pick(generals, 3), pick(vectors, 2)), func(r []reg.Register) {
				f.snippets[random.IntN(len(f.snippets))](scene{
					generator: g, a: r[0].(general), b: r[1].(general), c: r[2].(general), x: r[3], y: r[4],
					memory: w.p.Offset(scratchOffset), label: fmt.Sprint("label", k, "_", n),
				})
			})
		}
		if g.Label(skip); f.callsGo && k == 3 {
			g.call("growStack")
		}
	}
	w.with(nil, func([]reg.Register) { g.ADDB(operand.U8(64), w.p.Offset(counterOffset)) })
	g.JCC(operand.LabelRef("loop"))
	for k, h := range slices.Concat(pick(generals, len(generals)/2), pick(vectors, len(vectors)/2)) {
		w.with([]home{h}, func(r []reg.Register) { w.move(h, r[0], w.p.Offset(resultsOffset+16*k)) })
	}
	g.RET()
	g.writeHelper()
}

func (w randomWriter) newValues(n, offset, size int) (homes []home) {
	for k := range n {
		h := home(offset + size*k)
		if homes, w.registers[h] = append(homes, h), w.GP64(); h >= vectorsOffset {
			w.registers[h] = w.XMM()
		}
		if !w.isReference {
			w.move(h, w.p.Offset(int(h)), w.registers[h])
		}
	}
	return homes
}

func (w randomWriter) move(h home, from, to operand.Op) {
	if h < vectorsOffset {
		w.MOVQ(from, to)
	} else {
		w.MOVOU(from, to)
	}
}

// with gives the body some values in registers.
func (w randomWriter) with(homes []home, body func([]reg.Register)) {
	var registers []reg.Register
	if !w.isReference {
		for _, h := range homes {
			registers = append(registers, w.registers[h])
		}
		body(registers)
		return
	}
	w.Load(w.Param("p"), w.p.Base)
	for k, h := range homes {
		if h < vectorsOffset {
			registers = append(registers, []reg.Register{reg.RBX, reg.RSI, reg.R9}[k])
		} else {
			registers = append(registers, []reg.Register{reg.X1, reg.X2}[k%2])
		}
		w.move(h, w.p.Offset(int(h)), registers[k])
	}
	body(registers)
	for k, h := range homes {
		w.move(h, registers[k], w.p.Offset(int(h)))
	}
}

// unallocated compiles a reference, whose labels and moves avo's own passes might prune.
var unallocated = pass.Concat()

func TestRandomFunctionsComputeWhatTheySay(t *testing.T) {
	if !cpu.X86.HasSSSE3 {
		t.Skip("this processor has no SSSE3")
	}
	var p program
	references := map[string]string{}
	fates := slices.Sorted(maps.Keys(directiveFates))
	for seed := range *functionCount {
		f := randomFunction{seed: seed, callsGo: seed%5 == 0}
		f.snippets = slices.Concat(plainSnippets, physicalSnippets, trickySnippets)
		if seed%2 == 0 { // few enough traps that avo's allocation may be right, or wrong in one way only
			f.snippets = slices.Concat(plainSnippets, []snippet{trickySnippets[int(seed/2)%len(trickySnippets)]})
		}
		fate, reference := fates[seed%3], fmt.Sprint("reference", seed)
		for _, level := range levels() {
			name := fmt.Sprintf("f%d_%s", seed, level)
			p.add(t, name, fate, Compile(level), f.write)
			references[name] = reference
		}
		f.isReference = true
		p.add(t, reference, fate, unallocated, f.write)
	}
	results := p.run(t)
	for name, reference := range references {
		if got := results[name]; got != nil && !bytes.Equal(got[scratchOffset:], results[reference][scratchOffset:]) {
			t.Errorf("%s differs from its reference", name)
		}
	}
}

func TestRandomFunctionsThatAvoAllocatesGetNoLargerFrame(t *testing.T) {
	compared := 0
	for seed := range 5 * *functionCount {
		f := randomFunction{seed: seed, snippets: plainSnippets}
		if seed%3 == 0 {
			f.snippets = slices.Concat(plainSnippets, physicalSnippets[:2])
		}
		body := func(g generator) {
			if seed%2 == 0 {
				g.Attributes(attr.NOFRAME)
			}
			f.write(g)
		}
		stock := generate(t, "F", body)
		if pass.Compile.Execute(stock) != nil || regexp.MustCompile(`X(1[6-9]|[23]\d)`).MatchString(assembly(t, stock)) {
			continue // avo fails, or gives SSE a register that it cannot have
		}
		compared++
		checkFrame(t, fmt.Sprint("seed ", seed), body, stock)
	}
	if compared < int(*functionCount) {
		t.Errorf("avo allocates only %d of the functions", compared)
	}
}
