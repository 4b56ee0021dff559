package text_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

const machine = `target demo
  class gpr 8 = r0 r1 r2 in sp
  class vec 16 = q0 q1
  parts q0 = lo hi
  set low = r0 r1
  saved = r2 lo
  reserved = sp
  relation pair inf = r0,r1:0 r1,r2:2.5
  cost move=1 load=20 store=5 jump=5 swap=3
`

// everything has each item of the grammar, as it is printed.
const everything = machine + `
func all
entry: [freq=1e+30]
  %p:gpr@r0!ref, %n:gpr@in[8] = params
  %k:gpr = const [remat=0.5]
  jump -> head(%p)
tail: [cold]
  func %later@in [mem=0]
  target
  func -> done
head(%q:gpr!ref): [freq=0.25]
  %later:gpr@=1!early, %v:vec@stack = op %k@any, %n@low, %k!late, %n@any!cold [mem=1] [relation=pair(0,3)]
  %07:gpr = copy %later
  %7:gpr@out[0] = call %07@out[16] [clobber=low,hi] [safepoint] [scan=r2] -> head(%q)!nosplit, tail!computed
done:
  ret %7@in[0], %k [commute=0,1] [live]
dead:
  ret %nothing:vec [noreturn]
`

func parseOne(t *testing.T, source string) *text.Unit {
	t.Helper()
	units, err := text.Parse("test.ra", source)
	if err != nil || len(units) != 1 {
		t.Fatalf("got %d functions and error %v", len(units), err)
	}
	return units[0]
}

func TestEverySpellingPrintsTheSame(t *testing.T) {
	for name, source := range map[string]string{
		"clean":      everything,
		"windows":    "\ufeff" + strings.ReplaceAll(everything, "\n", "\r\n"),
		"tabs":       strings.ReplaceAll(everything, " ", "\t"),
		"comments":   strings.ReplaceAll(everything, "\n", " # é -> %x\n\n"),
		"no newline": strings.TrimSpace(everything),
		"tight":      strings.NewReplacer(" = ", "=", ", ", ",", " -> ", "->", " [", "[").Replace(everything),
		"loose":      strings.NewReplacer(":", " : ", "@", " @ ", "[", "[ ", "(", " ( ", "!", " !").Replace(everything),
	} {
		if u := parseOne(t, source); text.Format(u.Target, u.Func) != everything {
			t.Errorf("%s: got\n%s", name, text.Format(u.Target, u.Func))
		}
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	const head = "target amd64-sysv\nfunc f\nb:\n"
	for _, c := range []struct{ source, want string }{
		{"func f", ":1: func f has no target"},
		{"ret", ":1: want target"},
		{"\xff\xfet\x00", ":1: want a name"},
		{"# old Mac\rtarget amd64-sysv\r", ":1: a carriage return"},
		{"target z80\nfunc f", ":1: target z80 has no lines"},
		{"target t\n class c 8 = a\n class d 3 = b\nfunc f", ":3: target t: class d: the size"},
		{"target t\n class c 8 = a\n saved = b\n cost move=1", `:3: target t: saved: unknown register "b"`},
		{"target t\n class c 8 = a\n cost fly=1", ":3: want move, load"},
		{"target t\n klass c", ":2: want class"},
		{"target amd64-sysv\nfunc f\nret", ":3: an instruction stands before"},
		{"target amd64-sysv\nfunc f\n", ":2: func f: there is no block"},
		{head + "c:\nret", ":3: func f: block b: the block has no instruction"},
		{head + "ret\nb:\nret", ":5: block b stands twice"},
		{head + "ret\nc: [freq=NaN]\nret", ":5: func f: block c: the frequency NaN"},
		{head + "ret\nc: [hot]", ":5: want freq or cold"},
		{head + "op\nret %x", ":5: func f never defines %x"},
		{head + "%x = op", ":4: want a colon and the class of %x"},
		{head + "%x:int = op", ":4: target amd64-sysv has no class int"},
		{head + "%x:gpr = op\n%x:xmm = op", ":5: %x has the class gpr above"},
		{head + "%x:gpr@eax = op", ":4: target amd64-sysv has no register or set eax"},
		{head + "%x:gpr@xmm0 = op", ":4: func f: block b, instruction 0 (op): %x is fixed to xmm0"},
		{head + "%x:gpr@=1.5 = op", ":4: 1.5 is not a whole number"},
		{head + "%x:gpr!soon = op", ":4: want early"},
		{head + "%x:gpr = op\nret %x@rax!cold", ":5: a cold use"},
		{head + "op [clobber=eax]", ":4: target amd64-sysv has no register or set eax"},
		{head + "op [relation=pair(0,1)]", ":4: target amd64-sysv has no relation pair"},
		{head + "op [mem=1", `:4: want "]", found the end of the line`},
		{head + "op [fast]", ":4: want clobber"},
		{head + "op x", `:4: want the end of the line, found "x"`},
		{head + "jump -> c", ":4: func f has no block c"},
		{head + "jump -> c!cold", ":4: want !nosplit"},
		{head + "jump -> c\nret", ":5: an instruction stands after"},
		{head + "jump -> c\nc(%x:gpr):\nret", ":4: func f: block b, instruction 0 (jump): the edge to c has 0 arguments"},
		{head + "op %x" + strings.Repeat(",%x", ir.MaxInstOperands), ":4: the instruction has more than"},
	} {
		_, err := text.Parse("bad.ra", c.source)
		if located := (*text.Error)(nil); !errors.As(err, &located) || !strings.HasPrefix(err.Error(), "bad.ra"+c.want) {
			t.Errorf("%.80q: got %v, want %s", c.source, err, c.want)
		}
	}
}

type endlessLine struct{}

func (endlessLine) Read(p []byte) (int, error) { return len(p), nil }

func TestReadYieldsFunctionsBeforeAFault(t *testing.T) {
	for want, rest := range map[string]io.Reader{
		"f.ra:6: the line is longer than 67108864 bytes": endlessLine{},
		"f.ra:6: io: read/write on closed pipe":          iotest.ErrReader(io.ErrClosedPipe),
	} {
		var got []string
		head := strings.NewReader("target amd64-sysv\nfunc f\nb:\nret\nfunc g\n")
		for u, err := range text.Read("f.ra", io.MultiReader(head, rest)) {
			if err != nil {
				got = append(got, err.Error())
			} else {
				got = append(got, u.Func.Name())
			}
		}
		if strings.Join(got, "|") != "f|"+want {
			t.Errorf("got %q, want f and %q", got, want)
		}
	}
}

func TestGiantFunctionOutlastsTheNext(t *testing.T) {
	const n = 70_000
	giant := "func giant\nb:\n%v:gpr = load\n" + strings.Repeat("store %v\n", n) + "ret\n"
	units, err := text.Parse("f.ra", "target amd64-sysv\n"+giant+"func small\nc:\n%w:gpr = make\nret %w\n")
	if err != nil {
		t.Fatal(err)
	}
	f, small := units[0].Func, units[1].Func
	if f.NumInsts() != n+2 || f.Opcode(0) != "load" || f.ValueName(0) != "v" || small.ValueName(0) != "w" {
		t.Errorf("the giant has %d instructions, from %%%s = %s", f.NumInsts(), f.ValueName(0), f.Opcode(0))
	}
	if got := units[0].Locate(f.Errorf(0, 1, "fault")).Error(); !strings.HasPrefix(got, "f.ra:5:") {
		t.Errorf("its second instruction is at %s", got)
	}
}

func TestHostsNamesStayNames(t *testing.T) {
	var f ir.Func
	f.Reset("main.(*T).f\nfunc g")
	x, y := f.NewValue(0), f.NewValue(0)
	f.NameValue(x, "a b")
	f.NameValue(y, "a,b")
	b := f.NewBlock()
	f.NameBlock(b, "é:")
	f.Start(b)
	f.Add("", ir.Def(x), ir.Def(y))
	f.Add("ret # %x", ir.Use(y))
	const want = "func main.__T_.f_func_g\n__:\n  %0:gpr, %1:gpr = _\n  ret____x %1\n"
	u := parseOne(t, text.Format(target.AMD64SysV(), &f))
	if got := text.FormatFunc(u.Target, u.Func); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestPricesThatAreLeftOutTakeTheirDefaults(t *testing.T) {
	for line, want := range map[string]target.Costs{
		"":                                  target.DefaultCosts(),
		"cost move=2":                       {Move: 2, Load: 20, Store: 5, Jump: 5},
		"cost move=0 load=7 swap=0":         {Load: 7, Store: 5, Jump: 5, CanSwap: true},
		"cost move=0 load=0 store=0 jump=0": target.DefaultCosts(),
	} {
		u := parseOne(t, "target t\nclass c 8 = a\n"+line+"\nfunc f\nb:\nret")
		again := parseOne(t, text.Format(u.Target, u.Func))
		if u.Target.Costs() != want || again.Target.Costs() != want {
			t.Errorf("%q: got %+v, and once printed %+v", line, u.Target.Costs(), again.Target.Costs())
		}
	}
}
