// Package pin places the operands of one instruction exactly.
//
// A heuristic can fail where a placement exists. In
//
//	op %a, %b@low3, %c@low2, %d@low1
//
// taking the first free register for each operand in turn leaves none for %d. This search finds a placement whenever
// there is one. Validation uses it to reject impossible instructions, and the allocator's loop uses it for an
// instruction whose operands a solver refused, which is why that loop ends.
package pin

import (
	"errors"
	"math"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// ErrImpossible says that no placement meets the constraints.
var ErrImpossible = errors.New("no allocation can meet the constraints of its operands")

// ErrTooHard says that the search passed its limit, which takes dozens of overlapping or related operands.
var ErrTooHard = errors.New("the constraints of its operands are too tangled to solve within the search's limit")

// A Problem is an instruction to place.
type Problem struct {
	Func    *ir.Func
	Inst    ir.Inst
	Avoid   target.RegSet // taken last
	Unsaved bool          // only a fixed operand may be in a callee-saved register
}

// A Solver keeps its memory between problems.
type Solver struct {
	*machine.Machine
	Problem
	operands []ir.Operand // the defs, then the uses
	groups   []group
	groupOf  []int32 // by operand
	Places   []ir.Place

	searcher
}

// A group is an operand that needs a place: a use, a def, or a use with the def that is tied to it.
type group struct {
	class    target.Class
	value    ir.Value // that it reads
	reads    bool
	writes   bool
	early    bool
	late     bool
	mayStack bool
	related  bool
}

// Solve sets Places: a register for each operand, or ir.Nowhere for one that is to be on the stack.
func (s *Solver) Solve(m *machine.Machine, p Problem) error {
	s.Machine, s.Problem, s.operands = m, p, p.Func.Operands(p.Inst)
	if !s.formGroups() || !s.stackPlacesAgree() {
		return ErrImpossible
	}
	if err := s.search(); err != nil {
		return err
	}
	s.Places = s.Places[:0]
	for _, g := range s.groupOf {
		place := ir.Nowhere
		if g >= 0 && s.choices[g] >= 0 {
			place = ir.RegPlace(s.chosen(int(g)))
		}
		s.Places = append(s.Places, place)
	}
	return nil
}

// formGroups lists the operands that have a choice to make, and the registers open to each.
func (s *Solver) formGroups() bool {
	defs := len(s.Func.Defs(s.Inst))
	s.groups, s.domains, s.groupOf = s.groups[:0], s.domains[:0], s.groupOf[:0]
	for range s.operands {
		s.groupOf = append(s.groupOf, -1)
	}
	for k := len(s.operands) - 1; k >= 0; k-- {
		o := s.operands[k]
		switch c := o.Constraint(); {
		case c == ir.TiedToUse:
			if !s.tie(k, defs+o.TiedUse()) {
				return false
			}
		case !o.IsCold() && c != ir.OnStack && !o.FixedPlace().IsStack():
			s.addGroup(k)
		}
	}
	return true
}

func (s *Solver) newGroup(o ir.Operand) group {
	return group{
		class: s.Func.Class(o.Value), value: o.Value, reads: !o.IsDef(), writes: o.IsDef(),
		early: o.IsEarly(), late: o.IsLate(), mayStack: o.Constraint() == ir.Anywhere,
	}
}

func (s *Solver) addGroup(k int) {
	o := s.operands[k]
	g := s.newGroup(o)
	class := &s.Classes[g.class]
	regs := class.All
	if o.Constraint() == ir.InReg {
		regs = class.Bit[o.Reg()]
	} else if o.Constraint() == ir.InSet {
		regs = class.Among(s.SetRegs(o.Set()))
	}
	if s.Unsaved && o.Constraint() != ir.InReg {
		regs &^= class.Blocked(s.Saved())
	}
	if g.late {
		regs &^= class.Blocked(s.Func.Clobbers(s.Inst))
	}
	s.groupOf[k] = int32(len(s.groups))
	s.groups, s.domains = append(s.groups, g), append(s.domains, regs)
}

// tie puts a def in the group of its use, and reports whether it is the only one.
func (s *Solver) tie(def, use int) bool {
	for _, other := range s.operands[:def] {
		if other.Constraint() == ir.TiedToUse && other.TiedUse() == s.operands[def].TiedUse() {
			return false
		}
	}
	id := s.groupOf[use]
	if s.groupOf[def] = id; id >= 0 {
		g := &s.groups[id]
		g.writes, g.early = true, s.operands[def].IsEarly()
		if class := s.Func.Class(s.operands[def].Value); class != g.class {
			s.domains[id] &= s.Classes[g.class].Among(s.ClassSet(class))
		}
	}
	return true
}

// clash reports whether a and b must be apart. If not, they may still be apart or in the very same register, and
// unless one only reads and the other only writes, they may not overlap in part.
func clash(a, b *group) bool {
	return a.writes && b.writes || a.reads && b.reads && a.value != b.value ||
		a.writes && b.reads && (a.early || b.late) || b.writes && a.reads && (b.early || a.late)
}

// stackPlacesAgree checks the operands whose place on the stack the host fixed.
func (s *Solver) stackPlacesAgree() bool {
	for k, a := range s.operands {
		collides := func(b ir.Operand) bool { return s.fixedPlacesCollide(a, b) }
		if a.FixedPlace().IsStack() && slices.ContainsFunc(s.operands[:k], collides) {
			return false
		}
	}
	return true
}

func (s *Solver) fixedPlacesCollide(a, b ir.Operand) bool {
	atA, atB := a.FixedPlace(), b.FixedPlace()
	if atA == ir.Nowhere || atA.Area() != atB.Area() {
		return false
	}
	ga, gb := s.newGroup(a), s.newGroup(b)
	overlap := atA.Offset() < atB.Offset()+s.Classes[gb.class].Size && atB.Offset() < atA.Offset()+s.Classes[ga.class].Size
	if atA.IsReg() {
		overlap = s.Overlaps(atA.Reg()).Has(atB.Reg())
	}
	return overlap && (clash(&ga, &gb) || ga.reads && gb.reads && atA != atB)
}

// compatible returns the registers left to group b once group a takes r.
func (s *Solver) compatible(a int, r target.Reg, b int) machine.Mask {
	ga, gb := &s.groups[a], &s.groups[b]
	class := &s.Classes[gb.class]
	left := class.All
	if clash(ga, gb) {
		left &^= class.Overlaps[r]
	} else if ga.reads && gb.reads {
		left &^= class.Overlaps[r] &^ class.Bit[r]
	}
	for _, rel := range s.Func.Relations(s.Inst) {
		first, second := int(s.groupOf[rel.First]), int(s.groupOf[rel.Second])
		for i, other := range class.Regs {
			if first == a && second == b && s.forbids(rel, r, other) || first == b && second == a && s.forbids(rel, other, r) {
				left &^= 1 << i
			}
		}
	}
	return left
}

func (s *Solver) forbids(rel ir.Related, first, second target.Reg) bool {
	return math.IsInf(s.RelationCost(rel.Relation, first, second), 1)
}
