package gen

import (
	"fmt"
	"math"
	"slices"

	"github.com/regalloc/regalloc/target"
)

type targetMaker struct {
	dice
	target.Description
	regs []string // of all classes
}

func newTarget(d dice, maxRegs int) *target.Target {
	m := targetMaker{dice: d, Description: target.Description{Name: "random"}}
	m.addBank("r", min(maxRegs, pick(d, 2, 3, 4, 4, 6, 8, 14, 31, 64)))
	if d.chance(40) {
		m.addBank("f", min(maxRegs, pick(d, 2, 3, 4, 8, 16)))
	}
	m.Saved = some(d, pick[rate](d, 0, 30, 60, 100), m.regs)
	isSaved := func(r string) bool { return slices.Contains(m.Saved, r) }
	m.Sets = []target.Group{
		{Name: "all", Regs: m.regs},
		{Name: "volatile", Regs: slices.DeleteFunc(slices.Clone(m.regs), isSaved)},
		{Name: "random", Regs: some(d, 50, m.regs)},
	}
	for n := 1; n <= 3; n++ {
		low := target.Group{Name: fmt.Sprint("low", n)}
		for _, c := range m.Classes {
			low.Regs = append(low.Regs, c.Regs[:min(n, len(c.Regs))]...)
		}
		m.Sets = append(m.Sets, low)
	}
	if d.chance(35) {
		m.addRelations()
	}
	m.setCosts()
	return m.build()
}

func (m *targetMaker) build() *target.Target {
	t, err := target.New(m.Description)
	if err != nil {
		panic(err)
	}
	if m.chance(15) {
		if smaller, err := t.Reserve(pick(m.dice, m.regs...)); err == nil { // unless a class would be left empty
			return smaller
		}
	}
	return t
}

func (m *targetMaker) addClass(name string, size int, regs []string) {
	m.Classes = append(m.Classes, target.ClassDescription{Name: name, Size: size, Regs: regs})
	for _, r := range regs {
		if !slices.Contains(m.regs, r) {
			m.regs = append(m.regs, r)
		}
	}
}

// addBank adds a class of n registers, and perhaps a class of twice the size that shares them in one of the usual ways.
func (m *targetMaker) addBank(name string, n int) {
	regs, size := make([]string, n), pick(m.dice, 1, 4, 8, 8, 16)
	for k := range regs {
		regs[k] = fmt.Sprint(name, k)
	}
	m.addClass(name, size, regs)
	var wide []string
	join := func(parts ...string) {
		wide = append(wide, "w"+parts[0])
		m.Parts = append(m.Parts, target.Group{Name: "w" + parts[0], Regs: parts})
	}
	style := m.IntN(10)
	for k, r := range regs[:min(n, 32)] {
		switch {
		case style == 0 && k%2 == 1, style == 1 && k > 0: // even and odd pairs; runs that overlap each other
			join(regs[k-1], r)
		case style == 2: // the low half of a vector
			join(r, r+"hi")
		case style == 3 && (k == 0 || m.chance(70)): // some of the very same registers
			wide = append(wide, r)
		}
	}
	if style == 4 { // or all of them
		wide = regs
	}
	if len(wide) > 0 {
		m.addClass("w"+name, 2*size, wide)
	}
}

func (m *targetMaker) addRelations() {
	forbidden := math.Inf(1)
	differ := target.RelationDescription{Name: "differ"}
	next := target.RelationDescription{Name: "next", Default: forbidden}
	random := target.RelationDescription{Name: "random", Default: pick(m.dice, 0, 2, forbidden)}
	for k, r := range m.regs {
		differ.Pairs = append(differ.Pairs, target.PairCost{First: r, Second: r, Cost: forbidden})
		if k > 0 {
			next.Pairs = append(next.Pairs, target.PairCost{First: m.regs[k-1], Second: r})
		}
		for _, other := range some(m.dice, 40, m.regs[:min(len(m.regs), 8)]) {
			cost := pick(m.dice, 0, 0.5, 30, forbidden)
			random.Pairs = append(random.Pairs, target.PairCost{First: r, Second: other, Cost: cost})
		}
	}
	m.Relations = []target.RelationDescription{differ, next, random}
}

func (m *targetMaker) setCosts() {
	cost := func() float64 { return pick(m.dice, target.Free, 0.25, 1, 3, 100, target.MaxCost) }
	switch m.IntN(8) {
	case 0:
	case 1:
		m.Costs = target.Costs{Move: cost(), Load: cost(), Store: cost(), Jump: cost()}
	default:
		m.Costs = target.DefaultCosts()
	}
	if m.chance(50) {
		m.Costs.CanSwap, m.Costs.Swap = true, pick(m.dice, 3, 3, cost())
	}
}
