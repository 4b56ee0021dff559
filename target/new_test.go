package target_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/target"
)

// nested has singles within doubles within a quad.
func nested() target.Description {
	return target.Description{
		Name: "nested",
		Classes: []target.ClassDescription{
			{Name: "s", Size: 4, Regs: strings.Fields("s0 s1 s2 s3")},
			{Name: "d", Size: 8, Regs: strings.Fields("d1 d0")},
			{Name: "q", Size: 16, Regs: strings.Fields("q0 q1")},
		},
		Parts: []target.Group{
			{Name: "q0", Regs: strings.Fields("d0 d1")},
			{Name: "d0", Regs: strings.Fields("s0 s1")},
			{Name: "d1", Regs: strings.Fields("s2 s3")},
		},
		Sets:  []target.Group{{Name: "low", Regs: strings.Fields("s0 d0")}},
		Saved: []string{"d1"},
		Relations: []target.RelationDescription{
			{Name: "next", Default: math.Inf(1), Pairs: []target.PairCost{{First: "s0", Second: "s1", Cost: 2}}},
		},
	}
}

func mustNew(t *testing.T, d target.Description) *target.Target {
	t.Helper()
	built, err := target.New(d)
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func spell(t *target.Target, regs []target.Reg) string {
	var names []string
	for _, r := range regs {
		names = append(names, t.RegName(r))
	}
	return strings.Join(names, " ")
}

func TestRegistersOverlapThroughTheirParts(t *testing.T) {
	machine := mustNew(t, nested())
	for name, want := range map[string]string{
		"s1": "s1 d0 q0", "d1": "s2 s3 d1 q0", "q0": "s0 s1 s2 s3 d1 d0 q0", "q1": "q1",
	} {
		r, _ := machine.Reg(name)
		if got := spell(machine, slices.Collect(machine.Overlaps(r).All())); got != want {
			t.Errorf("%s overlaps %s, want %s", name, got, want)
		}
	}
}

func TestReservingTakesOverlapsAndKeepsIDs(t *testing.T) {
	whole := mustNew(t, nested())
	less, err := whole.Reserve("s1")
	if err != nil {
		t.Fatal(err)
	}
	for class, want := range []string{"s0 s2 s3", "d1", "q1"} {
		if got := spell(whole, less.ClassRegs(target.Class(class))); got != want {
			t.Errorf("class %d has %s, want %s", class, got, want)
		}
	}
	if got := spell(whole, whole.ClassRegs(1)); got != "d1 d0" {
		t.Errorf("the first target now has %s", got)
	}
}

func TestRelationsHaveADirection(t *testing.T) {
	machine := mustNew(t, nested())
	if there, back := machine.RelationCost(0, 0, 1), machine.RelationCost(0, 1, 0); there != 2 || !math.IsInf(back, 1) {
		t.Errorf("got %v and %v", there, back)
	}
}

func TestTargetSharesNoMemoryWithDescriptions(t *testing.T) {
	given := nested()
	machine := mustNew(t, given)
	for _, d := range []target.Description{given, machine.Description()} {
		d.Classes[0].Regs[0], d.Parts[0].Regs[0], d.Sets[0].Name, d.Saved[0], d.Relations[0].Pairs[0].Cost = "", "", "", "", 0
	}
	if got, want := fmt.Sprint(machine.Description()), fmt.Sprint(nested()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func numbered(n int) (names []string) {
	for k := range n {
		names = append(names, fmt.Sprint("x", k))
	}
	return names
}

func TestFaultyDescriptions(t *testing.T) {
	type description = target.Description
	for want, spoil := range map[string]func(*description){
		`"a b" is not a name`:       func(d *description) { d.Name = "a b" },
		"needs from 1 to":           func(d *description) { d.Classes = nil },
		"class s: declared twice":   func(d *description) { d.Classes[1].Name = "s" },
		"class d: the size must be": func(d *description) { d.Classes[1].Size = 12 },
		"class q: has more than 64": func(d *description) { d.Classes[2].Regs = numbered(65) },
		"class q: has no register":  func(d *description) { d.Reserved = []string{"s0", "q1"} },
		`reserved: unknown register "y"`: func(d *description) {
			*d = description{Name: "empty", Classes: []target.ClassDescription{{Name: "c", Size: 1}}, Reserved: []string{"y"}}
		},
		"class s: lists s0 twice":             func(d *description) { d.Classes[0].Regs[1] = "s0" },
		`"stack" cannot name a register`:      func(d *description) { d.Classes[0].Regs[1] = "stack" },
		"more than 256 registers":             func(d *description) { d.Parts[0].Regs = numbered(1000) },
		"parts q0: lists no part":             func(d *description) { d.Parts[0].Regs = nil },
		"is a part of itself":                 func(d *description) { d.Parts[1].Regs[0] = "q0" },
		"set s0: the name is taken":           func(d *description) { d.Sets[0].Name = "s0" },
		`set low: unknown register "x"`:       func(d *description) { d.Sets[0].Regs[0] = "x" },
		`saved: unknown register "x"`:         func(d *description) { d.Saved[0] = "x" },
		`reserved: unknown register "x"`:      func(d *description) { d.Reserved = []string{"x"} },
		`relation next: unknown register "x"`: func(d *description) { d.Relations[0].Pairs[0].First = "x" },
		"lists s0 and s1 twice": func(d *description) {
			d.Relations[0].Pairs = slices.Repeat(d.Relations[0].Pairs, 2)
		},
		"relation next: -1 is not a cost": func(d *description) { d.Relations[0].Default = -1 },
		"cost: NaN is not a cost":         func(d *description) { d.Costs.Load = math.NaN() },
		"cost: +Inf is not a cost":        func(d *description) { d.Costs.Jump = math.Inf(1) },
	} {
		d := nested()
		spoil(&d)
		if _, err := target.New(d); !errors.As(err, new(*target.Error)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRegSetAcrossWords(t *testing.T) {
	a, b := target.SetOf(0, 63, 64, 255), target.SetOf(63, 128, 255)
	for want, got := range map[string]target.RegSet{
		"[0 63 64 128 255]": a.Union(b), "[63 255]": a.Intersect(b), "[0 64]": a.Minus(b), "[]": a.Minus(a),
	} {
		members := slices.Collect(got.All())
		if fmt.Sprintf("%d", members) != want || got.Len() != len(members) || got.IsEmpty() != (want == "[]") {
			t.Errorf("got %v of length %d, want %s", members, got.Len(), want)
		}
		for r := range target.MaxRegs {
			if got.Has(target.Reg(r)) != slices.Contains(members, target.Reg(r)) {
				t.Errorf("%s is wrong about having %d", want, r)
			}
		}
	}
}
