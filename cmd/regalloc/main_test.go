package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const sum = `target amd64-sysv
func sum
entry:
  %p:gpr@rdi, %n:gpr@rsi = params
  %zero:gpr = const [remat=1]
  jump -> loop(%zero)
loop(%acc:gpr): [freq=8]
  %x:gpr@rax = call %p@rdi [clobber=volatile]
  %next:gpr@=0 = add %acc, %x@any [mem=1]
  %n:gpr@=0 = dec %n
  branch %n -> loop(%next), done
done:
  ret %next@rax
`

// invoke runs the command, and requires that it exits with want. It returns its output if that is 0, or else its error.
func invoke(t *testing.T, want int, stdin string, args ...string) string {
	t.Helper()
	var out, errs strings.Builder
	if got := run(args, console{strings.NewReader(stdin), &out, &errs}); got != want {
		t.Fatalf("regalloc %v exits with %d, want %d: %s", args, got, want, &errs)
	}
	if want == exitOK {
		return out.String()
	}
	if out.Len() > 0 {
		t.Errorf("regalloc %v fails, but prints %s", args, &out)
	}
	return errs.String()
}

func wantIn(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func fileOf(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.ra")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWrongCalls(t *testing.T) {
	for _, call := range []string{
		"", "allocate -", "alloc", "alloc a b", "alloc -O 3 -", "alloc -splitting half -", "alloc -json -where -", "check -",
		"check - -", "bench -fast -", "reduce",
	} {
		wantIn(t, invoke(t, exitWrongCall, sum, strings.Fields(call)...), "usage: regalloc")
	}
	wantIn(t, invoke(t, exitOK, "", "help"), "alloc", "reduce")
}

func TestListing(t *testing.T) {
	wantIn(t, invoke(t, exitOK, sum, "alloc", "-"), "func sum [frame=", "%x@rax = call %p@rdi\n", "ret %next@rax\n")
	wantIn(t, invoke(t, exitOK, sum, "alloc", "-"), "+ rdi = move %p@")
	wantIn(t, invoke(t, exitOK, sum, "alloc", "-where", "-"), "ret %next@rax  # %next@rax\n")
}

func TestShrinkWrapSavesByEdits(t *testing.T) {
	const early = `target amd64-sysv
func early
entry:
  params
  branch -> quick, slow
quick:
  ret
slow:
  %x:gpr = make
  jump -> loop
loop:
  call %x@rdi [clobber=volatile] -> loop, done
done:
  ret
`
	wantIn(t, invoke(t, exitOK, early, "alloc", "-", "-shrink-wrap"), "[wrapped]", "= save rbx\n", "+ rbx = restore [")
}

func TestResultsKeepTheirOrderAndPassCheck(t *testing.T) {
	var source strings.Builder
	for k := range 200 {
		source.WriteString(strings.Replace(sum, "func sum", fmt.Sprint("func f", k), 1))
	}
	file := fileOf(t, source.String())
	for _, level := range []string{"baseline", "fast", "default", "best"} {
		results := invoke(t, exitOK, "", "alloc", "-O", level, "-json", file)
		wantIn(t, results, `{"func":"f0","level":"`+level+`"`)
		saved := "\ufeff" + strings.ReplaceAll(results, "\n", "\r\n\r\n")
		wantIn(t, invoke(t, exitOK, saved, "check", file, "-"), "ok: funcs=200 ")
	}
}

func TestCheckRejects(t *testing.T) {
	file, result := fileOf(t, sum), invoke(t, exitOK, sum, "alloc", "-json", "-")
	callUses := func(places string) string { return strings.Replace(result, `"uses":["rdi"]`, `"uses":`+places, 1) }
	for _, c := range []struct{ result, want string }{
		{callUses(`["rcx"]`), "f.ra:8: func sum: block loop, instruction 0 (call): rcx"},
		{callUses(`["[-8]"]`), `f.ra:8: func sum: block loop, instruction 0 (call): "[-8]" is no place`},
		{callUses(`[]`), "has 1 defs and 0 uses"},
		{strings.Replace(result, `"sum"`, `"product"`, 1), `f.ra:2: func sum: the result is for "product"`},
		{"\n" + result[:40], "stdin:2: no result for func sum: unexpected EOF"},
		{"\n", "stdin:2: no result for func sum"},
		{result + result, "stdin:2: there are more results than functions"},
	} {
		wantIn(t, invoke(t, exitBadInput, c.result, "check", file, "-"), c.want)
	}
}

// twoInOneRegister has a fault that only the allocator finds, at line 5.
const twoInOneRegister = `func clash
entry:
  %a:gpr, %b:gpr, %c:gpr = params
  %d:gpr@=0 = add %c, %a
  op %a@rax, %d, %b@rax -> exit
exit:
  ret %c
`

func TestTheFirstFaultIsAllThatIsPrinted(t *testing.T) {
	for _, command := range []string{"alloc", "bench"} {
		wantIn(t, invoke(t, exitBadInput, sum+twoInOneRegister+sum, command, "-"), "stdin:18: func clash")
		wantIn(t, invoke(t, exitBadInput, "", command, "absent.ra"), "absent.ra")
	}
	wantIn(t, invoke(t, exitBadInput, sum+twoInOneRegister+sum+"?", "alloc", "-"), "stdin:18: func clash")
}

func TestEveryCommandRefusesAnEmptyInputAlike(t *testing.T) {
	result := fileOf(t, invoke(t, exitOK, sum, "alloc", "-json", "-"))
	for _, cmd := range commands() {
		call := []string{cmd.name, "-", result}[:1+cmd.minArgs]
		wantIn(t, invoke(t, exitBadInput, "", call...), "regalloc: stdin is empty\n")
		if cmd.name != "solve" {
			wantIn(t, invoke(t, exitBadInput, "# Only this.\ntarget amd64-sysv\n", call...), "regalloc: stdin has no function\n")
		}
	}
}

func TestFlagsMayFollowTheFile(t *testing.T) {
	wantIn(t, invoke(t, exitOK, sum, "alloc", "-json", "-", "-O", "fast"), `"level":"fast"`)
	wantIn(t, invoke(t, exitOK, sum, "stats", example, "-csv", "-"), example+",sum,", "\n'-,sum,")
	wantIn(t, invoke(t, exitBadInput, "", "stats", "--", example, "-csv"), "open -csv")
	wantIn(t, invoke(t, exitWrongCall, sum, "alloc", "-", "-jsn"), "not defined: -jsn")
}

func TestDumpPrintsTheStagesBeforeTheListing(t *testing.T) {
	got := invoke(t, exitOK, sum, "alloc", "-dump", "plan,ssa", "-")
	var headings []string
	for line := range strings.Lines(got) {
		if strings.HasPrefix(line, "## ") {
			headings = append(headings, line)
		}
	}
	listing := invoke(t, exitOK, sum, "alloc", "-")
	if strings.Join(headings, "") != "## ssa of sum\n## plan of sum\n" || !strings.HasSuffix(got, listing) {
		t.Errorf("got\n%s", got)
	}
	wantIn(t, invoke(t, exitWrongCall, sum, "alloc", "-dump", "colours", "-"), `"colours" is not one of [ssa `)
	wantIn(t, invoke(t, exitWrongCall, sum, "alloc", "-dump", "ssa", "-json", "-"), "not with -json")
}

func TestBenchJSON(t *testing.T) {
	var figures map[string]any
	if err := json.Unmarshal([]byte(invoke(t, exitOK, sum, "bench", "-O", "fast", "-json", "-")), &figures); err != nil {
		t.Fatal(err)
	}
	if ns, _ := figures["ns_per_inst"].(float64); ns <= 0 || figures["allocs_per_func"] == nil || figures["size"] != 8.0 {
		t.Errorf("got %v", figures)
	}
}

func TestReduce(t *testing.T) {
	small := invoke(t, exitOK, sum+twoInOneRegister, "reduce", "-")
	wantIn(t, small, "func clash\nentry:\n  %a:gpr, %b:gpr = params\n  op %a@rax, %b@rax\n")
	wantIn(t, invoke(t, exitBadInput, sum, "reduce", "-"), "no function of stdin fails")
	wantIn(t, invoke(t, exitBadInput, sum, "reduce", "-", "no-such-program"), "no-such-program")
}

func TestReduceWithCommand(t *testing.T) {
	if _, err := exec.LookPath("grep"); err != nil {
		t.Skip("needs grep")
	}
	small := invoke(t, exitOK, sum, "reduce", "-", "-O", "fast", "grep", "-q", "clobber=")
	if _, body, _ := strings.Cut(small, "func sum\n"); body != "loop:\n  call [clobber=volatile]\n" {
		t.Errorf("got\n%s", small)
	}
}
