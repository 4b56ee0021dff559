package split

import (
	"fmt"
	"strings"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// Format lists the function, with whether each value goes on from each entry and operand in a register or in memory.
func (p *Plan) Format(fn *ssa.Func, ranges *live.Ranges) string {
	where := func(id live.SegmentID) string {
		switch {
		case id == live.Dead || id == live.Continues:
			return ""
		case p.InRegister[id]:
			return "[reg]"
		default:
			return "[mem]"
		}
	}
	var out strings.Builder
	out.WriteString("usable:")
	for r := range p.Usable.All() {
		out.WriteString(" " + fn.Machine.RegName(r))
	}
	out.WriteString("\n" + ranges.Listing(fn, where, func(k int32) string { return where(p.After[k]) }, nil))
	for id := range ssa.InstID(len(p.Insts)) {
		if p.Insts[id].Flags&constraint.Pinned != 0 {
			fmt.Fprintf(&out, "pinned: %s\n", fn.InstName(id))
		}
	}
	return out.String()
}
