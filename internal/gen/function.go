package gen

import (
	"fmt"
	"slices"

	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A funcMaker lays out blocks and defs first. It then chooses uses from what is defined on every path.
type funcMaker struct {
	dice
	draft.Func
	t           *target.Target
	mix         mix
	kinds       []draft.Value // a value of each is defined at the start, so that any parameter can be given an argument
	redefinable []ir.Value
	preds       []int
}

func newFunc(d dice, t *target.Target, seed uint64) *ir.Func {
	m := &funcMaker{dice: d, Func: draft.Func{Name: fmt.Sprint("seed", seed)}, t: t, mix: newMix(d)}
	for c := range target.Class(t.NumClasses()) {
		m.kinds = append(m.kinds, draft.Value{Class: c})
	}
	if m.mix.ref > 0 {
		m.kinds = append(m.kinds, draft.Value{Ref: true})
	}
	blocks := pick(d, 3, 6, 10, 16, 40)
	if d.chance(1) {
		blocks = 150
	}
	m.addEdges(d.between(1, blocks))
	length := pick(d, 2, 6, 12, 30)
	for b := range m.Blocks {
		m.addDefs(b, d.between(0, d.between(0, length)))
	}
	for b, defined := range m.definedOnEntry() {
		m.addUses(b, defined)
	}
	return m.Build()
}

func (m *funcMaker) addEdges(blocks int) {
	m.Blocks, m.preds = make([]draft.Block, blocks), make([]int, blocks)
	link := func(from, to int) {
		edges := &m.Blocks[from].Edges
		*edges = slices.Insert(*edges, m.IntN(len(*edges)+1), draft.Edge{To: ir.Block(to)})
		m.preds[to]++
	}
	for b := 1; b < blocks; b++ {
		if !m.chance(m.mix.unreachable / 2) {
			link(b-m.mostlySmall(1, b), b)
		}
		for m.chance(35) {
			link(b-m.mostlySmall(1, b), b)
		}
		for m.chance(m.mix.backEdge) {
			link(b, b-m.mostlySmall(0, b-1))
		}
	}
	for b := range m.Blocks {
		for k := range m.Blocks[b].Edges {
			e := &m.Blocks[b].Edges[k]
			e.Unsplittable, e.Computed = m.chance(m.mix.unsplittable), m.chance(m.mix.computed)
		}
	}
}

// mayBeSealed reports whether e may be left with no site for edits, whatever the last instruction turns out to be.
// What can cross a sealed edge can cross a computed one, so both are held to the same rules.
func (m *funcMaker) mayBeSealed(e draft.Edge) bool {
	return (e.Unsplittable || e.Computed) && m.preds[e.To] > 1
}

func (m *funcMaker) newValue(kind draft.Value) ir.Value {
	m.Values = append(m.Values, kind)
	return ir.Value(len(m.Values) - 1)
}

// valueToDefine returns a new value, or an old one that is not among those defined beside it.
func (m *funcMaker) valueToDefine(beside []ir.Value) ir.Value {
	if len(m.redefinable) > 0 && m.chance(m.mix.redefine) {
		if v := pick(m.dice, m.redefinable...); !slices.Contains(beside, v) {
			return v
		}
	}
	kind := draft.Value{Class: pick(m.dice, 0, pick(m.dice, m.kinds...).Class)}
	kind.Ref = kind.Class == 0 && m.chance(m.mix.ref)
	m.redefinable = append(m.redefinable, m.newValue(kind))
	return ir.Value(len(m.Values) - 1)
}

func (m *funcMaker) valuesToDefine(n int) (values []ir.Value) {
	for range n {
		values = append(values, m.valueToDefine(values))
	}
	return values
}

// operandCount is small, or now and then about as large as the first class.
func (m *funcMaker) operandCount(usual ...int) int {
	if m.chance(m.mix.wide) {
		return m.between(1, min(len(m.t.ClassRegs(0))+2, 20))
	}
	return pick(m.dice, usual...)
}

func defining(opcode string, values ...ir.Value) draft.Inst {
	in := draft.Inst{Opcode: opcode}
	for _, v := range values {
		in.Defs = append(in.Defs, ir.Def(v))
	}
	return in
}

func (m *funcMaker) addDefs(b, length int) {
	block := &m.Blocks[b]
	block.Cold, block.HasFreq = m.chance(m.mix.coldBlock), m.chance(m.mix.freq)
	block.Freq = pick(m.dice, 1, 1, 0.5, 8, 8, 64, 0.01, pick(m.dice, 0, 1e-30, 1e30, ir.MaxFreq))
	if b == 0 {
		block.Insts = append(block.Insts, m.firstInst())
	} else if m.chance(m.mix.param) {
		block.Params = m.valuesToDefine(m.operandCount(1, 2, 3, 7))
	}
	for range length {
		block.Insts = append(block.Insts, m.innerInst())
	}
	switch {
	case b == 0 && length == 0 && !slices.ContainsFunc(block.Edges, m.mayBeSealed) && m.chance(50):
	case m.chance(m.mix.busyLast):
		var values []ir.Value
		for range m.between(1, 2) {
			values = append(values, m.valueToDefine(values))
			if slices.ContainsFunc(block.Edges, m.mayBeSealed) {
				values[len(values)-1] = m.newValue(m.Values[values[len(values)-1]]) // it does not cross that edge
			}
		}
		block.Insts = append(block.Insts, defining("invoke", values...))
	case len(block.Edges) == 1 && m.chance(70):
		block.Insts = append(block.Insts, defining("jump"))
	default:
		block.Insts = append(block.Insts, defining("end"))
	}
}

func (m *funcMaker) firstInst() draft.Inst {
	var values []ir.Value
	for _, kind := range m.kinds {
		values = append(values, m.newValue(kind))
	}
	m.redefinable = slices.Clone(values)
	for range m.operandCount(0, 1, 3, 6) {
		values = append(values, m.valueToDefine(values))
	}
	return defining("params", values...)
}

func (m *funcMaker) innerInst() draft.Inst {
	switch {
	case m.chance(m.mix.copies):
		return defining("copy", m.valueToDefine(nil))
	case m.chance(m.mix.remat / 2):
		kind := pick(m.dice, m.kinds...)
		in := defining("const", m.newValue(kind))
		in.Remat, in.RematCost = true, pick(m.dice, 0, 0.5, 1, 20, 1000)
		return in
	default:
		return defining("op", m.valuesToDefine(m.operandCount(0, 1, 1, 1, 1, 2))...)
	}
}
