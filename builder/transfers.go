package builder

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// transfer adds to the shuffle being made. The transfer runs with that weight, and is worth affinity if it is no move.
func (b *Builder) transfer(from, to Spot, weight, affinity machine.Cost) {
	b.Transfers = append(b.Transfers, Transfer{from, to})
	if from.Piece != NoPiece {
		b.Pieces[from.Piece].spill += weight*b.Prices.Load + affinity
		b.prefer(from.Piece, to.Pin, affinity)
	}
	if to.Piece != NoPiece {
		b.Pieces[to.Piece].spill += weight*b.Prices.Store + affinity
		b.prefer(to.Piece, from.Pin, affinity)
	}
	if from.Piece != NoPiece && to.Piece != NoPiece && affinity > 0 {
		b.Graph.AddAffinity(from.Piece, to.Piece, graph.Cost(affinity))
	}
}

// move is a transfer within the block at hand.
func (b *Builder) move(from, to Spot) { b.transfer(from, to, b.weight, b.weight*b.Prices.Move) }

func (b *Builder) prefer(n graph.Node, place ir.Place, worth machine.Cost) {
	if !place.IsReg() {
		return
	}
	if bit := b.Classes[b.Pieces[n].Class].Bit[place.Reg()]; graph.Mask(bit)&b.Graph.Allowed(n) != 0 {
		b.Graph.Prefer(n, graph.Option(bit.First()+1), graph.Cost(worth))
	}
}

// shuffle makes s, which is zero, of the transfers since the last one and the pieces that are live now.
func (b *Builder) shuffle(s *Shuffle, before ir.Inst, at ssa.InstID) {
	s.Before, s.Block, s.From, s.To, s.Transfers = before, b.block, at, at, b.takeTransfers()
	if t := &b.Transfers[s.Transfers.Start]; s.Transfers.Len() == 1 && (t.From.Piece != NoPiece || t.To.Piece != NoPiece) {
		return // it needs no spare register
	}
	s.Live.Start, b.Live = int32(len(b.Live)), mem.Roomy(b.Live, target.MaxRegs)
	for bank := range b.Banks {
		b.Live = append(b.Live, b.live[bank]...)
	}
	s.Live.End = int32(len(b.Live))
}

func (b *Builder) takeTransfers() ir.Span {
	span := ir.Span{Start: int32(b.pending), End: int32(len(b.Transfers))}
	b.pending = len(b.Transfers)
	return span
}
