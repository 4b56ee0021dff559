package live

import (
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
)

// The operands of one instruction, or its defs or its uses alone.
type operands struct {
	webs  []Web
	rules []constraint.Rule
	after []SegmentID
}

func (s *Scanner) scanInst(id ssa.InstID, in *constraint.Inst) {
	first, firstUse, end := in.First, in.FirstUse(), in.End()
	s.meter.Tick(4 * int(end-first))
	webOf, webAt, after := s.out.Webs.Of, s.out.WebAt[first:end], s.out.After[first:end]
	for k, v := range s.fn.Operands[first:end] {
		webAt[k], after[k] = webOf[v], Continues
	}
	for k := range in.Defs {
		after[k] = s.scanDef(webAt[k], s.fn.Rules[first+int32(k)].Role)
	}
	uses := operands{webAt[in.Defs:], s.fn.Rules[firstUse:end], after[in.Defs:]}
	if in.Flags&constraint.HasCold != 0 {
		s.openColdUses(id, &uses)
	}
	if in.Flags&constraint.Constrained != 0 {
		s.measureConstrained(id, in, &uses)
	} else if in.Defs > 0 || in.Flags&constraint.HasCold != 0 {
		s.measure()
	}
	s.scanUses(id, &uses)
}

func (s *Scanner) scanDef(w Web, role constraint.Role) SegmentID {
	t := &s.tracks[w]
	if role == constraint.InSlot {
		t.flags |= MustSpill
	} else if role != constraint.Fixed {
		s.demand(w)
	}
	t.flags |= AfterDef
	after := s.cut(w)
	t.next = Dead
	if t.facts&ssa.Remat != 0 && after >= FirstSegment {
		s.out.RematDefs = append(s.out.RematDefs, after)
	}
	return after
}

func (s *Scanner) demand(w Web) {
	t := &s.tracks[w]
	s.pressureOn(t).demand += int32(t.units)
}

// openColdUses makes the value of each cold use live until just after the instruction.
func (s *Scanner) openColdUses(id ssa.InstID, uses *operands) {
	for k, w := range uses.webs {
		if uses.rules[k].Role == constraint.Cold && !s.tracks[w].live {
			uses.after[k] = s.cut(w)
			s.open(w, id+1, 0)
		}
	}
}

// scanUses closes the segment after each use and opens the one before it.
//
// A use that needs a register takes it whichever of its segments are in registers. One that may be in memory, or is
// copied to a place of its own, has a register only if a segment does: the one after it is measured first, then the
// one before.
func (s *Scanner) scanUses(id ssa.InstID, uses *operands) {
	optional := false
	for k, w := range uses.webs {
		switch rule := &uses.rules[k]; {
		case rule.Role == constraint.Fixed || rule.Role == constraint.Cold:
		case rule.Marks&constraint.Overwritten != 0:
			s.demand(w) // if the value lives on, it needs a second register
		case s.needsRegister(w, rule):
			s.serve(w, &uses.after[k])
		default:
			optional = true
		}
	}
	if optional {
		for bank := range s.pressures {
			if p := &s.pressures[bank]; p.overfull() {
				p.record(s.block, false)
			}
		}
		for k, w := range uses.webs {
			if role := uses.rules[k].Role; !s.tracks[w].served && (role == constraint.RegOrSlot || role == constraint.InSlot) {
				s.reopen(id, w, role, &uses.after[k])
			}
		}
	}
	s.measure()
	for k, w := range uses.webs {
		if s.tracks[w].served {
			s.open(w, id, Reloads)
		} else {
			s.reopen(id, w, uses.rules[k].Role, &uses.after[k])
		}
	}
}

func (s *Scanner) needsRegister(w Web, rule *constraint.Rule) bool {
	return rule.TakesRange() && (rule.Role != constraint.RegOrSlot || s.tracks[w].facts&ssa.Remat != 0)
}

// serve takes a register for a use of w, once however many uses the instruction has.
func (s *Scanner) serve(w Web, after *SegmentID) {
	if t := &s.tracks[w]; !t.served {
		*after, t.served = s.cut(w), true
		s.demand(w)
	}
}

// reopen closes the segment after a use that was not served, and opens the one before it.
func (s *Scanner) reopen(id ssa.InstID, w Web, role constraint.Role, after *SegmentID) {
	switch t := &s.tracks[w]; {
	case role == constraint.Cold || role == constraint.InSlot && t.live:
	case t.live && t.end == id: // another use has opened it
		t.flags |= Reloads
	case role == constraint.InSlot:
		*after = s.cut(w)
		s.open(w, id, 0)
	default:
		*after = s.cut(w)
		s.open(w, id, Reloads)
	}
}
