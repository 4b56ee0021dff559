// Package bundle makes the blocks that share computed edges agree on where each value is.
//
// A computed edge can carry no edit. So each value that crosses such edges gets one meeting place for all of them.
// Every block that leaves by one puts the value there before its last instruction, and every block that they enter
// takes it from there:
//
//	add:                                   sub:
//	  pc = inc pc        in rbx              call; pc in r12 across it
//	  goto t             pc meets in rbx     rbx = r12
//	                                         goto t
//
// The solver has seen these edges as affinities, so the hot blocks agree already and the meeting place is theirs.
// Only the others pay.
package bundle

import (
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/split"
	"github.com/regalloc/regalloc/target"
)

// An Agreement is an assignment in which no computed edge needs an edit.
type Agreement struct {
	// Places is the assignment as the edges see it: its entries are the meeting places. A block takes each web from
	// there to where the first assignment has it.
	Places   builder.Assignment
	Roots    []ir.Root // the meeting places that hold references across a safepoint
	Reserved int       // the bytes at the start of the frame that pinned operands and meeting places take

	copies  []Copy
	byBlock []ir.Span
}

// A Copy brings a web to a place before a block's last instruction.
type Copy struct {
	Web   live.Web
	To    ir.Place // or ir.Nowhere for its slot
	Class target.Class
	Stays bool // the block's other edges find it there
}

// Before returns the copies that come before the last instruction of b, beside those of its operands.
func (a *Agreement) Before(b cfg.BlockID) []Copy {
	return a.copies[a.byBlock[b].Start:a.byBlock[b].End]
}

// A Finder keeps the memory for finding agreements, and the latest of them.
type Finder struct {
	out    Agreement
	fn     *ssa.Func
	ranges *live.Ranges
	plan   *split.Plan
	places *builder.Assignment
	meter  *work.Meter

	meetings  []meeting
	sends     []send
	receives  []receive
	blocks    []blockState
	meetingOf []meetingID // by segment: that of an entry
	sentAs    []meetingID // by segment: the latest that it was found to be sent to
	copied    []uint8     // by segment: the kinds of copy that it has
	order     []meetingID

	replica    ir.Func
	classifier constraint.Classifier
	operands   []ir.Operand
	values     []replicaValue
	rules      []constraint.Rule
}

// Agree needs the assignment of a function with computed edges, and gives an agreement that lasts until the next call.
// It fails if an edge would have to carry an edit.
func (f *Finder) Agree(fn *ssa.Func, ranges *live.Ranges, plan *split.Plan, places *builder.Assignment,
	meter *work.Meter,
) (*Agreement, error) {
	f.fn, f.ranges = fn, ranges
	f.plan, f.places = plan, places
	f.meter = meter
	f.out.Places.CopyFrom(places)
	f.out.Roots, f.out.copies = f.out.Roots[:0], f.out.copies[:0]
	f.out.byBlock = mem.Zeroed(f.out.byBlock, len(fn.CFG.Blocks))
	if err := f.findMeetings(); err != nil {
		return nil, err
	}
	if err := f.chooseRegisters(); err != nil {
		return nil, err
	}
	for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
		if f.sendsAny(b) {
			f.makeRoom(b)
		}
	}
	f.chooseSlots()
	f.setEntries()
	for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
		if f.sendsAny(b) {
			f.listCopies(b)
		}
	}
	return &f.out, nil
}

// lastInst returns the last instruction of a block that has computed edges.
func (f *Finder) lastInst(b cfg.BlockID) *constraint.Inst { return &f.plan.Insts[f.fn.Starts[b+1]-1] }

func (f *Finder) sendsAny(b cfg.BlockID) bool {
	return f.fn.Starts[b] < f.fn.Starts[b+1] && f.lastInst(b).Flags&constraint.Sending != 0
}

func (f *Finder) refuse(b cfg.BlockID, cause string) error {
	return f.fn.Source.Errorf(f.fn.CFG.Blocks[b].Source, f.fn.LastInst(b),
		"a computed edge can have no edits, so %s", cause)
}
