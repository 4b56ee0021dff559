package interp

import (
	"maps"
	"slices"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A cell is one byte of a datum.
type cell struct {
	datum
	index   int
	refSize int // of the datum, if it is a reference
	address int // of a reference's object: how many collections have moved it
}

// A machine runs allocated code. It remembers the first fault.
type machine struct {
	t           *target.Target
	f           *ir.Func
	a           *ir.Allocation
	regs        [target.MaxRegs][]cell
	stack       map[ir.Place]cell
	collections int
	untouched   target.RegSet      // the callee-saved registers that no code of the function writes
	watched     [][]check.Location // by instruction
	want        [][]datum          // by run
	runs        int
	block       ir.Block
	inst        ir.Inst
	last        ir.Step // the latest instruction
	fault       *ir.Error
}

func (m *machine) failf(format string, args ...any) {
	if m.fault == nil {
		m.fault = m.f.Errorf(m.block, m.inst, format, args...)
	}
}

func (m *machine) load(p ir.Place, size int) []cell {
	cells := make([]cell, size)
	if p.IsReg() {
		copy(cells, m.regs[p.Reg()])
		return cells
	}
	for k := range cells {
		cells[k] = m.stack[p+ir.Place(k)]
	}
	return cells
}

func (m *machine) store(p ir.Place, cells []cell) {
	if p.IsReg() {
		m.destroy(p.Reg())
		m.regs[p.Reg()] = cells
		return
	}
	if p.Area() == ir.Spill && p.Offset()+len(cells) > m.a.Frame {
		m.failf("a write to %s runs past the frame", p.Name(m.t))
	}
	for k, c := range cells {
		m.stack[p+ir.Place(k)] = c
	}
}

func (m *machine) destroy(r target.Reg) {
	for other := range m.t.Overlaps(r).All() {
		m.regs[other] = nil
		if m.t.Saved().Has(other) && !m.a.Saved.Has(other) && !m.isWrapped(other) {
			m.failf("the caller's %s is lost", m.t.RegName(other))
		}
	}
}

// cellsOf spells out a datum of v's class, as it is now.
func (m *machine) cellsOf(v ir.Value, d datum) []cell {
	cells := make([]cell, m.t.ClassSize(m.f.Class(v)))
	for k := range cells {
		cells[k] = (cell{datum: d, index: k})
		if m.f.IsRef(v) {
			cells[k].refSize, cells[k].address = len(cells), m.addressOf(d)
		}
	}
	return cells
}

// addressOf returns where the object of a reference is now. That of a remat never moves.
func (m *machine) addressOf(d datum) int {
	if d.run == 0 {
		return 0
	}
	return m.collections
}

func (m *machine) runEdge(e ir.Edge) {
	for _, edit := range m.a.Detour(e) {
		if m.f.IsUnsplittable(e) || m.f.IsComputed(e) {
			m.failf("there is no room for an edit on its edge")
		}
		m.runEdit(edit)
	}
	if m.f.IsUnsplittable(e) {
		m.keepOnly(m.untouched, m.last.Defs)
	}
	_, to := m.f.Ends(e)
	m.runBlock(to)
}

// keepOnly empties all other registers.
func (m *machine) keepOnly(regs target.RegSet, places []ir.Place) {
	for r := range m.t.NumRegs() {
		if !regs.Has(target.Reg(r)) && !slices.Contains(places, ir.RegPlace(target.Reg(r))) {
			m.regs[r] = nil
		}
	}
}

func (m *machine) runBlock(b ir.Block) {
	m.block, m.inst = b, ir.NoInst
	for step := range m.a.Block(b) {
		m.inst = step.Inst
		if step.IsEdit() {
			m.runEdit(step.Edit)
		} else {
			m.last = step
			m.runEpilogue(step)
			m.runInst(step)
		}
	}
}

func (m *machine) runEdit(e ir.Edit) {
	if e.Op == ir.Remat {
		i, _ := m.f.RematInst(e.Value)
		m.store(e.To, m.cellsOf(e.Value, made(m.f, i, 0, 0)))
		return
	}
	m.checkRole(e)
	size := m.t.ClassSize(e.Class)
	from, to := m.load(e.From, size), m.load(e.To, size)
	m.store(e.To, from)
	if e.Op == ir.Swap {
		m.store(e.From, to)
	}
}

// runInst does each thing at the worst time that the operands' marks allow.
func (m *machine) runInst(s ir.Step) {
	if !m.f.IsRemat(s.Inst) {
		m.runs++
		m.watch(s)
	}
	defs, uses := m.f.Defs(s.Inst), m.f.Uses(s.Inst)
	isTied := func(use int) bool {
		return slices.ContainsFunc(defs, func(o ir.Operand) bool {
			return o.Constraint() == ir.TiedToUse && o.TiedUse() == use
		})
	}
	m.readUses(s, isTied)
	m.writeDefs(s, ir.Operand.IsEarly)
	m.readUses(s, func(k int) bool { return !isTied(k) })
	m.call(s.Inst)
	if m.f.ReportsLive(s.Inst) {
		m.keepOnly(m.a.LiveAcross(s.Inst), nil)
	}
	m.writeDefs(s, ir.Operand.IsEarly) // they survive the clobbers
	if m.f.IsSafepoint(s.Inst) {
		m.collect(s.Inst)
	}
	m.writeDefs(s, func(o ir.Operand) bool { return !o.IsEarly() })
	m.readUses(s, func(k int) bool {
		return uses[k].IsReadAfter() && !isTied(k) && uses[k].Constraint() != ir.InOutgoing
	})
}

func (m *machine) readUses(s ir.Step, now func(use int) bool) {
	for position, p := range s.Uses {
		if !now(position) {
			continue
		}
		k := position
		if first, second, _ := m.f.Commutative(s.Inst); s.Commuted && (k == first || k == second) {
			k = first + second - k
		}
		v, want := m.f.Uses(s.Inst)[k].Value, m.want[m.runs-1][k]
		if constant, ok := m.a.ConstantAt(s.Inst, position); ok {
			m.expectConstant(v, want, constant)
		} else {
			m.expect(v, want, p)
		}
	}
}

func (m *machine) expect(v ir.Value, d datum, p ir.Place) {
	if want := m.cellsOf(v, d); !slices.Equal(m.load(p, len(want)), want) {
		m.failf("it does not see %%%s in %s", m.f.ValueName(v), p.Name(m.t))
	}
}

func (m *machine) expectConstant(v ir.Value, d datum, constant ir.Value) {
	if i, ok := m.f.RematInst(constant); !ok || made(m.f, i, 0, 0) != d {
		m.failf("rematerialising %%%s does not make %%%s", m.f.ValueName(constant), m.f.ValueName(v))
	}
}

func (m *machine) watch(s ir.Step) {
	for k, l := range m.watched[s.Inst] {
		want := m.want[m.runs-1][len(s.Uses)+k]
		if l.Place != ir.Nowhere {
			m.expect(l.Value, want, l.Place)
		} else {
			m.expectConstant(l.Value, want, l.Remat)
		}
	}
}

func (m *machine) writeDefs(s ir.Step, now func(ir.Operand) bool) {
	for k, o := range m.f.Defs(s.Inst) {
		if now(o) {
			m.store(s.Defs[k], m.cellsOf(o.Value, made(m.f, s.Inst, k, m.runs)))
		}
	}
}

// call destroys the clobbers, and the outgoing area if i may be a call.
func (m *machine) call(i ir.Inst) {
	for r := range m.f.Clobbers(i).All() {
		m.destroy(r)
	}
	isOutgoing := func(o ir.Operand) bool { return o.Constraint() == ir.InOutgoing }
	if slices.ContainsFunc(m.f.Operands(i), isOutgoing) || m.f.HasClobbers(i) {
		maps.DeleteFunc(m.stack, func(p ir.Place, _ cell) bool { return p.Area() == ir.Outgoing })
	}
}

// collect moves every object, and updates the roots alone.
func (m *machine) collect(i ir.Inst) {
	for _, root := range m.a.RootsAt(i) {
		if root.Place.IsReg() && !m.f.ScannedRegs(i).Has(root.Place.Reg()) {
			m.failf("the collector cannot reach %s", root.Place.Name(m.t))
		}
		first := m.load(root.Place, 1)[0]
		cells := m.load(root.Place, max(first.refSize, 1))
		for k, c := range cells {
			if c.refSize == 0 || c.datum != first.datum || c.index != k || c.address != m.addressOf(c.datum) {
				m.failf("the collector finds no reference in %s", root.Place.Name(m.t))
			}
			if c.run != 0 {
				cells[k].address++
			}
		}
		m.store(root.Place, cells)
	}
	m.collections++
}
