package avo_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
	"golang.org/x/sys/cpu"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/hosts/avo"
)

func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestFortyLiveValuesAssembleAndRun(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("avo's code runs on amd64")
	}
	names := []string{"Mix", "Rotate", "SumSSE"}
	if runtime.GOOS == "linux" {
		names = append(names, "AddPid")
	}
	if cpu.X86.HasAVX2 {
		names = append(names, "SumAVX2", "Gather")
	}
	if cpu.X86.HasAVX512BW {
		names = append(names, "SumAVX512", "SumMasks")
	}
	t.Log("this processor runs", names)
	generator := filepath.Join(t.TempDir(), "generator.exe")
	run(t, ".", "go", "build", "-o", generator, "./testdata/generator")
	for _, level := range []string{"fast", "default", "best"} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("testdata/checker")); err != nil {
			t.Fatal(err)
		}
		run(t, dir, "go", "mod", "init", "checker")
		run(t, dir, generator, "-O", level, "-pkg", "main", "-out", "code.s", "-stubs", "stubs.go")
		if code, err := os.ReadFile(filepath.Join(dir, "code.s")); !strings.Contains(string(code), "regalloc_edge") {
			t.Errorf("level %s tests no edge with code of its own: %v", level, err)
		}
		run(t, dir, "go", "vet", "-asmdecl", "-framepointer")
		if got := run(t, dir, append([]string{"go", "run", "."}, names...)...); got != strings.Join(names, "\n")+"\n" {
			t.Errorf("level %s checked only %s", level, got)
		}
	}
}

// sum adds n values that are all live at once, after the code that begin makes.
func sum(n int, attributes attr.Attribute, begin func(*build.Context)) *build.Context {
	c := build.NewContext()
	c.Function("Sum")
	c.Attributes(attributes)
	begin(c)
	values := make([]reg.Register, n)
	for i := range values {
		values[i] = c.GP64()
		c.MOVQ(operand.U32(i), values[i])
	}
	for _, v := range values[1:] {
		c.ADDQ(v, values[0])
	}
	c.RET()
	return c
}

func TestRefusals(t *testing.T) {
	nothing := func(*build.Context) {}
	ours := avo.Compile(regalloc.Default)
	for _, c := range []struct {
		compile pass.Interface
		code    *build.Context
		want    string
	}{
		{pass.Compile, sum(40, 0, nothing), "failed to allocate registers"},
		{ours, sum(40, 0, nothing), "<nil>"},
		{ours, sum(14, attr.NOFRAME, nothing), "<nil>"},
		{ours, sum(15, attr.NOFRAME, nothing), "Sum: it needs 8 bytes to spill registers to, but a NOFRAME function"},
		{ours, sum(40, 0, func(c *build.Context) { c.PUSHQ(reg.RAX) }), "its PUSHQ moves the stack pointer"},
		{ours, sum(40, 0, func(c *build.Context) { c.SUBQ(operand.U8(8), reg.RSP) }), "its SUBQ moves the stack pointer"},
		{ours, sum(2, 0, func(c *build.Context) { c.VZEROALL(); c.MOVQ(c.XMM(), reg.RAX) }), "read after VZEROALL"},
		{ours, sum(2, 0, func(c *build.Context) { c.JMP(operand.LabelRef("nowhere")) }), `Sum: unknown label "nowhere"`},
	} {
		file, err := c.code.Result()
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(c.compile.Execute(file)); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func ExampleCompile() {
	file, _ := sum(40, 0, func(*build.Context) {}).Result()
	err := avo.Compile(regalloc.Best).Execute(file)
	fmt.Println(err, file.Functions()[0].FrameBytes() > 0)
	// Output: <nil> true
}
