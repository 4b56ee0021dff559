package explain

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

const header = "target three\nclass gpr 8 = r0 r1 r2\ncost move=1 load=20 store=5 jump=5\n"

func allocate(t *testing.T, source string, levels ...regalloc.Level) Func {
	t.Helper()
	for u, err := range text.Read("test", strings.NewReader(source)) {
		must(t, err)
		return allocateFunc(t, u.Target, u.Func, levels...)
	}
	return Func{}
}

func allocateFunc(t *testing.T, tgt *target.Target, f *ir.Func, levels ...regalloc.Level) Func {
	t.Helper()
	allocated := Func{Target: tgt}
	for _, level := range levels {
		result, err := regalloc.New(tgt).Allocate(t.Context(), f, level)
		must(t, err)
		allocated.Results = append(allocated.Results, result)
	}
	return allocated
}

// longFunction has its only spill in a loop that follows so many instructions.
func longFunction(insts int) string {
	return header + "func long\nentry:\n%p:gpr = params\n" + strings.Repeat("use %p\n", insts) + `
%q:gpr = make
jump -> loop
loop: [freq=100]
call [clobber=r0,r1,r2]
branch %q -> loop, done
done:
` + strings.Repeat("nop\n", insts)
}

func sectionOf(t *testing.T, f Func, room int) *section {
	t.Helper()
	p, err := newPage("", []Func{f}, room)
	must(t, err)
	return p.Sections[0]
}

func textOf(words []word) (line string) {
	for _, w := range words {
		line += w.Text
	}
	return line
}

func TestEachSpillNamesItsValueCostAndCause(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"call": {
			"call [clobber=r0,r1,r2]\nret %p@r0",
			"[0] = store %p@r0, 5, call #1: 1 live, 0 kept\nr0 = load %p@[0], 20, call #1: 1 live, 0 kept",
		},
		"peak": {
			"%a:gpr, %b:gpr = two\n%c:gpr = one\nuse %a, %b, %c\nret %p@r0",
			"[0] = store %p@r0, 5, peak #2: 4 live, 3 fit\nr0 = load %p@[0], 20, peak #2: 4 live, 3 fit",
		},
		"the hotter of two calls": {
			`jump -> loop
			loop: [freq=9]
			hot [clobber=r0,r1,r2] -> loop, done
			done: [freq=2]
			cool [clobber=r0,r1,r2]
			ret %p@r0`,
			"[0] = store %p@r0, 5, hot #2: 1 live, 0 kept\nr0 = load %p@[0], 40, hot #2: 1 live, 0 kept",
		},
		"the call since the last load": {
			"first [clobber=r0,r1,r2]\nuse %p@r0\nsecond [clobber=r0,r1,r2]\nret %p@any",
			"[0] = store %p@r0, 5, first #1: 1 live, 0 kept\nr0 = load %p@[0], 20, first #1: 1 live, 0 kept\n" +
				"operand %p@[0], 20, second #3: 1 live, 0 kept",
		},
		"exception": {
			"try -> done, catch!nosplit\ndone:\nret\ncatch: [freq=1]\nret %p@r0",
			"[0] = store %p@r0, 5, try #1: may unwind\nr0 = load %p@[0], 20, try #1: may unwind",
		},
		"safepoint": {
			"%o:gpr@r0!ref = new\npoll [safepoint]\nret %o@r0",
			"[0] = store %o@r0, 5, poll #2: roots are on the stack\nr0 = load %o@[0], 20, poll #2: roots are on the stack",
		},
		"constraint": {
			"ret %p@stack",
			"[0] = store %p@r0, 5, ret #1: wants it on the stack\noperand %p@[0], 20, ret #1: wants it on the stack",
		},
		"stack argument": {"call %p@out[0]", "out[0] = store %p@r0, 5, passed on the stack"},
	} {
		s := sectionOf(t, allocate(t, header+"func f\nentry:\n%p:gpr@r0 = params\n"+c.body, regalloc.Default), pageRoom)
		var got []string
		for _, charge := range s.levels[0].charges {
			it := s.itemOf(s.levels[0], charge)
			got = append(got, fmt.Sprintf("%s, %s, %s", textOf(it.What), it.Cost, textOf(it.Why)))
		}
		if got := strings.Join(got, "\n"); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

// claimed returns a function with a result that is written out, so that the test does not rest on a level's choices.
func claimed(t *testing.T, source, result string) *section {
	t.Helper()
	f := allocate(t, source, regalloc.Default)
	var named text.Result
	must(t, json.Unmarshal([]byte(result), &named))
	a, err := named.Allocation(f.Target, f.source())
	must(t, err)
	f.Results[0].Allocation = *a
	return sectionOf(t, f, pageRoom)
}

func TestCommutingConstantsAndSavesAreShownAsSuch(t *testing.T) {
	s := claimed(t, header+`saved = r2
		func f
		entry:
		%a:gpr@r0, %b:gpr@r1 = params
		%k:gpr = const [remat=1]
		%c:gpr = add %a, %b [commute=0,1]
		guard %c, %k@any!cold
		ret`, `{"func":"f","frame":8,"wrapped":true,"blocks":[{"insts":[
		{"defs":["r0","r1"]},
		{"dropped":true},
		{"before":[{"op":"move","class":"gpr","from":"r2","to":"[0]","role":"save"}],
			"defs":["r2"],"uses":["r1","r0"],"commuted":true},
		{"uses":["r2","%k"]},
		{"before":[{"op":"move","class":"gpr","from":"[0]","to":"r2","role":"restore"}]}]}]}`)
	var got []string
	for _, r := range s.Passages[0].Rows[2:] {
		line := textOf(r.Cells[0].Places)
		for _, it := range r.Cells[0].Items {
			line += textOf(it.What)
		}
		got = append(got, line)
	}
	want := []string{"dropped", "[0] = save r2", "r2 = r1, r0 (commuted)", "r2, remat(%k)", "r2 = restore [0]", ""}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if first := s.Passages[0].Rows[4].Cells[0].Places[2]; s.f.ValueName(first.Value) != "b" {
		t.Errorf("%s is said to hold %%%s", first.Text, s.f.ValueName(first.Value))
	}
}

func TestGeneratedFunctions(t *testing.T) {
	for seed := range uint64(150) {
		tgt, f := gen.Valid(seed)
		s := sectionOf(t, allocateFunc(t, tgt, f, regalloc.Baseline, regalloc.Fast, regalloc.Default), pageRoom)
		for k, l := range s.levels {
			sum, size := 0.0, 0.0
			for _, c := range l.charges {
				sum, size = sum+c.cost, size+math.Abs(c.cost)
			}
			items := 0
			for _, p := range s.Passages {
				for n, r := range p.Rows {
					if r.Cells != nil {
						items += len(r.Cells[k].Items)
						requireBarsLeadToUses(t, s, k, r, n, p.Chart.Bars[k])
					}
				}
			}
			if math.Abs(sum-s.Costs[k]) > 1e-9*size || items != len(l.charges) {
				t.Fatalf("seed %d: %d of %d charges are shown, and come to %v of %v", seed, items, len(l.charges), sum, s.Costs[k])
			}
		}
	}
}

func requireBarsLeadToUses(t *testing.T, s *section, level int, r row, n int, bars []bar) {
	t.Helper()
	if r.Kind != "inst" {
		return
	}
	for use, place := range s.levels[level].Uses(r.Inst) {
		leadsThere := func(b bar) bool {
			return ir.Value(b[barValue]) == s.levels[level].UsedValue(r.Inst, use) && b[barFrom] < n && n <= b[barTo] &&
				b[barLane] != stackLane && s.Lanes[b[barLane]] == place.Name(s.Target)
		}
		if place.IsReg() && !slices.ContainsFunc(bars, leadsThere) {
			t.Fatalf("no bar leads to use %d of %s", use, textOf(r.Source))
		}
	}
}

func TestALongFunctionShowsItsDearestCode(t *testing.T) {
	f := allocate(t, longFunction(5000), regalloc.Default)
	s, rows := sectionOf(t, f, 300), 0
	for _, p := range s.Passages {
		rows += len(p.Rows)
	}
	if load := s.Dearest[0][0]; rows > 400 || s.LeftOut < 9000 || load.Where[0].Href == "" || load.Why[0].Href == "" {
		t.Errorf("%d rows are shown and %d left out, and the dearest edit is %+v", rows, s.LeftOut, load)
	}
}

func TestThousandsOfLiveValuesGetCostsWithoutCauses(t *testing.T) {
	var defs, uses strings.Builder
	for v := range 4000 {
		fmt.Fprintf(&defs, "%%v%d:gpr = make\n", v)
		fmt.Fprintf(&uses, "use %%v%d\n", v)
	}
	f := allocate(t, header+"func wide\nentry:\n"+defs.String()+uses.String(), regalloc.Fast)
	s := sectionOf(t, f, leastRoom)
	if load := s.Dearest[0][0]; s.Located || load.Why != nil || !strings.Contains(textOf(load.What), "load %v") {
		t.Errorf("the dearest edit is %+v", load)
	}
	if listing := text.Listing(f.Target, &f.Results[0].Allocation, nil); !strings.Contains(listing, "= load %v") {
		t.Error("the listing names no loaded value")
	}
}

func TestALargeFileHasAWholeIndexAndNoDeadLink(t *testing.T) {
	funcs := slices.Repeat([]Func{allocate(t, longFunction(shareRoom), regalloc.Fast)}, 12)
	page := pageOf(t, "", funcs...)
	if indexed, shown := strings.Count(page, `<td data-n=`), strings.Count(page, "<section"); indexed != 12 || shown > 9 {
		t.Errorf("%d functions are in the index, and %d are shown", indexed, shown)
	}
	for _, link := range regexp.MustCompile(`href="#(.*?)"`).FindAllStringSubmatch(page, -1) {
		if !strings.Contains(page, `id="`+link[1]+`"`) {
			t.Fatalf("%s leads nowhere", link[0])
		}
	}
}
