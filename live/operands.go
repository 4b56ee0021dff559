package live

import (
	"math/bits"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/target"
)

func (s *Scanner) scanInst(id ssa.InstID, in *constraint.Inst) {
	first, firstUse, end := int(in.First), int(in.FirstUse()), int(in.End())
	values, webAt := s.fn.Operands[:end], s.out.WebAt[:end]
	rules, after := s.fn.Rules[:end], s.out.After[:end]
	if in.Flags&constraint.Wide != 0 {
		s.scanWideDefs(in)
		first = firstUse
	}
	for k := first; k < firstUse; k++ {
		webAt[k] = s.out.Webs.Of[values[k]]
		after[k] = s.scanDef(webAt[k], rules[k].Role)
	}
	for k := firstUse; k < end; k++ {
		webAt[k], after[k] = s.out.Webs.Of[values[k]], Continues
	}
	if in.Flags&constraint.Commutes != 0 {
		s.commute(id, in)
	}
	if in.Flags&constraint.HasCold != 0 {
		s.openColdUses(id, in)
	}
	if in.Flags&constraint.Constrained != 0 {
		s.measureConstrained(id, in)
	} else {
		s.measure()
	}

	// A use that needs a register takes it whichever of its segments are in registers. One that may be in memory, or
	// is copied to a place of its own, has a register only if a segment does.
	optional := false
	for k := firstUse; k < end; k++ {
		switch rule, w := &rules[k], webAt[k]; {
		case rule.Role == constraint.Fixed || rule.Role == constraint.Cold || rule.WorksInPlace():
		case rule.Marks&constraint.Overwritten != 0:
			s.demand(&s.tracks[w]) // if the value lives on, it needs a second register
		case rule.Role == constraint.AnyReg || s.needsRegister(w, rule.Role):
			s.serve(w, &after[k])
		default:
			optional = true
		}
	}
	if optional {
		s.reopenOptionalUses(id, in)
	}
	s.measure()
	for k := firstUse; k < end; k++ {
		if w := webAt[k]; s.tracks[w].served {
			s.open(w, id, Reloads)
		} else {
			s.reopen(id, w, rules[k].Role, &after[k])
		}
	}
}

func (s *Scanner) scanDef(w Web, role constraint.Role) SegmentID {
	t := &s.tracks[w]
	if role == constraint.InSlot {
		t.flags |= MustSpill
	} else if role != constraint.Fixed {
		s.demand(t)
	}
	t.flags |= AfterDef
	after := s.cut(w, t)
	t.next = Dead
	if t.facts&ssa.Remat != 0 && after >= FirstSegment {
		s.out.RematDefs = append(s.out.RematDefs, after)
	}
	return after
}

func (s *Scanner) demand(t *track) {
	s.pressureOn(t).demand += int32(t.units)
	s.touched |= 1 << (t.bank % target.MaxClasses)
}

// commute lets a two-address instruction overwrite the value that ends there. If both do, it takes the one that shares
// the def's web.
func (s *Scanner) commute(id ssa.InstID, in *constraint.Inst) {
	first, second, tied := in.Commuting(s.fn.Source, s.fn.Rules)
	if !tied {
		return
	}
	webAt := s.out.WebAt
	def, overwritten, other := webAt[in.First+int32(s.fn.Rules[first].Tie)], webAt[first], webAt[second]
	if !s.tracks[other].live && overwritten != def && (s.tracks[overwritten].live || other == def) {
		webAt[first], webAt[second] = other, overwritten
		s.out.Commuted = append(s.out.Commuted, id)
	}
}

// openColdUses makes the value of each cold use live until just after the instruction. A constant needs no place,
// and so has no web there.
func (s *Scanner) openColdUses(id ssa.InstID, in *constraint.Inst) {
	for k := in.FirstUse(); k < in.End(); k++ {
		switch w := s.out.WebAt[k]; {
		case s.fn.Rules[k].Role != constraint.Cold:
		case s.tracks[w].facts&ssa.Remat != 0:
			s.out.WebAt[k] = NoWeb
		case !s.tracks[w].live:
			s.out.After[k] = s.cut(w, &s.tracks[w])
			s.open(w, id+1, 0)
			s.touchAll()
		}
	}
}

// reopenOptionalUses measures the segments after the uses that may be in memory, and then opens those before them.
func (s *Scanner) reopenOptionalUses(id ssa.InstID, in *constraint.Inst) {
	for k := in.FirstUse(); k < in.End(); k++ {
		s.touched |= 1 << s.tracks[s.out.WebAt[k]].bank
	}
	for banks := s.touched; banks != 0; banks &= banks - 1 {
		if p := &s.banks[bits.TrailingZeros32(banks)%target.MaxClasses]; p.overfull() {
			p.record(s.block, false)
		}
	}
	for k := in.FirstUse(); k < in.End(); k++ {
		w, role := s.out.WebAt[k], s.fn.Rules[k].Role
		if !s.tracks[w].served && (role == constraint.RegOrSlot || role == constraint.InSlot) {
			s.reopen(id, w, role, &s.out.After[k])
		}
	}
}

func (s *Scanner) needsRegister(w Web, role constraint.Role) bool {
	return role == constraint.SlotIfSpare || role == constraint.RegOrSlot && s.tracks[w].facts&ssa.Remat != 0
}

// serve takes a register for a use of w, once however many uses the instruction has.
func (s *Scanner) serve(w Web, after *SegmentID) {
	if t := &s.tracks[w]; !t.served {
		*after, t.served = s.cut(w, t), true
		s.demand(t)
	}
}

// reopen closes the segment after a use that was not served, and opens the one before it.
func (s *Scanner) reopen(id ssa.InstID, w Web, role constraint.Role, after *SegmentID) {
	switch t := &s.tracks[w]; {
	case role == constraint.Cold:
	case role == constraint.InSlot && t.live:
		t.flags |= ReadsSlot
	case t.live && t.end == id: // another use has opened it
		t.flags |= Reloads
	case role == constraint.InSlot:
		*after = s.cut(w, t)
		s.open(w, id, ReadsSlot)
	default:
		*after = s.cut(w, t)
		s.open(w, id, Reloads)
	}
}
