package avo

import (
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mmcloughlin/avo/build"
	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"github.com/regalloc/regalloc"
)

// levels returns every level that the library has a name for.
func levels() (all []regalloc.Level) {
	for level := regalloc.Level(0); new(regalloc.Level).UnmarshalText([]byte(level.String())) == nil; level++ {
		all = append(all, level)
	}
	return all
}

// run returns the output of a command that must succeed.
func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out[max(0, len(out)-8000):])
	}
	return string(out)
}

// A generator writes func(p *[1024]byte).
type generator struct {
	*build.Context
	helper string // the name for a second function
}

func (g generator) argument() operand.Mem { return operand.Mem{Base: g.Load(g.Param("p"), g.GP64())} }

func (g generator) byHand(opcode string, operands ...operand.Op) {
	g.Instruction(&avoir.Instruction{Opcode: opcode, Operands: operands})
}

func (g generator) call(name string) { g.CALL(operand.LabelRef("·" + name + "(SB)")) }

// crowd keeps n copies of the first word live across the body, and then adds them to the word at 32.
func (g generator) crowd(n int, body func(values []reg.GPVirtual)) {
	values := make([]reg.GPVirtual, n)
	for i := range values {
		values[i] = g.GP64()
		g.Load(g.Param("p"), values[i])
		g.MOVQ(operand.Mem{Base: values[i]}, values[i])
	}
	body(values)
	for _, v := range values[1:] {
		g.ADDQ(v, values[0])
	}
	g.ADDQ(values[0], g.argument().Offset(32))
}

func generate(t *testing.T, name string, body func(generator)) *avoir.File {
	t.Helper()
	g := generator{Context: build.NewContext(), helper: name + "_helper"}
	g.Function(name)
	g.SignatureExpr("func(p *[1024]byte)")
	body(g)
	g.RET()
	file, err := g.Result()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func assembly(t *testing.T, file *avoir.File) string {
	t.Helper()
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// What becomes of the comments that stand for directives, which all test the symbol CHOSEN.
var directiveFates = map[string]*strings.Replacer{
	"comments":  strings.NewReplacer(),
	"defined":   strings.NewReplacer("\t// #", "#", "CHOSEN", "GOARCH_amd64"),
	"undefined": strings.NewReplacer("\t// #", "#"),
}

// A program is many functions, which are built at once to save time.
type program struct {
	names []string
	text  strings.Builder
}

func (p *program) add(t *testing.T, name, fate string, compile pass.Interface, body func(generator)) {
	t.Helper()
	file := generate(t, name, body)
	if err := compile.Execute(file); err != nil {
		t.Errorf("refused: %v", err)
		return
	}
	file.Includes = nil
	p.names = append(p.names, name)
	p.text.WriteString(directiveFates[fate].Replace(assembly(t, file)))
}

// run returns the bytes that each function leaves.
func (p *program) run(t *testing.T) map[string][]byte {
	if runtime.GOARCH != "amd64" {
		t.Skip("avo's code runs on amd64")
	}
	stubs, table := "package main\n", "var functions = []function{\n"
	for _, name := range p.names {
		stubs += fmt.Sprintf("func %s(p *[1024]byte)\n", name)
		table += fmt.Sprintf("{%q, %[1]s},\n", name)
	}
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS("testdata/caller"))
	for name, text := range map[string]string{
		"go.mod":  "module caller\ngo 1.25\n",
		"code.go": stubs + table + "}\n",
		"code.s":  "#include \"textflag.h\"\n#include \"funcdata.h\"\n" + p.text.String(),
	} {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)
		}
	}
	results := map[string][]byte{}
	for line := range strings.Lines(run(t, dir, "go", "run", ".")) {
		if fields := strings.Fields(line); err == nil {
			results[fields[0]], err = hex.DecodeString(fields[1])
		}
	}
	if err != nil || len(results) != len(p.names) {
		t.Fatalf("%d results of %d: %v", len(results), len(p.names), err)
	}
	return results
}
