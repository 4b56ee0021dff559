package onepass

import (
	"math"
	"sort"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// IDs. All but a position count from 1, so that 0 is none.
type (
	valueID  int32 // into program.values
	globalID int32 // of a value that is live into some block: its bit in the live sets
	useID    int32 // into program.uses
	position int32 // into program.insts
)

// What stands for the position of a next use where there is none in the block.
const (
	onlyCold position = math.MaxInt32 - 1 // cold uses keep the value alive, and ask for no register
	never    position = math.MaxInt32
)

// A program is a function with its copies folded away, in reverse postorder.
//
// It is close to SSA, with no phis to place: a variable that several blocks write is one value between blocks, which
// a copy assigns at the end of each block that writes it. Inside a block, each def is a value of its own.
type program struct {
	blocks   []block // by cfg.BlockID, and one more for the totals
	insts    []inst
	operands []operand
	values   []value
	globals  []valueID
	uses     []use
	copies   []edgeCopy
	args     []ir.Span // by cfg.EdgeID, into copies
	facts    []fact
	dropped  []ir.Inst     // the defs of constants, which are made where they are needed
	written  target.RegSet // by clobbers and fixed defs, whatever is allocated
	unwinds  bool          // some edge is unsplittable
}

type block struct {
	first, end   position // equal if the block is bypassed
	firstOperand int32
	copies       ir.Span // into program.copies: those on every edge that leaves it
	params       ir.Span // into program.values
	weight       float32
	calls        int32
	unwinds      bool // an edge that leaves it is unsplittable

	// A loop is the blocks from a header to its last latch, stretched so that loops nest.
	loop      cfg.BlockID // the header of the innermost loop that it is in, or 0
	outerLoop cfg.BlockID // of a header: that of the loop around its own
	loopEnd   cfg.BlockID // of a header: the last block of its loop

	timeBefore, callsBefore int64 // weighted sums over all earlier blocks
}

type instKind uint8

const (
	unconstrained instKind = iota // one def at most, and no constraint but a tie, any or cold
	unfoldedCopy                  // a def tied to a use, for which the host emits nothing
	constrained
)

type inst struct {
	source     ir.Inst // that its edits go before
	firstPlace int32
	defs, uses uint16
	kind       instKind
	tie        uint8 // if it is not constrained: the operand that its def is tied to, or 0
}

type operand struct {
	value valueID
	at    position // that of its instruction; onlyCold for a cold use, and never for a def
}

type valueFlags uint8

const (
	isVariable  valueFlags = 1 << iota // copies at the ends of blocks assign it
	isParam                            // the edges into its block assign it
	isConstant                         // it is made again, and has no slot
	isOutgoing                         // its home is in the outgoing area, which the next call destroys
	isDelivered                        // a parameter that sealed edges bring in the unit hint

	isPhi       = isVariable | isParam
	isTransient = isVariable | isOutgoing // another block cannot count on it to stay what it was
)

type value struct {
	class  target.Class
	flags  valueFlags
	hint   unit
	name   ir.Value
	block  cfg.BlockID // of its def; of a variable, the last that assigns it
	def    position
	global globalID
	heir   valueID // a phi that it is copied to

	firstUse, lastUse useID
	usedIn, exposedIn cfg.BlockID // the last blocks to have a use and a fact of it
	home              ir.Place    // where it arrives on the stack, if it does
}

// A use is the first instruction in a block to want, in a register, a value that comes from outside.
type use struct {
	block cfg.BlockID
	at    position
	next  useID // of the same value, in a later block
}

type edgeCopy struct{ to, from valueID }

// A fact says that a block reads a global before it writes it, or that it writes it.
type fact struct {
	global globalID
	block  cfg.BlockID
	writes bool
}

func (p *program) copiesIn(s ir.Span) []edgeCopy { return p.copies[s.Start:s.End] }

// loopAt returns the innermost loop around an instruction.
func (p *program) loopAt(at position) cfg.BlockID {
	return p.blocks[sort.Search(len(p.blocks), func(b int) bool { return p.blocks[b].end > at })].loop
}

// findLoops marks out the loops.
func (p *program) findLoops(g *cfg.Graph) {
	for _, e := range g.Taken() {
		if edge := &g.Edges[e]; edge.Retreats() {
			p.blocks[edge.To].loopEnd = max(p.blocks[edge.To].loopEnd, edge.From)
		}
	}
	loop := cfg.BlockID(0)
	for b := range cfg.BlockID(len(p.blocks)) {
		for loop != 0 && p.blocks[loop].loopEnd < b {
			inner := &p.blocks[loop]
			loop = inner.outerLoop
			if loop != 0 {
				p.blocks[loop].loopEnd = max(p.blocks[loop].loopEnd, inner.loopEnd)
			}
		}
		if p.blocks[b].loopEnd != 0 {
			p.blocks[b].outerLoop, loop = loop, b
		}
		p.blocks[b].loop = loop
	}
}
