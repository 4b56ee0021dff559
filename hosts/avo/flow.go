package avo

import (
	"fmt"
	"maps"
	"slices"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// A flow is a function's control flow and liveness, node by node. It has its own copy of the function.
type flow struct {
	fn    *avoir.Function
	steps []step
}

// A step is an instruction, a label or a comment.
type step struct {
	effects
	node            avoir.Node
	inst            *avoir.Instruction // if the node is one
	directive       directive          // if the node is one
	goesOn          bool               // to the next step
	target          int                // the step that it may go to instead, or nowhere
	isReached       bool
	liveIn, liveOut reg.MaskSet
}

const nowhere = -1

// A calleeLookup returns the effects of the function that inst calls or jumps to, if they are known.
type calleeLookup func(inst *avoir.Instruction) (effects, bool)

func newFlow(fn *avoir.Function, lookup calleeLookup) (*flow, error) {
	f := &flow{fn: clone(fn)}
	for _, inst := range f.fn.Instructions() {
		if err := verify(inst); err != nil {
			return nil, err
		}
	}
	markBranches(f.fn)
	for _, run := range []pass.FunctionPass{pass.PruneJumpToFollowingLabel, pass.PruneDanglingLabels, pass.LabelTarget} {
		if err := run(f.fn); err != nil {
			return nil, err
		}
	}
	f.fn.Nodes, f.fn.LabelTarget = separateDirectives(f.fn.Nodes), nil
	for _, node := range f.fn.Nodes {
		s := step{effects: noEffects(), node: node, directive: directiveOf(node), goesOn: true, target: nowhere}
		if inst, ok := node.(*avoir.Instruction); ok {
			s.inst, s.effects = inst, effectsOf(inst)
			s.goesOn = !inst.IsTerminal && !inst.IsUnconditionalBranch() && inst.Opcode != "JMP" && inst.Opcode != "RET"
		}
		f.steps = append(f.steps, s)
	}
	if err := f.linkBranches(); err != nil {
		return nil, err
	}
	f.linkDirectives()
	f.addEffectsOfUnseenCode(lookup)
	f.markReached()
	f.findLiveness()
	return f, nil
}

// instructions yields the steps that are instructions.
func (f *flow) instructions(yield func(int, *step) bool) {
	for k := range f.steps {
		if f.steps[k].inst != nil && !yield(k, &f.steps[k]) {
			return
		}
	}
}

func (f *flow) linkBranches() error {
	labels := map[avoir.Label]int{}
	var instructions []int
	for k, s := range f.steps {
		if label, ok := s.node.(avoir.Label); ok {
			labels[label] = k
		} else if s.inst != nil {
			instructions = append(instructions, k)
		}
	}
	for n, k := range instructions {
		s := &f.steps[k]
		if distance, ok := relativeTarget(s.inst); ok {
			if n+distance < 0 || n+distance >= len(instructions) {
				return fmt.Errorf("%s %d(PC) leaves the function", s.inst.Opcode, distance)
			}
			s.target = instructions[n+distance]
		} else if label := s.inst.TargetLabel(); label != nil {
			if s.target, ok = labels[*label]; !ok {
				return fmt.Errorf("unknown label %q in %s", *label, s.inst.Opcode)
			}
		} else if s.inst.IsBranch {
			return fmt.Errorf("no label for branch instruction %s", s.inst.Opcode)
		}
	}
	return nil
}

func (f *flow) successors(k int) (next []int) {
	if f.steps[k].goesOn && k+1 < len(f.steps) {
		next = append(next, k+1)
	}
	if f.steps[k].target != nowhere {
		next = append(next, f.steps[k].target)
	}
	return next
}

func (f *flow) markReached() {
	for work := []int{0}; len(work) > 0 && len(f.steps) > 0; {
		k := work[len(work)-1]
		if work = work[:len(work)-1]; !f.steps[k].isReached {
			f.steps[k].isReached, work = true, append(work, f.successors(k)...)
		}
	}
}

// solveBackward finds the least sets before and after each step, given how the one follows from the other.
func (f *flow) solveBackward(transfer func(s *step, after reg.MaskSet) reg.MaskSet) (before, after []reg.MaskSet) {
	for range f.steps {
		before, after = append(before, reg.MaskSet{}), append(after, reg.MaskSet{})
	}
	for changed := true; changed; {
		changed = false
		for k := range slices.Backward(f.steps) {
			for _, next := range f.successors(k) {
				after[k].Update(before[next])
			}
			changed = before[k].Update(transfer(&f.steps[k], after[k])) || changed
		}
	}
	return before, after
}

func (f *flow) findLiveness() {
	in, out := f.solveBackward(func(s *step, after reg.MaskSet) reg.MaskSet {
		live := after.Difference(s.writes)
		live.Update(s.reads)
		return live
	})
	for k := range f.steps {
		f.steps[k].liveIn, f.steps[k].liveOut = in[k], out[k]
	}
	f.addClearedVectors()
}

// addClearedVectors makes each vector whose zeros will be read an operand of the VZEROUPPER or VZEROALL that clears it.
func (f *flow) addClearedVectors() {
	for _, s := range f.instructions {
		if cleared := clearedLanes(s.inst); cleared != 0 {
			for id, live := range s.liveOut.OfKind(reg.KindVector) {
				s.reads.Add(id, live&cleared)
				s.writes.Add(id, live&cleared)
			}
		}
	}
}

func (f *flow) believeDoubts() {
	for _, s := range f.instructions {
		s.reads.Update(s.doubts)
	}
	f.findLiveness()
}

// liveAtEntry returns what is read before it is written.
func (f *flow) liveAtEntry() reg.MaskSet {
	if len(f.steps) == 0 {
		return nil
	}
	return f.steps[0].liveIn
}

// has reports whether any instruction passes the test.
func (f *flow) has(test func(*step) bool) bool {
	return slices.ContainsFunc(f.steps, func(s step) bool { return s.inst != nil && test(&s) })
}

func (f *flow) hasVirtual() bool {
	isVirtual := func(r reg.Register) bool { return r.ID().IsVirtual() }
	return f.has(func(s *step) bool { return slices.ContainsFunc(s.inst.Registers(), isVirtual) })
}

// sortedIDs is for loops whose order shows in the output.
func sortedIDs(set reg.MaskSet) []reg.ID { return slices.Sorted(maps.Keys(set)) }
