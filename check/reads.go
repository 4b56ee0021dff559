package check

import "github.com/regalloc/regalloc/ir"

// A read is a use of a value, a root, or the caller's reliance on a register.
type read struct {
	inst  ir.Inst
	value variable
	place ir.Place
	from  variable // the place, or the constant that stands for it
}

// A demand is a claim that is open at the entry of the segment whose read made it.
type demand struct {
	claim
	read read
}

func (m *machine) requireUse(i ir.Inst, k int) {
	r := read{inst: i, value: variable(m.a.UsedValue(i, k)), place: m.a.Uses(i)[k]}
	if r.place == ir.Nowhere {
		constant, _ := m.a.ConstantAt(i, k)
		r.from = variable(constant)
	} else {
		r.from = m.of(r.place)
	}
	m.require(r, m.get(r.value).source)
}

// require settles a read if the segment so far can, and otherwise leaves it to the prover.
func (m *machine) require(r read, source variable) {
	held := m.get(r.from)
	switch v, n := m.settle(m.needOf(r.value), source, held); {
	case v == open:
		m.pending = append(m.pending, demand{claim{m.at, source, held.source, n}, r})
	case v != proved && m.fault == nil:
		m.fault = m.blame(r, m.at, v, m.at)
	}
}

// blame returns the error for a read in one segment that has a bad verdict in another.
func (m *machine) blame(r read, at position, v verdict, where position) *ir.Error {
	holder := r.place.Name(m.t)
	if r.place == ir.Nowhere {
		holder = "the constant " + m.describe(r.from)
	}
	b := m.layout.blockAt(where)
	passage := "through block " + m.f.BlockName(b)
	if s := m.layout.segments[where]; s.block == ir.NoBlock {
		_, to := m.f.Ends(s.in)
		passage = "from block " + m.f.BlockName(b) + " to " + m.f.BlockName(to)
	}
	return m.f.Errorf(m.blockOf(r.inst, at), r.inst, "%s does not hold %s: on the way %s, %v",
		holder, m.describe(r.value), passage, v)
}

// blockOf returns the block of an instruction that a segment runs, or that its first edge leaves.
func (m *machine) blockOf(i ir.Inst, at position) ir.Block {
	if in := m.layout.segments[at].in; in != noEdge {
		from, _ := m.f.Ends(in)
		if _, end := m.f.Insts(from); i == end-1 {
			return from
		}
	}
	return m.layout.blockAt(at)
}
