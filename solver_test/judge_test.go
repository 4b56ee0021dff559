package solver_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir/text"
)

var (
	sharedFolder = flag.String("shared", "../../shared", "the `folder` that has corpus, cases and tools/judge")
	wholeCorpus  = flag.Bool("corpus", false, "judge every file of the corpus, and not only those under 500 kB")
)

// sharedFiles returns the files of the shared folder that match a pattern, or skips the test.
func sharedFiles(t testing.TB, pattern string) []string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(*sharedFolder, pattern))
	if len(files) == 0 {
		t.Skipf("needs %s in the folder that -shared names", pattern)
	}
	return files
}

func readUnits(t testing.TB, file string) (source string, units []*text.Unit) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err == nil {
		units, err = text.Parse(file, string(data))
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data), units
}

// A judge is the path of a checker that shares no code with ours.
type judge string

func buildJudge(t *testing.T) judge {
	t.Helper()
	path := filepath.Join(t.TempDir(), "judge")
	build := exec.Command("go", "build", "-C", sharedFiles(t, "tools/judge")[0], "-o", path, ".")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return judge(path)
}

// ask returns the judge's row for each function, or its objection. It is given the functions as we print them.
func (j judge) ask(t *testing.T, units []*text.Unit, results []*text.Result) ([]string, error) {
	t.Helper()
	var source, lines bytes.Buffer
	for k, u := range units {
		source.WriteString(text.Format(u.Target, u.Func))
		if err := json.NewEncoder(&lines).Encode(results[k]); err != nil {
			t.Fatal(err)
		}
	}
	file := string(j) + ".ra"
	if err := os.WriteFile(file, source.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(string(j), "-each", file, "-")
	command.Stdin = &lines
	out, err := command.CombinedOutput()
	rows := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, rows[len(rows)-1])
	}
	return rows, nil
}

func TestJudgeAcceptsTheCorpusAtOurCost(t *testing.T) {
	t.Parallel()
	j := buildJudge(t)
	for _, file := range sharedFiles(t, "c*/*.ra") {
		if info, err := os.Stat(file); err == nil && info.Size() > 500_000 && !*wholeCorpus {
			continue
		}
		_, units := readUnits(t, file)
		for _, level := range allLevels {
			t.Run(fmt.Sprint(filepath.Base(file), "/", level), func(t *testing.T) { j.compareCosts(t, units, level) })
		}
	}
}

func (j judge) compareCosts(t *testing.T, units []*text.Unit, level regalloc.Level) {
	var results []*text.Result
	for _, u := range units {
		results = append(results, text.NewResult(u.Target, &allocate(t, u.Target, u.Func, level).Allocation))
	}
	rows, err := j.ask(t, units, results)
	if err != nil {
		t.Fatal(err)
	}
	for k, ours := range results {
		var name string
		var size, work, cost float64
		if _, err := fmt.Sscan(rows[k], &name, &size, &work, &cost); err != nil || math.Abs(ours.Cost-cost) > 1e-9*work {
			t.Errorf("our cost is %v, and the judge's row is %q", ours.Cost, rows[k])
		}
	}
}

// Harmless mutants matter here too: the checker must not demand more than being right.
func TestJudgeAgreesWithTheCheckerOnMutants(t *testing.T) {
	t.Parallel()
	j := buildJudge(t)
	var units []*text.Unit
	for _, file := range slices.Concat(sharedFiles(t, "cases/*.ra"), sharedFiles(t, "corpus/llvm-img-*.ra")) {
		_, all := readUnits(t, file)
		units = append(units, slices.DeleteFunc(all, func(u *text.Unit) bool { return u.Func.NumInsts() > 300 })...)
	}
	for n := range *funcCount / 5 {
		random := rand.New(rand.NewPCG(*firstSeed+n, 3))
		u, mutation := units[random.IntN(len(units))], mutations[random.IntN(len(mutations))]
		m := newMutant(random, u.Target, &allocate(t, u.Target, u.Func, regalloc.Fast).Allocation)
		mutation.apply(m)
		_, theirs := j.ask(t, []*text.Unit{u}, []*text.Result{text.NewResult(u.Target, &m.Allocation)})
		if ours := new(check.Checker).Check(u.Target, &m.Allocation); (ours == nil) != (theirs == nil) {
			t.Errorf("seed %d, %s in %s: the checker says %v, and the judge %v",
				*firstSeed+n, mutation.name, u.Func.Name(), ours, theirs)
		}
	}
}
