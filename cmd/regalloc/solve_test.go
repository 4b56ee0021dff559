package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/graph"
)

// Two variables cannot both take option 1, and the first pays more for doing without.
const pair = "pair 2 2 3 10\n2 2\n1 0 0 1\n0 3\n1 1 0 1\n0 2\n2 0 1 0 1\n1 1 10\n"

func TestSolve(t *testing.T) {
	for _, flag := range []string{"-O=default", "-O=best", "-exact"} {
		var got solution
		if err := json.Unmarshal([]byte(invoke(t, exitOK, pair, "solve", flag, "-json", "-")), &got); err != nil {
			t.Fatal(err)
		}
		if got.Cost != 2 || got.Bound != 2 || !got.Optimal || !slices.Equal(got.Selection, []graph.Option{1, 0}) {
			t.Errorf("%s: %+v", flag, got)
		}
	}
	wantIn(t, invoke(t, exitOK, pair, "solve", "-"), "cost=2 optimal=true bound=2", "selection=1 0\n")
}

// A ring of wide variables, in which each edge has one cheap pair of values.
func TestSolveTakesWideDomainsOfWhichFewValuesAreNamed(t *testing.T) {
	const variables = 12
	ring := fmt.Sprintln("ring", variables, 1024, variables, 1000, strings.Repeat("1024 ", variables))
	for n := range variables {
		ring += fmt.Sprintln(2, n, (n+1)%variables, "1 1", 1000+n, 1000+(n+1)%variables, 0)
	}
	wantIn(t, invoke(t, exitOK, ring, "solve", "-budget", "100000", "-"), "cost=0 optimal=true", "selection=1000 1001 ")
}

func TestSolveRefuses(t *testing.T) {
	wantIn(t, invoke(t, exitWrongCall, pair, "solve", "-O", "fast", "-"), "default or best")
	wantIn(t, invoke(t, exitBadInput, pair+"more", "solve", "-"), "stdin: line 9")
	wantIn(t, invoke(t, exitBadInput, "sum 2 1 2 10 1 1  1 0 6 0  1 1 6 0", "solve", "-"), "has no finite answer")
}

func TestDumpedGraphsCanBeSolved(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "graphs")
	invoke(t, exitOK, sum, "alloc", "-dump-graphs", dir, "-")
	wantIn(t, invoke(t, exitOK, "", "solve", "-exact", filepath.Join(dir, "2-sum-1.wcsp")), "optimal=true")
	drawing, err := os.ReadFile(filepath.Join(dir, "2-sum-1.dot"))
	if err != nil {
		t.Fatal(err)
	}
	wantIn(t, string(drawing), "graph pbqp {", " -- ", "style=dashed")
	wantIn(t, invoke(t, exitBadInput, sum, "alloc", "-dump-graphs", fileOf(t, ""), "-"), "not a directory")
}
