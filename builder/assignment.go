package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/spill"
	"github.com/regalloc/regalloc/split"
)

// An Assignment says where each web is at each point. In it, ir.Nowhere stands for memory: the web's slot, or nothing
// at all if it is made again when needed. Wherever two places that follow each other differ, there is a copy.
type Assignment struct {
	Operands     []OperandPlaces // by operand
	Entry        []ir.Place      // by entry segment
	Exit         []ir.Place      // by segment: its place at the end of its block, if it gets there
	InSlot       []bool          // by segment: the slot must hold the web
	EntersInSlot []bool          // by entry segment: the edges must leave it there; InSlot itself, until copied
	Cuts         []Cut           // in the order of their instructions

	registers []ir.Place // by node, plus one
}

// OperandPlaces are the place of an operand, and that of the segment which starts there.
type OperandPlaces struct{ At, After ir.Place }

// A Cut moves a web to another register just before an instruction, in the middle of a segment.
type Cut struct {
	Inst ssa.InstID
	Web  live.Web
	To   ir.Place
}

// CopyFrom makes a equal to from, in a's own memory.
func (a *Assignment) CopyFrom(from *Assignment) {
	a.Operands, a.Cuts = append(a.Operands[:0], from.Operands...), append(a.Cuts[:0], from.Cuts...)
	a.Entry, a.Exit = append(a.Entry[:0], from.Entry...), append(a.Exit[:0], from.Exit...)
	a.InSlot, a.EntersInSlot = append(a.InSlot[:0], from.InSlot...), append(a.EntersInSlot[:0], from.EntersInSlot...)
}

// Stores reports whether a link must write the slot of the web that it leads to.
func (a *Assignment) Stores(link *live.Link) bool {
	return mem.Bit(a.EntersInSlot[link.To])&^(mem.Bit(a.InSlot[link.From])&^mem.Bit(link.Copy)) != 0
}

// HasEdit reports whether a link takes a move, a load or a store.
func (a *Assignment) HasEdit(link *live.Link) bool {
	to := a.Entry[link.To]
	return mem.Bit(to != ir.Nowhere)&mem.Bit(to != a.Exit[link.From]) != 0 || a.Stores(link)
}

// Assign makes out the assignment in which each live range has its selected register. None may be spilled.
func (l *Layout) Assign(out *Assignment, fn *ssa.Func, plan *split.Plan, stores *spill.Stores,
	selection []graph.Option,
) {
	registers := mem.Sized(out.registers, len(selection)+1)
	registers[noRange+1] = ir.Nowhere
	for n, option := range selection {
		registers[n+1] = ir.RegPlace(fn.Machine.Classes[l.ranges[n].class].Regs[option-1])
	}
	out.registers = registers
	out.Operands = mem.Sized(out.Operands, len(l.operands))
	places, rules := out.Operands[:len(l.operands)], plan.Rules[:len(l.operands)]
	for k, o := range l.operands {
		places[k] = OperandPlaces{registers[o.at+1] | rules[k].Place, registers[o.after+1]}
	}
	out.Entry, out.Exit = placesOf(out.Entry, l.entry, registers), placesOf(out.Exit, l.exit, registers)
	out.InSlot = append(out.InSlot[:0], stores.InSlot...)
	out.EntersInSlot = out.InSlot[:len(l.entry)]
	out.Cuts = out.Cuts[:0]
	for _, c := range l.cuts {
		if !c.atUse {
			out.Cuts = append(out.Cuts, Cut{c.inst, c.web, registers[c.node+1]})
		}
	}
}

func placesOf(places []ir.Place, nodes []graph.Node, registers []ir.Place) []ir.Place {
	places = mem.Sized(places, len(nodes))[:len(nodes)]
	for i, n := range nodes {
		places[i] = registers[n+1]
	}
	return places
}
