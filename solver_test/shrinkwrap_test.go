package solver_test

import (
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/gen"
)

func TestGeneratedShrinkWrapped(t *testing.T) {
	for _, level := range []regalloc.Level{regalloc.Fast, regalloc.Default, regalloc.Best} {
		t.Run(level.String(), func(t *testing.T) {
			t.Parallel()
			tr := trial{level, regalloc.Options{ShrinkWrap: true}}
			for seed := range seeds {
				machine, f := gen.Valid(seed)
				if err := tr.run(machine, f); err != nil {
					t.Fatal(tr.report(machine, f, err))
				}
			}
		})
	}
}
