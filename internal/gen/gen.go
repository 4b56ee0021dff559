// Package gen makes random targets and functions for tests, with every feature that the input can have.
//
//	t, f := gen.Valid(seed)
//
// Each function draws its own mix of features, and leaves many out altogether, which reaches more corners than one
// mix for all (Groce and others, "Swarm testing", 2012). An instruction is given places first and then constraints that
// those places meet, so it can be as tight as the machine allows and still be valid.
package gen

import (
	"math/rand/v2"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Valid returns a target and a function that has an allocation. A seed gives the same pair on every machine.
func Valid(seed uint64) (*target.Target, *ir.Func) {
	d := newDice(seed)
	t := newTarget(d, 64)
	return t, newFunc(d, t, seed)
}

// ValidFor returns another function for a target that [Valid] made.
func ValidFor(t *target.Target, seed uint64) *ir.Func { return newFunc(newDice(seed), t, seed) }

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

// A rate is a chance in a hundred.
type rate int

func (d dice) chance(r rate) bool { return rate(d.IntN(100)) < r }

// between returns a number from low to high, both included.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

// mostlySmall returns a number from low to high, of which small ones are far more likely.
func (d dice) mostlySmall(low, high int) int {
	return d.between(low, d.between(low, d.between(low, high)))
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func some[T any](d dice, r rate, choices []T) (chosen []T) {
	for _, c := range choices {
		if d.chance(r) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// A mix is how often one function has each feature.
type mix struct {
	backEdge, unreachable, unsplittable, param, freq, coldBlock rate
	redefine, ref, oldUse                                       rate
	copies, remat, clobber, safepoint, busyLast, wide           rate
	fixed, subset, memory, stackArgument, memLimit, relation    rate
	tied, early, late, cold                                     rate
	commute, noReturn, reportLive, scan, computed, narrowing    rate
}

func newMix(d dice) (m mix) {
	for _, r := range []*rate{
		&m.backEdge, &m.param, &m.redefine, &m.oldUse, &m.copies, &m.remat, &m.clobber, &m.busyLast,
		&m.fixed, &m.subset, &m.memory, &m.memLimit, &m.relation, &m.tied, &m.commute, &m.noReturn, &m.scan,
	} {
		*r = pick[rate](d, 0, 10, 25, 60)
	}
	for _, r := range []*rate{
		&m.unreachable, &m.unsplittable, &m.coldBlock, &m.wide, &m.stackArgument, &m.early, &m.late, &m.cold,
		&m.reportLive,
	} {
		*r = pick[rate](d, 0, 0, 0, 10, 35)
	}
	m.computed = pick[rate](d, 0, 0, 0, 20, 90)
	m.narrowing = pick[rate](d, 0, 30, 80)
	m.freq = pick[rate](d, 0, 50, 100)
	if d.chance(25) {
		m.ref, m.safepoint = pick[rate](d, 30, 80), pick[rate](d, 10, 40)
	}
	return m
}
