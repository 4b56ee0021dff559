package builder

import (
	"github.com/regalloc/regalloc/coalesce"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// enter gives a piece to each value that is held as the block begins.
func (b *Builder) enter() {
	in, block := &b.In[b.block], &b.Blocks[b.block]
	b.Watch.Tick(1 + int(in.EntryEnd-in.Entry))
	if block.Landing {
		b.collectMail()
	}
	held, n := mem.Sized(b.entering, int(in.EntryEnd-in.Entry)), 0
	for k, isHeld := range b.Held[in.Entry:in.EntryEnd] {
		held[n] = in.Entry + live.GapID(k)
		n += mem.Bit(isHeld)
	}
	b.entering = held[:n]
	// A loop starts new pieces, so that what its body needs can be met ahead of it.
	if b.block > 0 && !block.LoopHeader {
		e := b.hottestEdgeIn()
		if b.inherit(e, false); b.Copies[e] {
			b.inherit(e, true)
		}
	}
	for _, id := range b.entering {
		v, n := b.All[id].Value, b.Live[id]
		if n == NoPiece {
			n = b.begin(v, b.usable[b.Values[v].Class])
			b.Live[id] = n
		}
		piece, state := &b.Pieces[n], &b.values[v]
		piece.value, piece.holds = v, true
		state.piece, state.gap, state.saved = n, ^claim(id), b.Stores.Saved[id]
	}
}

func (b *Builder) hottestEdgeIn() cfg.EdgeID {
	block := &b.Blocks[b.block]
	hottest := block.In
	for e := hottest + 1; e < block.InEnd; e++ {
		if b.Edges[e].Weight > b.Edges[hottest].Weight {
			hottest = e
		}
	}
	return hottest
}

// inherit continues the pieces that arrive along e. A copy may take one over, once its own value has not.
func (b *Builder) inherit(e cfg.EdgeID, copies bool) {
	for _, id := range b.entering {
		c := b.Into(e, id)
		n := b.Exits[c.From]
		if n == NoPiece || c.Copy != copies {
			continue
		}
		if piece := &b.Pieces[n]; piece.block != b.block {
			piece.block, b.Live[id] = b.block, n
			b.resume(n)
		}
	}
}

// leave notes the piece of each value that is held as the block ends.
func (b *Builder) leave() {
	for bank := range b.Banks {
		for _, n := range b.live[bank] {
			state := &b.values[b.Pieces[n].value]
			b.Exits[b.gapOf(state.gap)], state.piece = n, NoPiece
		}
		b.live[bank] = b.live[bank][:0]
	}
}

func (b *Builder) gapOf(c claim) live.GapID {
	if c < 0 {
		return live.GapID(^c)
	}
	return b.After[c]
}

// addEdge adds the transfers that take each value from where one block leaves it to where the next expects it.
func (b *Builder) addEdge(e cfg.EdgeID) {
	edge, crossings := &b.Edges[e], b.On(e)
	if b.Watch.Tick(1 + len(crossings)); edge.Sealed {
		return
	}
	if s := b.leaving[edge.From]; s.Transfers.Len() > 0 {
		s.Edge = e
		b.OnEdges = append(b.OnEdges, s)
	}
	in := &b.In[edge.To]
	exits, landing := b.Exits, b.Blocks[edge.To].Landing
	saved := b.Stores.Saved[:len(exits)]
	pieces, mustSave := b.Live[in.Entry:][:len(crossings)], saved[in.Entry:][:len(crossings)]
	for k := range crossings {
		c, piece := &crossings[k], pieces[k]
		moves := mem.Bit(piece != NoPiece) & mem.Bit(piece != exits[c.From])
		stores := mem.Bit(mustSave[k]) &^ (mem.Bit(saved[c.From]) &^ mem.Bit(c.Copy))
		if moves|stores != 0 || landing && c.From != live.Dropped {
			b.cross(e, c.From, c.To, piece)
		}
	}
	if b.pending < len(b.Transfers) {
		b.OnEdges = append(b.OnEdges, Shuffle{
			Before: ir.NoInst, Edge: e, Block: edge.From, From: b.Starts[edge.From+1], To: b.Starts[edge.To],
			Transfers: b.takeTransfers(), Live: ir.Span{Start: int32(in.Entry), End: int32(in.EntryEnd)},
		})
	}
}

func (b *Builder) cross(e cfg.EdgeID, from, to live.GapID, piece graph.Node) {
	source, v := inPiece(b.All[from].Value, b.Exits[from]), b.All[to].Value
	weight := b.Edges[e].Weight
	if b.Edges[e].Unwinds && b.Stores.Saved[from] {
		source.Piece = NoPiece
	}
	if box, ok := b.mailboxFor(to); ok {
		b.transfer(source, box, weight, coalesce.Affinity(&b.Program, e))
		return
	}
	if piece != NoPiece && piece != b.Exits[from] {
		b.transfer(source, inPiece(v, piece), weight, coalesce.Affinity(&b.Program, e))
	}
	if b.Stores.Saved[to] && (source.Value != v || !b.Stores.Saved[from]) {
		b.transfer(source, inMemory(v), weight, 0)
	}
}
