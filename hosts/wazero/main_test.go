package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
	"github.com/regalloc/regalloc/hosts/wazero/internal/modules"
	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

const asCommand = "WAZERO_HOST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// command runs this program, and fails the test unless it exits with that code.
func command(t *testing.T, code int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, complaints bytes.Buffer
	process := exec.Command(os.Args[0], args...)
	process.Env, process.Stdout, process.Stderr = append(os.Environ(), asCommand+"=1"), &out, &complaints
	if err := process.Run(); process.ProcessState.ExitCode() != code {
		t.Fatalf("%v: %v, want exit code %d\n%s", args, err, code, &complaints)
	}
	return out.String(), complaints.String()
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// countdown is a module whose _start counts from 9 down to 0, and divides by each number.
const countdown = "\x00asm\x01\x00\x00\x00" +
	"\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00" + "\x07\x0a\x01\x06_start\x00\x00" +
	"\x0a\x1a\x01\x18\x01\x01\x7f" + // one body, with one i32
	"\x41\x0a\x21\x00" + "\x03\x40" + // n = 10; loop
	"\x41\x01" + "\x20\x00\x41\x01\x6b\x22\x00" + "\x6e\x1a" + // drop 1 / --n
	"\x0c\x00\x0b\x0b"

func TestEachAllocatorRunsAGoProgramAlike(t *testing.T) {
	w, err := patch.Open()
	if err != nil {
		t.Fatal(err)
	}
	guest, err := modules.Guest(w)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := command(t, 0, "run", "-O", "stock", guest, "json")
	for _, choice := range allocator.Choices()[1:] {
		if got, _ := command(t, 0, "run", "-check", "-O", string(choice), guest, "json"); got != want || got == "" {
			t.Errorf("%s printed %q, and stock %q", choice, got, want)
		}
	}
}

func TestATrapIsToldBeforeTheTimes(t *testing.T) {
	_, stderr := command(t, 1, "run", "-time", write(t, t.TempDir(), "a.wasm", countdown))
	if !regexp.MustCompile(`(?s)divide by zero.*\ncompile_ns=[1-9]\d* run_ns=[1-9]\d*\n$`).MatchString(stderr) {
		t.Errorf("standard error is %q", stderr)
	}
}

func TestCompileTimesEachAllocator(t *testing.T) {
	stdout, _ := command(t, 0, "compile", "-json", write(t, t.TempDir(), "a.wasm", countdown))
	var times map[allocator.Choice]map[string]int64
	if err := json.Unmarshal([]byte(stdout), &times); err != nil {
		t.Fatal(err)
	}
	for _, choice := range allocator.Choices() {
		alloc, adapter, whole := times[choice]["alloc_ns"], times[choice]["adapter_ns"], times[choice]["compile_ns"]
		if alloc <= 0 || alloc+adapter > whole || (adapter == 0) != (choice == allocator.Stock) {
			t.Errorf("%s: %v", choice, times[choice])
		}
	}
}

func TestDumpWritesTheTextForm(t *testing.T) {
	stdout, _ := command(t, 0, "dump", write(t, t.TempDir(), "a.wasm", countdown))
	units, err := text.Parse("dump", stdout)
	if err != nil || len(units) != 1 {
		t.Fatalf("%d functions (%v) in\n%s", len(units), err, stdout)
	}
	f := units[0].Func
	if _, last := f.Ends(ir.Edge(f.NumEdges() - 1)); f.NumPreds(last) != 2 || len(f.Params(last)) != 1 {
		t.Errorf("the loop does not pass its counter around:\n%s", stdout)
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	notWasm, cutShort := write(t, dir, "text.wasm", "(module)"), write(t, dir, "short.wasm", countdown[:40])
	write(t, dir, "other/fork/go.mod", "module "+patch.Module)
	write(t, dir, "other/go.mod",
		"module other\ngo 1.25.0\nrequire "+patch.Module+" v1.11.0\nreplace "+patch.Module+" => ./fork\n")
	for _, c := range []struct {
		code int
		says string
		args []string
	}{
		{2, "usage", nil},
		{2, "usage", []string{"run"}},
		{2, `"worst" is not one of`, []string{"run", "-O", "worst", notWasm}},
		{2, "at least one round", []string{"bench", "-rounds", "0"}},
		{1, `"tetris" is not one of`, []string{"bench", "tetris"}},
		{1, `not for "mips"`, []string{"test", "-arch", "mips"}},
		{1, "absent.wasm", []string{"run", "absent.wasm"}},
		{1, "text.wasm: invalid magic number", []string{"dump", notWasm}},
		{1, "short.wasm: section code", []string{"compile", cutShort}},
		{1, "knows only wazero v1.12.0", []string{"go", filepath.Join(dir, "other"), "build"}},
	} {
		if stdout, stderr := command(t, c.code, c.args...); stdout != "" || !strings.Contains(stderr, c.says) {
			t.Errorf("%v printed %q and %q, want only %q", c.args, stdout, stderr, c.says)
		}
	}
}

// The program names no package of ours. That the variable can make it fail shows that the adapter is in it.
func TestBuildingSomeoneElsesProgram(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a folder")
	sums, err := os.ReadFile("go.sum")
	if err != nil {
		t.Fatal(err)
	}
	modfile := "module theirs\ngo 1.25.0\nrequire " + patch.Module + " " + patch.Version + "\n"
	write(t, dir, "go.mod", modfile)
	write(t, dir, "go.sum", string(sums))
	write(t, dir, "a.wasm", countdown)
	write(t, dir, "main.go", `package main
		import ("context"; _ "embed"; "fmt"; "github.com/tetratelabs/wazero")
		//go:embed a.wasm
		var wasm []byte
		func main() { fmt.Println(wazero.NewRuntime(context.TODO()).Instantiate(context.TODO(), wasm)) }`)
	command(t, 0, "go", dir, "build", "-o", "theirs.exe", ".")
	for choice, want := range map[string]string{"": "divide by zero", "worst": `WAZERO_REGALLOC: "worst" is not`} {
		t.Setenv(allocator.ChoiceVariable, choice)
		output, err := exec.Command(filepath.Join(dir, "theirs.exe")).Output()
		if !strings.Contains(string(output), want) {
			t.Errorf("with %q it printed %q (%v), want %q", choice, output, err, want)
		}
	}
	if after, err := os.ReadFile(filepath.Join(dir, "go.mod")); string(after) != modfile {
		t.Errorf("go.mod is now %q (%v)", after, err)
	}
}

func TestQuartiles(t *testing.T) {
	for _, c := range []struct {
		samples []float64
		want    [3]float64
	}{
		{[]float64{7}, [3]float64{7, 7, 7}},
		{[]float64{4, 2}, [3]float64{2, 3, 4}},
		{[]float64{9, 1, 8, 2, 7, 3, 6, 4, 5}, [3]float64{3, 5, 7}},
	} {
		if low, median, high := quartiles(c.samples); [3]float64{low, median, high} != c.want {
			t.Errorf("%v: got %v, %v, %v, want %v", c.samples, low, median, high, c.want)
		}
	}
}
