package coalesce

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/live"
)

// workPerInterval bounds the failed tests of interference. More would join the last few values of a tangled function.
const workPerInterval = 4

// A Joiner keeps the memory for joining values, and the latest webs.
type Joiner struct {
	webs  live.Webs
	fn    *ssa.Func
	sets  *live.Sets
	meter *work.Meter

	copies   []phiCopy // costliest first
	members  []member  // by value
	touching []copyList
	occupied []occupied
	inBlock  []occupiedList // by block
	frontier []int32        // a heap of the copies that touch the growing web
	admitted []ssa.Value    // the members of the growing web
	updating []ssa.Value    // the values with member.updates, in the order of their defs
	work     int
}

// A phiCopy joins a phi to an argument, or a tied def to its use.
type phiCopy struct {
	weight   machine.Cost
	phi, arg ssa.Value
}

type member struct {
	copies     int32     // the head of a list
	founder    ssa.Value // of the web that it has joined, or ssa.None
	rejectedBy ssa.Value // the founder of the latest web that it could not join
	updates    ssa.Value // the value that its def overwrites in place, if that ends there and lives in no other block
	isUpdated  bool      // it has joined the web of the value that overwrites it
	inChain    bool      // its web is a chain of updates and nothing else
	inMemory   bool
}

type copyList struct{ copy, next int32 }

// An occupied is an interval of a member of the growing web.
type occupied struct {
	from, to ssa.InstID
	next     int32
}

type occupiedList struct {
	founder  ssa.Value
	head     int32
	from, to ssa.InstID // around them all: a chain of ties grows at its ends, and need not be searched
}

// Join needs the live-in sets of a function, and gives its webs, which last until the next call. It grows one web at a
// time, from the costliest copy left and then along the costliest copy that touches it. Unless joinPhis is set, each
// value is a web by itself.
func (j *Joiner) Join(fn *ssa.Func, sets *live.Sets, joinPhis bool, meter *work.Meter) *live.Webs {
	j.fn, j.sets = fn, sets
	j.meter = meter
	j.members, j.updating = mem.Zeroed(j.members, len(fn.Values)), j.updating[:0]
	for _, v := range sets.InMemory {
		j.members[v].inMemory = true
	}
	if joinPhis {
		j.findUpdates()
	}
	if joinPhis && len(sets.Phis)+len(sets.Ties) > 0 {
		j.work = workPerInterval * (len(sets.LiveIn) + sets.NumIntervals())
		j.listCopies()
		j.inBlock = mem.Zeroed(j.inBlock, len(fn.CFG.Blocks))
		for _, c := range j.copies {
			if !j.joined(c.phi) && !j.joined(c.arg) {
				j.grow(c.phi)
			}
		}
	}
	j.joinRemainingUpdates()
	j.number()
	return &j.webs
}

func (j *Joiner) joined(v ssa.Value) bool { return j.members[v].founder != ssa.None }

// staysAlone reports whether v has no slot, or one that it cannot share.
func (j *Joiner) staysAlone(v ssa.Value) bool {
	return j.fn.Values[v].Flags&(ssa.Remat|ssa.Homed|ssa.Delivered) != 0 || j.members[v].inMemory
}

func (j *Joiner) listCopies() {
	fn := j.fn
	j.copies = j.copies[:0]
	for _, phi := range j.sets.Phis {
		in := fn.CFG.In(fn.Values[phi].Block)
		j.copies = mem.Roomy(j.copies, len(in))
		j.meter.Tick(len(in))
		for k, arg := range fn.ArgsOf(phi) {
			if arg == phi || j.staysAlone(phi) || j.staysAlone(arg) || fn.Values[arg].Class != fn.Values[phi].Class {
				continue
			}
			if n := len(j.copies); n > 0 && j.copies[n-1].phi == phi && j.copies[n-1].arg == arg {
				j.copies[n-1].weight += in[k].Weight
			} else {
				j.copies = append(j.copies, phiCopy{in[k].Weight, phi, arg})
			}
		}
	}
	for _, tie := range j.sets.Ties {
		if !j.staysAlone(tie.Def) && !j.staysAlone(tie.Use) {
			j.copies = append(j.copies, phiCopy{fn.CFG.Blocks[fn.Values[tie.Def].Block].Weight, tie.Def, tie.Use})
		}
	}
	slices.SortFunc(j.copies, func(a, b phiCopy) int {
		j.meter.Tick(1)
		if a.weight != b.weight {
			return cmp.Compare(b.weight, a.weight)
		}
		return cmp.Compare(int64(a.phi)<<32|int64(a.arg), int64(b.phi)<<32|int64(b.arg))
	})
	j.touching = append(mem.Emptied(j.touching, 2*len(j.copies)+1), copyList{})
	for i, c := range j.copies {
		j.meter.Tick(2)
		for _, v := range [...]ssa.Value{c.phi, c.arg} {
			j.touching = append(j.touching, copyList{int32(i), j.members[v].copies})
			j.members[v].copies = int32(len(j.touching) - 1)
		}
	}
}

func (j *Joiner) grow(founder ssa.Value) {
	j.occupied, j.frontier = append(j.occupied[:0], occupied{}), j.frontier[:0]
	j.admitted = j.admitted[:0]
	j.admit(founder, founder)
	for len(j.frontier) > 0 {
		var costliest int32
		costliest, j.frontier = mem.PopHeap(j.frontier)
		j.meter.Tick(4)
		v := j.copies[costliest].phi
		if j.joined(v) {
			v = j.copies[costliest].arg
		}
		switch m := &j.members[v]; {
		case j.joined(v) || m.rejectedBy == founder:
		case j.work < 0 || j.interferes(v, founder):
			m.rejectedBy = founder
		default:
			j.admit(v, founder)
		}
	}
	for _, v := range j.admitted {
		j.admitUpdated(v, founder)
	}
}

func (j *Joiner) interferes(v, founder ssa.Value) bool {
	steps := 0
	for _, interval := range j.sets.Intervals(v) {
		if j.isOccupied(interval, founder, &steps) {
			j.work -= steps // only failures can add up to more than linear time
			return true
		}
	}
	return false
}

func (j *Joiner) isOccupied(interval live.Interval, founder ssa.Value, steps *int) bool {
	*steps++
	list := j.inBlock[interval.Block]
	if list.founder != founder || interval.To <= list.from || list.to <= interval.From {
		return false
	}
	for i := list.head; i != 0; i = j.occupied[i].next {
		*steps++
		if interval.From < j.occupied[i].to && j.occupied[i].from < interval.To {
			return true
		}
	}
	return false
}

func (j *Joiner) occupy(interval live.Interval, founder ssa.Value) {
	list := &j.inBlock[interval.Block]
	if list.founder != founder {
		*list = occupiedList{founder: founder, from: interval.From, to: interval.To}
	}
	list.from, list.to = min(list.from, interval.From), max(list.to, interval.To)
	j.occupied = append(j.occupied, occupied{interval.From, interval.To, list.head})
	list.head = int32(len(j.occupied) - 1)
}

func (j *Joiner) admit(v, founder ssa.Value) {
	j.members[v].founder, j.admitted = founder, append(j.admitted, v)
	for _, interval := range j.sets.Intervals(v) {
		j.occupy(interval, founder)
	}
	j.meter.Tick(2 * len(j.sets.Intervals(v)))
	for i := j.members[v].copies; i != 0; i = j.touching[i].next {
		if c := &j.copies[j.touching[i].copy]; !j.joined(c.phi) || !j.joined(c.arg) {
			j.frontier = mem.PushHeap(j.frontier, j.touching[i].copy)
		}
	}
}

// number makes a web of each founder, and then puts the other values in theirs.
func (j *Joiner) number() {
	values, members := j.fn.Values, j.members[:len(j.fn.Values)]
	of := mem.Sized(j.webs.Of, len(values))
	j.webs.Info = mem.Emptied(j.webs.Info, len(values))
	for v := range ssa.Value(len(values)) {
		if founder := members[v].founder; values[v].Canonical == v && (founder == ssa.None || founder == v) {
			of[v] = live.Web(len(j.webs.Info))
			j.describe(mem.Push(&j.webs.Info), v)
		}
	}
	for v := range values {
		canonical := values[v].Canonical
		if founder := members[canonical].founder; founder != ssa.None {
			of[v] = of[founder]
			j.webs.Info[of[v]].Flags |= values[canonical].Flags & ssa.StoredAtDef
			j.webs.Info[of[v]].ManyDefs = true
		} else {
			of[v] = of[canonical]
		}
		if info := &values[v]; mayBeStored(info) && !members[v].isUpdated {
			j.webs.Info[of[v]].DefWeight += j.fn.CFG.Blocks[info.Block].Weight
		}
	}
	j.webs.Of = of
	j.meter.Tick(len(values))
}

// mayBeStored reports whether an instruction defines the value, and a store after that is the allocator's choice.
func mayBeStored(info *ssa.ValueInfo) bool {
	return info.Flags&(ssa.Remat|ssa.StoredAtDef) == 0 && uint32(info.Def) < uint32(ssa.AtExit)
}

func (j *Joiner) describe(web *live.WebInfo, founder ssa.Value) {
	m, value := j.fn.Machine, &j.fn.Values[founder]
	class := &m.Classes[value.Class]
	web.Founder, web.Flags = founder, value.Flags
	web.ManyDefs = value.Def == ssa.AtEntry
	web.Class, web.Bank = value.Class, class.Bank
	web.Units, web.RestorePrice = class.Units, uint16(m.Prices.Load)
	if value.Flags&ssa.Remat != 0 {
		web.RestorePrice = uint16(j.fn.RematPrice(value.Name))
		web.Flags &^= ssa.IsRef // it never moves
	}
	if j.members[founder].inMemory {
		web.Flags |= ssa.InMemory | ssa.StoredAtDef
	}
}
