package solver_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir/text"
)

// TestGoals allocates functions that each stand under the cost of an allocation known to exist.
func TestGoals(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "goals", "*.ra"))
	if len(paths) == 0 {
		t.Fatal("no functions with goals")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			units, err := text.Parse(path, string(source))
			goals := regexp.MustCompile(`# goal: (\S+)`).FindAllSubmatch(source, -1)
			if err != nil || len(goals) != len(units) {
				t.Fatalf("%d goals for %d functions: %v", len(goals), len(units), err)
			}
			options := regalloc.Options{ShrinkWrap: bytes.Contains(source, []byte("# flags: -shrink-wrap"))}
			for k, unit := range units {
				goal, err := strconv.ParseFloat(string(goals[k][1]), 64)
				if err != nil {
					t.Fatal(err)
				}
				requireGoal(t, unit, options, goal)
			}
		})
	}
}

// requireGoal lets Best be 1% over the goal and Default 10%, with 2 to spare.
func requireGoal(t *testing.T, unit *text.Unit, options regalloc.Options, goal float64) {
	t.Helper()
	allocator := regalloc.New(unit.Target)
	allocator.Options = options
	allocator.Options.Check = true
	for level, slack := range map[regalloc.Level]float64{regalloc.Default: 1.10, regalloc.Best: 1.01} {
		result, err := allocator.Allocate(t.Context(), unit.Func, level)
		if err != nil {
			t.Fatal(err)
		}
		if cost := result.Tally(unit.Target, nil).Cost; cost > goal*slack+2 {
			t.Errorf("%s costs %v at level %v, and its goal is %v", unit.Func.Name(), cost, level, goal)
		}
	}
}
