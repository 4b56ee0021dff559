package ssa

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
)

// ValueName returns the name of v in a dump: that of its variable, and its own number.
func (fn *Func) ValueName(v Value) string {
	v = fn.Values[v].Canonical
	return fmt.Sprintf("%s.%d", fn.Source.ValueName(fn.Values[v].Name), v)
}

// BlockName returns the host's label of b.
func (fn *Func) BlockName(b cfg.BlockID) string { return fn.Source.BlockName(fn.CFG.Blocks[b].Source) }

// InstName returns the number and the opcode of an instruction.
func (fn *Func) InstName(id InstID) string {
	if fn.Insts[id].Flags&constraint.IsCopy != 0 {
		return fmt.Sprintf("%d:copy", id)
	}
	return fmt.Sprintf("%d:%s", id, fn.Source.Opcode(fn.Insts[id].Source))
}

// String lists the blocks with their phis, instructions and edges.
func (fn *Func) String() string {
	phis := make([][]Value, len(fn.CFG.Blocks))
	for _, phi := range slices.Sorted(slices.Values(fn.Phis)) {
		phis[fn.Values[phi].Block] = append(phis[fn.Values[phi].Block], phi)
	}
	var out strings.Builder
	for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
		fmt.Fprintf(&out, "%s:\n", fn.BlockName(b))
		for _, phi := range phis[b] {
			fmt.Fprintf(&out, "  %s = phi", fn.ValueName(phi))
			for k, arg := range fn.ArgsOf(phi) {
				fmt.Fprintf(&out, " %s(%s)", fn.BlockName(fn.CFG.In(b)[k].From), fn.ValueName(arg))
			}
			out.WriteByte('\n')
		}
		for id := fn.Starts[b]; id < fn.Starts[b+1]; id++ {
			fmt.Fprintf(&out, "  %s\n", fn.FormatInst(id, fn.operandText))
		}
		for _, e := range fn.CFG.Out(b) {
			fmt.Fprintf(&out, "  -> %s\n", fn.BlockName(fn.CFG.Edges[e].To))
		}
	}
	return out.String()
}

// FormatInst prints an instruction, with the text that a stage gives for each operand.
func (fn *Func) FormatInst(id InstID, operand func(k int32) string) string {
	in := &fn.Insts[id]
	var words []string
	for k := in.First; k < in.FirstUse(); k++ {
		words = append(words, operand(k))
	}
	if in.Defs > 0 {
		words = append(words, "=")
	}
	words = append(words, fn.InstName(id))
	for k := in.FirstUse(); k < in.End(); k++ {
		words = append(words, operand(k))
	}
	return strings.Join(words, " ")
}

func (fn *Func) operandText(k int32) string {
	name := fn.ValueName(fn.Operands[k])
	switch rule := fn.Rules[k]; rule.Role {
	case constraint.AnyReg:
		return name + rule.Marks.String()
	case constraint.Fixed:
		return name + "@" + rule.Place.Name(fn.Machine.Target) + rule.Marks.String()
	default:
		return name + "@" + rule.Role.String() + rule.Marks.String()
	}
}
