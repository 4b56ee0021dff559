package live

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/target"
)

// A scanner goes backward through a block, opening a gap at each use and closing it at the use or def before.
// At each instruction it measures pressure twice: as the defs are written, and as the uses are read.
type scanner struct {
	block  cfg.BlockID
	weight machine.Cost
	tracks []track // by value
	gauges []gauge // by bank
	// barredAt is, by class and then for references, the nearest instruction ahead that no register survives.
	barredAt   [target.MaxClasses + 1]ssa.InstID
	anyBar     ssa.InstID // the nearest of those
	barAtCalls bool
	refs       []ssa.Value // includes each live reference
}

const refsBarred = target.MaxClasses

// A track is the open gap of a value.
type track struct {
	end    ssa.InstID
	peaks  PeakID // how many its bank had as it opened
	next   GapID  // the value's following gap in the block, until a def is met
	exit   GapID  // its gap that ends with the block
	live   bool
	listed bool // in refs
	served bool // the instruction at hand has claimed a register for it
	flags  GapFlags
}

func (g *Gaps) startScan() {
	g.tracks, g.refs = mem.Zeroed(g.tracks, len(g.Values)), g.refs[:0]
	g.tracks[ssa.None].exit = Dropped
	g.Usable = g.UsableWith(g.SavedBy(g.Written))
	g.gauges = slices.Grow(g.gauges[:0], len(g.Banks))[:len(g.Banks)]
	for id := range g.gauges {
		usable := g.Banks[id].Among(g.Usable)
		g.gauges[id] = gauge{peaks: append(g.gauges[id].peaks[:0], Peak{Block: cfg.Unreached}), usable: usable, capacity: int32(usable.Len())}
	}
	g.anyBar = ssa.AtEntry
}

func (g *Gaps) scanBlock(b cfg.BlockID) error {
	in := &g.In[b]
	g.block, g.weight, in.Inner = b, g.Blocks[b].Weight, GapID(len(g.All))
	for c := 0; c < len(g.barredAt) && g.anyBar != ssa.AtExit; c++ {
		g.barredAt[c] = ssa.AtExit
	}
	g.anyBar = ssa.AtExit
	for bank := range g.gauges {
		g.gauges[bank].slack = 2 * target.MaxRegs
	}
	g.openExits(b)
	for id, first := g.Starts[b+1]-1, g.Starts[b]; id >= first; id-- {
		if in := &g.Insts[id]; in.Flags&(ssa.Mixed|ssa.Constrained) == 0 && in.Defs <= 1 {
			g.scanPlain(id, in)
		} else {
			g.scanInst(id, in)
		}
		g.Watch.Tick(4)
	}
	g.measure()
	g.closeEntries(b)
	in.InnerEnd = GapID(len(g.All))
	g.Watch.Tick(4 * int(in.EntryEnd-in.Entry))
	return g.linkExits(b)
}

func (g *Gaps) measure() {
	for bank := range g.gauges {
		g.gauges[bank].measure(g.block, false)
	}
}

// scanPlain is scanInst for the usual instruction, whose operands each need some register and nothing more.
// It opens the gaps before the uses at once, and takes them back only if their bank turns out to be overfull.
func (g *Gaps) scanPlain(id ssa.InstID, in *ssa.Inst) {
	values, tracks := g.Values, g.tracks
	operands := g.Operands[in.First:][:in.Defs+in.Uses]
	after := g.After[in.First:][:len(operands)]
	if in.Defs == 1 {
		after[0] = g.scanDef(&operands[0])
		g.gauges[values[operands[0].Value].Bank].measure(g.block, false)
		if def := &operands[0]; def.Role == ssa.Tied && tracks[values[operands[1+def.Tie].Value].Same].live {
			g.nameWebs(operands[1:], after[1:])
			g.scanUses(id, operands[1:], after[1:])
			return
		}
	}
	overfull := false
	for k := int(in.Defs); k < len(operands); k++ {
		v := values[operands[k].Value].Same
		info, t := &values[v], &tracks[v]
		operands[k].Value = v
		p := &g.gauges[info.Bank]
		switch {
		case t.live && t.end == id:
			after[k] = Again
		case t.live && t.flags == Reloads && t.peaks == p.count() && g.anyBar >= t.end:
			after[k], t.end = Free, id
		default:
			after[k] = g.cut(v)
			g.open(v, id, Reloads)
		}
		overfull = overfull || p.live > p.capacity
	}
	if overfull {
		g.measureReading(operands[in.Defs:], after[in.Defs:])
	}
}

// measureReading counts as demand the uses whose gaps were just opened, since those gaps end before the moment.
func (g *Gaps) measureReading(uses []ssa.Operand, after []GapID) {
	for k := range uses {
		if after[k] != Again {
			info := &g.Values[uses[k].Value]
			p, lanes := &g.gauges[info.Bank], int32(info.Lanes)
			p.live, p.fresh, p.demand = p.live-lanes, p.fresh-lanes, p.demand+lanes
		}
	}
	g.measure()
	for k := range uses {
		if after[k] != Again {
			info := &g.Values[uses[k].Value]
			p, lanes := &g.gauges[info.Bank], int32(info.Lanes)
			p.live, p.fresh, g.tracks[uses[k].Value].peaks = p.live+lanes, p.fresh+lanes, p.count()
		}
	}
}

func (g *Gaps) scanDef(def *ssa.Operand) GapID {
	def.Value = g.Values[def.Value].Same
	info, t := &g.Values[def.Value], &g.tracks[def.Value]
	if t.flags |= AfterDef; def.Role == ssa.InSlot {
		t.flags |= Barred
	} else if def.Role != ssa.Pinned {
		g.demand(info)
	}
	after := g.cut(def.Value)
	if t.next = Dead; info.Flags&ssa.Remat != 0 && after >= FirstGap {
		g.RematDefs = append(g.RematDefs, after)
	}
	return after
}

func (g *Gaps) demand(info *ssa.ValueInfo) { g.gauges[info.Bank].demand += int32(info.Lanes) }

func (g *Gaps) open(v ssa.Value, end ssa.InstID, flags GapFlags) {
	info, t := &g.Values[v], &g.tracks[v]
	p := &g.gauges[info.Bank]
	t.end, t.peaks, t.live, t.served, t.flags = end, p.count(), true, false, flags
	p.live += int32(info.Lanes)
	p.fresh += int32(info.Lanes)
	if info.Flags&ssa.IsRef != 0 && !t.listed {
		g.refs, t.listed = append(g.refs, v), true
	}
}

// cut closes the open gap of v at an operand, and returns it.
func (g *Gaps) cut(v ssa.Value) GapID {
	info, t := &g.Values[v], &g.tracks[v]
	if !t.live {
		if info.Flags&ssa.InMemory != 0 {
			return Dropped
		}
		return Dead
	}
	if p := &g.gauges[info.Bank]; t.flags&(ToExit|Barred) == 0 && t.peaks == p.count() && !g.isBarred(info, t) {
		p.live, p.fresh, t.live = p.live-int32(info.Lanes), p.fresh-int32(info.Lanes), false
		return Free
	}
	id := GapID(len(g.All))
	g.All = append(g.All, Gap{})
	g.close(v, id)
	return id
}

func (g *Gaps) isBarred(info *ssa.ValueInfo, t *track) bool {
	return g.anyBar < t.end && (g.barredAt[info.Class] < t.end || info.Flags&ssa.IsRef != 0 && g.barredAt[refsBarred] < t.end)
}

func (g *Gaps) close(v ssa.Value, id GapID) {
	info, t, gap := &g.Values[v], &g.tracks[v], &g.All[id]
	p := &g.gauges[info.Bank]
	gap.Reload, gap.Value, gap.Block, gap.Lo, gap.Hi, gap.Prev = 0, v, g.block, t.peaks, p.count(), Dead
	gap.Bank, gap.Lanes, gap.Flags = info.Bank, info.Lanes, t.flags
	if g.isBarred(info, t) {
		gap.Flags |= Barred
	}
	if t.flags&ToExit != 0 {
		t.exit = id
	} else {
		if t.flags&Reloads != 0 {
			gap.Reload = g.weight * g.RestorePrice(v)
		}
		if t.next >= g.In[g.block].Inner {
			g.All[t.next].Prev = id
		}
	}
	if p.live -= int32(info.Lanes); t.peaks == p.count() {
		p.fresh -= int32(info.Lanes)
	}
	t.next, t.live = id, false
}
