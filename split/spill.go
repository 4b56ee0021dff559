package split

import (
	"errors"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// Spills are the steps that keep a solver's spilled live ranges from being built again.
type Spills struct {
	Ranges   int              // how many were spilled
	Segments []live.SegmentID // to leave in memory
	Shorts   []int32          // the operands after which a short segment is to be left in memory
	Insts    []ssa.InstID     // to pin
}

// Empty reports whether every live range has a register.
func (s *Spills) Empty() bool { return s.Ranges == 0 }

// spilling holds the plan's own copies of what it otherwise shares.
type spilling struct {
	copied bool
	after  []live.SegmentID
	insts  []constraint.Inst
	rules  []constraint.Rule
	pinner constraint.Classifier
}

// Spill changes the latest plan by the steps.
//
// This is why the allocator's loop ends. Each live range spans some of a segment, or is the place of an operand. So for
// each that is spilled, a segment leaves its register or an instruction is pinned. Nothing ever puts that segment back
// or unpins that instruction, and with no segment in a register and every instruction pinned the graph has no node.
//
// If the steps change nothing the argument is broken, and Spill fails.
func (s *Splitter) Spill(spills *Spills) error {
	plan, own := &s.plan, &s.spilling
	if !own.copied && len(spills.Shorts)+len(spills.Insts) > 0 {
		own.after = append(own.after[:0], plan.After...)
		own.insts, own.rules = append(own.insts[:0], plan.Insts...), append(own.rules[:0], plan.Rules...)
		plan.After = own.after
		plan.Insts, plan.Rules = own.insts, own.rules
		own.copied = true
	}
	progress := false
	for _, id := range spills.Segments {
		progress = progress || plan.InRegister[id]
		plan.InRegister[id] = false
	}
	for _, k := range spills.Shorts {
		progress = progress || plan.After[k] != live.Spilled
		plan.After[k] = live.Spilled
	}
	for _, id := range spills.Insts {
		progress = progress || plan.Insts[id].Flags&constraint.Pinned == 0
		if err := s.pin(&plan.Insts[id]); err != nil {
			return err
		}
	}
	if !progress {
		return errors.New("a spilled live range can be made no smaller")
	}
	return nil
}

func (s *Splitter) pin(in *constraint.Inst) error {
	m, rules := s.fn.Machine, s.plan.Rules[in.First:in.End()]
	if in.Flags&constraint.IsCopy != 0 {
		constraint.PinCopy(in, rules, &m.Classes[s.ranges.Webs.Info[s.ranges.WebAt[in.First]].Class])
		return nil
	}
	s.spilling.pinner.Start(m, s.fn.Source, s.meter, false)
	return s.spilling.pinner.Pin(in, rules, m.Allocatable.Minus(s.plan.Usable))
}
