package live

import (
	"slices"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/target"
)

// measureConstrained measures an instruction that takes registers for itself as it writes, and starts on its reading.
func (s *Scanner) measureConstrained(id ssa.InstID, in *constraint.Inst) {
	s.noteDestruction(id, in)
	uses := s.out.WebAt[in.FirstUse():in.End()]
	var written [target.MaxClasses]int32
	for bank := range s.pressures {
		written[bank], s.pressures[bank].demand = s.pressures[bank].demand, 0
	}
	for k := in.FirstUse(); k < in.End(); k++ {
		if rule := &s.fn.Rules[k]; rule.Marks&constraint.Late != 0 && rule.TakesRange() {
			s.serve(s.out.WebAt[k], &s.out.After[k])
		}
	}
	for bank := range machine.BankID(len(s.pressures)) {
		inBank := func(w Web) bool { return s.tracks[w].bank == bank }
		if p := &s.pressures[bank]; p.live+p.demand+written[bank] > 0 || slices.ContainsFunc(uses, inBank) {
			s.measureBank(bank, in, written[bank])
		}
	}
	for k := in.First; k < in.FirstUse(); k++ {
		if rule := &s.fn.Rules[k]; rule.Marks&constraint.Early != 0 && rule.TakesRange() {
			s.demand(&s.tracks[s.out.WebAt[k]])
		}
	}
}

func (s *Scanner) measureBank(bank machine.BankID, in *constraint.Inst, written int32) {
	p, units := &s.pressures[bank], &s.fn.Machine.Banks[bank].List
	blocked, late := in.Blocks(s.fn.Source, s.fn.Rules[in.First:in.End()], units), p.demand
	taken := func(m machine.Mask) int32 { return int32((m & p.usable).Len()) }
	writing := taken(blocked.Defs|blocked.LateUses) + written
	// A value that lives on can stay in the register of its fixed use, and must then not count a second time.
	for k := in.FirstUse(); k < in.End(); k++ {
		w, place := s.out.WebAt[k], s.fn.Rules[k].Place
		t := &s.tracks[w]
		if !place.IsReg() || t.bank != bank || !t.live || t.served || units.Overlaps[place.Reg()]&blocked.Written() != 0 {
			continue
		}
		if writing > 0 {
			p.demand += writing
			p.measure(s.block, false)
			p.demand, writing = late, 0
		}
		s.out.After[k], t.served = s.cut(w, t), true
	}
	p.demand += max(taken(blocked.Across()), writing)
	p.measure(s.block, blocked.Clobbers != 0)
	p.demand = late + taken(blocked.Reading())
	s.touched |= 1 << bank
}

// noteDestruction notes the classes that no register carries across an instruction, and lists the roots of a safepoint.
func (s *Scanner) noteDestruction(id ssa.InstID, in *constraint.Inst) {
	if f := s.fn.Source; s.spillAtCalls && in.Flags&constraint.IsCopy == 0 && f.HasClobbers(in.Source) {
		clobbers, classes := f.Clobbers(in.Source), s.fn.Machine.Classes
		for c := range classes {
			if class := &classes[c]; class.Blocked(clobbers) == class.All {
				s.destroyedAt[c], s.anyDestroyed = id, id
			}
		}
	}
	if in.Flags&constraint.Safepoint == 0 {
		return
	}
	s.destroyedAt[referencesInMemory], s.anyDestroyed = id, id
	if f := s.fn.Source; f.ScannedRegs(in.Source).Minus(f.Clobbers(in.Source)).IsEmpty() {
		s.destroyedAt[references] = id
	}
	kept := s.refs[:0]
	for _, w := range s.refs {
		if t := &s.tracks[w]; t.live {
			kept = append(kept, w)
			s.out.Roots = append(s.out.Roots, WebAt{w, id})
		} else {
			t.listed = false
		}
	}
	s.refs = kept
	s.meter.Tick(len(kept))
}
