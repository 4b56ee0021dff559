package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Ranges holds each segment that touches a boundary of its block or covers a peak, and how they link along edges.
type Ranges struct {
	Webs     *Webs
	Segments []Segment
	EntryEnd SegmentID       // the segments below it start with their blocks
	Entering []ssa.Value     // by entry segment: the member of its web that is live there
	Blocks   []BlockSegments // by block
	WebAt    []Web           // by operand
	After    []SegmentID     // by operand: the segment that starts there
	Commuted []ssa.InstID    // those whose commutative uses have traded webs
	Extents  []Extent        // by web

	Links  []Link // in the order of the blocks that they leave
	Copies []bool // by edge: some link on it is a copy
	onEdge []edgeLinks

	Needed       []SegmentID // those that end at a use or a copy, and not merely at a boundary
	MustSpill    []SegmentID // those with that flag
	MustBeInSlot []SegmentID // those that lead to an unsplittable edge
	SlotReads    []SegmentID // those with the flag ReadsSlot
	RematDefs    []SegmentID // those that start at the def of a value that can be made again

	Peaks    [][]Peak      // by bank
	Roots    []WebAt       // the references that live across each safepoint, in their order
	Costless target.RegSet // the registers that need no save, or that the host writes anyway

	OverBudget bool // some values are in memory at all boundaries
}

// A WebAt is a web at an instruction.
type WebAt struct {
	Web  Web
	Inst ssa.InstID
}

// A SegmentID is an index into [Ranges.Segments].
type SegmentID int32

// The first segments stand for what follows an operand when there is nothing to decide.
const (
	Dead         SegmentID = iota // the value is not needed again
	Spilled                       // it waits in memory
	Short                         // it stays in its register, since it meets no peak before its next use in the block
	Continues                     // this operand does not end its segment
	FirstSegment                  // the first real segment
)

// A Segment is a stretch of one block in which a web is live and untouched.
type Segment struct {
	Reload machine.Cost // what its end costs if the value is not in a register
	Web    Web
	Block  cfg.BlockID
	Lo, Hi PeakID    // it covers the peaks of its bank from Lo up to Hi
	Prev   SegmentID // the web's previous segment in the block, or Dead if a def or the entry comes first
	Bank   machine.BankID
	Units  uint8
	Flags  SegmentFlags
	Length uint8 // for how long pressure is too high in it, up to 255
}

// SegmentFlags are facts about a segment.
type SegmentFlags uint8

// The facts.
const (
	MustSpill SegmentFlags = 1 << iota // no register can hold the value through it
	AfterDef                           // it starts at a def
	LiveOut                            // it ends with its block
	Reloads                            // it ends at a use or a copy that needs the value back from memory
	ReadsSlot                          // a use in it, or at its end, reads the slot
)

// A Link joins a segment that ends with its block to one that starts the next.
type Link struct {
	From, To SegmentID // From is Spilled for a value that is in memory at all boundaries
	Edge     cfg.EdgeID
	Copy     bool // the segments belong to different webs
	Back     bool // the edge retreats
}

type edgeLinks struct {
	ir.Span
	shift int32 // from an entry segment to its link
}

// An Extent says where a web is live at block boundaries.
type Extent struct {
	Entries    int32      // how many entry segments it has
	First, End ssa.InstID // they and its live-out segments lie within these, if it has any
}

// A BlockSegments says which segments lie in a block.
type BlockSegments struct {
	Entry, EntryEnd SegmentID // those that start with the block
	Inner, InnerEnd SegmentID // the others, by where they start, last first
}

// All yields the segments of the block.
func (b *BlockSegments) All(yield func(SegmentID) bool) {
	for id := b.Entry; id < b.EntryEnd; id++ {
		if !yield(id) {
			return
		}
	}
	for id := b.Inner; id < b.InnerEnd; id++ {
		if !yield(id) {
			return
		}
	}
}

// On returns the links of e, one for each entry segment of the block that it enters.
func (r *Ranges) On(e cfg.EdgeID) []Link { return r.Links[r.onEdge[e].Start:r.onEdge[e].End] }

// Into returns the link of e that leads to the entry segment id.
func (r *Ranges) Into(e cfg.EdgeID, id SegmentID) *Link { return &r.Links[r.onEdge[e].shift+int32(id)] }

// WebOf returns what is known of the web of a segment.
func (r *Ranges) WebOf(id SegmentID) *WebInfo { return &r.Webs.Info[r.Segments[id].Web] }

// HasPeaks reports whether pressure is ever too high.
func (r *Ranges) HasPeaks() bool {
	for _, peaks := range r.Peaks {
		if len(peaks) > 1 {
			return true
		}
	}
	return false
}
