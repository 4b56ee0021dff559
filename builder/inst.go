package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// An instruction sits between two parallel copies. The first brings each use to its place, and moves what must get out
// of the way. The second takes each def from its place to its range.

// An instruction is the one at hand. Its slices are by operand, defs first.
type instruction struct {
	*constraint.Inst
	id     ssa.InstID
	defs   int
	webs   []live.Web
	rules  []constraint.Rule
	after  []live.SegmentID
	ranges []operandRanges
	inSlot []bool // it is to be in its web's slot

	privates  []int                                 // the uses with a range of their own that ends here
	blocked   [target.MaxClasses]constraint.Blocked // by class
	fullBanks uint32                                // where a value that lives on must stay in its fixed use's register
	replaced  []graph.Node                          // the ranges that it cuts
}

func (in *instruction) isConstrained() bool { return in.Flags&constraint.Constrained != 0 }

// A useState is what the instruction at hand does with a web that it uses.
type useState struct {
	origin  graph.Node // its range before the first parallel copy
	readers uint16     // the uses that would read its range
	leaving bool       // it is in no register afterwards
	late    bool
	taken   bool // a tied def continues its range
	used    bool
}

func (b *Builder) addInst(id ssa.InstID) {
	in := &b.inst
	in.Inst, in.id = &b.plan.Insts[id], id
	first, end := in.First, in.End()
	in.defs = int(in.Defs)
	in.webs, in.rules = b.ranges.WebAt[first:end], b.plan.Rules[first:end]
	in.after, in.ranges = b.plan.After[first:end], b.layout.operands[first:end]
	in.inSlot = mem.Sized(in.inSlot, len(in.webs))
	for k := range in.ranges {
		in.ranges[k], in.inSlot[k] = operandRanges{noRange, noRange}, in.rules[k].Role == constraint.InSlot
	}
	if in.Flags&constraint.Droppable != 0 && b.isDropped() {
		return
	}
	b.surveyUses()
	if in.Flags&constraint.Wide != 0 {
		b.chooseWideOperands()
	} else if in.Flags&constraint.HasMemoryOperand != 0 {
		b.chooseMemoryOperands()
	}
	if in.isConstrained() {
		b.avoidBlocked()
	}
	if in.Flags&(constraint.HasTie|constraint.Constrained) == constraint.HasTie && b.settings.CutSurvivors {
		b.cutSurvivors()
	}
	b.placeUses()
	if in.Flags&constraint.HasCold != 0 {
		b.placeColdUses(in.Inst)
	}
	b.placeDefs()
	if in.Flags&constraint.HasCold != 0 {
		b.endColdUses(in.Inst)
	}
	b.addRelations()
	in.fullBanks = 0
	b.settleDefs()
}

// isDropped reports whether the instruction's value is dead, or will be made where it is needed.
func (b *Builder) isDropped() bool {
	after := b.inst.after[0]
	return after == live.Dead || !b.plan.InRegister[after] && b.info(b.inst.webs[0]).Flags&ssa.Remat != 0
}
