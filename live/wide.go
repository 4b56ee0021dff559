package live

import (
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
)

// A Tie is a def of a wide instruction and the use that it overwrites. If they share a slot, they need no copy.
type Tie struct{ Def, Use ssa.Value }

// findTies lists the ties, and finds how far each of their values lives in the block of its def.
func (f *Finder) findTies() {
	fn := f.fn
	f.sets.Ties = f.sets.Ties[:0]
	if !fn.HasWideInsts {
		return
	}
	for id := range ssa.InstID(len(fn.Insts)) {
		in := &fn.Insts[id]
		for k := in.First; k < in.End(); k++ {
			v := fn.Values[fn.Operands[k]].Canonical
			switch info := &fn.Values[v]; {
			case k < in.FirstUse():
				f.sets.passed[v].lastUse = id + 1 // even a dead def writes its slot
			case info.Def != ssa.AtExit && id < fn.Starts[info.Block+1]:
				f.sets.passed[v].lastUse = id
			}
			if rule := &fn.Rules[k]; rule.WorksInPlace() {
				f.addTie(fn.Operands[in.First+int32(rule.Tie)], v)
			}
		}
		f.meter.Tick(int(in.End() - in.First))
	}
}

func (f *Finder) addTie(def, use ssa.Value) {
	defFlags, useFlags := f.fn.Values[def].Flags, f.fn.Values[use].Flags
	if (defFlags|useFlags)&ssa.InMemory == 0 && (defFlags^useFlags)&ssa.IsRef == 0 &&
		f.fn.Values[def].Class == f.fn.Values[use].Class {
		f.sets.Ties = append(f.sets.Ties, Tie{def, use})
		f.sets.passed[def].isTied, f.sets.passed[use].isTied = true, true
	}
}

// scanWideDefs is scanDef for each def of a wide instruction. One that may be in its slot has a register only if the
// segment after it does. A tied one has it from before the instruction, so those segments are measured beside the
// operands that need registers.
func (s *Scanner) scanWideDefs(in *constraint.Inst) {
	rules, values := s.fn.Rules[in.First:in.End()], s.fn.Operands[in.First:in.End()]
	for k, v := range values {
		if rules[k].Role == constraint.AnyReg || rules[k].Place.IsReg() {
			s.demand(&s.tracks[s.out.Webs.Of[v]])
		}
	}
	s.touchAll()
	s.measure()
	webAt, after := s.out.WebAt[in.First:], s.out.After[in.First:]
	for k, rule := range rules[:in.Defs] {
		role := rule.Role
		if role == constraint.RegOrSlot || role == constraint.Tied && rules[in.Defs+rule.Tie].WorksInPlace() {
			role = constraint.Fixed // which likewise demands no register
		}
		webAt[k] = s.out.Webs.Of[values[k]]
		after[k] = s.scanDef(webAt[k], role)
	}
}
