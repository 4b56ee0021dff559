package target

import (
	"math"
	"slices"
)

// WithRelations returns a target like t with more relations, numbered on from [Target.NumRelations].
// All IDs keep their meaning.
func (t *Target) WithRelations(relations ...RelationDescription) (*Target, error) {
	d := t.desc
	d.Relations = slices.Concat(d.Relations, relations)
	return New(d)
}

// Differ returns a relation that forbids two operands to take the same one of regs.
func Differ(name string, regs []string) RelationDescription {
	r := RelationDescription{Name: name}
	for _, reg := range regs {
		r.Pairs = append(r.Pairs, PairCost{reg, reg, math.Inf(1)})
	}
	return r
}

// Consecutive returns a relation that puts the second operand in the register of regs that follows the first's.
// For a longer run, relate each operand to the next. If runs may wrap around, list the first register again at the end.
func Consecutive(name string, regs []string) RelationDescription { return neighbours(name, regs, 1) }

// EvenOdd is [Consecutive] with the first operand at an even position of regs.
func EvenOdd(name string, regs []string) RelationDescription { return neighbours(name, regs, 2) }

func neighbours(name string, regs []string, step int) RelationDescription {
	r := RelationDescription{Name: name, Default: math.Inf(1)}
	for i := 0; i+1 < len(regs); i += step {
		r.Pairs = append(r.Pairs, PairCost{regs[i], regs[i+1], 0})
	}
	return r
}
