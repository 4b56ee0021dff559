package target_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/target"
)

func TestEachRegisterIsSavedOrDestroyed(t *testing.T) {
	for _, name := range target.BuiltinNames() {
		tgt, ok := target.Builtin(name)
		if !ok || tgt.Name() != name || tgt.SetRegs(target.Volatile) != tgt.CallClobbers() {
			t.Fatalf("%s is not built in as it should be", name)
		}
		destroyed, saved := tgt.OverlapsAny(tgt.CallClobbers()), tgt.OverlapsAny(tgt.Saved())
		if !destroyed.Intersect(tgt.Saved()).IsEmpty() {
			t.Errorf("%s: a call destroys a saved register", name)
		}
		for c := range target.Class(tgt.NumClasses()) {
			pastFree, encodings := false, map[int]bool{}
			for _, r := range tgt.ClassRegs(c) {
				n := tgt.Encoding(r)
				if !saved.Has(r) && (pastFree || !destroyed.Has(r)) || n < 0 || encodings[n] {
					t.Errorf("%s: %s is out of order, neither saved nor destroyed, or badly encoded", name, tgt.RegName(r))
				}
				pastFree, encodings[n] = saved.Has(r), true
			}
		}
	}
}

func TestConstantsNameTheirRegisters(t *testing.T) {
	amd64 := []target.Reg{
		target.RAX, target.RCX, target.RDX, target.RBX, target.RSP, target.RBP, target.RSI, target.RDI,
		target.R8, target.R9, target.R10, target.R11, target.R12, target.R13, target.R14, target.R15,
	}
	i386 := []target.Reg{target.EAX, target.ECX, target.EDX, target.EBX, target.ESP, target.EBP, target.ESI, target.EDI}
	reserving, err := target.AMD64Go().Reserve("rcx", "xmm0")
	if err != nil {
		t.Fatal(err)
	}
	for tgt, regs := range map[*target.Target][]target.Reg{
		target.AMD64SysV(): amd64, target.AMD64Windows(): amd64, reserving: amd64, target.I386(): i386,
	} {
		for n, r := range regs {
			if tgt.Encoding(r) != n {
				t.Errorf("%s: %s has the encoding %d, want %d", tgt.Name(), tgt.RegName(r), tgt.Encoding(r), n)
			}
		}
	}
	for r, want := range map[target.Reg]string{
		target.XMM0 + 15: "xmm15", target.YMM0 + 15: "ymm15", target.ZMM0 + 31: "zmm31", target.K0 + 7: "k7",
	} {
		if got := reserving.RegName(r); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// assign places a signature, and ends with the size of its stack area or with its error.
func assign(tgt *target.Target, args, results []target.Class) string {
	var words []string
	assigner := tgt.Assigner()
	for k, class := range slices.Concat(args, results) {
		next := assigner.Arg
		if k >= len(args) {
			next = assigner.Result
		}
		switch at, err := next(class); {
		case err != nil:
			return err.Error()
		case at.OnStack:
			words = append(words, fmt.Sprint(at.Offset))
		default:
			words = append(words, tgt.RegName(at.Reg))
		}
	}
	return fmt.Sprintf("%s; %d", strings.Join(words, " "), assigner.StackSize())
}

func TestAssigner(t *testing.T) {
	const gpr, f64, f32, vector, i32, i8 = target.GPR, target.F64, target.F32, target.V128, target.I32, target.I8
	of := func(classes ...target.Class) []target.Class { return classes }
	many := func(n int, c target.Class, more ...target.Class) []target.Class {
		return append(slices.Repeat(of(c), n), more...)
	}
	const goRegs = "rax rbx rcx rdi rsi r8 r9 r10 r11"
	for _, c := range []struct {
		target        *target.Target
		args, results []target.Class
		want          string
	}{
		{target.AMD64SysV(), nil, of(f64, gpr, gpr, f32), "xmm0 rax rdx xmm1; 0"},
		{target.AMD64SysV(), nil, many(3, gpr), "target amd64-sysv has no register to return this gpr in"},
		{target.AMD64SysV(), of(99), nil, "target amd64-sysv has no rule to pass class(99)"},
		{target.AMD64Windows(), nil, of(vector), "xmm0; 32"},
		{target.AMD64Windows(), of(vector), nil, "target amd64-windows passes xmm by reference"},
		{target.AMD64Go(), of(i8, f64, i8), of(f32, gpr), "rax xmm0 rbx xmm0 rax; 24"},
		{target.AMD64Go(), many(9, gpr, i8, i32, i8), many(10, i8), goRegs + " 0 4 8 " + goRegs + " 16; 96"},
		{target.ARM64Go(), many(17, i32), of(f64), "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 0 d0; 72"},
		{target.ARM64(), nil, of(gpr, vector, f64), "x0 q0 d1; 0"},
		{target.ARM64Apple(), many(8, gpr, i8, i8, i32), nil, "x0 x1 x2 x3 x4 x5 x6 x7 0 1 4; 8"},
		{target.ARM(), many(1, f32, many(8, f64, f32)...), of(f64), "s0 d1 d2 d3 d4 d5 d6 d7 0 8 d0; 12"},
		{target.RISCV64(), many(9, f64), nil, "target riscv64 passes this f64 as a gpr"},
		{target.I386(), of(f64), of(f64), "target 386 has no register to return this f64 in"},
	} {
		if got := assign(c.target, c.args, c.results); got != c.want {
			t.Errorf("%s %v -> %v:\n got %s\nwant %s", c.target.Name(), c.args, c.results, got, c.want)
		}
	}
}

func TestFaultsOfADescription(t *testing.T) {
	for want, spoil := range map[string]func(*target.Description){
		`convention: unknown register "r99"`:     func(d *target.Description) { d.Convention.Clobbers[0] = "r99" },
		`convention gpr: unknown register "r99"`: func(d *target.Description) { d.Convention.Classes[0].Args[0] = "r99" },
		`convention int: unknown class "int"`:    func(d *target.Description) { d.Convention.Classes[0].Class = "int" },
		`convention gpr: unknown class "int"`:    func(d *target.Description) { d.Convention.Classes[0].Overflow = "int" },
		`convention: -8 is not a number`:         func(d *target.Description) { d.Convention.Slot = -8 },
		`encoding: unknown register "r99"`:       func(d *target.Description) { d.Encodings["r99"] = 1 },
		`reserved: unknown register "r99"`:       func(d *target.Description) { d.Reserved[0] = "r99" },
		`parts d0: is a part of itself`:          func(d *target.Description) { d.Parts[0].Regs[0] = "d0" },
	} {
		tgt := target.ARM()
		d := tgt.Description()
		spoil(&d)
		if _, err := target.New(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if _, err := tgt.Reserve(); err != nil {
			t.Errorf("a change to the description reached its target: %v", err)
		}
	}
}

func BenchmarkBuiltin(b *testing.B) {
	for _, name := range target.BuiltinNames() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				target.Builtin(name)
			}
		})
	}
}

func TestAZeroPriceIsLeftOutUnlessItIsFree(t *testing.T) {
	d := target.ARM().Description()
	d.Costs = target.Costs{Move: target.Free, Store: 2, CanSwap: true}
	tgt, err := target.New(d)
	if err == nil {
		tgt, err = tgt.Reserve("r0")
	}
	if err != nil {
		t.Fatal(err)
	}
	if want := (target.Costs{Load: 20, Store: 2, Jump: 5, Swap: 3, CanSwap: true}); tgt.Costs() != want {
		t.Errorf("got %+v, want %+v", tgt.Costs(), want)
	}
}
