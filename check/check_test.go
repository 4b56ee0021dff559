package check_test

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/interp"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

const machine = `target m
class g 8 = a b c
class h 4 = a b
class s 4 = s0 s1
class d 8 = d0
parts d0 = s0 s1
set low = a
saved = c
relation next inf = a,b:0
cost swap=3
func f
`

// allocated reads a function whose instructions have their allocation in a comment. Its words are the places of the
// operands, or drop; edits, such as g:a>[0] for a move, g:a<>b for a swap or %k>a for a remat, which follow the places
// and a | if they are on an edge; and roots, such as *[0]. The frame has 32 bytes, and nothing is saved.
func allocated(t testing.TB, source string) (*target.Target, *ir.Allocation) {
	t.Helper()
	source = strings.ReplaceAll(source, ";", "\n")
	units, err := text.Parse("test", machine+source)
	if err != nil {
		t.Fatal(err)
	}
	u, r := units[0], text.Result{Func: "f", Frame: 32}
	var i ir.Inst
	for line := range strings.Lines(strings.TrimSpace(source)) {
		_, notes, isInst := strings.Cut(line, "#")
		if !isInst {
			r.Blocks = append(r.Blocks, text.ResultBlock{})
			continue
		}
		block, parts := &r.Blocks[len(r.Blocks)-1], strings.Split(notes, "|")
		block.Insts = append(block.Insts, placed(parts[0], len(u.Func.Defs(i))))
		for _, edge := range parts[1:] {
			block.Edges = append(block.Edges, placed(edge, 0).Before)
		}
		i++
	}
	a, err := r.Allocation(u.Target, u.Func)
	if err != nil {
		t.Fatal(err)
	}
	return u.Target, a
}

func placed(words string, defs int) (in text.ResultInst) {
	for word := range strings.FieldsSeq(words) {
		from, to, isEdit := strings.Cut(word, ">")
		class, from, isMove := strings.Cut(from, ":")
		from, isSwap := strings.CutSuffix(from, "<")
		switch {
		case isSwap:
			in.Before = append(in.Before, text.ResultEdit{Op: "swap", Class: class, From: from, To: to})
		case isMove:
			in.Before = append(in.Before, text.ResultEdit{Op: "move", Class: class, From: from, To: to})
		case isEdit:
			in.Before = append(in.Before, text.ResultEdit{Op: "remat", Value: class, To: to})
		case word == "drop":
			in.Dropped = true
		case word[0] == '*':
			in.Roots = append(in.Roots, word[1:])
		case len(in.Defs) < defs:
			in.Defs = append(in.Defs, word)
		default:
			in.Uses = append(in.Uses, word)
		}
	}
	return in
}

// Each case is right as it stands, and wrong for the given cause once one piece of text is replaced.
var cases = []struct{ name, source, old, wrong, cause string }{
	{"a copy is read where its source is", "e:; %x:g = op # a; %y:g = copy %x #; %x:g = op # b; ret %y # a",
		"%y # a", "%y # b", "instruction 3 (ret): b does not hold %y"},
	{"a reload on each path", "e:; %x:g = op # a; br -> l, r #; l:; op # g:a>[0]; j -> r # g:[0]>a; r:; ret %x # a",
		"g:a>[0]", "g:a>[8]", "a does not hold %x"},
	{"a loop's back edge", "e:; %x:g = op # a; j -> l #; l:; %y:g = op %x # b a; br -> l, x #; x:; ret #",
		"# b a", "# a a", "on the way through block l, they can differ"},
	{"a leap stops at a loop further on",
		"e:; %x:g@stack = op # [0]; j -> l #; l:; br -> x, m #; x:; ret %x@any # [0]; m:; %y:g@any = op # [8]; j -> l #",
		"[8]", "[0]", "through block m"},
	{"a leap stops at a loop with two ways in",
		"e:; %x:g = op # a; br -> p, q #; p:; %y:g = op # b; j -> r #; q:; j -> s #;" +
			"r:; j -> s #; s:; br %x -> r, x # a; x:; ret #",
		"# b", "# a", "through block p"},
	{"a leap looks past a good write, and not past a bad one",
		"e:; %x:g = op # a; j -> l #; l:; br %x -> m, n # a; m:; %x:g = op # a; j -> l #; n:; %y:g = op # b; j -> l #",
		"# b", "# a", "through block n"},
	{"parameters swap",
		"e:; %x:g, %y:g = op # a b; j -> l(%x, %y) #; l(%p:g, %q:g):; br %p -> l(%q, %p), x # a | g:a<>b; x:; ret #",
		"g:a<>b", "g:b>a", "a does not hold %p"},
	{"a parameter that is always one value",
		"e:; %x:g = op # a; j -> l(%x) #; l(%p:g):; %y:g = op %p # b a; br -> l(%x), x #; x:; ret #",
		"-> l(%x), x", "-> l(%y), x", "a does not hold %p"},
	{"constants through a parameter",
		"e:; %k:g = k [remat=1] # drop; %n:g = k [remat=1] # drop; br -> l(%k), l(%n) # | %k>a | %n>a; l(%p:g):; ret %p # a",
		"%n>a", "%k>a", "a does not hold %p"},
	{"a remat's constraint", "e:; %k:g@low = k [remat=1] # drop; ret %k # %k>a g:a>b b",
		"%k>a g:a>b", "%k>b", "cannot be rematerialised"},
	{"only a remat runs again", "e:; %k:g = k [remat=1] # b; ret %k # %k>a a",
		"[remat=1]", "", "cannot be rematerialised"},
	{"only a remat is dropped", "e:; %k:g = k [remat=1] # drop; ret #", "[remat=1]", "", "is no remat"},
	{"a narrow move", "e:; %x:g = op # a; ret %x # g:a>b b", "g:a>b", "h:a>b", "a part of it is lost"},
	{"half a slot", "e:; %x:g, %y:h = op # a b; j -> l # g:a>[0] h:b>[8]; l:; ret %x@any # [0]",
		"[8]", "[4]", "a part of it is lost"},
	{"a slot over two", "e:; %x:g, %y:h = op # a b; ret %y@any # h:b>[4] g:a>[8] [4]",
		"[8]", "[0]", "[4] does not hold %y"},
	{"overlapping registers", "e:; %x:s = op # s1; %y:d@any = op # [0]; ret %x # s1", "[0]", "d0", "s1 does not hold %x"},
	{"a clobbered part", "e:; %x:d = op # d0; call [clobber=a] #; ret %x # d0", "=a]", "=s1]", "d0 does not hold %x"},
	{"alignment", "e:; %x:g@any = op # [8]; ret #", "[8]", "[4]", "misaligned"},
	{"the frame", "e:; %x:g@any = op # [24]; ret #", "[24]", "[32]", "outside the frame"},
	{"the class", "e:; %x:g = op # a; ret #", "# a", "# d0", "no place for class g"},
	{"a register", "e:; %x:g = op # a; ret #", "# a", "# [0]", "does not meet"},
	{"a fixed register", "e:; %x:g@a = op # a; ret #", "# a", "# b", "does not meet"},
	{"a set", "e:; %x:g@low = op # a; ret #", "# a", "# b", "does not meet"},
	{"the stack", "e:; %x:g@stack = op # [0]; ret #", "[0]", "a", "does not meet"},
	{"a tie", "e:; %x:g = op # a; %y:g@=0!early = op %x # a a; ret #", "# a a", "# b a", "tied to"},
	{"an early def", "e:; %x:g = op # a; %y:g!early = op %x # b a; ret #", "# b a", "# a a", "overwrites"},
	{"a late use", "e:; %x:g = op # a; %y:g = op %x!late # b a; ret #", "# b a", "# a a", "overwrites"},
	{"a late use and a clobber", "e:; %x:g = op # a; ret %x!late [clobber=b] # a", "=b]", "=a]", "read late"},
	{"a cold use and a def", "e:; %x:g = op # a; %y:g = op %x!cold # b a; ret #", "# b a", "# a a", "overwrites"},
	{"a cold use and a clobber", "e:; %x:g = op # a; ret %x!cold [clobber=b] # a", "=b]", "=a]", "read late"},
	{"a cold reference", "e:; %x:g@any!ref = op # [0]; gc %x!cold!late [safepoint] # [0] *[0]",
		"*[0]", "", "no root at a safepoint"},
	{"an early def outlasts the clobbers, and nothing else",
		"e:; %x:g = op # b; %y:g!early = op [clobber=a] # a; ret %x, %y # b a", "=a]", "=a,b]", "b does not hold %x"},
	{"the only way to a handler",
		"e:; %x:g = op # a; call -> n, h!nosplit # g:a>[0] | | g:[0]>a; n:; ret %x # a; h:; ret %x # a",
		"g:[0]>a", "", "a does not hold %x"},
	{"one of two ways to a handler",
		"e:; %x:g = op # a; call -> h, h!nosplit # g:a>[0]; h:; ret %x # g:[0]>a a", "g:[0]>a", "", "a does not hold %x"},
	{"a plain jump to a handler", "e:; %x:g = op # a; j -> h!nosplit # | g:a>[0]; h:; ret %x@any # [0]",
		"g:a>[0]; h:; ret %x@any # [0]", "g:a>b; h:; ret %x@any # b", "b does not hold %x"},
	{"a handler sees the defs of the call", "e:; op #; %x:g = call -> h!nosplit # a; h:; ret %x # a",
		"op #; %x:g = call -> h!nosplit # a", "%x:g = op # a; call -> h!nosplit #", "a does not hold %x"},
	{"a tail call's target", "e:; %x:g = op # a; jmp %x # g:a>b b", "g:a>b b", "g:a>c c", "there is room elsewhere"},
	{"two defs", "e:; %x:g@any, %y:h@any = op # [0] [8]; ret %x@any # [0]", "[8]", "[4]", "overwrites"},
	{"cold uses are free of the limit", "e:; %x:g@any = op # [0]; ret %x!cold, %x@any [mem=1] # [0] [0]",
		"!cold", "@any", "where 1 may be"},
	{"a relation", "e:; %x:g, %y:g = op [relation=next(0,1)] # a b; ret #", "# a b", "# b a", "forbids b with a"},
	{"stack to stack", "e:; %x:g = op # a; ret # g:[0]>b", ">b", ">[8]", "stack to stack"},
	{"a swap", "e:; %x:g = op # a; ret # g:a<>b", ">b", ">[8]", "cannot swap"},
	{"the first instruction", "e:; op #; ret #", "op #", "op # g:a>b", "before the function's first"},
	{"a written register is saved", "e:; op #; ret # g:a>b", ">b", ">c", "c is written but not saved"},
	{"a clobbered register is saved", "e:; ret [clobber=b] #", "=b", "=c", "c is written but not saved"},
	{"a sealed edge", "e:; op #; br -> x, x!nosplit # | g:a>b |; x:; ret #", "| g:a>b |", "| | g:a>b", "cannot be split"},
	{"an incoming home", "e:; %x:g@in[8] = op # in[8]; call [clobber=a] #; ret %x@any # g:in[8]>b in[8]",
		"g:in[8]>b", "g:b>in[16]", "no operand names 8 bytes at in[16]"},
	{"a call ends the outgoing area", "e:; %x:g = op # a; op [mem=1] # g:a>out[0]; call %x@out[0] # out[0]; ret #",
		"[mem=1]", "[clobber=b]", "out[0] does not hold %x"},
	{"also in another block", "e:; %x:g@out[0] = op # out[0]; j -> l #; l:; j -> m #; m:; ret %x@any # out[0]",
		"j -> m", "j [clobber=b] -> m", "out[0] does not hold %x"},
	{"a reference is read from its root", "e:; %x:g!ref = op # a; gc [safepoint] # g:a>[0] *[0]; ret %x # g:[0]>a a",
		"g:[0]>a", "", "no root at a safepoint"},
	{"a safepoint in another block",
		"e:; %x:g@any!ref = op # [0]; j -> l #; l:; gc [safepoint] -> m # *[0]; m:; ret %x@any # [0]",
		"*[0]", "", "no root at a safepoint"},
	{"a root holds a reference", "e:; %x:g@any!ref = op # [0]; j -> l #; l:; gc [safepoint] # *[0]",
		"!ref", "", "for the collector"},
	{"on every path", "e:; %x:g!ref = op # a; br -> l, l # | g:a>[0] | g:a>[0]; l:; gc [safepoint] # *[0]",
		"| g:a>[0];", ";", "for the collector"},
	{"that has not gone stale", "e:; %x:g@any!ref = op # [0]; op [safepoint] # *[0]; gc [safepoint] # *[0]",
		"op [safepoint] # *[0]", "op [safepoint] #", "for the collector"},
	{"nor been overwritten early", "e:; %x:g@any!ref = op # [0]; %y:g@any = gc [safepoint] # [0] *[0]",
		"%y:g@any", "%y:g@any!early", "for the collector"},
	{"and is listed once", "e:; %x:g@any!ref = op # [0]; gc [safepoint] # *[0]", "*[0]", "*[0] *[0]", "a root twice"},
	{"on the stack", "e:; %x:g!ref = op # a; gc [safepoint] # g:a>[0] *[0]", "*[0]", "*a", "not on the stack"},
	{"at a safepoint", "e:; %x:g@any!ref = op # [0]; gc [safepoint] # *[0]", "[safepoint]", "", "at no safepoint"},
}

func TestRightAndWrong(t *testing.T) {
	var checker check.Checker
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if err := checker.Check(allocated(t, c.source)); err != nil {
				t.Error("right allocation:", err)
			}
			err := checker.Check(allocated(t, strings.Replace(c.source, c.old, c.wrong, 1)))
			if !errors.As(err, new(*ir.Error)) || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("wrong allocation: got %v, want %s", err, c.cause)
			}
		})
	}
}

func TestAnExitMayReadASavedRegisterIfNoOtherIsFree(t *testing.T) {
	machine, a := allocated(t, "e:; %x:g, %y:g, %z:g = op # a b c; jmp %x, %y, %z # a b c")
	a.Saved = machine.Saved()
	if err := new(check.Checker).Check(machine, a); err != nil {
		t.Error(err)
	}
}

// The interpreter looks only at data, so it is asked about the cases in which data is lost.
func TestTheInterpreterAgrees(t *testing.T) {
	differs := func(source string) (err error) {
		machine, a := allocated(t, source)
		a.Saved = machine.Saved()
		for path := uint64(0); path < 50 && err == nil; path++ {
			err = interp.Compare(machine, a, path)
		}
		return err
	}
	losesData := regexp.MustCompile("does not hold|overwrites|read late|no root|for the collector|room elsewhere")
	for _, c := range cases {
		if err := differs(c.source); err != nil {
			t.Errorf("%s: right allocation: %v", c.name, err)
		}
		wrong := strings.Replace(c.source, c.old, c.wrong, 1)
		if losesData.MatchString(c.cause) && differs(wrong) == nil {
			t.Errorf("%s: the wrong allocation runs", c.name)
		}
	}
}

func TestJSONKeepsEveryCase(t *testing.T) {
	for _, c := range cases {
		machine, a := allocated(t, c.source)
		line, _ := json.Marshal(text.NewResult(machine, a))
		var read text.Result
		if err := json.Unmarshal(line, &read); err != nil {
			t.Fatal(err)
		}
		back, err := read.Allocation(machine, a.Func)
		if err != nil || text.Listing(machine, back, nil) != text.Listing(machine, a, nil) {
			t.Errorf("%s: %s reads back differently (%v)", c.name, line, err)
		}
	}
}

func TestMalformedTables(t *testing.T) {
	for name, spoil := range map[string]func(*ir.Allocation){
		"no function":      func(a *ir.Allocation) { a.Func = nil },
		"empty function":   func(a *ir.Allocation) { a.Func = new(ir.Func) },
		"few places":       func(a *ir.Allocation) { a.Places = nil },
		"few spans":        func(a *ir.Allocation) { a.Before = nil },
		"no edits":         func(a *ir.Allocation) { a.Edits = nil },
		"backward span":    func(a *ir.Allocation) { a.Before[1] = ir.Span{Start: 1} },
		"negative frame":   func(a *ir.Allocation) { a.Frame = -1 },
		"unknown area":     func(a *ir.Allocation) { a.Places[0] = ir.StackPlace(7, 0) },
		"stray bits":       func(a *ir.Allocation) { a.Places[0] |= 1 << 12 },
		"nowhere":          func(a *ir.Allocation) { a.Places[0] = ir.Nowhere },
		"unknown edit":     func(a *ir.Allocation) { a.Edits[0].Op = 9 },
		"unknown class":    func(a *ir.Allocation) { a.Edits[0].Class = 99 },
		"unknown value":    func(a *ir.Allocation) { a.Edits[0] = ir.Edit{Op: ir.Remat, Value: -1} },
		"unknown root":     func(a *ir.Allocation) { a.Roots = []ir.Root{{Inst: 99}} },
		"volatile saved":   func(a *ir.Allocation) { a.Saved.Add(0) },
		"entry unreached":  func(a *ir.Allocation) { a.Unreached[0] = true },
		"dead block is on": func(a *ir.Allocation) { a.Unreached[1] = false },
	} {
		machine, a := allocated(t, "e:; %x:g = op # a; ret %x # g:a>b b; dead:; ret #")
		var checker check.Checker
		if err := checker.Check(machine, a); err != nil {
			t.Fatal(err)
		}
		if spoil(a); checker.Check(machine, a) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
