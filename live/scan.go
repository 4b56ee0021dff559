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
	block      cfg.BlockID
	first, end ssa.InstID // of the block
	weight     machine.Cost
	tracks     []track // by value
	gauges     []gauge // by bank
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
	g.first, g.end = g.Starts[b], g.Starts[b+1]
	g.openExits(b)
	for id := g.end - 1; id >= g.first; id-- {
		if in := &g.Insts[id]; in.Flags&ssa.Simple != 0 {
			g.scanSimple(id, in)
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

// scanSimple is scanInst for the usual instruction, where it comes to this: each operand needs some register, or is
// passive in the middle of a gap. It opens the gaps before the uses at once, and looks again only if that is too much.
func (g *Gaps) scanSimple(id ssa.InstID, in *ssa.Inst) {
	values, tracks, gauges := g.Values, g.tracks, g.gauges
	uses := g.Operands[in.First:][:in.Defs+in.Uses]
	after := g.After[in.First:][:len(uses)]
	if in.Defs == 1 {
		after[0] = g.scanDef(&uses[0])
		gauges[values[uses[0].Value].Bank].measure(g.block, false)
		uses, after = uses[1:], after[1:]
	}
	after = after[:len(uses)]
	for k := range uses {
		use := &uses[k]
		use.Value, after[k] = values[use.Value].Same, Again
		if (use.Role != ssa.InReg || use.Marks != 0) && !g.isOrdinary(id, use) {
			g.nameWebs(uses, after)
			g.scanUses(id, uses, after)
			return
		}
	}
	overfull := false
	for k := range uses {
		v := uses[k].Value
		t, p := &tracks[v], &gauges[values[v].Bank]
		switch {
		case !t.live && values[v].Flags&ssa.InMemory == 0:
			after[k] = Dead
			g.open(v, id, Reloads)
		case t.live && (t.end == id || uses[k].Role == ssa.Passive):
		case t.live && t.flags == Reloads && t.peaks == p.count() && g.anyBar >= t.end:
			after[k], t.end = Free, id
		default:
			after[k] = g.cut(v)
			g.open(v, id, Reloads)
		}
		overfull = overfull || p.live > p.capacity
	}
	if overfull {
		g.measureReading(uses, after)
	}
}

// isOrdinary reports whether scanSimple can take a use. To count one that may be in memory as needing a register loses
// nothing if its value was defined just before, or registers are to spare.
func (g *Gaps) isOrdinary(id ssa.InstID, use *ssa.Operand) bool {
	const near = 4
	switch info, live := &g.Values[use.Value], g.tracks[use.Value].live; {
	case use.Marks&ssa.Overwritten != 0:
		return !live
	case use.Role == ssa.Passive:
		return live
	default:
		p := &g.gauges[info.Bank]
		return use.Role != ssa.Soft || uint32(id-info.Def) < near || p.live+near <= p.capacity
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
	if g.close(info, t, id, &g.All[id]); t.flags&ToExit != 0 {
		g.extend(v)
	}
	return id
}

func (g *Gaps) isBarred(info *ssa.ValueInfo, t *track) bool {
	return g.anyBar < t.end && (g.barredAt[info.Class] < t.end || info.Flags&ssa.IsRef != 0 && g.barredAt[refsBarred] < t.end)
}

func (g *Gaps) close(info *ssa.ValueInfo, t *track, id GapID, gap *Gap) {
	p := &g.gauges[info.Bank]
	*gap = Gap{Value: info.Same, Block: g.block, Lo: t.peaks, Hi: p.count(), Bank: info.Bank, Lanes: info.Lanes, Flags: t.flags}
	if p.live -= int32(info.Lanes); gap.Lo == gap.Hi {
		p.fresh -= int32(info.Lanes)
	} else {
		gap.Length = uint8(min(p.clock-p.peaks[gap.Lo].Clock, 255))
	}
	if g.isBarred(info, t) {
		gap.Flags |= Barred
	}
	if t.flags&ToExit != 0 {
		t.exit = id
	} else {
		if t.flags&Reloads != 0 {
			gap.Reload = g.weight * g.RestorePrice(info.Same)
		}
		if t.next >= g.In[g.block].Inner {
			g.All[t.next].Prev = id
		}
	}
	t.next, t.live = id, false
}
