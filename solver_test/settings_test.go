package solver_test

import (
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/internal/reduce"
)

// TestGeneratedUnderOtherSettings reaches what default settings leave to huge functions: values left in memory and the
// fallback to IRC. It also turns techniques off in many combinations.
func TestGeneratedUnderOtherSettings(t *testing.T) {
	for _, level := range allLevels {
		t.Run(level.String(), func(t *testing.T) {
			t.Parallel()
			reported := map[string]bool{}
			for seed := range seeds {
				tr := trial{level: level}
				if tr.options.Budget = int64(seed % 4 * seed % 40); seed%2 == 0 {
					tr.options.Without = regalloc.Techniques(seed*0x9e3779b9>>8) % (2 * regalloc.EarlySpill)
				}
				tr.options.ShrinkWrap = seed%3 == 0
				machine, f := gen.Valid(seed)
				if err := tr.run(machine, f); err != nil && !reported[reduce.Symptom(err)] {
					reported[reduce.Symptom(err)] = true
					t.Errorf("-budget %d -without %q: %s", tr.options.Budget, tr.options.Without, tr.report(machine, f, err))
				}
			}
		})
	}
}
