package solver_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/golden"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/irc"
)

// goldenOptions returns the options that a golden function needs to show its one thing.
func goldenOptions(name string) regalloc.Options {
	switch name {
	case "local-splitting", "early-spill", "spill-heuristic":
		return regalloc.Options{Splitting: regalloc.SplitOff}
	case "reload-placement": // solving the web again would find the same place
		return regalloc.Options{Without: regalloc.Reassignment}
	case "shrink-wrap":
		return regalloc.Options{ShrinkWrap: true}
	default:
		return regalloc.Options{}
	}
}

func allocateGolden(t *testing.T, name string, level regalloc.Level, options regalloc.Options,
) (*text.Unit, *regalloc.Result) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name+".ra")
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	units, err := text.Parse(path, string(source))
	if err != nil {
		t.Fatal(err)
	}
	allocator := regalloc.New(units[0].Target)
	options.Check, options.CheckInvariants = true, true
	allocator.Options = options
	result, err := allocator.Allocate(t.Context(), units[0].Func, level)
	if err != nil {
		t.Fatal(err)
	}
	return units[0], result
}

func TestGolden(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "golden", "*.ra"))
	if len(paths) == 0 {
		t.Fatal("no golden functions")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".ra")
		t.Run(name, func(t *testing.T) {
			var got strings.Builder
			for _, level := range allLevels {
				unit, result := allocateGolden(t, name, level, goldenOptions(name))
				fmt.Fprintf(&got, "# %v: cost %.6g, rounds %d\n%s\n", level, result.Tally(unit.Target, nil).Cost, result.Rounds,
					text.Listing(unit.Target, &result.Allocation, nil))
			}
			golden.Compare(t, strings.TrimSuffix(path, ".ra")+".golden", got.String())
		})
	}
}

// TestEachTechniqueGains turns off each technique on the golden function of its name.
func TestEachTechniqueGains(t *testing.T) {
	for technique := regalloc.ReloadPlacement; technique <= regalloc.Reassignment; technique <<= 1 {
		t.Run(technique.String(), func(t *testing.T) {
			measure := func(without regalloc.Techniques) float64 {
				options := goldenOptions(technique.String())
				options.Without |= without
				unit, result := allocateGolden(t, technique.String(), regalloc.Default, options)
				switch technique {
				case regalloc.SlotColouring:
					return float64(result.Frame)
				case regalloc.EarlySpill:
					return float64(result.Rounds)
				default:
					return result.Tally(unit.Target, nil).Cost
				}
			}
			if on, off := measure(0), measure(technique); on >= off {
				t.Errorf("%v with the technique, and %v without", on, off)
			}
		})
	}
}

func TestSolverChoosesMemoryWhereItIsCheaper(t *testing.T) {
	_, result := allocateGolden(t, "reassignment", regalloc.Default, regalloc.Options{})
	if result.Reassigned != 1 || result.ChoseMemory != 1 || len(result.Refused) > 0 {
		t.Errorf("%d webs reassigned, %d segments to memory, refused %v",
			result.Reassigned, result.ChoseMemory, result.Refused)
	}
}

func TestDefaultChoicesGain(t *testing.T) {
	for _, test := range []struct {
		name  string
		other regalloc.Options
	}{
		{"split-at-peak", regalloc.Options{Splitting: regalloc.SplitAtCalls}},
		{"split-at-peak", regalloc.Options{Splitting: regalloc.SplitOff}},
		{"spill-heuristic", regalloc.Options{Splitting: regalloc.SplitOff, SpillHeuristic: irc.FlatUses}},
	} {
		name, other := test.name, test.other
		unit, usual := allocateGolden(t, name, regalloc.Fast, goldenOptions(name))
		_, changed := allocateGolden(t, name, regalloc.Fast, other)
		if a, b := usual.Tally(unit.Target, nil).Cost, changed.Tally(unit.Target, nil).Cost; a >= b {
			t.Errorf("%s costs %v by default, and %v with %+v", name, a, b, other)
		}
	}
}
