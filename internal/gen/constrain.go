package gen

import (
	"math"
	"slices"

	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A setting is where an instruction stands, as far as that decides which constraints it may have.
type setting struct{ first, leaves, throws bool }

// A witness is one way to place an instruction's operands.
type witness struct {
	*funcMaker
	setting
	in         *draft.Inst
	defs, uses []ir.Place // a register, or else Nowhere
	tiedUses   []int
	inMemory   int
	stackEnd   int // of the stack arguments or results so far
}

func (m *funcMaker) someRegs() target.RegSet {
	if m.chance(25) {
		return target.SetOf(target.Reg(m.IntN(m.t.NumRegs())))
	}
	return m.t.SetRegs(target.Set(m.mostlySmall(0, m.t.NumSets()-1)))
}

func (m *funcMaker) constrain(in *draft.Inst, s setting) {
	w := witness{funcMaker: m, setting: s, in: in}
	for k := range in.Uses {
		w.placeUse(&in.Uses[k])
	}
	for k := range in.Defs {
		w.placeDef(&in.Defs[k])
	}
	if m.chance(m.mix.memLimit) {
		in.HasMemLimit, in.MemLimit = true, w.inMemory+m.IntN(2)
	}
	for m.t.NumRelations() > 0 && m.chance(m.mix.relation) {
		w.relate()
	}
}

func (w *witness) mayBeTimed(o ir.Operand) bool { return !w.in.Safepoint || !w.Values[o.Value].Ref }

func (w *witness) overlaps(p ir.Place) target.RegSet {
	if p.IsReg() {
		return w.t.Overlaps(p.Reg())
	}
	return target.RegSet{}
}

func (w *witness) placeUse(o *ir.Operand) {
	var taken target.RegSet
	if w.chance(w.mix.late) && w.mayBeTimed(*o) {
		*o, taken = o.Late(), w.t.OverlapsAny(w.in.Clobbers)
	}
	for k, p := range w.uses {
		if w.in.Uses[k].Value == o.Value {
			taken = taken.Union(w.overlaps(p).Minus(target.SetOf(p.Reg())))
		} else {
			taken = taken.Union(w.overlaps(p))
		}
	}
	if w.chance(w.mix.cold) {
		*o, w.uses = o.Cold(), append(w.uses, ir.Nowhere)
		if w.chance(w.mix.late) {
			*o = o.Late() // which changes nothing, even for a reference
		}
		return
	}
	w.uses = append(w.uses, w.place(o, taken))
}

// takenFrom returns the registers that a def cannot have, if it is tied to a use or to -1.
func (w *witness) takenFrom(o ir.Operand, tied int) (taken target.RegSet) {
	for _, p := range w.defs {
		taken = taken.Union(w.overlaps(p))
	}
	for k, p := range w.uses {
		if k != tied && (o.IsEarly() || w.in.Uses[k].IsLate()) {
			taken = taken.Union(w.overlaps(p))
		}
	}
	return taken
}

func (w *witness) placeDef(o *ir.Operand) {
	if w.chance(w.mix.early) && w.mayBeTimed(*o) {
		*o = o.Early()
	}
	if len(w.defs) == 0 && !slices.ContainsFunc(w.in.Uses, ir.Operand.IsLate) && w.mix.early == 0 {
		w.stackEnd = 0 // results may lie where the arguments did
	}
	if len(w.uses) > 0 && w.chance(w.mix.tied) {
		if k := w.IntN(len(w.uses)); w.canTie(*o, k) {
			*o, w.defs, w.tiedUses = o.Tied(k), append(w.defs, w.uses[k]), append(w.tiedUses, k)
			return
		}
	}
	w.defs = append(w.defs, w.place(o, w.takenFrom(*o, -1)))
}

func (w *witness) canTie(o ir.Operand, k int) bool {
	use, class := w.in.Uses[k], w.Values[o.Value].Class
	if use.IsCold() || use.Constraint() >= ir.InIncoming || slices.Contains(w.tiedUses, k) {
		return false
	}
	if p := w.uses[k]; p.IsReg() {
		return w.t.ClassSet(class).Minus(w.takenFrom(o, k)).Has(p.Reg())
	}
	return class == w.Values[use.Value].Class
}

// place picks a place that is not taken, and gives o a constraint that it meets.
func (w *witness) place(o *ir.Operand, taken target.RegSet) ir.Place {
	class := w.Values[o.Value].Class
	free := slices.Collect(w.t.ClassSet(class).Minus(taken).All())
	switch {
	case w.chance(w.mix.stackArgument) && (w.first || w.leaves || !w.in.Clobbers.IsEmpty() || w.chance(20)):
		*o = w.stackArgument(*o, w.t.ClassSize(class))
		return ir.Nowhere
	case len(free) == 0 || w.chance(w.mix.memory/2):
		*o = pick(w.dice, o.Any(), o.Any(), o.Stack())
		if o.Constraint() == ir.Anywhere {
			w.inMemory++
		}
		return ir.Nowhere
	}
	r := free[w.mostlySmall(0, len(free)-1)]
	switch set := target.Set(w.IntN(w.t.NumSets())); {
	case w.chance(w.mix.fixed) || (w.first || w.throws) && w.chance(60):
		*o = o.Fixed(r)
	case w.chance(w.mix.memory):
		*o = o.Any()
	case w.chance(2*w.mix.subset) && w.t.SetRegs(set).Has(r):
		*o = o.In(set)
	}
	return ir.RegPlace(r)
}

func (w *witness) stackArgument(o ir.Operand, size int) ir.Operand {
	offset := (w.stackEnd + size - 1) / size * size
	w.stackEnd = offset + size
	if w.first && o.IsDef() || w.leaves && !o.IsDef() {
		return o.Incoming(offset)
	}
	return o.Outgoing(offset)
}

func (w *witness) relate() {
	operands, places := slices.Concat(w.in.Defs, w.in.Uses), slices.Concat(w.defs, w.uses)
	var inRegisters []int
	for k, o := range operands {
		if o.Constraint() == ir.TiedToUse {
			o = w.in.Uses[o.TiedUse()]
		}
		if o.Constraint() <= ir.InSet {
			inRegisters = append(inRegisters, k)
		}
	}
	if len(inRegisters) == 0 {
		return
	}
	relation := target.Relation(w.IntN(w.t.NumRelations()))
	a, b := pick(w.dice, inRegisters...), pick(w.dice, inRegisters...)
	if a != b && !math.IsInf(w.t.RelationCost(relation, places[a].Reg(), places[b].Reg()), 1) {
		w.in.Relations = append(w.in.Relations, ir.Related{Relation: relation, First: a, Second: b})
	}
}
