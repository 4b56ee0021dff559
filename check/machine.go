package check

import (
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A machine runs each segment once, on symbols.
type machine struct {
	state
	layout  *layout
	at      position
	inst    ir.Inst      // the one at hand, or whose edits are
	writes  table[write] // by variable, in order of position
	pending []demand
	args    []content
	fault   *ir.Error
}

// A write is the content that a segment leaves in a variable.
type write struct {
	at position
	content
}

func (m *machine) run(vars *variables, l *layout) *ir.Error {
	m.reset(vars)
	m.layout, m.pending, m.fault = l, m.pending[:0], nil
	m.writes.reset(vars.count())
	for at, s := range l.segments {
		m.at = position(at)
		m.enter()
		if at == 0 {
			m.receiveCallers()
		}
		m.runEdge(s.in)
		m.runBlock(s.block)
		m.runEdge(s.out)
		if m.fault != nil {
			return m.fault
		}
		for _, x := range m.written {
			m.writes.add(int32(x), write{m.at, m.get(x)})
		}
	}
	m.writes.group()
	return nil
}

func (m *machine) runEdge(e ir.Edge) {
	if e == noEdge {
		return
	}
	from, to := m.f.Ends(e)
	_, end := m.f.Insts(from)
	m.inst = end - 1
	switch edits := m.a.EditsOn(e); {
	case !m.f.IsUnsplittable(e):
		m.runEdits(edits)
	case m.f.Site(e) == ir.BeforeLast:
		m.runEdits(edits)
		m.unwind()
	default:
		m.unwind()
		m.runEdits(edits)
	}
	m.args = m.args[:0]
	for _, arg := range m.f.Args(e) {
		m.args = append(m.args, m.get(variable(arg)))
	}
	for k, param := range m.f.Params(to) {
		m.set(variable(param), m.args[k])
	}
}

// unwind destroys every register but those that the instruction at hand defines. The unwinder answers for
// the callee-saved ones that the function never writes.
func (m *machine) unwind() {
	var defined target.RegSet
	for _, p := range m.a.Defs(m.inst) {
		if p.IsReg() {
			defined.Add(p.Reg())
		}
	}
	m.destroy(m.t.Allocatable().Minus(defined).Minus(m.untouched))
}

func (m *machine) runBlock(b ir.Block) {
	if b == ir.NoBlock {
		return
	}
	for i, end := m.f.Insts(b); i < end; i++ {
		m.inst = i
		if m.a.Before[i].Len() > 0 {
			m.runEdits(m.a.EditsBefore(i))
		}
		if m.f.IsCopy(i) {
			operands := m.f.Operands(i)
			m.set(variable(operands[0].Value), m.get(variable(operands[1].Value)))
		} else if !m.a.Dropped[i] {
			m.runInst(i)
		}
	}
	if first, end := m.f.Edges(b); first == end && !m.f.IsNoReturn(m.inst) {
		m.returnCallers()
	}
}

func (m *machine) runEdits(edits []ir.Edit) {
	for _, e := range edits {
		if e.Op == ir.Remat {
			m.store(e.To, m.sizeOf(e.Value), content{source: variable(e.Value), width: whole})
			continue
		}
		if e.Role != 0 {
			m.requireCallers(e)
		}
		size, carried := m.t.ClassSize(e.Class), m.get(m.of(e.From))
		carried.moved = carried.moved || e.Role == 0
		if e.Op == ir.Move {
			m.store(e.To, size, carried)
			continue
		}
		other := m.get(m.of(e.To))
		other.moved = true
		m.store(e.To, size, carried)
		m.store(e.From, size, other)
	}
}

// runInst reads all uses first: the rules have shown that early defs and late uses share no place with the others.
func (m *machine) runInst(i ir.Inst) {
	for k := range m.f.Uses(i) {
		m.requireUse(i, k)
	}
	if m.f.ReportsLive(i) {
		m.destroy(m.t.Allocatable().Minus(m.a.LiveAcross(i)))
	}
	if !m.f.IsPlain(i) {
		m.runAttributes(i)
	}
	for k, o := range m.f.Defs(i) {
		m.define(i, k, o.Value)
	}
}

func (m *machine) define(i ir.Inst, k int, v ir.Value) {
	operand := m.f.FirstOperand(i) + k
	made := content{source: variable(v), width: whole}
	if !m.f.IsRemat(i) {
		made.source = defined(operand, m.f.IsRef(v))
		m.set(variable(v), made)
	}
	m.store(m.a.Places[operand], m.sizeOf(v), made)
}

func (m *machine) runAttributes(i ir.Inst) {
	if m.f.HasClobbers(i) {
		m.clobber(m.f.Clobbers(i))
	}
	if int(m.firstOutgoing) < m.count() && endsOutgoing(m.f, i) {
		m.called = m.mark(m.callee)
	}
	if m.f.IsSafepoint(i) {
		m.collect(i)
	}
}

// collect makes everything stale but the roots. The cold references are read after that.
func (m *machine) collect(i ir.Inst) {
	for k, o := range m.f.Defs(i) {
		if o.IsEarly() {
			m.define(i, k, o.Value)
		}
	}
	m.mark(m.collector)
	for _, root := range m.a.RootsAt(i) {
		x := m.of(root.Place)
		if m.cells[x].time == m.now && m.fault == nil {
			m.fault = m.f.Errorf(m.layout.blockAt(m.at), i, "%s is a root twice", root.Place.Name(m.t))
		}
		m.require(read{i, m.collector, root.Place, x}, m.collector)
		m.set(x, m.get(x))
	}
	m.collected = m.now
	for k, o := range m.f.Uses(i) {
		if o.IsCold() && m.f.IsRef(o.Value) {
			m.requireUse(i, k)
		}
	}
}
