package live

import (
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
	inner      GapID   // the first that starts within the block
	tracks     []track // by value
	gauges     []gauge // by bank: the start of banks
	banks      [target.MaxClasses]gauge
	// barredAt is, by class and then for references, the nearest instruction ahead that no register survives.
	barredAt   [target.MaxClasses + 1]ssa.InstID
	anyBar     ssa.InstID // the nearest of those
	barAtCalls bool
	refs       []ssa.Value // includes each live reference
}

const refsBarred = target.MaxClasses

// A track is the open gap of a web, and all else that the scan needs to know of it.
type track struct {
	web    ssa.Value // that the value belongs to; the rest is kept only for webs
	end    ssa.InstID
	peaks  PeakID // how many its bank had as it opened
	next   GapID  // the value's following gap in the block, until a def is met
	exit   GapID  // its gap that ends with the block
	lanes  int32
	bank   machine.BankID
	class  target.Class
	facts  ssa.ValueFlags
	live   bool
	listed bool // in refs
	served bool // the instruction at hand has claimed a register for it
	flags  GapFlags
}

// gauge returns the gauge of t's bank.
func (s *scanner) gauge(t *track) *gauge { return &s.banks[t.bank%target.MaxClasses] }

func (g *Gaps) startScan() {
	values, tracks := g.Values, mem.Zeroed(g.tracks, len(g.Values))
	for v := range tracks {
		info, t := &values[v], &tracks[v]
		t.web, t.lanes, t.bank, t.class, t.facts = info.Same, int32(info.Lanes), info.Bank, info.Class, info.Flags
	}
	tracks[ssa.None].exit, tracks[ssa.None].live = Dropped, true // so that no edge opens it
	g.tracks, g.refs = tracks, g.refs[:0]
	g.Watch.Tick(len(tracks))
	g.Costless = g.UsableWith(g.SavedBy(g.Written))
	g.gauges = g.banks[:len(g.Banks)]
	for id := range g.gauges {
		usable := g.Banks[id].Among(g.Costless)
		g.gauges[id] = gauge{peaks: append(g.gauges[id].peaks[:0], Peak{}), usable: usable, capacity: int32(usable.Len())}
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
		p := &g.gauges[bank]
		p.live, p.fresh, p.slack = 0, 0, 2*target.MaxRegs
		p.through.Block, p.through.Bank, p.through.Flags, p.through.Lo = b, machine.BankID(bank), ToExit, p.count()
	}
	g.first, g.end, g.inner = g.Starts[b], g.Starts[b+1], in.Inner
	g.openExits(b)
	for id := g.end - 1; id >= g.first; id-- {
		if in := &g.Insts[id]; in.Flags&ssa.Simple != 0 {
			g.scanSimple(id, in)
		} else {
			g.scanInst(id, in)
		}
		g.Watch.Pass(int32(id))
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
	operands, tracks := g.Operands, g.tracks
	first := int(in.First)
	if in.Defs == 1 {
		t := &tracks[tracks[operands[first].Value].web]
		operands[first].Value = t.web
		p := g.gauge(t)
		if t.isShort(p, g.anyBar) {
			g.After[first], t.live, t.next = Free, false, Dead
			p.live, p.fresh = p.live-t.lanes, p.fresh-t.lanes
		} else {
			g.After[first] = g.cutAtDef(t)
		}
		p.demand = t.lanes
		first++
	}
	end := first + int(in.Uses)
	if in.Flags&ssa.HasCold != 0 {
		g.openColdUses(id, operands[first:end], g.After[first:end])
		g.measure()
	} else if in.Defs == 1 {
		g.gauge(&tracks[operands[first-1].Value]).measure(g.block, false)
	}
	if in.Flags&(ssa.Mixed|ssa.HasTie) != 0 && !g.areOrdinary(id, operands[first:end]) {
		g.nameWebs(operands[first:end], g.After[first:end])
		g.scanUses(id, operands[first:end], g.After[first:end])
		return
	}
	overfull := false
	for k := first; k < end; k++ {
		use := &operands[k]
		if use.Role == ssa.Passive {
			continue
		}
		t := &tracks[tracks[use.Value].web]
		p, after := g.gauge(t), Dead
		switch use.Value = t.web; {
		case !t.live && t.facts&ssa.InMemory == 0:
			g.open(t, id, Reloads)
		case t.live && t.end == id:
			after = Again
		case t.isShort(p, g.anyBar):
			after, t.end = Free, id
		default:
			after = g.cut(t)
			g.open(t, id, Reloads)
		}
		g.After[k], overfull = after, overfull || p.live > p.capacity
	}
	for bank := 0; overfull && bank < len(g.gauges); bank++ {
		if g.gauges[bank].overfull() {
			g.recordReading(machine.BankID(bank), first, end)
		}
	}
}

// isShort reports whether t is open, and so far meets nothing on its way to a use.
func (t *track) isShort(p *gauge, anyBar ssa.InstID) bool {
	return t.live && t.flags == Reloads && t.peaks == p.count() && anyBar >= t.end
}

// areOrdinary reports whether scanSimple can take the uses. To count one that may be in memory as needing a register
// loses nothing if its value was defined just before, or registers are to spare.
func (g *Gaps) areOrdinary(id ssa.InstID, uses []ssa.Operand) bool {
	const near = 4
	for _, use := range uses {
		if use.Role == ssa.InReg && use.Marks == 0 {
			continue
		}
		t := &g.tracks[g.tracks[use.Value].web]
		if p := g.gauge(t); use.Marks&ssa.Overwritten != 0 && t.live ||
			use.Role == ssa.Soft && p.live+near > p.capacity && uint32(id-g.Values[t.web].Def) >= near {
			return false
		}
	}
	return true
}

// recordReading records an overfull moment of one bank. The uses whose gaps were just opened count as demand, since
// those gaps end before the moment.
func (g *Gaps) recordReading(bank machine.BankID, first, end int) {
	p := &g.gauges[bank]
	if p.followsFromLatest() {
		p.clock++
		return
	}
	for k := first; k < end; k++ {
		if t := &g.tracks[g.Operands[k].Value]; t.bank == bank && g.After[k] != Again && g.Operands[k].Role != ssa.Passive {
			p.demand, t.peaks = p.demand+t.lanes, p.count()+1
		}
	}
	p.live -= p.demand
	p.addPeak(g.block, false)
	p.live, p.fresh, p.demand = p.live+p.demand, p.demand, 0
}

func (g *Gaps) cutAtDef(t *track) GapID {
	t.flags |= AfterDef
	after := g.cut(t)
	if t.next = Dead; t.facts&ssa.Remat != 0 && after >= FirstGap {
		g.RematDefs = append(g.RematDefs, after)
	}
	return after
}

func (s *scanner) open(t *track, end ssa.InstID, flags GapFlags) {
	p := s.gauge(t)
	t.end, t.peaks, t.live, t.served, t.flags = end, p.count(), true, false, flags
	p.live += t.lanes
	p.fresh += t.lanes
	if t.facts&ssa.IsRef != 0 && !t.listed {
		s.refs, t.listed = append(s.refs, t.web), true
	}
}

// cut closes the open gap of a web at an operand, and returns it.
func (g *Gaps) cut(t *track) GapID {
	if !t.live {
		if t.facts&ssa.InMemory != 0 {
			return Dropped
		}
		return Dead
	}
	if p := g.gauge(t); t.flags&(ToExit|Barred) == 0 && t.peaks == p.count() && !g.isBarred(t) {
		p.live, p.fresh, t.live = p.live-t.lanes, p.fresh-t.lanes, false
		return Free
	}
	id := GapID(len(g.All))
	if g.close(t, id, mem.Push(&g.All)); t.flags&ToExit != 0 {
		g.extend(t.web)
	}
	return id
}

func (s *scanner) isBarred(t *track) bool {
	return s.anyBar < t.end && (s.barredAt[t.class] < t.end || t.facts&ssa.IsRef != 0 && s.barredAt[refsBarred] < t.end)
}

func (g *Gaps) barGap(id GapID) {
	g.All[id].Flags |= Barred
	g.Unholdable = append(g.Unholdable, id)
}

func (g *Gaps) close(t *track, id GapID, gap *Gap) {
	p := g.gauge(t)
	gap.Reload, gap.Value, gap.Block, gap.Lo, gap.Hi, gap.Prev = 0, t.web, g.block, t.peaks, p.count(), Dead
	gap.Bank, gap.Lanes, gap.Flags, gap.Length = t.bank, uint8(t.lanes), t.flags, p.lengthSince(t.peaks)
	if p.live -= t.lanes; t.peaks == p.count() {
		p.fresh -= t.lanes
	}
	if t.flags&Barred != 0 || g.isBarred(t) {
		g.barGap(id)
	}
	if t.flags&ToExit != 0 {
		t.exit = id
	} else {
		if g.Needed = append(g.Needed, id); t.flags&Reloads != 0 {
			gap.Reload = g.weight * g.RestorePrice(t.web)
		}
		if t.next >= g.inner {
			g.All[t.next].Prev = id
		}
	}
	t.next, t.live = id, false
}
