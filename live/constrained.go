package live

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/target"
)

// scanInst scans an instruction with operands in any role.
func (g *Gaps) scanInst(id ssa.InstID, in *ssa.Inst) {
	defs, uses := g.OperandsOf(in)
	after := g.After[in.First:]
	for k := range defs {
		after[k] = g.scanDef(&defs[k])
	}
	after = after[len(defs):]
	g.nameWebs(uses, after)
	if in.Flags&ssa.HasCold != 0 {
		g.openColdUses(id, uses, after)
	}
	if in.Flags&ssa.Constrained != 0 {
		g.measureConstrained(id, defs, uses, after)
	} else if len(defs) > 0 {
		g.measure()
	}
	g.scanUses(id, uses, after)
}

func (g *Gaps) scanDef(def *ssa.Operand) GapID {
	def.Value = g.tracks[def.Value].web
	t := &g.tracks[def.Value]
	if def.Role == ssa.InSlot {
		t.flags |= Barred
	} else if def.Role != ssa.Pinned {
		g.demand(def.Value)
	}
	return g.cutAtDef(t)
}

func (g *Gaps) demand(v ssa.Value) {
	t := &g.tracks[v]
	g.gauge(t).demand += t.lanes
}

func (g *Gaps) nameWebs(uses []ssa.Operand, after []GapID) {
	for k := range uses {
		if uses[k].Role != ssa.Passive {
			uses[k].Value, after[k] = g.tracks[uses[k].Value].web, Again
		}
	}
}

// openColdUses makes the value of each cold use live until just after the instruction.
func (g *Gaps) openColdUses(id ssa.InstID, uses []ssa.Operand, after []GapID) {
	for k := range uses {
		if uses[k].Role != ssa.Passive {
			continue
		}
		t := &g.tracks[g.tracks[uses[k].Value].web]
		uses[k].Value, after[k] = t.web, Again
		if !t.live {
			after[k] = g.cut(t)
			g.open(t, id+1, 0)
		}
	}
}

// scanUses closes the gap after each use and opens the one before it.
//
// A use that needs a register claims it whichever of its gaps are held. One that may be in memory, or is moved to a
// place of its own, has a register only if a gap is held: the gap after it is measured first, then the gap before.
func (g *Gaps) scanUses(id ssa.InstID, uses []ssa.Operand, after []GapID) {
	soft := false
	for k := range uses {
		switch use := &uses[k]; {
		case use.Role == ssa.Pinned || use.Role == ssa.Passive:
		case use.Marks&ssa.Overwritten != 0:
			g.demand(use.Value) // if the value lives on, it needs a second register
		case g.needsRegister(use):
			g.serve(use.Value, &after[k])
		default:
			soft = true
		}
	}
	if soft {
		for bank := range g.gauges {
			if p := &g.gauges[bank]; p.overfull() {
				p.record(g.block, false)
			}
		}
		g.reopen(id, uses, after, true)
	}
	g.measure()
	g.reopen(id, uses, after, false)
}

func (g *Gaps) needsRegister(use *ssa.Operand) bool {
	return use.MayTakePiece() && (use.Role != ssa.Soft || g.tracks[use.Value].facts&ssa.Remat != 0)
}

// serve claims a register for a use of v, once however many uses the instruction has.
func (g *Gaps) serve(v ssa.Value, after *GapID) {
	if t := &g.tracks[v]; !t.served {
		*after, t.served = g.cut(t), true
		g.demand(v)
	}
}

// reopen opens the gaps before the uses, or only before those that may be in memory.
func (g *Gaps) reopen(id ssa.InstID, uses []ssa.Operand, after []GapID, softOnly bool) {
	for k := range uses {
		use := &uses[k]
		t := &g.tracks[use.Value]
		passive := use.IsBystander()
		switch {
		case use.Role == ssa.Passive:
		case softOnly && (t.served || !passive && use.Role != ssa.Soft):
		case passive && t.live:
		case t.live && t.end == id: // another use has opened it
			t.flags |= Reloads
		case t.served:
			g.open(t, id, Reloads)
		case passive:
			after[k] = g.cut(t)
			g.open(t, id, 0)
		default:
			after[k] = g.cut(t)
			g.open(t, id, Reloads)
		}
	}
}

// measureConstrained measures an instruction that takes registers for itself as it writes, and starts on its reading.
func (g *Gaps) measureConstrained(id ssa.InstID, defs, uses []ssa.Operand, after []GapID) {
	in := &g.Insts[id]
	g.bar(id)
	var written [target.MaxClasses]int32
	for bank := range g.gauges {
		written[bank], g.gauges[bank].demand = g.gauges[bank].demand, 0
	}
	for k := range uses {
		if use := &uses[k]; use.Marks&ssa.Late != 0 && use.MayTakePiece() {
			g.serve(use.Value, &after[k])
		}
	}
	for bank := range g.gauges {
		p := &g.gauges[bank]
		if p.live+p.demand+written[bank] == 0 && !g.usesBank(uses, bank) {
			continue
		}
		bans, late := g.BansOf(in, &g.Banks[bank].List), p.demand
		taken := func(m machine.Mask) int32 { return int32((m & p.usable).Len()) }
		writing := taken(bans.Defs|bans.LateUses) + written[bank]
		for k := range uses {
			if !g.mayStayFixed(&uses[k], bank, &bans) {
				continue
			}
			if writing > 0 { // it takes that register only if it stays
				p.demand += writing
				p.measure(g.block, false)
				p.demand, writing = late, 0
			}
			t := &g.tracks[uses[k].Value]
			after[k], t.served = g.cut(t), true
		}
		p.demand += max(taken(bans.Across()), writing)
		p.measure(g.block, bans.Clobbers != 0)
		p.demand = late + taken(bans.Reading())
	}
	for k := range defs {
		if def := &defs[k]; def.Marks&ssa.Early != 0 && def.Role != ssa.Pinned && def.Role != ssa.Tied {
			g.demand(def.Value)
		}
	}
}

// mayStayFixed reports whether the value of a fixed use lives on, and can do so in the register that it is read from.
func (g *Gaps) mayStayFixed(use *ssa.Operand, bank int, bans *ssa.Bans) bool {
	t := &g.tracks[use.Value]
	return use.Pin.IsReg() && int(t.bank) == bank && t.live && !t.served &&
		g.Banks[bank].Overlaps[use.Pin.Reg()]&(bans.Defs|bans.Clobbers) == 0
}

func (g *Gaps) usesBank(uses []ssa.Operand, bank int) bool {
	for k := range uses {
		if int(g.Values[uses[k].Value].Bank) == bank {
			return true
		}
	}
	return false
}

// bar notes the classes that no register carries across an instruction, and lists the roots of a safepoint.
func (g *Gaps) bar(id ssa.InstID) {
	in := &g.Insts[id]
	if g.barAtCalls && in.Flags&ssa.IsCopy == 0 && g.Source.HasClobbers(in.Source) {
		clobbers := g.Source.Clobbers(in.Source)
		for c := range g.Classes {
			if class := &g.Classes[c]; class.Blocked(clobbers) == class.All {
				g.barredAt[c], g.anyBar = id, id
			}
		}
	}
	if in.Flags&ssa.Safepoint == 0 {
		return
	}
	g.barredAt[refsBarred], g.anyBar = id, id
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
