package solver_test

import (
	"math/rand/v2"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

func costOfShape(t *testing.T, w *shapeWriter, level regalloc.Level, options regalloc.Options,
) (float64, *regalloc.Result) {
	t.Helper()
	allocator := regalloc.New(w.target)
	allocator.Options = options
	result, err := allocator.Allocate(t.Context(), &w.Func, level)
	if err != nil {
		t.Fatal(err)
	}
	return result.Tally(w.target, nil).Cost, result
}

func TestWideInstructionsWorkInPlace(t *testing.T) {
	for _, level := range []regalloc.Level{regalloc.Fast, regalloc.Default, regalloc.Best} {
		for _, insts := range []int{1, 20} {
			for _, values := range []int{14, 15, 16, 30, 2000} {
				w := buildShape(hardShape{"wide", func(w *shapeWriter, n int) { w.inPlace(insts, n) }}, values)
				_, result := costOfShape(t, w, level, regalloc.Options{Check: true})
				// Each value that finds no register is stored once and reloaded once. There are nine that need no save.
				tally := result.Tally(w.target, nil)
				if edits := tally.Moves + tally.Swaps + tally.Stores + tally.Reloads; edits > 2*(values-8) || result.Rounds > 1 {
					t.Errorf("%v: %d instructions on %d values take %d edits and %d rounds",
						level, insts, values, edits, result.Rounds)
				}
			}
		}
	}
}

// wideAtRandom is a loop of instructions that read and write most of some variables, in every way that mixes with
// operands on the stack.
func wideAtRandom(w *shapeWriter, seed int) {
	dice := rand.New(rand.NewPCG(uint64(seed), 0))
	if seed%2 == 0 {
		w.setTarget(target.I386())
	}
	values := w.loads(8 + dice.IntN(20))
	constant := w.NewValue(w.gpr)
	w.MarkRemat(w.Add("constant", ir.Def(constant)), 1)
	references := seed%3 == 0
	for k := 0; k < len(values) && references; k += 2 {
		w.MarkRef(values[k])
	}
	blocks := w.blocks(2 + dice.IntN(3))
	w.jump(blocks[0])
	for i, b := range blocks[:len(blocks)-1] {
		w.start(b)
		for range 1 + dice.IntN(3) {
			inst := w.Add("op", wideOperands(dice, values, constant, w.arguments[0])...)
			if dice.IntN(5) == 0 {
				w.Clobber(inst, w.volatile)
			}
			if references && dice.IntN(3) == 0 {
				w.MarkSafepoint(inst)
			}
			if k := dice.IntN(len(values)); k+2 < len(values) {
				w.Copy(values[k], values[k+2])
			}
		}
		w.jump(blocks[i+1], blocks[dice.IntN(len(blocks))])
	}
	w.start(blocks[len(blocks)-1])
	w.finish(values[:dice.IntN(len(values))])
}

func wideOperands(dice *rand.Rand, values []ir.Value, constant ir.Value, fixed target.Reg) []ir.Operand {
	var defs, uses []ir.Operand
	regularity := 1 + dice.IntN(8)
	for _, v := range values {
		read := v
		if dice.IntN(regularity) == 0 {
			read = append(values[:len(values):len(values)], constant)[dice.IntN(len(values)+1)]
		}
		use := ir.Use(read).Any()
		switch dice.IntN(4 + regularity) {
		case 0:
		case 1:
			defs = append(defs, ir.Def(v).Any())
		case 2:
			use = [...]ir.Operand{ir.Use(read).Stack(), ir.Use(read).Cold()}[dice.IntN(2)]
		default:
			defs = append(defs, ir.Def(v).Tied(len(uses)))
		}
		uses = append(uses, use)
	}
	last := ir.Use(values[dice.IntN(len(values))])
	return append(append(defs, uses...), [...]ir.Operand{last, last.Any(), last.Fixed(fixed)}[dice.IntN(3)])
}

func TestWideInstructionsAtRandom(t *testing.T) {
	t.Parallel()
	for seed := range seeds {
		w := buildShape(hardShape{"wide", wideAtRandom}, int(seed))
		tr := trial{level: allLevels[seed/6%4], options: regalloc.Options{Budget: int64(seed % 5 / 4 * seed % 64)}}
		if err := tr.run(w.target, &w.Func); err != nil {
			t.Fatalf("seed %d, -budget %d: %s", seed, tr.options.Budget, tr.report(w.target, &w.Func, err))
		}
	}
}
