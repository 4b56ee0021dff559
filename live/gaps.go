package live

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A GapID is an index into [Gaps.All].
type GapID int32

// The first gaps stand for what follows an operand when there is nothing to decide.
const (
	Dead     GapID = iota // the value is not needed again
	Dropped               // it waits in memory
	Free                  // it stays in its register, since it meets no peak before its next use in the block
	Again                 // this operand does not end its gap
	FirstGap              // the first real gap
)

// A Gap is a stretch of one block in which a value is live and untouched.
type Gap struct {
	Reload machine.Cost // what its end costs if the value is not in a register
	Value  ssa.Value    // the web
	Block  cfg.BlockID
	Lo, Hi PeakID // it covers the peaks of its bank from Lo up to Hi
	Prev   GapID  // the value's previous gap in the block, or Dead if a def or the entry comes first
	Bank   machine.BankID
	Lanes  uint8
	Flags  GapFlags
	Length uint8 // for how long pressure is too high in it, up to 255
}

// GapFlags are facts about a gap.
type GapFlags uint8

// The facts.
const (
	Barred   GapFlags = 1 << iota // no register can hold the value through it
	AfterDef                      // it starts at a def
	ToExit                        // it ends with its block
	Reloads                       // it ends at a use or a copy that needs the value back from memory
)

// A Crossing joins a gap that ends with its block to one that starts the next.
type Crossing struct {
	From, To GapID // From is Dropped for a value that is in memory at all borders
	Edge     cfg.EdgeID
	Copy     bool // the gaps belong to different webs
	Back     bool // the edge retreats
}

// An Extent says where a web is live at borders.
type Extent struct {
	Entries    int32      // how many entry gaps it has
	First, End ssa.InstID // they and its exit gaps lie within these, if it has any
}

// A BlockGaps says which gaps lie in a block.
type BlockGaps struct {
	Entry, EntryEnd GapID // those that start with the block
	Inner, InnerEnd GapID // the others, by where they start, last first
}

// A GapSpan is the gaps from First up to End.
type GapSpan struct{ First, End GapID }

// Spans returns all the gaps of the block.
func (b *BlockGaps) Spans() [2]GapSpan {
	return [2]GapSpan{{b.Entry, b.EntryEnd}, {b.Inner, b.InnerEnd}}
}

// Gaps holds each gap that touches a border of its block or covers a peak, and how the gaps join along edges.
type Gaps struct {
	ssa.Program
	All        []Gap
	In         []BlockGaps   // by block
	After      []GapID       // by operand: the gap that starts there
	Needed     []GapID       // those that end at a use or a copy, and not merely at a border
	Unholdable []GapID       // those that are Barred
	MustSave   []GapID       // those that lead to a sealed edge, so that the value must be in its slot
	RematDefs  []GapID       // those that start at the def of a value that can be made again
	Contested  bool          // there is a peak
	Extents    []Extent      // by web
	Crossings  []Crossing    // in the order of the blocks that they leave
	Copies     []bool        // by edge: some crossing on it is a copy
	Peaks      [][]Peak      // by bank
	Roots      []ssa.ValueAt // the references that live across each safepoint
	Costless   target.RegSet // the registers that need no save, or that the host writes anyway
	EntryEnd   GapID         // the gaps below it start with their blocks

	onEdge    []edgeCrossings
	entering  []ssa.Value // by entry gap: the member of its web that is live there
	irregular []bool      // by block: it may have a phi, or a value in memory at all borders
	scanner
}

type edgeCrossings struct {
	ir.Span
	shift int32 // from an entry gap to its crossing
}

// On returns the crossings of e, one for each entry gap of the block that it enters.
func (g *Gaps) On(e cfg.EdgeID) []Crossing { return g.Crossings[g.onEdge[e].Start:g.onEdge[e].End] }

// Into returns the crossing of e that leads to the entry gap id.
func (g *Gaps) Into(e cfg.EdgeID, id GapID) *Crossing {
	return &g.Crossings[g.onEdge[e].shift+int32(id)]
}

// Entering returns the value that an entry gap holds, as it was before it joined its web.
func (g *Gaps) Entering(id GapID) ssa.Value { return g.entering[id] }

// Build finds the gaps and peaks of the program, and makes each operand name its web. Pressure is measured against
// Costless. It fails if a value cannot cross a sealed edge.
//
// With barAtCalls, a gap is barred if an instruction in it destroys its whole class, which saves the solver a round.
func (g *Gaps) Build(intervals *Intervals, barAtCalls bool) error {
	g.barAtCalls, g.Contested = barAtCalls, false
	g.addEntryGaps(intervals)
	g.layCrossings()
	g.After, g.Roots, g.RematDefs = mem.Sized(g.After, len(g.Operands)), g.Roots[:0], g.RematDefs[:0]
	g.Needed, g.Unholdable, g.MustSave = mem.Emptied(g.Needed, len(g.Operands)/3), g.Unholdable[:0], g.MustSave[:0]
	g.Copies = mem.Zeroed(g.Copies, len(g.Edges))
	g.Extents = mem.Zeroed(g.Extents, len(g.Values))
	g.startScan()
	for b := range cfg.BlockID(len(g.Blocks)) {
		if err := g.scanBlock(b); err != nil {
			return err
		}
	}
	g.priceCopies()
	g.Peaks = g.Peaks[:0]
	for bank := range g.gauges {
		g.Peaks, g.Contested = append(g.Peaks, g.gauges[bank].peaks), g.Contested || g.gauges[bank].count() > 1
	}
	return nil
}
