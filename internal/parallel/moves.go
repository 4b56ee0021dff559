// Package parallel puts the moves of a parallel copy in an order that loses no value:
//
//	at once:  rax -> rcx, rcx -> [8], [8] -> rax        in order:  rax -> rdx, [8] -> rax, rcx -> [8], rdx -> rcx
package parallel

import (
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Move is one of a set that happen at once. Two that write the same place write the same value.
type Move struct {
	From, To ir.Place
	Class    target.Class
	Value    ir.Value // that is moved, or -1; if From is ir.Nowhere, it is made again
}

// A Holding is a register with a value of some class in it.
type Holding struct {
	Reg   target.Reg
	Class target.Class
}

// A LiveLister names the registers that hold something after a set of moves. Only sets that need a spare one ask.
type LiveLister interface {
	AppendLive([]Holding) []Holding
}

// A Mover puts parallel moves in order. It needs no reserved register, and never moves from stack to stack.
//
// A move can run once no other still reads its destination. When none can, the rest form cycles, and one source is
// swapped or set aside. Moves to registers are few, and are scanned. Moves to slots may be thousands, so each slot
// counts its readers.
type Mover struct {
	Frame   int           // the size of the spill area, with the slots that the mover has added
	Written target.RegSet // by its edits

	*machine.Machine
	edits   []ir.Edit
	toRegs  []Move
	toStack []Move  // each done when its To is ir.Nowhere
	ready   []int32 // into toStack
	waiting int     // of toStack
	cells   []cell  // by offset in the slots of webs, over the smallest size
	homes   []home
	grain   int
	base    int // the end of the slots of webs
	scratcher
}

type cell struct {
	readers int32
	writer  int32    // into toStack, plus one
	movedTo ir.Place // where its value was set aside
	readAs  target.Class
	mixed   bool // its readers have several classes
}

// Reset prepares for a function whose slots take frame bytes, and which may use the registers in usable for free.
func (m *Mover) Reset(mach *machine.Machine, usable target.RegSet, frame int, live LiveLister) {
	m.Machine, m.usable = mach, usable
	m.base, m.Frame = frame, frame
	m.live = live
	m.Written = target.RegSet{}
	m.grain = target.MaxClassSize
	for c := range m.Classes {
		m.grain = min(m.grain, m.Classes[c].Size)
	}
	m.cells = mem.Zeroed(m.cells, frame/m.grain+1)
	m.toRegs, m.toStack, m.settled = m.toRegs[:0], m.toStack[:0], m.settled[:0]
}

// Add adds a move to the set.
func (m *Mover) Add(move Move) {
	switch {
	case move.From == move.To:
		if move.To.IsReg() {
			m.settled = append(m.settled, Holding{move.To.Reg(), move.Class})
		}
	case !move.To.IsReg():
		m.toStack = append(m.toStack, move)
	case !slices.ContainsFunc(m.toRegs, func(other Move) bool { return other.To == move.To }):
		m.toRegs = append(m.toRegs, move)
	}
}

// Order appends the edits that make the moves of the set, and empties it.
func (m *Mover) Order(edits []ir.Edit) []ir.Edit {
	m.edits = edits
	switch {
	case len(m.toStack) == 0 && len(m.toRegs) == 1:
		m.emit(m.toRegs[0])
	case len(m.toStack) == 1 && len(m.toRegs) == 0 && m.toStack[0].From.IsReg():
		m.emit(m.toStack[0])
	case len(m.toStack)+len(m.toRegs) > 0:
		m.untangle()
	}
	m.toRegs, m.toStack, m.settled = m.toRegs[:0], m.toStack[:0], m.settled[:0]
	return m.edits
}

// AppendEdit appends the edit that makes a move, which is not from stack to stack.
func AppendEdit(edits []ir.Edit, move Move) []ir.Edit {
	edit := mem.Push(&edits)
	edit.Op = ir.Move
	edit.Class, edit.Value = move.Class, move.Value
	edit.From, edit.To = move.From, move.To
	if move.From == ir.Nowhere {
		edit.Op = ir.Remat
	}
	return edits
}

func (m *Mover) emit(move Move) {
	m.edits = AppendEdit(m.edits, move)
	if move.To.IsReg() {
		m.Written.Add(move.To.Reg())
	}
}

func (m *Mover) untangle() {
	m.startScratch()
	m.findHomes()
	m.shelterMisfits()
	m.countReaders()
	for m.waiting+len(m.toRegs) > 0 {
		stored := m.storeReady()
		if !m.moveReady() && !stored {
			m.breakCycle()
		}
	}
}

// cellAt returns nil for a place that no move of a set both reads and writes: any but the slot of a web, or a home.
func (m *Mover) cellAt(p ir.Place) *cell {
	if p.Area() == ir.Incoming {
		return m.homeAt(p)
	}
	if p.Area() != ir.Spill || p.Offset() >= m.base {
		return nil
	}
	return &m.cells[p.Offset()/m.grain]
}

func (m *Mover) countReaders() {
	m.ready, m.waiting, m.unblock = m.ready[:0], 0, 0
	for i := range m.toStack {
		if c := m.cellAt(m.toStack[i].To); c != nil && c.writer != 0 {
			m.toStack[i].To = ir.Nowhere
			continue
		} else if c != nil {
			c.writer = int32(i + 1)
		}
		m.waiting++
	}
	for _, moves := range [...][]Move{m.toRegs, m.toStack} {
		for _, move := range moves {
			if c := m.cellAt(move.From); c != nil && move.To != ir.Nowhere {
				c.mixed = c.readers > 0 && (c.mixed || c.readAs != move.Class)
				c.readAs = move.Class
				c.readers++
			}
		}
	}
	for i, move := range m.toStack {
		if c := m.cellAt(move.To); move.To != ir.Nowhere && (c == nil || c.readers == 0) {
			m.ready = append(m.ready, int32(i))
		}
	}
}

// take returns where the source of a move now is, and counts it as read.
func (m *Mover) take(from ir.Place) ir.Place {
	c := m.cellAt(from)
	if c == nil {
		return from
	}
	c.readers--
	if c.movedTo != ir.Nowhere {
		from = c.movedTo
		if c.readers == 0 {
			c.movedTo, m.aside = ir.Nowhere, m.aside[:0]
		}
	} else if c.readers == 0 && c.writer != 0 {
		m.ready = append(m.ready, c.writer-1)
	}
	return from
}

// storeReady makes the moves to slots that nothing reads. Stores go first, since they free registers.
func (m *Mover) storeReady() (progress bool) {
	progress = len(m.ready) > 0
	for _, i := range m.ready {
		if m.toStack[i].From.IsReg() {
			m.store(&m.toStack[i])
		}
	}
	for k := 0; k < len(m.ready); k++ {
		if move := &m.toStack[m.ready[k]]; move.To != ir.Nowhere {
			m.store(move)
		}
	}
	m.ready = m.ready[:0]
	m.giveBack()
	return progress
}

func (m *Mover) store(move *Move) {
	move.From = m.take(move.From)
	if move.From.IsReg() {
		m.giveBack()
		m.emit(*move)
	} else {
		m.throughRegister(*move)
	}
	if c := m.cellAt(move.To); c != nil {
		c.writer = 0
	}
	move.To = ir.Nowhere
	m.waiting--
}

// moveReady makes the moves to registers that nothing reads.
func (m *Mover) moveReady() (progress bool) {
	for i := 0; i < len(m.toRegs); {
		move := m.toRegs[i]
		if m.isRead(move.To.Reg(), i) {
			i++
			continue
		}
		m.toRegs, progress = slices.Delete(m.toRegs, i, i+1), true
		m.settled = append(m.settled, Holding{move.To.Reg(), move.Class})
		m.emit(Move{m.take(move.From), move.To, move.Class, move.Value})
		for j := range m.toRegs { // one load serves them all
			if other := &m.toRegs[j]; other.From == move.From && move.From.IsStack() && other.Class == move.Class {
				m.take(other.From)
				other.From = move.To
			}
		}
	}
	return progress
}

// isRead reports whether a move other than toRegs[except] has yet to read some of r.
func (m *Mover) isRead(r target.Reg, except int) bool {
	overlaps := m.Overlaps(r)
	for i, move := range m.toRegs {
		if i != except && move.From.IsReg() && overlaps.Has(move.From.Reg()) {
			return true
		}
	}
	for _, i := range m.stores {
		if move := &m.toStack[i]; move.To != ir.Nowhere && move.From.IsReg() && overlaps.Has(move.From.Reg()) {
			return true
		}
	}
	return false
}

// Attach adds to a site the edits from start up to end, which follow any that it has.
func Attach(site *ir.Span, start, end int) {
	if start == end {
		return
	}
	if site.Len() == 0 {
		site.Start = int32(start)
	}
	site.End = int32(end)
}
