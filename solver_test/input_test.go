package solver_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

const twoRegisters = `target two
  class g 8 = r0 r1
  set all = r0 r1
  relation never inf =
func f
`

// badInputs parse, and only the allocator can refuse them. A semicolon ends a line, and the faulty one has a #.
var badInputs = []struct{ name, body, mentions string }{
	{"no def on one path", "e:; br -> a, b; a:; %x:g = op; j -> b; b:; ret %x #", "%x"},
	{"a def only later in the loop", "e:; j -> l; l:; use %x #; %x:g = op; j -> l", "%x"},
	{"a def only later in the block", "e:; op; use %x #; %x:g = op; ret", "%x"},
	{"an instruction reads its own def", "e:; op; %x:g = op %x #; ret", "%x"},
	{"an undefined argument", "e:; op; j -> b(%x) #; b(%p:g):; %x:g = op %p; ret", "%x"},
	{"an undefined copy", "e:; op; %y:g = copy %x #; %x:g = op %y; ret", "%x"},
	{"a remat on one path", "e:; br -> a, b; a:; %x:g = k [remat=1]; j -> b; b:; ret %x #", "%x"},
	{"a def that never runs", "e:; op; ret %x #; dead:; %x:g = op", "%x"},
	{"two uses in one register", "e:; %x:g, %y:g = op; ret %x@r0, %y@r0 #", ""},
	{"two defs in one register", "e:; op; %x:g@r0, %y:g@r0 = op #; ret", ""},
	{"more uses than registers", "e:; %x:g, %y:g, %z:g@any = op; ret %x, %y, %z #", ""},
	{"more defs than registers", "e:; %x:g, %y:g, %z:g = op #; ret", ""},
	{"too few memory operands", "e:; %x:g, %y:g, %z:g@any = op; ret %x@any, %y@any, %z@any [mem=0] #", ""},
	{"an early def on a use", "e:; %x:g = op; %y:g@r0!early = op %x@r0 #; ret", ""},
	{"a late use in a clobber", "e:; %x:g = op; op %x!late [clobber=all] #; ret", ""},
	{"two defs tied to one use", "e:; %x:g = op; %y:g@=0, %z:g@=0 = op %x #; ret", ""},
	{"a relation that nothing meets", "e:; %x:g, %y:g = op [relation=never(0,1)] #; ret", ""},
	{"stack arguments that overlap", "e:; %x:g, %y:g = op; call %x@out[0], %y@out[4] #; ret", ""},
	{"homes that overlap", "e:; %x:g@in[0], %y:g@in[4] = op #; ret", ""},
	{"a loose def on a sealed edge", "e:; %x:g = op; %y:g = call -> b(%y)!nosplit, b(%x) #; b(%p:g):; ret %p", ""},
	{
		"one def for two parameters, on a computed edge",
		"e:; %x:g = op; br -> a, b(%x, %x); a:; %y:g@stack = op -> b(%y, %y)!computed, c #;" +
			"b(%p:g, %q:g):; ret %p, %q; c:; ret",
		"one place",
	},
	{
		"one def for two blocks that another sends different values to",
		"e:; %x:g, %z:g = op -> a, d; d:; go -> b(%x)!computed, c(%z)!computed; a:;" +
			"%y:g@stack = op -> b(%y)!computed, c(%y)!computed #; b(%p:g):; ret %p; c(%q:g):; ret %q",
		"one place",
	},
}

func readBadInput(t testing.TB, body string) (u *text.Unit, faultyLine int) {
	t.Helper()
	source := twoRegisters + strings.ReplaceAll(body, ";", "\n")
	units, err := text.Parse("bad.ra", source)
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(source, "#")
	return units[0], strings.Count(before, "\n") + 1
}

func TestBadInputIsRefusedAtItsLine(t *testing.T) {
	for _, c := range badInputs {
		for _, level := range allLevels {
			u, line := readBadInput(t, c.body)
			err := trial{level: level}.run(u.Target, u.Func)
			var located *text.Error
			if !isRefusal(err) || !errors.As(u.Locate(err), &located) || located.Line != line ||
				!strings.Contains(err.Error(), c.mentions) {
				t.Errorf("%s at %v: got %v, want a refusal at line %d", c.name, level, u.Locate(err), line)
			}
		}
	}
}

func TestWrongCallsOfAllocateAreErrors(t *testing.T) {
	machine, ctx := target.AMD64SysV(), context.Background()
	var f ir.Func
	f.Start(f.NewBlock())
	f.Add("ret")
	for name, call := range map[string]func() (*regalloc.Result, error){
		"no target":   func() (*regalloc.Result, error) { return regalloc.New(nil).Allocate(ctx, &f, regalloc.Fast) },
		"no function": func() (*regalloc.Result, error) { return regalloc.New(machine).Allocate(ctx, nil, regalloc.Fast) },
		"empty function": func() (*regalloc.Result, error) {
			return regalloc.New(machine).Allocate(ctx, new(ir.Func), regalloc.Fast)
		},
		"unknown level": func() (*regalloc.Result, error) { return regalloc.New(machine).Allocate(ctx, &f, 9) },
		"unknown splitting": func() (*regalloc.Result, error) {
			allocator := regalloc.New(machine)
			allocator.Options.Splitting = 9
			return allocator.Allocate(ctx, &f, regalloc.Fast)
		},
	} {
		t.Run(name, func(t *testing.T) {
			if result, err := call(); result != nil || err == nil || errors.As(err, new(*regalloc.InternalError)) {
				t.Errorf("got %v and error %v", result, err)
			}
		})
	}
}
