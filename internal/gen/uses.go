package gen

import (
	"slices"

	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/ir"
)

// definedOnEntry says, for each block, which values are defined on every path to it. To a block that nothing leads to,
// those of the first instruction count as defined, and no others.
func (m *funcMaker) definedOnEntry() [][]bool {
	entry := make([][]bool, len(m.Blocks))
	for b := range entry {
		entry[b] = slices.Repeat([]bool{b > 0 && m.preds[b] > 0}, len(m.Values))
		for v := range m.kinds {
			entry[b][v] = b > 0
		}
	}
	for shrunk := true; shrunk; {
		shrunk = false
		for b, block := range m.Blocks {
			for _, e := range block.Edges {
				for v, defined := range m.definedAcross(block, e, entry[b]) {
					if !defined && entry[e.To][v] {
						entry[e.To][v], shrunk = false, true
					}
				}
			}
		}
	}
	return entry
}

func (m *funcMaker) definedAcross(block draft.Block, e draft.Edge, onEntry []bool) []bool {
	defined := slices.Clone(onEntry)
	for _, v := range block.Params {
		defined[v] = true
	}
	for k, in := range block.Insts {
		for _, o := range in.Defs {
			defined[o.Value] = k < len(block.Insts)-1 || !m.mayBeSealed(e)
		}
	}
	return defined
}

func (m *funcMaker) addUses(b int, defined []bool) {
	block := &m.Blocks[b]
	var usable []ir.Value // oldest first
	for v := range defined {
		if defined[v] {
			usable = append(usable, ir.Value(v))
		}
	}
	usable = append(usable, block.Params...)
	for k := range block.Insts {
		in := &block.Insts[k]
		m.completeInst(in, usable, setting{
			first:  b == 0 && k == 0,
			leaves: k == len(block.Insts)-1 && len(block.Edges) == 0,
			throws: k == len(block.Insts)-1 && slices.ContainsFunc(block.Edges, m.mayBeSealed),
		})
		for _, o := range in.Defs {
			usable = append(usable, o.Value)
		}
	}
	for k := range block.Edges {
		m.addArgs(block, k, usable)
	}
}

func (m *funcMaker) valueToUse(usable []ir.Value) ir.Value {
	if m.chance(10 + m.mix.oldUse) {
		return pick(m.dice, usable...)
	}
	return usable[len(usable)-m.mostlySmall(1, min(len(usable), 8))]
}

func (m *funcMaker) alike(v ir.Value, values []ir.Value) []ir.Value {
	return slices.DeleteFunc(slices.Clone(values), func(w ir.Value) bool { return m.Values[w] != m.Values[v] })
}

func (m *funcMaker) valueToCopy(to ir.Value, usable []ir.Value) ir.Value {
	class := m.Values[to].Class
	wider := slices.DeleteFunc(slices.Clone(usable), func(v ir.Value) bool {
		from := m.Values[v]
		return from.Ref || m.t.ClassSet(from.Class) != m.t.ClassSet(class) ||
			m.t.ClassSize(from.Class) <= m.t.ClassSize(class)
	})
	if len(wider) > 0 && !m.Values[to].Ref && m.chance(m.mix.narrowing) {
		return m.valueToUse(wider)
	}
	return m.valueToUse(m.alike(to, usable))
}

func (m *funcMaker) completeInst(in *draft.Inst, usable []ir.Value, s setting) {
	switch {
	case in.Opcode == "copy":
		in.Uses = []ir.Operand{ir.Use(m.valueToCopy(in.Defs[0].Value, usable))}
		return
	case in.Opcode == "jump":
		return
	case !s.first && !in.Remat:
		for range m.operandCount(0, 1, 1, 2, 2, 3) {
			in.Uses = append(in.Uses, ir.Use(m.valueToUse(usable)))
		}
	}
	if !in.Remat {
		in.NoReturn, in.ReportsLive = s.leaves && m.chance(m.mix.noReturn), m.chance(m.mix.reportLive)
		in.Safepoint = m.chance(m.mix.safepoint)
		if in.Safepoint && m.chance(m.mix.scan) {
			in.Scanned = m.someRegs()
		}
		if m.chance(m.mix.clobber/2) || s.throws && m.chance(50) {
			in.Clobbers = m.someRegs()
		}
	}
	m.constrain(in, s)
	if len(in.Uses) > 1 && m.chance(m.mix.commute) {
		m.commute(in)
	}
}

func (m *funcMaker) commute(in *draft.Inst) {
	first, second := m.IntN(len(in.Uses)), m.IntN(len(in.Uses)-1)
	if second >= first {
		second++
	}
	if a, b := in.Uses[first], in.Uses[second]; m.Values[a.Value] == m.Values[b.Value] && !a.IsCold() && !b.IsCold() {
		in.Commutative, in.Commuting = true, [2]int{first, second}
	}
}

// addArgs keeps to what [ir.Func.IsSealed] asks.
func (m *funcMaker) addArgs(block *draft.Block, k int, usable []ir.Value) {
	e := &block.Edges[k]
	var defs []ir.Operand // each may cross a sealed edge as one argument, from a fixed register if any is unsplittable
	if m.mayBeSealed(*e) {
		twin := slices.IndexFunc(block.Edges, func(o draft.Edge) bool { return o.To == e.To && m.mayBeSealed(o) })
		if twin < k {
			e.Args = block.Edges[twin].Args
			return
		}
		defs = block.Insts[len(block.Insts)-1].Defs
	}
	delivers := func(def ir.Operand) bool {
		return def.Constraint() == ir.InReg || m.mix.unsplittable == 0 && def.Constraint() <= ir.TiedToUse
	}
	cannotCross := func(v ir.Value) bool {
		d := slices.IndexFunc(defs, func(o ir.Operand) bool { return o.Value == v })
		return d >= 0 && (!delivers(defs[d]) || m.sealedEdgesTo(e.To) > 1 || slices.Contains(e.Args, v))
	}
	params := m.Blocks[e.To].Params
	rotates := m.chance(30)
	for n, param := range params {
		arg := params[(n+1)%len(params)]
		if choices := slices.DeleteFunc(m.alike(param, usable), cannotCross); !rotates || !slices.Contains(choices, arg) {
			arg = m.valueToUse(choices)
		}
		e.Args = append(e.Args, arg)
	}
}

func (m *funcMaker) sealedEdgesTo(b ir.Block) (n int) {
	for _, block := range m.Blocks {
		for _, e := range block.Edges {
			if e.To == b && m.mayBeSealed(e) {
				n++
			}
		}
	}
	return n
}
