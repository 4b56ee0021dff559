package solver_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir/text"
)

var (
	sharedFolder = flag.String("shared", "../../shared", "the `folder` that has corpus, cases and tools/judge")
	wholeCorpus  = flag.Bool("corpus", false, "judge every file of the corpus, and not only those under 1 MB")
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

func TestJudgeAcceptsTheCorpusAtOurCost(t *testing.T) {
	t.Parallel()
	judge := filepath.Join(t.TempDir(), "judge")
	if out, err := exec.Command("go", "build", "-C", sharedFiles(t, "tools/judge")[0], "-o", judge, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, file := range sharedFiles(t, "c*/*.ra") {
		if info, err := os.Stat(file); err == nil && info.Size() > 1<<20 && !*wholeCorpus {
			continue
		}
		_, units := readUnits(t, file)
		for _, level := range allLevels {
			t.Run(fmt.Sprint(filepath.Base(file), "/", level), func(t *testing.T) { askJudge(t, judge, units, level) })
		}
	}
}

// askJudge gives the judge the functions as we print them, which tests the printer too.
func askJudge(t *testing.T, judge string, units []*text.Unit, level regalloc.Level) {
	var source, results bytes.Buffer
	var costs []float64
	for _, u := range units {
		result := text.NewResult(u.Target, &allocate(t, u.Target, u.Func, level).Allocation)
		source.WriteString(text.Format(u.Target, u.Func))
		if costs = append(costs, result.Cost); json.NewEncoder(&results).Encode(result) != nil {
			t.Fatalf("the result of %s is no JSON", result.Func)
		}
	}
	file := filepath.Join(t.TempDir(), "printed.ra")
	if err := os.WriteFile(file, source.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(judge, "-each", file, "-")
	command.Stdin = &results
	out, err := command.CombinedOutput()
	rows := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil {
		t.Fatalf("%v: %s", err, rows[len(rows)-1])
	}
	for k, ours := range costs {
		var name string
		var size, work, theirs float64
		if _, err := fmt.Sscan(rows[k], &name, &size, &work, &theirs); err != nil || math.Abs(ours-theirs) > 1e-9*work {
			t.Errorf("our cost is %v, and the judge's row is %q", ours, rows[k])
		}
	}
}
