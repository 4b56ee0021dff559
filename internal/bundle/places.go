package bundle

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// chooseRegisters gives a register to each meeting that is delivered, and then to those that want one, hottest first.
func (f *Finder) chooseRegisters() error {
	f.order = f.order[:0]
	for id := meetingID(1); int(id) < len(f.meetings); id++ {
		if m := &f.meetings[id]; m.delivered {
			if err := f.placeDelivered(m); err != nil {
				return err
			}
		} else if m.preferred != ir.Nowhere {
			f.order = append(f.order, id)
		}
	}
	slices.SortFunc(f.order, func(a, b meetingID) int {
		return cmp.Or(cmp.Compare(f.meetings[b].weight, f.meetings[a].weight), int(a-b))
	})
	for _, onlyPreferred := range [...]bool{true, false} {
		for _, id := range f.order {
			if m := &f.meetings[id]; m.place == ir.Nowhere {
				f.placePassed(m, onlyPreferred)
			}
		}
	}
	return nil
}

// open returns the registers that no other meeting has in a block of m, and that no last instruction destroys.
func (f *Finder) open(m *meeting) machine.Mask {
	var taken target.RegSet
	for id := m.receives; id != 0; id = f.receives[id].next {
		taken = taken.Union(f.blocks[f.ranges.Segments[f.receives[id].segment].Block].atEntry)
	}
	class := &f.fn.Machine.Classes[m.class]
	open := class.All
	for s := range f.sendsTo(m) {
		f.meter.Tick(16)
		taken = taken.Union(f.blocks[s.block].atExit)
		in := f.lastInst(s.block)
		if s.def != noDef {
			continue
		}
		if in.Flags&constraint.Safepoint != 0 && m.isRef {
			return 0
		}
		open &^= class.Blocked(f.fn.Source.Clobbers(in.Source))
	}
	return open &^ class.Among(taken)
}

func (f *Finder) take(m *meeting, r target.Reg) {
	m.place = ir.RegPlace(r)
	overlaps := f.fn.Machine.Overlaps(r)
	for id := m.receives; id != 0; id = f.receives[id].next {
		block := &f.blocks[f.ranges.Segments[f.receives[id].segment].Block]
		block.atEntry = block.atEntry.Union(overlaps)
	}
	for s := range f.sendsTo(m) {
		f.blocks[s.block].atExit = f.blocks[s.block].atExit.Union(overlaps)
	}
}

func (f *Finder) placePassed(m *meeting, onlyPreferred bool) {
	class := &f.fn.Machine.Classes[m.class]
	open := f.open(m) & class.Among(f.plan.Usable)
	if onlyPreferred {
		open &= class.Bit[m.preferred.Reg()]
	}
	if open != 0 {
		f.take(m, class.First(open))
	}
}

// placeDelivered finds a register in which each last instruction that defines the value can do so, and that the others
// can leave alone. It tries first where the solver has put such a def.
func (f *Finder) placeDelivered(m *meeting) error {
	var delivering *send
	inSlots := true
	for s := range f.sendsTo(m) {
		if s.def != noDef {
			delivering, inSlots = s, inSlots && f.staysInSlot(m, s)
		}
	}
	if inSlots {
		return nil
	}
	class := &f.fn.Machine.Classes[m.class]
	open, first := f.open(m), machine.Mask(0)
	if at := f.places.Operands[delivering.def].At; at.IsReg() {
		first = class.Bit[at.Reg()]
	}
	for _, registers := range [...]machine.Mask{open & first, open &^ first} {
		for ; registers != 0; registers &= registers - 1 {
			m.place = ir.RegPlace(class.First(registers))
			if f.fitsEverywhere(m) {
				f.take(m, m.place.Reg())
				return nil
			}
		}
	}
	m.place, m.stacked, m.manyWebs = ir.Nowhere, true, true
	if f.fitsEverywhere(m) {
		return nil
	}
	return f.refuse(delivering.block, "a value defined here can cross it only in one place, "+
		"which each such edge to its blocks must be able to bring it in")
}

// staysInSlot reports whether a def that must be on the stack can be written straight to the meeting's slot.
func (f *Finder) staysInSlot(m *meeting, s *send) bool {
	in := f.lastInst(s.block)
	switch f.fn.Source.Operands(in.Source)[f.constraining(s)-in.First].Constraint() {
	case ir.OnStack:
		m.manyWebs = true
		return !f.isSentTwice(s)
	case ir.InIncoming:
		return !m.manyWebs && f.constraining(s) == s.def
	default:
		return false
	}
}

// constraining returns the operand whose constraint a sent def has: itself, or the use that it is tied to.
func (f *Finder) constraining(s *send) int32 {
	in := f.lastInst(s.block)
	if def := f.fn.Source.Defs(in.Source)[s.def-in.First]; def.Constraint() == ir.TiedToUse {
		return in.FirstUse() + int32(def.TiedUse())
	}
	return s.def
}

// isSentTwice reports whether another meeting wants the same def, which can write only one place.
func (f *Finder) isSentTwice(s *send) bool {
	for other := range f.sendsFrom(s.block) {
		f.meter.Tick(1)
		if other != s && other.def == s.def {
			return true
		}
	}
	return false
}

func (f *Finder) fitsEverywhere(m *meeting) bool {
	for s := range f.sendsTo(m) {
		if f.isInTheWay(s.block) && !f.pinAround(s.block) {
			return false
		}
	}
	return true
}

// makeRoom places the operands of a block's last instruction around the meeting places. While they do not fit, the
// coldest meeting goes to memory. With only delivered ones left they do, since placeDelivered has tried that.
func (f *Finder) makeRoom(b cfg.BlockID) {
	for f.isInTheWay(b) {
		if f.pinAround(b) {
			f.adoptPins(b)
			return
		}
		var coldest *meeting
		for s := range f.sendsFrom(b) {
			if m := &f.meetings[s.meeting]; m.place.IsReg() && !m.delivered && (coldest == nil || m.weight < coldest.weight) {
				coldest = m
			}
		}
		coldest.place = ir.Nowhere
	}
}

// isInTheWay reports whether the last instruction of b has an operand where a meeting is to be, or a def elsewhere.
func (f *Finder) isInTheWay(b cfg.BlockID) bool {
	in := f.lastInst(b)
	for s := range f.sendsFrom(b) {
		place := f.meetings[s.meeting].place
		if f.meetings[s.meeting].stacked && s.def != noDef {
			return true
		}
		if !place.IsReg() {
			continue
		}
		f.meter.Tick(int(in.End() - in.First))
		if s.def != noDef && f.places.Operands[s.def].At != place ||
			s.def == noDef && f.clashes(in, f.places.Operands[in.First:in.End()], f.ranges.Segments[s.segment].Web, place) {
			return true
		}
	}
	return false
}

// chooseSlots gives a slot of its own to each meeting in memory whose web's slot will not do.
func (f *Finder) chooseSlots() {
	m, end := f.fn.Machine, 0
	for id := range f.plan.Insts {
		in := &f.plan.Insts[id]
		if in.Flags&(constraint.Pinned|constraint.Sending) == 0 || in.Flags&constraint.IsCopy != 0 {
			continue
		}
		for k, o := range f.fn.Source.Operands(in.Source) {
			if at := f.out.Places.Operands[int(in.First)+k].At; at.Area() == ir.Spill {
				end = max(end, at.Offset()+m.Classes[f.fn.Source.Class(o.Value)].Size)
			}
		}
	}
	for id := range f.meetings {
		if meeting := &f.meetings[id]; meeting.place == ir.Nowhere && meeting.manyWebs {
			meeting.place = machine.ReserveSlot(&end, f.widestSize(meeting))
		}
	}
	f.out.Reserved = end
}

// widestSize allows for a def that is truncated on its way to the meeting, or tied to a wider use.
func (f *Finder) widestSize(m *meeting) (size int) {
	for s := range f.sendsTo(m) {
		size = max(size, f.fn.Machine.Classes[f.ranges.WebOf(s.segment).Class].Size)
		if in, source := f.lastInst(s.block), f.fn.Source; s.def != noDef {
			value := source.Operands(in.Source)[f.constraining(s)-in.First].Value
			size = max(size, f.fn.Machine.Classes[source.Class(value)].Size)
		}
	}
	return size
}
