package constraint

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/target"
)

// A matcher proves that too few registers are left, which backtracking alone takes factorial time to find out.
type matcher struct {
	clique []int                 // undecided groups that all clash with each other
	owner  [target.MaxRegs]int32 // the group matched to each register, plus one
	seen   target.RegSet
}

// enoughRegisters tests the groups that are in use as the instruction reads, and then those as it writes.
func (s *exactSolver) enoughRegisters() bool {
	return s.cliqueFits(func(g *group) bool { return g.reads || g.early }) &&
		s.cliqueFits(func(g *group) bool { return g.writes || g.late })
}

func (s *exactSolver) cliqueFits(inUse func(*group) bool) bool {
	s.clique = s.clique[:0]
	for _, flexible := range [...]bool{false, true} {
		for g, choice := range s.choices {
			if choice == undecided && s.groups[g].mayStack == flexible && inUse(&s.groups[g]) && s.clashesWithClique(g) {
				s.clique = append(s.clique, g)
			}
		}
	}
	clear(s.owner[:])
	room := s.stackRoom
	for _, g := range s.clique {
		s.seen = target.RegSet{}
		if s.match(g) {
			continue
		}
		if room <= 0 || !s.groups[g].mayStack {
			return false
		}
		room--
	}
	return s.unitsSuffice()
}

func (s *exactSolver) clashesWithClique(g int) bool {
	s.work += len(s.clique)
	for _, other := range s.clique {
		if !clash(&s.groups[g], &s.groups[other]) {
			return false
		}
	}
	return true
}

// match finds g a register of its own, moving others along an augmenting path.
func (s *exactSolver) match(g int) bool {
	regs := s.Classes[s.groups[g].class].Regs
	for left := s.domains[g]; left != 0; left &= left - 1 {
		r := regs[left.Lowest()]
		s.work++
		if s.seen.Has(r) {
			continue
		}
		s.seen.Add(r)
		if s.owner[r] == 0 || s.match(int(s.owner[r]-1)) {
			s.owner[r] = int32(g + 1)
			return true
		}
	}
	return false
}

// unitsSuffice counts what the matching misses, that different registers overlap.
func (s *exactSolver) unitsSuffice() bool {
	for id := range s.Banks {
		bank := &s.Banks[id]
		var open machine.Mask
		needed, flexible, widest := 0, 0, 0
		for _, g := range s.clique {
			class := &s.Classes[s.groups[g].class]
			if int(class.Bank) != id || s.domains[g] == 0 {
				continue
			}
			fewest := target.MaxClassRegs
			for left := s.domains[g]; left != 0; left &= left - 1 {
				units := s.coveredUnits(bank, class.Regs[left.Lowest()])
				open, fewest = open|units, min(fewest, units.Len())
			}
			needed += fewest
			if s.groups[g].mayStack {
				flexible, widest = flexible+1, max(widest, fewest)
			}
		}
		if needed-min(flexible, s.stackRoom)*widest > open.Len() {
			return false
		}
	}
	return true
}

// coveredUnits returns the units of which r leaves nothing for a register that is apart from it.
func (s *exactSolver) coveredUnits(bank *machine.Bank, r target.Reg) (covered machine.Mask) {
	for units := bank.Overlaps[r]; units != 0; units &= units - 1 {
		s.work++
		if s.Overlaps(bank.Regs[units.Lowest()]).Intersect(s.Allocatable).Minus(s.Overlaps(r)).IsEmpty() {
			covered |= units & -units
		}
	}
	return covered
}
