package onepass

import (
	"math/bits"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A unit is a register under all of its names, such as xmm0, ymm0 and zmm0. It holds one value.
type unit int8

const (
	maxUnits      = 64
	noUnit   unit = -1 // the value is in its slot, or is a constant that must be made again
)

// A mask is a set of units.
type mask uint64

func (u unit) mask() mask         { return 1 << (u & (maxUnits - 1)) }
func (u unit) maskIf(b bool) mask { return mask(mem.Bit(b)) << (u & (maxUnits - 1)) }
func (m mask) has(u unit) bool    { return u != noUnit && m&u.mask() != 0 }
func (m mask) first() unit        { return unit(bits.TrailingZeros64(uint64(m)) & (maxUnits - 1)) }
func (m mask) last() unit         { return unit(bits.Len64(uint64(m)) - 1) }
func (m mask) len() int           { return bits.OnesCount64(uint64(m)) }
func (m mask) rest() mask         { return m & (m - 1) }

// units numbers the registers of a machine, in order of preference, so that one word holds any set of them.
type units struct {
	*machine.Machine
	fit     bool // there are at most maxUnits, and any two registers overlap only if they are of one unit
	count   int
	of      [target.MaxRegs]unit
	inClass [target.MaxClasses]mask
	places  [target.MaxClasses][maxUnits]ir.Place
	names   [maxUnits]target.RegSet
	saved   mask // those that cost a save if they are written

	recent [4]clobbers // functions clobber the same few sets again and again
	oldest int
}

// clobbers are the units that a set of registers destroys. A call on arm64 destroys a vector in q8, and spares a float.
type clobbers struct {
	set     target.RegSet
	any     mask
	ofClass [target.MaxClasses]mask
}

func newUnits(m *machine.Machine) *units {
	u := &units{Machine: m}
	var numbered target.RegSet
	for c := range m.Classes {
		for _, r := range m.Classes[c].Regs {
			names := m.Overlaps(r).Intersect(m.Allocatable)
			if !numbered.Has(r) {
				if u.count == maxUnits {
					return u
				}
				for name := range names.All() {
					u.of[name] = unit(u.count)
				}
				u.names[u.count], numbered = names, numbered.Union(names)
				u.count++
			}
			at := u.of[r]
			if names != u.names[at] || u.inClass[c].has(at) {
				return u
			}
			u.inClass[c] |= at.mask()
			u.places[c][at] = ir.RegPlace(r)
		}
	}
	u.fit, u.saved = true, u.maskOf(m.OverlapsAny(m.Saved()))
	return u
}

func (u *units) class(c target.Class) mask { return u.inClass[c%target.MaxClasses] }

func (u *units) place(c target.Class, at unit) ir.Place {
	return u.places[c%target.MaxClasses][at&(maxUnits-1)]
}

func (u *units) maskOf(regs target.RegSet) (m mask) {
	for r := range regs.Intersect(u.Allocatable).All() {
		m |= u.of[r].mask()
	}
	return m
}

// maskOfClass converts a set of the registers of a class.
func (u *units) maskOfClass(c target.Class, regs machine.Mask) (m mask) {
	for ; regs != 0; regs &= regs - 1 {
		m |= u.of[u.Classes[c].First(regs)].mask()
	}
	return m
}

func (u *units) regsOf(m mask) (regs target.RegSet) {
	for ; m != 0; m = m.rest() {
		regs = regs.Union(u.names[m.first()])
	}
	return regs
}

func (u *units) clobbersOf(set target.RegSet) *clobbers {
	for k := range u.recent {
		if u.recent[k].set == set {
			return &u.recent[k]
		}
	}
	found := &u.recent[u.oldest]
	u.oldest = (u.oldest + 1) % len(u.recent)
	*found = clobbers{set: set}
	for c := range target.Class(len(u.Classes)) {
		found.ofClass[c] = u.maskOfClass(c, u.Classes[c].Blocked(set))
		found.any |= found.ofClass[c]
	}
	return found
}
