package constraint

import (
	"errors"
	"math"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// errImpossible says that no placement meets the constraints.
var errImpossible = errors.New("no allocation can meet the constraints of its operands")

// errTooHard says that the search passed its limit, which takes dozens of overlapping or related operands.
var errTooHard = errors.New("the constraints of its operands are too tangled to solve within the search's limit")

// A problem is an instruction to place.
type problem struct {
	Func       *ir.Func
	Inst       ir.Inst
	Avoid      target.RegSet // taken last
	AvoidSaved bool          // only a fixed operand may be in a callee-saved register
}

// An exactSolver places the operands of one instruction. A heuristic can fail where a placement exists. In
//
//	op %a, %b@low3, %c@low2, %d@low1
//
// taking the first free register for each operand in turn leaves none for %d. This search finds a placement whenever
// there is one. It rejects impossible instructions, and pins those whose operands a solver spilled, which is why the
// allocator's loop ends.
type exactSolver struct {
	*machine.Machine
	problem
	operands []ir.Operand // the defs, then the uses
	groups   []group
	groupOf  []int32 // by operand
	places   []ir.Place

	overwritten []bool // by operand: a def is tied to it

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

// solve sets places: a register for each operand, or ir.Nowhere for one that is to be on the stack.
func (s *exactSolver) solve(m *machine.Machine, p problem) error {
	s.Machine, s.problem = m, p
	s.operands = p.Func.Operands(p.Inst)
	if !s.formGroups() || !s.stackPlacesAgree() {
		return errImpossible
	}
	if err := s.search(); err != nil {
		return err
	}
	s.places = s.places[:0]
	for _, g := range s.groupOf {
		place := ir.Nowhere
		if g >= 0 && s.choices[g] >= 0 {
			place = ir.RegPlace(s.chosen(int(g)))
		}
		s.places = append(s.places, place)
	}
	return nil
}

// formGroups lists the operands that have a choice to make, and the registers open to each.
func (s *exactSolver) formGroups() bool {
	defs := len(s.Func.Defs(s.Inst))
	s.groups, s.domains = s.groups[:0], s.domains[:0]
	s.groupOf = mem.Filled(s.groupOf, len(s.operands), -1)
	s.overwritten = mem.Zeroed(s.overwritten, len(s.operands))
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

func (s *exactSolver) newGroup(o ir.Operand) group {
	return group{
		class: s.Func.Class(o.Value), value: o.Value, reads: !o.IsDef(), writes: o.IsDef(),
		early: o.IsEarly(), late: o.IsLate(), mayStack: o.Constraint() == ir.Anywhere,
	}
}

func (s *exactSolver) addGroup(k int) {
	o := s.operands[k]
	g := s.newGroup(o)
	class := &s.Classes[g.class]
	regs := class.All
	if o.Constraint() == ir.InReg {
		regs = class.Bit[o.Reg()]
	} else if o.Constraint() == ir.InSet {
		regs = class.Among(s.SetRegs(o.Set()))
	}
	if s.AvoidSaved && o.Constraint() != ir.InReg {
		regs &^= class.Blocked(s.Saved())
	}
	if g.late {
		regs &^= class.Blocked(s.Func.Clobbers(s.Inst))
	}
	s.groupOf[k] = int32(len(s.groups))
	s.groups, s.domains = append(s.groups, g), append(s.domains, regs)
}

// tie puts a def in the group of its use, and reports whether it is the only one.
func (s *exactSolver) tie(def, use int) bool {
	if s.overwritten[use] {
		return false
	}
	s.overwritten[use] = true
	id := s.groupOf[use]
	s.groupOf[def] = id
	if id >= 0 {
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
func (s *exactSolver) stackPlacesAgree() bool {
	var ends [ir.Outgoing + 1]int // by area: a place beyond all the earlier ones, as in a list of arguments, meets none
	for k, a := range s.operands {
		place := a.FixedPlace()
		if !place.IsStack() {
			continue
		}
		end := &ends[place.Area()]
		collides := func(b ir.Operand) bool { return s.fixedPlacesCollide(a, b) }
		if place.Offset() < *end && slices.ContainsFunc(s.operands[:k], collides) {
			return false
		}
		*end = max(*end, place.Offset()+s.Classes[s.Func.Class(a.Value)].Size)
	}
	return true
}

func (s *exactSolver) fixedPlacesCollide(a, b ir.Operand) bool {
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
func (s *exactSolver) compatible(a int, r target.Reg, b int) machine.Mask {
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

func (s *exactSolver) forbids(rel ir.Related, first, second target.Reg) bool {
	return math.IsInf(s.RelationCost(rel.Relation, first, second), 1)
}
