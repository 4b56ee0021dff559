package ir_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

const machine = `target m
class g 8 = a b c
class v 16 = q
class h 4 = a b c
set low = a
saved = c
relation near 2 =
cost move=1 load=20 store=5 jump=7 swap=3
func f
`

// parse reads a function whose lines end with semicolons.
func parse(body string) (*text.Unit, error) {
	units, err := text.Parse("test", machine+strings.ReplaceAll(body, ";", "\n"))
	if err != nil {
		return nil, err
	}
	return units[0], nil
}

func mustParse(t *testing.T, body string) (*target.Target, *ir.Func) {
	t.Helper()
	u, err := parse(body)
	if err != nil {
		t.Fatal(err)
	}
	return u.Target, u.Func
}

func wantFault(t *testing.T, err error, want string) {
	t.Helper()
	if !errors.As(err, new(*ir.Error)) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestMalformedFunctions(t *testing.T) {
	for body, want := range map[string]string{
		"e(%x:g):; ret":                                 "the entry block has parameters",
		"e:; j -> e":                                    "enters the entry block",
		"e: [freq=-1]; ret":                             "the frequency -1",
		"e: [freq=inf]; ret":                            "the frequency +Inf",
		"e:; %x:g = op -> b(%x); b(%p:v):; ret":         "passes %x to %p",
		"e:; %x:g!ref = op -> b(%x); b(%p:g):; ret":     "passes %x to %p",
		"e:; %x:g = op; %y:g = copy %x":                 "cannot end with a copy",
		"e:; %x:g = op; %y:v = copy %x; ret":            "cannot go from g to v, which has other registers",
		"e:; %x:h = op; %y:g = copy %x; ret":            "cannot widen h to g",
		"e:; %x:g!ref = op; %y:h!ref = copy %x; ret":    "cannot change the class of a reference",
		"e:; %x:g!ref = op; %y:g = copy %x; ret":        "only one of %y and %x is a reference",
		"e:; %x:g = op; %y:g@a = copy %x; ret":          "cannot constrain or mark %y",
		"e:; %x:g = op; %y:g = copy %x [mem=1]; ret":    "a copy cannot have an attribute",
		"e:; %x:g = op; %y:g = copy %x [live]; ret":     "a copy cannot have an attribute",
		"e:; %x:g = op; copy %x; ret":                   "one def and one use, not 0 and 1",
		"e:; %k:g = k [remat=1]":                        "cannot end with a remat",
		"e:; k [remat=1]; ret":                          "one def, not 0",
		"e:; %x:g = op; %k:g = k %x [remat=1]; ret":     "a remat cannot use %x",
		"e:; %k:g = k [remat=1] [clobber=a]; ret":       "a remat cannot clobber",
		"e:; %k:g = k [remat=1] [scan=a]; ret":          "a remat cannot be a safepoint",
		"e:; %k:g = k [remat=1] [live]; ret":            "a remat cannot report",
		"e:; %k:g = op; %k:g = k [remat=1]; ret":        "can have no other def",
		"e:; trap [noreturn]; ret":                      "does not leave the function",
		"e:; trap [noreturn] -> b; b:; ret":             "does not leave the function",
		"e:; %x:g = op; op %x, %x [commute=0,2]":        "instruction 1 (op): 0 and 2 are not two of its uses",
		"e:; %x:g = op; op %x, %x [commute=1,1]":        "1 and 1 are not two of its uses",
		"e:; %x:g = op; op %x, %x!cold [commute=0,1]":   "a cold use cannot commute",
		"e:; %x:g, %y:h = op; op %x, %y [commute=0,1]":  "%x cannot commute with %y",
		"e:; %k:g = k [remat=nan]; ret":                 "NaN is not a cost",
		"e:; %x:g!late = op":                            "%x is a def",
		"e:; %x:g = op; ret %x!early":                   "%x is a use",
		"e:; %x:g!ref = op; gc %x!late [safepoint]":     "is a reference at a safepoint",
		"e:; %x:v@low = op":                             "has no register of class v in low",
		"e:; %x:g@=0 = op":                              "is tied to use 0",
		"e:; %x:g = op; %y:g@=0 = op %x!cold":           "is tied to use 0",
		"e:; op; %x:g@in[0] = op":                       "is in the incoming area",
		"e:; %x:g = op; op %x@in[0]; ret":               "is in the incoming area",
		"e:; %x:g@out[65536] = op":                      "not from 0 to 65535",
		"e:; %x:g, %y:g = op [relation=near(0,2)]":      "relation near needs two",
		"e:; %x:g, %y:g@any = op [relation=near(0,1)]":  "relation near needs two",
		"e:; %x:g, %y:g = op [relation=near(1,1)]; ret": "relation near needs two",
	} {
		_, err := parse(body)
		wantFault(t, err, want)
	}
}

func TestMisuseIsRememberedUntilReset(t *testing.T) {
	for want, misuse := range map[string]func(f *ir.Func){
		"there is no value 9":                func(f *ir.Func) { f.Add("op", ir.Use(9)) },
		"there is no value -1":               func(f *ir.Func) { f.NewBlock(-1) },
		"there is no block 9":                func(f *ir.Func) { f.AddEdge(0, 9) },
		"there is no instruction 9":          func(f *ir.Func) { f.MarkSafepoint(9) },
		"there is no edge 9":                 func(f *ir.Func) { f.MarkUnsplittable(9) },
		"block e is started twice":           func(f *ir.Func) { f.Start(0) },
		"before any block is started":        func(f *ir.Func) { f.Reset("f"); f.Add("op") },
		"edges of a block must be":           func(f *ir.Func) { f.AddEdge(1, 1); f.AddEdge(0, 1) },
		"the limit of memory operands is -1": func(f *ir.Func) { f.LimitMem(0, -1) },
		"more than 4096 operands":            func(f *ir.Func) { f.Add("op", make([]ir.Operand, ir.MaxInstOperands+1)...) },
		"unknown class 9":                    func(f *ir.Func) { f.NewValue(9) },
		"clobbers the unknown register 9":    func(f *ir.Func) { f.Clobber(0, target.SetOf(9)) },
		"scans the unknown register 9":       func(f *ir.Func) { f.ScanRegs(0, target.SetOf(9)) },
		"there is no edge -1":                func(f *ir.Func) { f.MarkComputed(-1) },
		"in set(9)":                          func(f *ir.Func) { f.Add("op", ir.Use(0).In(9)) },
		"unknown relation 9":                 func(f *ir.Func) { f.Relate(0, 9, 0, 1) },
		"the frequency NaN":                  func(f *ir.Func) { f.SetFreq(0, math.NaN()) },
	} {
		machine, f := mustParse(t, "e:; %x:g = op -> b; b:; ret")
		misuse(f)
		wantFault(t, f.Validate(machine), want)
		f.Reset("again")
		f.Start(f.NewBlock())
		f.Add("ret")
		if err := f.Validate(machine); err != nil {
			t.Errorf("after %s and Reset: %v", want, err)
		}
	}
}

func TestAddPutsDefsFirstInOrder(t *testing.T) {
	var f ir.Func
	a, b, c := f.NewValue(0), f.NewValue(0), f.NewValue(0)
	f.Start(f.NewBlock())
	f.Add("first", ir.Def(a))
	i := f.Add("mixed", ir.Use(a), ir.Def(b), ir.Use(b).Any(), ir.Def(c).Tied(1))
	if !slices.Equal(f.Defs(i), []ir.Operand{ir.Def(b), ir.Def(c).Tied(1)}) ||
		!slices.Equal(f.Uses(i), []ir.Operand{ir.Use(a), ir.Use(b).Any()}) {
		t.Errorf("got %v", f.Operands(i))
	}
}

func TestCloneOutlivesReuse(t *testing.T) {
	const body = "e:; %x:g, %y:g = op [scan=a] [relation=near(0,1)] -> b(%x); b(%p:g):; ret %p"
	machine, f := mustParse(t, body)
	want, clone := text.FormatFunc(machine, f), f.Clone()
	f.Reset("other")
	x := f.NewValue(1)
	f.NameValue(x, "other")
	f.Start(f.NewBlock(x))
	f.NameBlock(0, "other")
	f.Relate(f.Add("other", ir.Use(x)), 0, 1, 0)
	f.ScanRegs(0, target.SetOf(1))
	f.AddEdge(0, 0)
	if got := text.FormatFunc(machine, clone); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestGrowKeepsWhatIsThereAndMakesRoom(t *testing.T) {
	const room = 100
	var f ir.Func
	f.Start(f.NewBlock())
	x := f.NewValue(0)
	first := f.Add("first", ir.Def(x))
	f.Grow(-1)
	f.Grow(2 * room) // AllocsPerRun runs once to warm up
	allocs := testing.AllocsPerRun(1, func() {
		for range room {
			f.Add("add", ir.Def(f.NewValue(0)), ir.Use(x), ir.Use(x))
		}
	})
	if allocs != 0 || f.Opcode(first) != "first" || f.NumInsts() != 1+2*room {
		t.Errorf("%v allocations for %d instructions, of which the first is %s", allocs, f.NumInsts(), f.Opcode(first))
	}
}
