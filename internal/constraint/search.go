package constraint

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/target"
)

// maxWork bounds one search to a few tenths of a second.
const maxWork = 1 << 25

// A search can be lost in one order of the groups where another finds the way at once. So it starts over twice, each
// time with so many times the work. The second start goes by the number of choices alone.
const restartGrowth = 32

// fewFlexible is how many operands that may be on the stack are tried in registers first. More would search longer
// for fewer loads.
const fewFlexible = 4

// What a group has chosen, if not the index of a register in its class.
const (
	undecided = -1
	onStack   = -2
)

// A searcher backtracks over the groups, fewest choices first. It narrows the other groups' registers after each
// choice, and once it has had to turn back, it also counts whether enough registers are left.
type searcher struct {
	domains     []machine.Mask // by group
	choices     []int8         // by group
	undo        []narrowing
	stackRoom   int
	work, limit int
	turnedBack  bool
	byChoices   bool
	matcher
}

type narrowing struct {
	group int
	was   machine.Mask
}

func (s *exactSolver) chosen(g int) target.Reg {
	return s.Classes[s.groups[g].class].Regs[s.choices[g]]
}

func (s *exactSolver) search() error {
	s.choices = mem.Filled(s.choices, len(s.groups), undecided)
	s.undo = s.undo[:0]
	s.stackRoom, _ = s.Func.MemLimit(s.Inst)
	for _, rel := range s.Func.Relations(s.Inst) {
		s.groups[s.groupOf[rel.First]].related, s.groups[s.groupOf[rel.Second]].related = true, true
		if g := s.groupOf[rel.First]; g == s.groupOf[rel.Second] { // a tied pair
			for i, r := range s.Classes[s.groups[g].class].Regs {
				if s.forbids(rel, r, r) {
					s.domains[g] &^= 1 << i
				}
			}
		}
	}
	s.byChoices = false
	for s.limit = maxWork / restartGrowth / restartGrowth; s.limit <= maxWork; s.limit *= restartGrowth {
		s.work, s.turnedBack = 0, false
		if s.extend() {
			return nil
		}
		if s.work <= s.limit {
			return errImpossible
		}
		s.byChoices = !s.byChoices
	}
	return errTooHard
}

// extend completes the placement. It recurses once for each group, of which there are at most ir.MaxInstOperands.
func (s *exactSolver) extend() bool {
	g, flexible := s.tightest()
	if g < 0 {
		return true
	}
	if flexible > 0 && flexible <= s.stackRoom && (flexible > fewFlexible || s.turnedBack) {
		for i, choice := range s.choices { // only flexible groups are left, and the stack takes them all
			if choice == undecided {
				s.choices[i] = onStack
			}
		}
		return true
	}
	if s.work > s.limit || s.turnedBack && !s.enoughRegisters() {
		return false
	}
	class := &s.Classes[s.groups[g].class]
	var tried machine.Mask
	for left := s.domains[g]; left != 0; {
		i := s.favourite(g, left)
		left &^= 1 << i
		if s.turnedBack && s.mirrorsAny(g, i, tried) {
			continue
		}
		if s.try(g, i, class.Regs[i]) {
			return true
		}
		tried |= 1 << i
	}
	if s.groups[g].mayStack && s.stackRoom > 0 {
		s.choices[g] = onStack
		s.stackRoom--
		if s.extend() {
			return true
		}
		s.stackRoom++
	}
	s.choices[g], s.turnedBack = undecided, true
	return false
}

// tightest returns the undecided group to place next, or -1. If all that are undecided may be on the stack, it
// also returns their number.
func (s *exactSolver) tightest() (tightest, flexible int) {
	tightest, fewest := -1, 1<<30
	anyRigid := false
	for g, choice := range s.choices {
		if choice != undecided {
			continue
		}
		count := s.domains[g].Len()
		flexible++
		anyRigid = anyRigid || !s.groups[g].mayStack
		switch {
		case s.byChoices:
			count += mem.Bit(s.groups[g].mayStack)
		case s.groups[g].mayStack:
			count += 2 * (target.MaxClassRegs + 1)
		case count > 1 && !s.groups[g].related:
			// Counting cannot tell that others have taken all that a relation allows.
			count += target.MaxClassRegs + 1
		}
		if count < fewest {
			tightest, fewest = g, count
		}
	}
	s.work += len(s.choices)
	return tightest, flexible * mem.Bit(!anyRigid)
}

// favourite picks among left: a register that already holds the value, or else one that is not to be avoided.
func (s *exactSolver) favourite(g int, left machine.Mask) int {
	if left&(left-1) == 0 {
		return left.Lowest()
	}
	me := &s.groups[g]
	for other, choice := range s.choices {
		if o := &s.groups[other]; choice >= 0 && me.reads && o.reads && o.value == me.value && left>>choice&1 != 0 {
			return int(choice)
		}
	}
	if cheap := left &^ s.Classes[me.class].Blocked(s.Avoid); cheap != 0 {
		return cheap.Lowest()
	}
	return left.Lowest()
}

func (s *exactSolver) try(g, i int, r target.Reg) bool {
	mark := len(s.undo)
	s.choices[g] = int8(i)
	for other, choice := range s.choices {
		if choice != undecided {
			continue
		}
		if left := s.domains[other] & s.compatible(g, r, other); left != s.domains[other] {
			s.undo = append(s.undo, narrowing{other, s.domains[other]})
			s.domains[other] = left
		}
	}
	s.work += len(s.choices) * (1 + 8*len(s.Func.Relations(s.Inst)))
	if s.extend() {
		return true
	}
	for ; len(s.undo) > mark; s.undo = s.undo[:len(s.undo)-1] {
		last := s.undo[len(s.undo)-1]
		s.domains[last.group] = last.was
	}
	s.choices[g], s.turnedBack = undecided, true
	return false
}

// mirrorsAny reports whether register i of group g is no different, to the groups still undecided, from one that has
// been tried in vain.
func (s *exactSolver) mirrorsAny(g, i int, tried machine.Mask) bool {
	regs := s.Classes[s.groups[g].class].Regs
	for ; tried != 0 && len(s.Func.Relations(s.Inst)) == 0; tried &= tried - 1 {
		if s.mirrors(regs[i], regs[tried.Lowest()]) {
			return true
		}
	}
	return false
}

func (s *exactSolver) mirrors(a, b target.Reg) bool {
	s.work += len(s.choices)
	for g, choice := range s.choices {
		if choice != undecided {
			continue
		}
		class, open := &s.Classes[s.groups[g].class], s.domains[g]
		onA, onB := open&class.Overlaps[a], open&class.Overlaps[b]
		if onA != open&class.Bit[a] || onB != open&class.Bit[b] || (onA == 0) != (onB == 0) ||
			onA != 0 && (class.Overlaps[a] != class.Bit[a] || class.Overlaps[b] != class.Bit[b]) {
			return false
		}
	}
	return true
}
