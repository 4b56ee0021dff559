package solver_test

import (
	"math/rand/v2"
	"testing"

	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/internal/gen"
)

func TestPerturbedFunctionsAreRightOrRefused(t *testing.T) {
	t.Parallel()
	for seed := range seeds {
		machine, f := gen.Perturbed(seed)
		requireRightOrRefused(t, machine, f)
	}
}

func TestBlocksMayBeFilledInAnyOrder(t *testing.T) {
	t.Parallel()
	for seed := range seeds {
		machine, f := gen.Valid(seed)
		shuffled := draft.From(f).BuildInOrder(rand.New(rand.NewPCG(seed, 4)).Perm(f.NumBlocks()))
		if err := (trial{level: levelFor(seed)}).run(machine, shuffled); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}
