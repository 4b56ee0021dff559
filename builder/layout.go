package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/spill"
	"github.com/regalloc/regalloc/split"
	"github.com/regalloc/regalloc/target"
)

// NoPiece stands where a value is in no piece: it is in memory, or at a pinned place.
const NoPiece graph.Node = -1

// A Spot is where a value is: in a piece, or else at a pinned place, or else in its slot or yet to be made.
type Spot struct {
	Value ssa.Value
	Piece graph.Node
	Pin   ir.Place
}

// InMemory reports whether the value is in its slot or yet to be made.
func (s Spot) InMemory() bool { return s.Piece == NoPiece && s.Pin == ir.Nowhere }

// A Transfer takes a value from one spot to another.
type Transfer struct{ From, To Spot }

// A Shuffle is a set of transfers that happen at once, before an instruction or on an edge.
type Shuffle struct {
	Before    ir.Inst     // or ir.NoInst
	Edge      cfg.EdgeID  // if it is before no instruction
	Block     cfg.BlockID // that it is in, or leaves
	From, To  ssa.InstID  // when its sources are read, and when its results are in place
	Transfers ir.Span
	Live      ir.Span // into Layout.Live: the pieces that are live after it, if it could need a spare register
}

// An OperandPieces names the piece that an operand is in, and the piece that its value is in afterwards.
type OperandPieces struct{ At, After graph.Node }

// A Layout is the program in terms of pieces. With a register for each piece, it becomes an allocation.
type Layout struct {
	split.Plan
	Stores       spill.Stores
	Pieces       []Piece // by node
	OperandIn    []OperandPieces
	Shuffles     []Shuffle    // before instructions, in order
	OnEdges      []Shuffle    // in the order of the blocks that they leave
	Exits        []graph.Node // by gap: its piece at the end of its block
	Transfers    []Transfer
	Live         []graph.Node // starts with the piece of each entry gap
	Dropped      []ir.Inst
	SlotOperands []ssa.ValueAt
	MailRoots    []ssa.ValueAt
}

// A Piece is what the graph does not know about a node.
type Piece struct {
	spill   machine.Cost
	value   ssa.Value // that it holds at the point being built
	block   cfg.BlockID
	uses    int32
	rank    int32 // its index among the live pieces of its bank
	elders  uint8 // how many pieces were live as it began
	Class   target.Class
	bank    machine.BankID
	holds   bool // it spans some gap, and so could shrink
	founded cfg.BlockID
}

func inPiece(v ssa.Value, n graph.Node) Spot { return Spot{Value: v, Piece: n} }
func inMemory(v ssa.Value) Spot              { return Spot{Value: v, Piece: NoPiece} }
func atPin(v ssa.Value, pin ir.Place) Spot   { return Spot{v, NoPiece, pin} }
