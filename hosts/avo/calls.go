package avo

import (
	"slices"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// stackSmall is that of Go's internal/abi. The assembler gives no stack check to a leaf whose frame is smaller.
const stackSmall = 128

// isTailCall reports whether inst leaves for another function. Only one made by hand can.
func isTailCall(inst *avoir.Instruction) bool {
	_, isRelative := relativeTarget(inst)
	return (inst.Opcode == "JMP" || inst.Opcode == "RET") && len(inst.Operands) > 0 && !inst.IsBranch && !isRelative
}

func isCall(inst *avoir.Instruction) bool { return inst.Opcode == "CALL" || isTailCall(inst) }

func isSystemCall(inst *avoir.Instruction) bool {
	return inst.Opcode == "SYSCALL" || inst.Opcode == "INT"
}

// symbolCalled returns the name of the function that inst calls, or "" if it calls none or goes through a pointer.
func symbolCalled(inst *avoir.Instruction) string {
	if !isCall(inst) || len(inst.Operands) != 1 {
		return ""
	}
	switch o := inst.Operands[0].(type) {
	case operand.LabelRef, operand.Mem:
		if symbol, ok := strings.CutSuffix(o.Asm(), "(SB)"); ok {
			return strings.TrimSuffix(symbol, "+0")
		}
	}
	return ""
}

// calleeOf returns the function of this file that inst calls, or nil. A generator may strip the dot from its name.
func (c *compiler) calleeOf(inst *avoir.Instruction) *avoir.Function {
	if name := strings.TrimPrefix(symbolCalled(inst), "·"); name != "" {
		if k := slices.IndexFunc(c.functions, func(fn *avoir.Function) bool { return fn.Name == name }); k >= 0 {
			return c.functions[k]
		}
	}
	return nil
}

func (c *compiler) calleesOf(fn *avoir.Function) (callees []*avoir.Function) {
	for _, inst := range fn.Instructions() {
		if verify(inst) == nil && c.calleeOf(inst) != nil {
			callees = append(callees, c.calleeOf(inst))
		}
	}
	return callees
}

func (c *compiler) effectsOfCallee(inst *avoir.Instruction) (effects, bool) {
	e, isKnown := c.summaries[c.calleeOf(inst)]
	return e, isKnown
}

// summarize returns the effects of a call to fn, which has only physical registers.
func summarize(fn *avoir.Function, lookup calleeLookup) (effects, error) {
	f, err := newFlow(fn, lookup)
	if err != nil {
		return effects{}, err
	}
	e := noEffects()
	e.reads.Update(f.liveAtEntry())
	isLeaf := true
	for _, s := range f.instructions {
		e.writes.Update(s.writes)
		e.writes.Update(clearedRegisters(clearedLanes(s.inst)))
		e.destroysAll = e.destroysAll || s.destroysAll || isOpaque(s.inst)
		e.reachesRuntime = e.reachesRuntime || s.reachesRuntime
		isLeaf = isLeaf && s.inst.Opcode != "CALL"
	}
	if f.fn.LocalSize > 0 { // the assembler saves it
		delete(e.writes, reg.RBP.ID())
	}
	if checksStack := !f.fn.Attributes.NOSPLIT() && (!isLeaf || f.fn.LocalSize+8 >= stackSmall); checksStack {
		e.destroysAll, e.reachesRuntime = true, true
	}
	return e, nil
}

// addEffectsOfUnseenCode completes calls, system calls and raw bytes. What they take and give back can only be in the
// physical registers that the function has.
func (f *flow) addEffectsOfUnseenCode(lookup calleeLookup) {
	physical, passed := f.physicalRegisters()
	for _, s := range f.instructions {
		callee, isKnown := lookup(s.inst)
		if isKnown {
			s.reads.Update(callee.reads)
			s.writes.Update(callee.writes)
			s.destroysAll, s.reachesRuntime = callee.destroysAll, callee.reachesRuntime
			for id := range callee.writes { // it may write them on some paths only
				s.doubts.Add(id, physical[id])
			}
		} else if symbol := symbolCalled(s.inst); isCall(s.inst) {
			// Only assembly can define a symbol that is in no package, or is private to its file.
			isAssembly := symbol != "" && (!strings.Contains(symbol, "·") || strings.HasSuffix(symbol, "<>"))
			s.destroysAll, s.reachesRuntime = true, !isAssembly
		}
		if isSystemCall(s.inst) {
			s.mayChange(reg.RAX)
		}
		if s.destroysAll || isSystemCall(s.inst) || isOpaque(s.inst) {
			s.reads.Update(passed)
			s.doubts.Update(physical)
			s.writes.Update(physical)
		}
	}
}

// physicalRegisters returns all that the instructions have, and those that the generator names and sets.
func (f *flow) physicalRegisters() (all, set reg.MaskSet) {
	all, set = reg.MaskSet{}, reg.MaskSet{}
	for _, s := range f.instructions {
		for _, r := range slices.Concat(s.inst.Registers(), s.inst.OutputRegisters(), undeclaredRegisters(s.inst)) {
			if r.ID().IsPhysical() {
				add(all, wholeIfGeneral(r))
			}
		}
		for id, mask := range s.reads {
			if id.IsPhysical() {
				all.Add(id, mask)
			}
		}
		for _, r := range s.inst.Registers() {
			if r.ID().IsPhysical() {
				set.Add(r.ID(), s.writes[r.ID()]&wholeIfGeneral(r).Mask())
			}
		}
	}
	return all, set
}
