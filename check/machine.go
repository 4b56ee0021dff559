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

// A read is a use of a value, or a root, in a place.
type read struct {
	inst  ir.Inst
	value variable
	place ir.Place
}

// A demand is a claim that is open at the entry of the segment whose read made it.
type demand struct {
	claim
	read read
}

func (m *machine) run(vars *variables, l *layout) *ir.Error {
	m.reset(vars)
	m.layout, m.pending, m.fault = l, m.pending[:0], nil
	m.writes.reset(vars.count())
	for at, s := range l.segments {
		m.at = position(at)
		m.enter()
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
	switch edits := m.a.EditsOn(e); {
	case !m.f.IsUnsplittable(e):
		m.runEdits(edits)
	case m.f.Site(e) == ir.BeforeLast:
		m.runEdits(edits)
		m.unwind(e)
	default:
		m.unwind(e)
		m.runEdits(edits)
	}
	m.args = m.args[:0]
	for _, arg := range m.f.Args(e) {
		m.args = append(m.args, m.get(variable(arg)))
	}
	_, to := m.f.Ends(e)
	for k, param := range m.f.Params(to) {
		m.set(variable(param), m.args[k])
	}
}

// unwind destroys every register but those that the last instruction before e defines.
func (m *machine) unwind(e ir.Edge) {
	from, _ := m.f.Ends(e)
	_, end := m.f.Insts(from)
	var defined target.RegSet
	for _, p := range m.a.Defs(end - 1) {
		if p.IsReg() {
			defined.Add(p.Reg())
		}
	}
	m.destroy(m.t.Allocatable().Minus(defined))
}

func (m *machine) runBlock(b ir.Block) {
	if b == ir.NoBlock {
		return
	}
	for i, end := m.f.Insts(b); i < end; i++ {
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
}

func (m *machine) runEdits(edits []ir.Edit) {
	for _, e := range edits {
		if e.Op == ir.Remat {
			m.store(e.To, m.sizeOf(e.Value), content{source: variable(e.Value), width: whole})
			continue
		}
		size, moved := m.t.ClassSize(e.Class), m.get(m.of(e.From))
		if e.Op == ir.Move {
			m.store(e.To, size, moved)
			continue
		}
		other := m.get(m.of(e.To))
		m.store(e.To, size, moved)
		m.store(e.From, size, other)
	}
}

// runInst reads all uses first: the rules have shown that early defs and late uses share no place with the others.
func (m *machine) runInst(i ir.Inst) {
	places := m.a.Uses(i)
	for k, o := range m.f.Uses(i) {
		m.require(read{i, variable(o.Value), places[k]}, m.get(variable(o.Value)).source)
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
		m.require(read{i, m.collector, root.Place}, m.collector)
		m.set(x, m.get(x))
	}
	m.collected = m.now
	for k, o := range m.f.Uses(i) {
		if o.IsCold() && m.f.IsRef(o.Value) {
			m.require(read{i, variable(o.Value), m.a.Uses(i)[k]}, m.get(variable(o.Value)).source)
		}
	}
}

// require settles a read if the segment so far can, and otherwise leaves it to the prover.
func (m *machine) require(r read, source variable) {
	held := m.get(m.of(r.place))
	switch v := m.settle(r.value, source, held); {
	case v == open:
		m.pending = append(m.pending, demand{claim{m.at, source, held.source}, r})
	case v != proved && m.fault == nil:
		m.fault = m.blame(r, m.at, v, m.at)
	}
}

// blame returns the error for a read in one segment that has a bad verdict in another.
func (m *machine) blame(r read, at position, v verdict, where position) *ir.Error {
	wanted := "a reference for the collector"
	if r.value != m.collector {
		wanted = "%" + m.f.ValueName(ir.Value(r.value))
	}
	b := m.layout.blockAt(where)
	passage := "through block " + m.f.BlockName(b)
	if s := m.layout.segments[where]; s.block == ir.NoBlock {
		_, to := m.f.Ends(s.in)
		passage = "from block " + m.f.BlockName(b) + " to " + m.f.BlockName(to)
	}
	return m.f.Errorf(m.layout.blockAt(at), r.inst, "%s does not hold %s: on the way %s, %v",
		r.place.Name(m.t), wanted, passage, v)
}
