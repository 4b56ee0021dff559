package parallel

import (
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// unnamed stands for a value that the mover sets aside, and does not know.
const unnamed ir.Value = -1

// A scratcher finds room for a value on its way: a free register, a borrowed one, or a temporary slot.
type scratcher struct {
	usable   target.RegSet
	live     LiveLister
	listed   bool
	settled  []Holding // the registers that hold what they should at the end
	stores   []int32   // into toStack: those that read a register
	busy     []Holding
	aside    []Holding // the register, if any, that has the value of a slot while a cycle of slots turns
	carrier  Holding   // takes values from stack to stack
	carrying bool
	borrowed []Move // put back what the carrier held
	top      int    // the end of the temporary slots
	unblock  int    // the moves to slots before this one are done
}

func (m *Mover) startScratch() {
	m.listed, m.carrying = false, false
	m.stores, m.borrowed = m.stores[:0], m.borrowed[:0]
	m.top = m.base
	for i, move := range m.toStack {
		if move.From.IsReg() {
			m.stores = append(m.stores, int32(i))
		}
	}
}

func (m *Mover) temporarySlot(c target.Class) ir.Place {
	slot := machine.ReserveSlot(&m.top, m.Classes[c].Size)
	m.Frame = max(m.Frame, m.top)
	return slot
}

// listBusy sets busy to the registers whose values are still needed, and returns those of class c that they block.
func (m *Mover) listBusy(c target.Class) (blocked machine.Mask) {
	if !m.listed {
		m.busy, m.listed = m.live.AppendLive(m.busy[:0]), true
		for _, h := range m.busy {
			if !slices.ContainsFunc(m.toRegs, func(move Move) bool { return move.To == ir.RegPlace(h.Reg) }) {
				m.settled = append(m.settled, h)
			}
		}
	}
	m.busy = append(append(m.busy[:0], m.settled...), m.aside...)
	m.forEachRegisterRead(func(move *Move) { m.busy = append(m.busy, Holding{move.From.Reg(), move.Class}) })
	for _, h := range m.busy {
		blocked |= m.Classes[c].Overlaps[h.Reg]
	}
	return blocked
}

func (m *Mover) forEachRegisterRead(visit func(*Move)) {
	for i := range m.toRegs {
		if m.toRegs[i].From.IsReg() {
			visit(&m.toRegs[i])
		}
	}
	for _, i := range m.stores {
		if move := &m.toStack[i]; move.To != ir.Nowhere && move.From.IsReg() {
			visit(move)
		}
	}
}

// throughRegister makes a move to a slot from another, or of a value that is made again.
func (m *Mover) throughRegister(move Move) {
	if !m.carrying || m.carrier.Class != move.Class {
		m.giveBack()
		m.findCarrier(move.Class)
	}
	carrier := ir.RegPlace(m.carrier.Reg)
	m.emit(Move{move.From, carrier, move.Class, move.Value})
	m.emit(Move{From: carrier, To: move.To, Class: move.Class, Value: move.Value})
}

// findCarrier takes a free register, or else sets aside what is in the first.
func (m *Mover) findCarrier(c target.Class) {
	class := &m.Classes[c]
	blocked, choice := m.listBusy(c), class.All
	if usable := class.Among(m.usable); usable != 0 {
		choice = usable
	}
	if choice&^blocked != 0 {
		choice &^= blocked
	}
	m.carrier, m.carrying = Holding{class.First(choice), c}, true
	for i, h := range m.busy {
		if m.Overlaps(m.carrier.Reg).Has(h.Reg) && !slices.Contains(m.busy[:i], h) {
			slot := m.temporarySlot(h.Class)
			m.emit(Move{From: ir.RegPlace(h.Reg), To: slot, Class: h.Class, Value: unnamed})
			m.borrowed = append(m.borrowed, Move{From: slot, To: ir.RegPlace(h.Reg), Class: h.Class, Value: unnamed})
		}
	}
}

func (m *Mover) giveBack() {
	for _, restore := range m.borrowed {
		m.emit(restore)
	}
	m.borrowed, m.carrying = m.borrowed[:0], false
}

// breakCycle frees the destination of some move.
func (m *Mover) breakCycle() {
	for i := range m.toRegs {
		if m.swap(i) {
			return
		}
	}
	if len(m.toRegs) == 0 {
		m.setSlotAside()
		return
	}
	var blocker Move
	wanted := m.Overlaps(m.toRegs[0].To.Reg())
	m.forEachRegisterRead(func(move *Move) {
		if move != &m.toRegs[0] && wanted.Has(move.From.Reg()) {
			blocker = *move
		}
	})
	aside := m.spareRegister(blocker.Class)
	if aside == ir.Nowhere {
		aside = m.temporarySlot(blocker.Class)
	}
	m.emit(Move{From: blocker.From, To: aside, Class: blocker.Class, Value: blocker.Value})
	m.forEachRegisterRead(func(move *Move) {
		if move.From == blocker.From && move.Class == blocker.Class {
			move.From = aside
		}
	})
}

// spareRegister returns a register that nothing holds and no move will write, or ir.Nowhere.
func (m *Mover) spareRegister(c target.Class) ir.Place {
	class := &m.Classes[c]
	free := class.Among(m.usable) &^ m.listBusy(c)
	for _, move := range m.toRegs {
		free &^= class.Overlaps[move.To.Reg()]
	}
	if free == 0 {
		return ir.Nowhere
	}
	return ir.RegPlace(class.First(free))
}

// swap makes toRegs[i] by an exchange, if the target has one and nothing else is disturbed.
func (m *Mover) swap(i int) bool {
	move := m.toRegs[i]
	if !m.Costs().CanSwap || !move.From.IsReg() || m.Overlaps(move.From.Reg()).Has(move.To.Reg()) {
		return false
	}
	// An exchange replaces one move, or three if it closes a cycle. With no spare register it beats the stack anyway.
	closes := slices.ContainsFunc(m.toRegs, func(back Move) bool { return back.From == move.To && back.To == move.From })
	cheap := m.Prices.Swap <= m.Prices.Move || closes && m.Prices.Swap <= 3*m.Prices.Move
	if !cheap && m.spareRegister(move.Class) != ir.Nowhere {
		return false
	}
	m.listBusy(move.Class)
	both := m.Overlaps(move.From.Reg()).Union(m.Overlaps(move.To.Reg()))
	for k, h := range m.busy {
		whole := h.Class == move.Class && (h.Reg == move.From.Reg() || h.Reg == move.To.Reg())
		if both.Has(h.Reg) && (k < len(m.settled) || !whole) {
			return false
		}
	}
	m.edits = append(m.edits, ir.Edit{Op: ir.Swap, Class: move.Class, From: move.From, To: move.To, Value: move.Value})
	m.Written = m.Written.Union(target.SetOf(move.From.Reg(), move.To.Reg()))
	m.forEachRegisterRead(func(other *Move) {
		switch other.From {
		case move.From:
			other.From = move.To
		case move.To:
			other.From = move.From
		}
	})
	m.toRegs = slices.DeleteFunc(m.toRegs, func(other Move) bool {
		if other.From == other.To {
			m.settled = append(m.settled, Holding{other.To.Reg(), other.Class})
		}
		return other.From == other.To
	})
	return true
}

// setSlotAside breaks a cycle that runs only through the stack.
func (m *Mover) setSlotAside() {
	for m.toStack[m.unblock].To == ir.Nowhere {
		m.unblock++
	}
	slot := m.toStack[m.unblock].To
	c, class := m.cellAt(slot), m.toStack[m.unblock].Class
	if spare := m.spareRegister(c.readAs); spare != ir.Nowhere && !c.mixed {
		c.movedTo, m.aside = spare, append(m.aside, Holding{spare.Reg(), c.readAs})
		m.emit(Move{From: slot, To: spare, Class: c.readAs, Value: unnamed})
	} else {
		c.movedTo = m.temporarySlot(class)
		m.throughRegister(Move{From: slot, To: c.movedTo, Class: class, Value: unnamed})
	}
	m.ready = append(m.ready, int32(m.unblock))
}
