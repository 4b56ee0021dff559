package avo

import (
	"slices"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"
)

// A unit is a run of steps that no edit may come between, and that the allocator sees as one instruction. Most have one
// step. Control enters only at the first.
type unit struct {
	steps  []step
	exits  []*step // its branches to other units
	goesOn bool
}

func (f *flow) units() (units []*unit) {
	joined := f.joinedToPrevious()
	for first, end := 0, 1; first < len(f.steps); first, end = end, end+1 {
		for end < len(f.steps) && joined[end] {
			end++
		}
		u := &unit{steps: f.steps[first:end], goesOn: f.steps[end-1].goesOn && f.steps[end-1].isReached}
		for k, s := range u.steps {
			if s.isReached && s.target != nowhere && (s.target < first || s.target >= end) {
				u.exits = append(u.exits, &u.steps[k])
			}
		}
		units = append(units, u)
	}
	return units
}

// joinedToPrevious joins a prefix to its instruction, the arms of an #ifdef, and a jump with no label to its target.
func (f *flow) joinedToPrevious() []bool {
	joined := make([]bool, len(f.steps))
	join := func(a, b int) (changed bool) {
		for k := min(a, b) + 1; k <= max(a, b); k++ {
			changed, joined[k] = changed || !joined[k], true
		}
		return changed
	}
	for k, s := range f.instructions {
		if isPrefix := prefixes.MatchString(s.inst.Opcode); isPrefix || rawBytes.MatchString(s.inst.Opcode) {
			// Bytes may be a prefix or part of an instruction, but before a label they are padding.
			for next := k + 1; next < len(f.steps) && (isPrefix || !f.steps[next].isLabel()); next++ {
				if joined[next] = true; f.steps[next].inst != nil {
					break
				}
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for k, s := range f.steps {
			if s.target != nowhere && (s.inst == nil || !f.steps[s.target].isLabel() || joined[s.target]) {
				changed = join(k, s.target) || changed
			}
		}
	}
	return joined
}

func (s *step) isLabel() bool {
	_, ok := s.node.(avoir.Label)
	return ok
}

func (u *unit) instructions() (steps []*step) {
	for k := range u.steps {
		if u.steps[k].inst != nil {
			steps = append(steps, &u.steps[k])
		}
	}
	return steps
}

func (u *unit) has(test func(*step) bool) bool { return slices.ContainsFunc(u.instructions(), test) }

func (u *unit) destroysAll() bool { return u.has(func(s *step) bool { return s.destroysAll }) }

func (u *unit) isCode() bool { return len(u.steps) > 1 || u.steps[0].inst != nil }

func (u *unit) endsBlock() bool { return u.isCode() && (len(u.exits) > 0 || !u.goesOn) }

// name is what errors call the unit.
func (u *unit) name() string {
	if comment, ok := u.steps[0].node.(*avoir.Comment); ok {
		return comment.Lines[0]
	}
	var names []string
	for _, s := range u.instructions() {
		names = append(names, s.inst.Opcode)
	}
	return strings.Join(names, " ")
}

// usesAndDefs counts a register as used if any part of it lives into the unit, so a partial write passes the rest on.
func (u *unit) usesAndDefs() (uses, defs []reg.ID) {
	used, defined := reg.MaskSet{}, reg.MaskSet{}
	for _, s := range u.instructions() {
		defined.Update(s.writes)
		for id := range u.steps[0].liveIn {
			if s.touches(id) {
				used[id] = 1
			}
		}
	}
	return sortedIDs(used), sortedIDs(defined)
}
