package live

import (
	"math/bits"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/target"
)

// A PeakID is an index into [Gaps.Peaks].
type PeakID int32

// A Peak is a moment when the values of one bank want more lanes than the usable registers have.
type Peak struct {
	Live int32 // the lanes of the gaps that cover it
	Room int16 // the lanes left for them by the instruction's own needs; negative if those are too many
	Bank machine.BankID
	Call bool // the instruction clobbers some of the bank
}

// A scanner goes backward through a block, opening a gap at each use and closing it at the use or def before.
type scanner struct {
	block  cfg.BlockID
	weight machine.Cost
	tracks []track // by value
	banks  [target.MaxClasses]pressure
	wanted uint32 // the banks that the instruction has made demands on
	// barredAt is, by class and then for references, the nearest instruction ahead that no register survives.
	barredAt [target.MaxClasses + 1]ssa.InstID
	refs     []ssa.Value // includes each live reference
}

const refsBarred = target.MaxClasses

// A track is the open gap of a value.
type track struct {
	reload machine.Cost
	end    ssa.InstID
	peaks  PeakID // how many there were as it opened
	next   GapID  // the value's following gap in the block, until a def is met
	exit   GapID  // its gap that ends with the block
	live   bool
	listed bool // in refs
	served bool // the instruction at hand has claimed a register for it
	flags  GapFlags
}

type pressure struct {
	usable   machine.Mask
	capacity int32
	live     int32
	demand   int32
	latest   PeakID // one past the bank's latest peak
}

func (g *Gaps) startScan() {
	g.tracks, g.refs = mem.Zeroed(g.tracks, len(g.Values)), g.refs[:0]
	g.tracks[ssa.None].exit = Dropped
	g.Usable, g.wanted = g.UsableWith(g.SavedBy(g.Written)), 0
	for id := range g.Banks {
		usable := g.Banks[id].Among(g.Usable)
		g.banks[id] = pressure{usable: usable, capacity: int32(usable.Len())}
	}
}

func (g *Gaps) scanBlock(b cfg.BlockID) error {
	in := &g.In[b]
	g.block, g.weight, in.Inner, in.Peak = b, g.Blocks[b].Weight, GapID(len(g.All)), PeakID(len(g.Peaks))
	for c := range g.Classes {
		g.barredAt[c] = ssa.AtExit
	}
	g.barredAt[refsBarred] = ssa.AtExit
	if err := g.openExits(b); err != nil {
		return err
	}
	for id := g.Starts[b+1] - 1; id >= g.Starts[b]; id-- {
		g.Watch.Tick(4)
		g.scanInst(id)
	}
	g.wanted = 1<<len(g.Banks) - 1
	g.measure(false)
	g.closeEntries(b)
	in.InnerEnd, in.PeakEnd = GapID(len(g.All)), PeakID(len(g.Peaks))
	g.Watch.Tick(4 * int(in.EntryEnd-in.Entry))
	return nil
}

// scanInst measures pressure as the instruction writes, and then as it reads.
func (g *Gaps) scanInst(id ssa.InstID) {
	in := &g.Insts[id]
	defs, uses := g.OperandsOf(in)
	after := g.After[in.First:]
	for k := range defs {
		after[k] = g.scanDef(&defs[k])
	}
	after = after[len(defs):]
	for k := range uses {
		uses[k].Value, after[k] = g.Values[uses[k].Value].Same, Again
	}
	if in.Flags&ssa.Constrained != 0 {
		g.measureConstrained(id, defs, uses, after)
	} else {
		g.measure(false)
	}
	g.scanUses(id, uses, after)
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
	t.next = Dead
	return after
}

// scanUses closes the gap after each use and opens the one before it.
//
// A use that needs a register claims it whichever of its gaps are held. One that may be in memory, or is moved to a
// place of its own, has a register only if a gap is held: the gap after it is measured first, then the gap before.
func (g *Gaps) scanUses(id ssa.InstID, uses []ssa.Operand, after []GapID) {
	soft := false
	for k := range uses {
		switch use := &uses[k]; {
		case use.Marks&ssa.Overwritten != 0 && use.Role != ssa.Pinned:
			g.demand(&g.Values[use.Value]) // if the value lives on, it needs a second register
		case g.needsRegister(use):
			g.serve(use.Value, &after[k])
		case use.Role != ssa.Pinned:
			soft = true
			g.wanted |= 1 << g.Values[use.Value].Bank
		}
	}
	wanted, demands := g.wanted, [target.MaxClasses]int32{}
	if soft {
		for id := range g.Banks {
			demands[id] = g.banks[id].demand
		}
	}
	g.measure(false)
	if soft {
		g.reopen(id, uses, after, true)
		for id := range g.Banks {
			g.banks[id].demand = demands[id]
		}
		g.wanted = wanted
		g.measure(false)
	}
	g.reopen(id, uses, after, false)
}

func (g *Gaps) needsRegister(use *ssa.Operand) bool {
	return use.Role == ssa.InReg || use.Role == ssa.Flexible || use.Role == ssa.Soft && g.Values[use.Value].Flags&ssa.Remat != 0
}

// serve claims a register for a use of v, once however many uses the instruction has.
func (g *Gaps) serve(v ssa.Value, after *GapID) {
	t := &g.tracks[v]
	if !t.served {
		*after, t.served = g.cut(v), true
		t.end = ssa.AtEntry
	}
	if t.end != ssa.AtExit {
		g.demand(&g.Values[v])
		t.end = ssa.AtExit
	}
}

// reopen opens the gaps before the uses, or only before those that may be in memory.
func (g *Gaps) reopen(id ssa.InstID, uses []ssa.Operand, after []GapID, softOnly bool) {
	for k := range uses {
		use := &uses[k]
		t := &g.tracks[use.Value]
		passive := use.Role == ssa.Passive || use.Role == ssa.InSlot
		if softOnly && (t.served || !passive && use.Role != ssa.Soft) {
			continue
		}
		reload := g.weight * g.RestorePrice(use.Value)
		switch {
		case passive && t.live:
		case t.live && t.end == id: // another use has opened it
			t.reload = reload
		default:
			if !t.served {
				after[k] = g.cut(use.Value)
			}
			if passive && !t.served {
				reload = 0
			}
			g.open(use.Value, id, reload)
		}
	}
}

// measureConstrained measures an instruction that takes registers for itself as it writes, and starts on its reading.
func (g *Gaps) measureConstrained(id ssa.InstID, defs, uses []ssa.Operand, after []GapID) {
	in := &g.Insts[id]
	g.bar(id)
	var written, read [target.MaxClasses]int32
	for bank := range g.Banks {
		written[bank], g.banks[bank].demand = g.banks[bank].demand, 0
	}
	for k := range uses {
		if use := &uses[k]; use.Marks&ssa.Late != 0 && (use.Role == ssa.InReg || use.Role == ssa.Flexible || use.Role == ssa.Soft) {
			g.serve(use.Value, &after[k])
		}
	}
	for bank := range g.Banks {
		p, bans := &g.banks[bank], g.BansOf(in, &g.Banks[bank].List)
		taken := func(m machine.Mask) int32 { return int32((m & p.usable).Len()) }
		read[bank] = p.demand + taken(bans.Reading())
		p.demand += max(taken(bans.Across()), taken(bans.Defs|bans.LateUses)+written[bank])
		g.wanted = 1 << bank
		g.measure(bans.Clobbers != 0)
	}
	for bank := range g.Banks {
		if g.banks[bank].demand = read[bank]; read[bank] > 0 {
			g.wanted |= 1 << bank
		}
	}
	for k := range defs {
		if def := &defs[k]; def.Marks&ssa.Early != 0 && def.Role != ssa.Pinned && def.Role != ssa.Tied {
			g.demand(&g.Values[def.Value])
		}
	}
}

// bar notes the classes that no register carries across an instruction, and lists the roots of a safepoint.
func (g *Gaps) bar(id ssa.InstID) {
	in := &g.Insts[id]
	if in.Flags&ssa.IsCopy == 0 && g.Source.HasClobbers(in.Source) {
		for c := range g.Classes {
			if class := &g.Classes[c]; class.Blocked(g.Source.Clobbers(in.Source)) == class.All {
				g.barredAt[c] = id
			}
		}
	}
	if in.Flags&ssa.Safepoint == 0 {
		return
	}
	g.barredAt[refsBarred] = id
	kept := g.refs[:0]
	for _, v := range g.refs {
		if t := &g.tracks[v]; t.live {
			kept, g.Roots = append(kept, v), append(g.Roots, ssa.ValueAt{Value: v, Inst: id})
		} else {
			t.listed = false
		}
	}
	g.refs = kept
	g.Watch.Tick(len(kept))
}

func (g *Gaps) demand(info *ssa.ValueInfo) {
	g.banks[info.Bank].demand += int32(info.Lanes)
	g.wanted |= 1 << info.Bank
}

// measure records a peak for each wanted bank that is overfull, and forgets the demands.
func (g *Gaps) measure(call bool) {
	for ; g.wanted != 0; g.wanted &= g.wanted - 1 {
		bank := bits.TrailingZeros32(g.wanted)
		p := &g.banks[bank]
		if room := p.capacity - p.demand; p.live > room {
			g.Peaks = append(g.Peaks, Peak{p.live, int16(max(room, -target.MaxRegs)), machine.BankID(bank), call})
			p.latest = PeakID(len(g.Peaks))
		}
		p.demand = 0
	}
}

func (g *Gaps) open(v ssa.Value, end ssa.InstID, reload machine.Cost) {
	info, t := &g.Values[v], &g.tracks[v]
	t.reload, t.end, t.peaks, t.live, t.served, t.flags = reload, end, PeakID(len(g.Peaks)), true, false, 0
	if end == ssa.AtExit {
		t.flags = ToExit
	}
	g.banks[info.Bank].live += int32(info.Lanes)
	if info.Flags&ssa.IsRef != 0 && !t.listed {
		g.refs, t.listed = append(g.refs, v), true
	}
}

// cut closes the open gap of v at an operand, and returns it.
func (g *Gaps) cut(v ssa.Value) GapID {
	info, t := &g.Values[v], &g.tracks[v]
	switch {
	case !t.live && info.Flags&ssa.InMemory != 0:
		return Dropped
	case !t.live:
		return Dead
	case t.flags&(ToExit|Barred) == 0 && g.banks[info.Bank].latest <= t.peaks && !g.isBarred(info, t):
		t.live = false
		g.banks[info.Bank].live -= int32(info.Lanes)
		return Free
	}
	id := GapID(len(g.All))
	g.All = append(g.All, Gap{})
	g.close(v, id, &g.All[id])
	return id
}

func (g *Gaps) isBarred(info *ssa.ValueInfo, t *track) bool {
	return g.barredAt[info.Class] < t.end || info.Flags&ssa.IsRef != 0 && g.barredAt[refsBarred] < t.end
}

func (g *Gaps) close(v ssa.Value, id GapID, gap *Gap) {
	info, t := &g.Values[v], &g.tracks[v]
	bank := &g.banks[info.Bank]
	*gap = Gap{
		Reload: t.reload, Value: v, Block: g.block, Lo: t.peaks, Hi: PeakID(len(g.Peaks)),
		Bank: info.Bank, Lanes: info.Lanes, Flags: t.flags,
	}
	if g.isBarred(info, t) {
		gap.Flags |= Barred
	}
	if t.flags&ToExit != 0 {
		t.exit = id
	} else if t.next != Dead && g.All[t.next].Block == g.block {
		g.All[t.next].Prev = id
	}
	t.next, t.live = id, false
	bank.live -= int32(info.Lanes)
}
