package check_test

import (
	"encoding/json"
	"errors"
	"path"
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
class n 4 = a b c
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
// and a | if they are on an edge; roots, such as *[0]; live registers, such as +a; and commuted. A save is
// save/g:c>[0], and a restore likewise. The frame has 32 bytes, and the host saves nothing. The word wrapped, anywhere,
// says that edits do.
func allocated(t testing.TB, source string) (*target.Target, *ir.Allocation) {
	t.Helper()
	source = strings.ReplaceAll(source, ";", "\n")
	units, err := text.Parse("test", machine+source)
	if err != nil {
		t.Fatal(err)
	}
	u, r := units[0], text.Result{Func: "f", Frame: 32, Wrapped: strings.Contains(source, "wrapped")}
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
		role, word := path.Split(word)
		from, to, isEdit := strings.Cut(word, ">")
		class, from, isMove := strings.Cut(from, ":")
		from, isSwap := strings.CutSuffix(from, "<")
		switch {
		case isSwap:
			in.Before = append(in.Before, text.ResultEdit{Op: "swap", Class: class, From: from, To: to})
		case isMove:
			role = strings.TrimSuffix(role, "/")
			in.Before = append(in.Before, text.ResultEdit{Op: "move", Class: class, From: from, To: to, Role: role})
		case isEdit:
			in.Before = append(in.Before, text.ResultEdit{Op: "remat", Value: class, To: to})
		case word == "drop":
			in.Dropped = true
		case word == "wrapped":
		case word == "commuted":
			in.Commuted = true
		case word[0] == '+':
			in.Live = append(in.Live, word[1:])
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

// wrapped saves c only on the path that writes it.
const wrapped = "e:; %x:g = op # a wrapped; br -> slow, quick #; quick:; ret %x # a;" +
	"slow:; call [clobber=a,b] # save/g:c>[0] g:a>c; ret %x # g:c>a restore/g:[0]>c a"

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

	{"a root in a register", "e:; %x:g!ref = op # a; gc [scan=a] # *a; ret %x # a", "*a", "", "no root at a safepoint"},
	{"that is scanned", "e:; %x:g!ref = op # a; gc [scan=a] # *a; ret %x # a", "=a]", "=b]", "register that is scanned"},
	{"and not clobbered", "e:; %x:g!ref = op # a; gc [scan=a] [clobber=b] # *a", "=b]", "=a]", "for the collector"},
	{"a constant reference needs no root",
		"e:; %k:g!ref = k [remat=1] # a; %x:g!ref = copy %k #; j -> l #; l:; gc [safepoint] -> m #; m:; ret %x # a",
		"[remat=1]", "", "no root at a safepoint"},
	{"but may be one", "e:; %k:g@any!ref = k [remat=1] # [0]; op [safepoint] #; gc [safepoint] # *[0]",
		"!ref", "", "for the collector"},
	{"a reference that is a constant on only one path",
		"e:; %k:g!ref = k [remat=1] # a; %y:g!ref = op # b; br -> l(%k), l(%k) #; l(%p:g!ref):; gc [safepoint] #; ret %p # a",
		"l(%k) #", "l(%y) # | | g:b>a", "no root at a safepoint"},
	{"a cold constant needs no place",
		"e:; %k:g = k [remat=1] # drop; %n:g = k [remat=1] # drop; j -> l(%k) #; l(%p:g):; ret %p!cold # %k",
		"# %k", "# %n", "the constant %n does not hold %p"},
	{"nor does a reference", "e:; %k:g!ref = k [remat=1] # a; %x:g!ref = copy %k #; gc %x!cold [safepoint] # %k",
		"[remat=1]", "", "cannot be rematerialised"},
	{"only a cold one", "e:; %k:g = k [remat=1] # drop; ret %k!cold # %k", "!cold", "@any", "no place for class g"},

	{"commuted", "e:; %x:g, %y:g = op # a b; %z:g@=0 = add %x, %y [commute=0,1] # b b a commuted; ret %x # a",
		"commuted", "", "b does not hold %x"},
	{"only what is commutative", "e:; %x:g = op # a; ret %x, %x [commute=0,1] # a a commuted",
		"[commute=0,1]", "", "is not commutative"},
	{"constraints stay", "e:; %x:g, %y:g = op # a b; ret %x@b, %y [commute=0,1] # b a commuted",
		"%x@b, %y", "%x, %y@b", "does not meet"},

	{"registers survive a computed edge", "e:; %x:g = op # a; goto -> l!computed, l!computed #; l:; ret %x # a",
		"!computed #", "!nosplit #", "a does not hold %x"},
	{"which has no edits", "e:; op #; br -> l, m # | | g:a>b; l:; j -> m!computed # g:a>b; m:; ret #",
		"!computed # g", "!computed # | g", "cannot be split"},
	{"unless it is the only way in",
		"e:; %x:g = op # a; goto -> l!computed, m!computed # | g:a>b; l:; ret %x # b; m:; ret #",
		"m:; ret #", "m:; %x:g = op -> l # b", "cannot be split"},
	{"and passes arguments where they are",
		"e:; %x:g, %y:g = op # a b; goto -> l(%x)!computed, l(%x)!computed #; l(%p:g):; ret %p # a",
		"l(%x)!computed #", "l(%y)!computed #", "a does not hold %p"},

	{"a truncation is read from the wide value's slot, or after a narrow move",
		"e:; %x:g = op # a; j -> l # g:a>[0] n:a>b; l:; %y:n = copy %x #; ret %y@any, %y # [0] b",
		"# [0] b", "# [4] b", "[4] does not hold %y"},
	{"which does not keep the wide value", "e:; %x:g = op # a; %y:n = copy %x #; j -> l # n:a>b; l:; ret %y # b",
		"ret %y", "ret %x", "a part of it is lost"},

	{"shrink-wrapped", wrapped, "restore/g:[0]>c", "", "c does not hold the caller's c"},
	{"says so", wrapped, "wrapped", "", "is not shrink-wrapped"},
	{"a save comes first", wrapped, "save/g:c>[0] g:a>c", "g:a>c save/g:c>[0]", "c does not hold the caller's c"},
	{"a save is whole", wrapped, "save/g:", "save/n:", "saved or restored as n"},
	{"a save is to a slot", wrapped, "c>[0]", "c>b", "must store a register in a slot"},
	{"a save is of a callee-saved register", wrapped, "save/g:c", "save/g:a", "a, which is not shrink-wrapped"},
	{"its slot is left alone", wrapped, "g:a>c", "g:a>c g:a>[0]", "[0] does not hold the caller's c"},
	{"saves say what they are", wrapped, "save/", "", "no save or restore carries it"},
	{"unless none does", "e:; op # wrapped; op [clobber=c] # g:c>a; ret # g:a>c",
		"g:a>c", "n:a>c", "a part of it is lost"},
	{"an exit that never returns", "e:; op # wrapped; trap [clobber=c] [noreturn] #", "[noreturn]", "", "does not hold"},
	{"a restore on an edge",
		"e:; op # wrapped; br -> l, x #; l:; op [clobber=c] -> x # save/g:c>[0] | restore/g:[0]>c; x:; ret #",
		"restore/g:[0]", "restore/g:[8]", "block l, instruction 0 (op): [8] does not hold the caller's c"},
	{"a handler restores what the function writes",
		"e:; op # wrapped; call -> n, h!nosplit # save/g:c>[0]; n:; ret # g:a>c restore/g:[0]>c; h:; ret # restore/g:[0]>c",
		"h:; ret # restore/g:[0]>c", "h:; ret #", "c does not hold the caller's c"},
	{"and nothing else", "e:; op # wrapped; call -> h!nosplit #; h:; ret #", "call", "call [clobber=c]", "does not hold"},
	{"a tail call's fixed operand is not wrapped", "e:; %x:g = op # a wrapped; jmp %x@a # save/g:c>[0] a",
		"%x@a # save/g:c>[0] a", "%x@c # save/g:c>[0] g:a>c c", "c does not hold the caller's c"},

	{"live registers", "e:; %x:g = op # a; poll [live] -> l # +a +c; l:; ret %x # a", "+a", "+b", "a does not hold %x"},
	{"a jump's are those before its edits", "e:; %x:g = op # a; j [live] -> l # +a +c | g:a>b; l:; ret %x # b",
		"+a", "+b", "b does not hold %x"},
	{"include cold uses", "e:; %x:g = op # a; ret %x!cold [live] # a +a +c", "+a", "", "read late"},
	{"and roots", "e:; %x:g!ref = op # a; gc [scan=a] [live] # *a +a +c", "+a", "", "for the collector"},
	{"and the caller's", "e:; op #; ret [live] # +c", "+c", "", "holds the caller's value"},
	{"but no def", "e:; %x:g = op [live] # a +c; ret %x # a", "+c", "+c +a", "it is written here"},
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
	for _, source := range []string{
		"e:; %x:g, %y:g, %z:g = op # a b c; jmp %x, %y, %z # a b c",
		"e:; %x:g, %z:g = op # a c; %y:g = copy %x #; jmp %x, %y, %z # a a c",
	} {
		machine, a := allocated(t, source)
		a.Saved = machine.Saved()
		if err := errors.Join(new(check.Checker).Check(machine, a), interp.Compare(machine, a, 0)); err != nil {
			t.Error(err)
		}
	}
}

// The interpreter looks only at data, so it is asked about the cases in which data is lost.
func TestTheInterpreterAgrees(t *testing.T) {
	differs := func(source string) (err error) {
		machine, a := allocated(t, source)
		if !a.Wrapped && !a.Func.ReportsAnyLive() {
			a.Saved = machine.Saved()
		}
		for seed := uint64(0); seed < 50 && err == nil; seed++ {
			err = interp.Compare(machine, a, seed)
		}
		return err
	}
	losesData := regexp.MustCompile("does not hold|overwrites|read late|no root|for the collector|room elsewhere|" +
		"is lost|cannot be split|is scanned|caller's value")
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
		"unknown role":     func(a *ir.Allocation) { a.Edits[0].Role = 9 },
		"few commuted":     func(a *ir.Allocation) { a.Commuted = a.Commuted[:1] },
		"stray constant":   func(a *ir.Allocation) { a.Constants = []ir.Constant{{Operand: 99}} },
		"stray live set":   func(a *ir.Allocation) { a.Live = []ir.LiveRegs{{Inst: 1}} },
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
