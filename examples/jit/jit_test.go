package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/target"
)

func mustParse(t *testing.T, source string) *program {
	t.Helper()
	p, err := parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// runEverywhere also runs a program with so few registers that most values spill.
func runEverywhere(t *testing.T, source string, arg int64) {
	t.Helper()
	if !amd64.CanRun {
		t.Skip("this machine cannot run the code")
	}
	cramped, err := target.AMD64SysV().Reserve(append(target.Range("r", 10, 15), target.Range("xmm", 8, 15)...)...)
	if err != nil {
		t.Fatal(err)
	}
	for _, tgt := range []*target.Target{target.AMD64SysV(), cramped} {
		if err := compare(mustParse(t, source), tgt, arg, io.Discard); err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
	}
}

func TestTheProgram(t *testing.T) { runEverywhere(t, source, 20) }

// randomProgram keeps 12 integers and 12 floats live through branches, loops and calls that pass them all.
func randomProgram(random *rand.Rand) string {
	ints, floats := target.Range("n", 0, 11), target.Range("x", 0, 11)
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	shuffled := func(names []string) string {
		var args []string
		for range names {
			args = append(args, pick(names...))
		}
		return strings.Join(args, ", ")
	}
	statements := func(calls bool) (code string) {
		for range 8 {
			n, m, x, y := pick(ints...), pick(ints...), pick(floats...), pick(floats...)
			code += pick("if "+n+" < "+m, "if "+x+" > "+y, "if "+x+" < "+y, "for i := 0; i < 3; i = i + 1") + " {\n"
			code += fmt.Sprintf("%s = (%s %s 77) %s (%s%%9 + 10)\n", n, m, pick("+", "-", "*"), pick("*", "/", "%"), n)
			code += fmt.Sprintf("%s = %s/3 %s float64(%s%%100)\n}\n", x, y, pick("+", "-"), m)
			if calls && random.IntN(3) == 0 {
				code += fmt.Sprintf("%s = f(%s, %s)\n", m, shuffled(ints), shuffled(floats))
			}
		}
		return code + "return " + strings.Join(ints, "*3 + ") + " + int(" + strings.Join(floats, " + ") + ")\n}\n"
	}
	code := "package p\nfunc f(" + strings.Join(ints, ",") + " int, " + strings.Join(floats, ",") + " float64) int {\n"
	code += statements(false) + "func run(seed int) int {\n"
	for k := range ints {
		code += fmt.Sprintf("%s := %s\n%s := float64(seed) / %d.5\n", ints[k], pick("seed*5", "seed", "41"), floats[k], k)
	}
	return code + statements(true)
}

func TestRandomPrograms(t *testing.T) {
	for seed := range uint64(40) {
		runEverywhere(t, randomProgram(rand.New(rand.NewPCG(seed, 0))), int64(seed))
	}
}

func TestWhatTheLanguageLacksIsRefused(t *testing.T) {
	for _, lacking := range []string{
		"n++", "n += 1", "n = -n", "n = n << 1", "n = min(n, 1)", "n = int(n)", "for {}", "if n <= 1 {}",
		"if float64(n) == 1 {}", "if n < 1 {} else {}", "n = int(int8(n))",
	} {
		p := mustParse(t, "package p\nfunc run(n int) int {\n"+lacking+"\nreturn n }")
		_, err := compile(p, target.AMD64SysV(), regalloc.Fast, io.Discard)
		if !strings.HasPrefix(fmt.Sprint(err), "program:3:") {
			t.Errorf("%s: got %v", lacking, err)
		}
	}
}
