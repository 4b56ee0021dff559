package explain

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
)

// A flow is what the control flow of a function says, whatever its allocation.
type flow struct {
	f      *ir.Func
	freqs  []float64   // by block: as given, or else as the allocator estimates them
	order  []ir.Block  // the blocks that can run, in reverse postorder
	in     [][]ir.Edge // by block
	loops  []*loop     // each after those around it
	loopOf []*loop     // by block: the innermost, or nil
}

// A loop is a natural loop.
type loop struct {
	header ir.Block
	parent *loop
	depth  int
}

func newFlow(f *ir.Func) *flow {
	var builder cfg.Builder
	var g cfg.Graph
	builder.Build(&g, f, new(work.Meter))
	fl := &flow{f: f, freqs: g.Freqs, in: make([][]ir.Edge, f.NumBlocks()), loopOf: make([]*loop, f.NumBlocks())}
	for id, outer := range builder.OuterHeaders() {
		b := g.Blocks[id].Source
		fl.order = append(fl.order, b)
		if f.HasFreqs() {
			fl.freqs[b], _ = f.Freq(b)
		}
		isHeader := false
		for _, e := range g.In(cfg.BlockID(id)) {
			fl.in[b] = append(fl.in[b], e.Source)
			isHeader = isHeader || g.Dominates(e.To, e.From)
		}
		fl.loopOf[b] = fl.loopOf[g.Blocks[outer].Source]
		if isHeader {
			fl.addLoop(b)
		}
	}
	return fl
}

func (fl *flow) addLoop(header ir.Block) {
	l := &loop{header: header, parent: fl.loopOf[header], depth: 1}
	if l.parent != nil {
		l.depth += l.parent.depth
	}
	fl.loops = append(fl.loops, l)
	fl.loopOf[header] = l
}

// freqAt returns how often a site runs. An edge runs as often as the rarer of its blocks.
func (fl *flow) freqAt(s site) float64 {
	if s.phase != onEdge {
		return fl.freqs[s.block]
	}
	return fl.edgeFreq(s.edge)
}

func (fl *flow) edgeFreq(e ir.Edge) float64 {
	from, to := fl.f.Ends(e)
	return min(fl.freqs[from], fl.freqs[to])
}
