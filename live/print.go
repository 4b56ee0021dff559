package live

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
)

// Format lists the live-in set of each block.
func (s *Sets) Format(fn *ssa.Func) string {
	sets := make([][]ssa.Value, len(fn.CFG.Blocks))
	for _, in := range s.LiveIn {
		sets[in.Block] = append(sets[in.Block], in.Value)
	}
	var out strings.Builder
	for b, values := range sets {
		fmt.Fprintf(&out, "live into %s:%s\n", fn.BlockName(cfg.BlockID(b)), valueList(fn, values))
	}
	if len(s.InMemory) > 0 {
		fmt.Fprintf(&out, "in memory:%s\n", valueList(fn, s.InMemory))
	}
	return out.String()
}

func valueList(fn *ssa.Func, values []ssa.Value) string {
	var out strings.Builder
	for _, v := range slices.Sorted(slices.Values(values)) {
		out.WriteString(" " + fn.ValueName(v))
	}
	return out.String()
}

// Format lists the webs that have more than one member.
func (w *Webs) Format(fn *ssa.Func) string {
	members := make([][]ssa.Value, len(w.Info))
	for v := range ssa.Value(len(fn.Values)) {
		if fn.Values[v].Canonical == v {
			members[w.Of[v]] = append(members[w.Of[v]], v)
		}
	}
	var out strings.Builder
	for web, values := range members {
		if len(values) > 1 {
			fmt.Fprintf(&out, "web %s:%s\n", w.Name(fn, Web(web)), valueList(fn, values))
		}
	}
	return out.String()
}

// Format lists the function with the segment that starts at each entry and operand, and then each block's peaks.
func (r *Ranges) Format(fn *ssa.Func) string {
	peaks := make([]string, len(fn.CFG.Blocks))
	for bank := range machine.BankID(len(r.Peaks)) {
		for id, p := range slices.Backward(r.Peaks[bank][1:]) {
			peaks[p.Block] += fmt.Sprintf("  peak %d of bank %d: %d live, room for %d; covered by%s\n",
				id+1, bank, p.Live, p.Room, r.covering(bank, PeakID(id+1)))
		}
	}
	return r.Listing(fn, r.label,
		func(k int32) string { return r.label(r.After[k]) }, peaks)
}

func (r *Ranges) label(id SegmentID) string {
	switch {
	case id < FirstSegment:
		return [...]string{"", "[spilled]", "[short]", ""}[id]
	case r.Segments[id].Flags&MustSpill != 0:
		return fmt.Sprintf("[s%d must spill]", id)
	default:
		return fmt.Sprintf("[s%d]", id)
	}
}

func (r *Ranges) covering(bank machine.BankID, p PeakID) string {
	var out strings.Builder
	for id := range r.Blocks[r.Peaks[bank][p].Block].All {
		if s := &r.Segments[id]; s.Bank == bank && s.Lo <= p && p < s.Hi {
			fmt.Fprintf(&out, " s%d", id)
		}
	}
	return out.String()
}

// Listing prints the function in terms of webs, with what a stage says of each entry segment and of each operand.
// Notes, unless it is nil, has more lines for each block.
func (r *Ranges) Listing(fn *ssa.Func, entry func(SegmentID) string, operand func(k int32) string, notes []string,
) string {
	var out strings.Builder
	for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
		out.WriteString(fn.BlockName(b) + ":")
		for id := r.Blocks[b].Entry; id < r.Blocks[b].EntryEnd; id++ {
			out.WriteString(" " + r.Webs.Name(fn, r.Segments[id].Web) + entry(id))
		}
		out.WriteByte('\n')
		for id := fn.Starts[b]; id < fn.Starts[b+1]; id++ {
			fmt.Fprintf(&out, "  %s\n", fn.FormatInst(id, func(k int32) string {
				return r.Webs.Name(fn, r.WebAt[k]) + operand(k)
			}))
		}
		if notes != nil {
			out.WriteString(notes[b])
		}
	}
	return out.String()
}
