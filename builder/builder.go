// Package builder turns a plan into pieces, and the pieces into a graph.
//
// A piece is a run of held gaps that keeps one register. Each is a node, with the registers that its class and the
// instructions it meets leave open, and a spill option. Pieces that are live together interfere. Where a value passes
// from one piece to another there is a transfer, which costs a move unless the two agree, and so an affinity:
//
//	v = load           piece 1: any register
//	                   transfer 1 -> 2
//	call               piece 2: only registers that the call leaves
//	use v@rdi          transfer 2 -> rdi, and so a preference of piece 2
//
// A block takes over the pieces of its hottest predecessor, so each piece is a subtree of one tree of blocks, and the
// graph is chordal. A piece is also cut where a ban would leave it fewer registers than it has older neighbours.
// So where pressure fits and registers do not overlap, a colouring exists and simplification finds it in one round.
//
// This package is a stage of the allocator, and may change, but for [CostHook] and [Costs].
package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A Builder keeps its memory between graphs.
type Builder struct {
	Layout
	Graph graph.Graph

	values      []valueState
	live        [target.MaxClasses][]graph.Node // by bank
	usable      [target.MaxClasses]machine.Mask // by class
	leaving     []Shuffle                       // by block: what follows its last instruction
	entering    []live.GapID                    // the held gaps that start the block at hand
	cuts        []cut
	neighbours  []graph.Node
	remedies    []remedy   // by node
	names       []ir.Value // by value: what the host calls it
	pending     int        // the transfers that belong to a shuffle already
	block       cfg.BlockID
	weight      machine.Cost
	load, store machine.Cost // in the block
	instBuilder
	mailCarrier
	relater
}

// A claim names a gap by where it starts: the index of an operand, or the complement of an entry gap.
type claim int32

// A cut is a piece that begins in the middle of a gap.
type cut struct {
	piece graph.Node
	gap   claim
}

type valueState struct {
	piece graph.Node
	gap   claim
	saved bool // its slot holds it
	useState
}

// Init sets the machine, and gives the graph a domain for each of its classes, in order.
func (b *Builder) Init(t *target.Target) {
	b.Machine = *machine.New(t)
	m := &b.Machine
	for c := range m.Classes {
		b.Graph.AddDomain(len(m.Classes[c].Regs))
	}
	var overlap, same [target.MaxClassRegs]graph.Mask
	for c := range m.Classes {
		regs := m.Classes[c].Regs
		for other := range m.Classes {
			if m.Classes[c].Bank != m.Classes[other].Bank {
				continue
			}
			for i, r := range regs {
				overlap[i], same[i] = graph.Mask(m.Classes[other].Overlaps[r]), graph.Mask(m.Classes[other].Bit[r])
			}
			b.Graph.SetOverlap(graph.Domain(c), graph.Domain(other), overlap[:len(regs)], same[:len(regs)])
		}
	}
}

// Build makes the graph and the layout of the plan and its stores. The hook may be nil.
func (b *Builder) Build(hook CostHook) {
	b.reset()
	for block := range cfg.BlockID(len(b.Blocks)) {
		b.block, b.weight = block, b.Blocks[block].Weight
		b.load, b.store = b.weight*b.Prices.Load, b.weight*b.Prices.Store
		b.enter()
		for id, end := b.Starts[block], b.Starts[block+1]; id < end; id++ {
			if b.Watch.Pass(int32(id)); !b.addQuiet(id) {
				b.addInst(id)
			}
		}
		b.leave()
	}
	for _, e := range b.Taken() {
		b.addEdge(e)
	}
	if hook != nil {
		b.runHook(hook)
	}
	b.Watch.Tick(len(b.Pieces))
	for n := range graph.Node(len(b.Pieces)) {
		piece := &b.Pieces[n]
		b.Graph.AddUses(n, int(piece.uses))
		b.Graph.AddSpillCost(n, piece.spillCost())
	}
}

// spillCost is what it would cost to leave the piece's value in memory, doubled since the rest of its gaps go with it.
// A piece that serves one instruction cannot be spilled, only pinned, so it costs more than any that can.
func (p *Piece) spillCost() graph.Cost {
	const ceiling = 1 << 39
	return [2]graph.Cost{2*ceiling - 1, graph.Cost(min(p.spill, ceiling/2) * 2)}[mem.Bit(p.holds)]
}

func (b *Builder) reset() {
	// Guesses, which spare a large function most of its growing.
	pieces, transfers := len(b.Values)+len(b.Operands)/16, len(b.Operands)/4
	b.Graph.Reset()
	b.Graph.Grow(pieces, 6*pieces)
	b.Pieces, b.Transfers = mem.Emptied(b.Pieces, pieces), mem.Emptied(b.Transfers, transfers)
	b.OperandIn = mem.Sized(b.OperandIn, len(b.Operands))
	b.Shuffles, b.OnEdges = mem.Emptied(b.Shuffles, transfers/2), b.OnEdges[:0]
	b.Exits, b.Live = mem.Filled(b.Exits, len(b.All), NoPiece), mem.Filled(b.Live, int(b.EntryEnd), NoPiece)
	b.Dropped, b.SlotOperands, b.MailRoots = b.Dropped[:0], b.SlotOperands[:0], b.MailRoots[:0]
	b.Watch.Tick(len(b.All))
	b.values = mem.Filled(b.values, len(b.Values), valueState{piece: NoPiece})
	b.leaving = mem.Zeroed(b.leaving, len(b.Blocks))
	b.cuts, b.pending, b.matrices = b.cuts[:0], 0, b.matrices[:0]
	for c := range b.Classes {
		b.usable[c] = b.Classes[c].Among(b.Usable)
	}
	for bank := range b.Banks {
		b.live[bank] = b.live[bank][:0]
	}
	b.rules.full = 0
	b.findMail()
}

// begin adds a piece for v, which interferes with all that are live in its bank.
func (b *Builder) begin(v ssa.Value, allowed machine.Mask) graph.Node {
	info := &b.Values[v]
	live := &b.live[info.Bank%target.MaxClasses]
	neighbours := *live
	if b.rules.full != 0 {
		neighbours = b.rivals(info.Class, allowed, neighbours)
	}
	n := b.Graph.AddRegisterNode(graph.Domain(info.Class), graph.Mask(allowed), 0, neighbours)
	piece := mem.Push(&b.Pieces)
	piece.value, piece.block, piece.founded, piece.elders = v, b.block, b.block, uint8(min(len(neighbours), 255))
	piece.Class, piece.bank, piece.rank = info.Class, info.Bank, int32(len(*live))
	*live = append(*live, n)
	return n
}

// rivals returns those of the pieces that could take a register of allowed.
func (b *Builder) rivals(c target.Class, allowed machine.Mask, pieces []graph.Node) []graph.Node {
	b.neighbours = b.neighbours[:0]
	for _, n := range pieces {
		var blocked machine.Mask
		for m := machine.Mask(b.Graph.Allowed(n)); m != 0; m &= m - 1 {
			blocked |= b.Classes[c].Overlaps[b.Classes[b.Pieces[n].Class].Regs[m.First()]]
		}
		if blocked&allowed != 0 {
			b.neighbours = append(b.neighbours, n)
		}
	}
	return b.neighbours
}

// end takes a piece out of those that are live.
func (b *Builder) end(n graph.Node) {
	piece := &b.Pieces[n]
	live := &b.live[piece.bank%target.MaxClasses]
	last := (*live)[len(*live)-1]
	(*live)[piece.rank], b.Pieces[last].rank = last, piece.rank
	*live = (*live)[:len(*live)-1]
}

// resume puts a piece among those that are live.
func (b *Builder) resume(n graph.Node) {
	piece := &b.Pieces[n]
	live := &b.live[piece.bank%target.MaxClasses]
	piece.rank, *live = int32(len(*live)), append(*live, n)
}
