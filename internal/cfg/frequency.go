package cfg

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// MaxWeight is the weight of the hottest block. Times a price, and summed over a function, it fits a cost.
const MaxWeight = 1 << 26

const (
	coldOdds     = 1.0 / 4096 // of a branch to a cold block: lower puts more spill code there to spare the rest
	usualTrips   = 8          // of a loop: higher gives up more outside a loop for what is in it
	maxTrips     = 32         // of a loop with cold exits or none
	maxLoopDepth = 6          // deeper would tell inner loops apart, and push outer ones down to the floor of the weights
)

func (g *Builder) weigh(f *ir.Func) {
	g.Freqs = mem.Sized(g.Freqs, f.NumBlocks())
	if f.HasFreqs() {
		g.adoptFreqs(f)
	} else {
		g.estimateFreqs(f)
	}
	hottest := 1e-300
	for b := range g.Blocks {
		hottest = max(hottest, g.Freqs[g.Blocks[b].Source])
	}
	for b := range g.Blocks {
		g.Blocks[b].Weight = max(machine.Cost(g.Freqs[g.Blocks[b].Source]/hottest*MaxWeight), 1)
	}
	g.addSizeWeight(f)
	for b := range BlockID(len(g.Blocks)) {
		in, total := g.In(b), machine.Cost(0)
		for k := range in {
			in[k].Weight = min(g.Blocks[in[k].From].Weight, g.Blocks[b].Weight)
			total += in[k].Weight
		}
		for k := range in {
			in[k].Share = float32(in[k].Weight) / float32(total)
		}
	}
}

const (
	// sizeShare says that an edit's bytes weigh as much as running it once for every so many runs of the average
	// instruction. Lower makes smaller code that runs more edits.
	sizeShare = 20
	// sizeCalls caps that for all but moves, at so many runs for each call. In a function that loops for long, higher
	// would keep values out of registers to save loads in its cold blocks.
	sizeCalls = 2
)

// addSizeWeight makes no block free, however cold: an edit there still takes room.
func (g *Builder) addSizeWeight(f *ir.Func) {
	var total, insts machine.Cost
	for _, block := range g.Blocks {
		first, end := f.Insts(block.Source)
		total += block.Weight * machine.Cost(end-first)
		insts += machine.Cost(end - first)
	}
	share := total / insts / sizeShare
	g.SizeWeight = min(share, sizeCalls*g.Blocks[0].Weight)
	g.MoveSizeWeight = 2*share - g.SizeWeight
	for b := range g.Blocks {
		g.Blocks[b].Weight += g.SizeWeight
	}
}

func (g *Builder) adoptFreqs(f *ir.Func) {
	for b := range ir.Block(len(g.Freqs)) {
		freq, given := f.Freq(b)
		if !given && f.IsCold(b) {
			freq = coldOdds
		}
		g.Freqs[b] = freq
	}
}

// An estimator guesses the odds of each branch, and turns them into frequencies as Wu and Larus do: it finds how
// often each loop repeats, innermost first, by sending one unit of flow from its header and seeing how much returns.
type estimator struct {
	loops   []loopInfo // by BlockID
	odds    []float64  // by EdgeID
	pending []BlockID
}

type loopInfo struct {
	header    BlockID // of the innermost natural loop around the block, other than its own; 0 if none
	outermost BlockID // union-find: a header around the block, or itself
	depth     int32
	exits     int32
	isHeader  bool
	cold      bool // it is marked cold, or leads only to such blocks
	flow      float64
	trips     float64
}

func (g *Builder) estimateFreqs(f *ir.Func) {
	deepest := g.findLoops()
	g.guessOdds(f)
	for depth := deepest; depth >= 0; depth-- {
		g.flowThrough(depth)
	}
	clear(g.Freqs)
	for b := range g.Blocks {
		g.Freqs[g.Blocks[b].Source] = g.loops[b].flow
	}
}

// findLoops nests the natural loops, and returns the greatest depth. Loops past maxLoopDepth count as straight code.
func (g *Builder) findLoops() (deepest int32) {
	g.loops = mem.Sized(g.loops, len(g.Blocks))
	for b := range BlockID(len(g.Blocks)) {
		g.loops[b] = loopInfo{outermost: b, trips: 1}
	}
	for header := BlockID(len(g.Blocks) - 1); header > 0; header-- {
		if g.Blocks[header].LoopHeader {
			g.collectLoop(header)
		}
	}
	for b := range g.loops[1:] {
		l := &g.loops[b+1]
		l.depth = g.loops[l.header].depth
		l.isHeader = l.isHeader && l.depth < maxLoopDepth
		if l.isHeader {
			l.depth++
		}
		deepest = max(deepest, l.depth)
	}
	return deepest
}

// OuterHeaders returns, for each block of the graph last built, the header of the innermost natural loop around it,
// other than a loop that it heads itself. That is the entry if there is none.
func (g *Builder) OuterHeaders() []BlockID {
	g.findLoops()
	headers := make([]BlockID, len(g.loops))
	for b := range headers {
		headers[b] = g.loops[b].header
	}
	return headers
}

func (g *Builder) collectLoop(header BlockID) {
	g.pending = g.pending[:0]
	for _, e := range g.In(header) {
		if g.Dominates(header, e.From) {
			g.loops[header].isHeader = true
			g.pending = append(g.pending, e.From)
		}
	}
	for len(g.pending) > 0 {
		b := g.pending[len(g.pending)-1]
		g.pending = g.pending[:len(g.pending)-1]
		for up := g.loops[b].outermost; up != b; up = g.loops[b].outermost {
			g.loops[b].outermost, b = g.loops[up].outermost, up
		}
		if b != header {
			g.loops[b].outermost, g.loops[b].header = header, header
			for _, e := range g.In(b) {
				g.pending = append(g.pending, e.From)
			}
		}
	}
}

func (g *Builder) isBackEdge(e *Edge) bool {
	return g.loops[e.To].isHeader && g.Dominates(e.To, e.From)
}

// sharedDepth returns the number of loops around both ends of e.
func (g *Builder) sharedDepth(e *Edge) int32 {
	if to := &g.loops[e.To]; to.isHeader && !g.isBackEdge(e) {
		return to.depth - 1
	}
	return g.loops[e.To].depth
}

// exitedLoop returns the innermost loop that e leaves, if any.
func (g *Builder) exitedLoop(e *Edge) *loopInfo {
	switch from := &g.loops[e.From]; {
	case g.sharedDepth(e) >= from.depth:
		return nil
	case from.isHeader:
		return from
	default:
		return &g.loops[from.header]
	}
}

func (g *Builder) guessOdds(f *ir.Func) {
	for b := BlockID(len(g.Blocks) - 1); b >= 0; b-- {
		leadsToCold := len(g.Out(b)) > 0
		for _, e := range g.Out(b) {
			edge := &g.Edges[e]
			leadsToCold = leadsToCold && g.loops[edge.To].cold
			if loop := g.exitedLoop(edge); loop != nil && !g.loops[edge.To].cold {
				loop.exits++
			}
		}
		g.loops[b].cold = leadsToCold || f.IsCold(g.Blocks[b].Source)
	}
	g.odds = mem.Sized(g.odds, len(g.Edges))
	for b := range BlockID(len(g.Blocks)) {
		total := 0.0
		for _, e := range g.Out(b) {
			g.odds[e] = g.edgeOdds(&g.Edges[e])
			total += g.odds[e]
		}
		for _, e := range g.Out(b) {
			g.odds[e] /= total
		}
	}
}

func (g *Builder) edgeOdds(e *Edge) float64 {
	// The flow on a retreating edge that closes no counted loop is lost, so little goes there.
	if g.loops[e.To].cold || e.Retreats() && !g.isBackEdge(e) {
		return coldOdds
	}
	if loop := g.exitedLoop(e); loop != nil {
		return 1 / float64((usualTrips-1)*int64(max(loop.exits, 1)))
	}
	return 1
}

// flowThrough sends one unit through each loop of that depth, or at depth 0 through the function.
func (g *Builder) flowThrough(depth int32) {
	for b := range BlockID(len(g.Blocks)) {
		if l := &g.loops[b]; b == 0 || l.isHeader && l.depth == depth {
			l.flow = 1
		} else if l.depth >= depth {
			l.flow = g.inflow(b, false) * l.trips
		}
	}
	for b := range BlockID(len(g.Blocks)) {
		if l := &g.loops[b]; l.isHeader && l.depth == depth {
			l.trips = 1 / max(1-g.inflow(b, true), 1.0/maxTrips)
		}
	}
}

func (g *Builder) inflow(b BlockID, back bool) (flow float64) {
	for e := g.Blocks[b].In; e < g.Blocks[b].InEnd; e++ {
		if edge := &g.Edges[e]; back && g.isBackEdge(edge) || !back && edge.From < b {
			flow += float64(g.loops[edge.From].flow * g.odds[e]) // rounded, so that no machine fuses it
		}
	}
	return flow
}
