package solver_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/internal/interp"
	"github.com/regalloc/regalloc/internal/liveregs"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

// A mutant is an allocation about to be changed in one small way that keeps its tables well formed.
type mutant struct {
	*rand.Rand
	t *target.Target
	ir.Allocation
}

func newMutant(random *rand.Rand, t *target.Target, a *ir.Allocation) *mutant {
	m := &mutant{Rand: random, t: t}
	m.CopyFrom(a)
	return m
}

// oneOf returns a random element, or a spare one if there is none.
func oneOf[T any](m *mutant, s []T) *T {
	if len(s) == 0 {
		return new(T)
	}
	return &s[m.IntN(len(s))]
}

// span returns a list of at least n edits, or a spare empty one.
func (m *mutant) span(n int) *ir.Span {
	spans := []*ir.Span{}
	for _, table := range [][]ir.Span{m.Before, m.OnEdge} {
		for k := range table {
			if table[k].Len() >= n {
				spans = append(spans, &table[k])
			}
		}
	}
	if len(spans) == 0 {
		return new(ir.Span)
	}
	return *oneOf(m, spans)
}

// rewrite replaces a list of at least n edits.
func (m *mutant) rewrite(n int, change func(edits []ir.Edit, k int) []ir.Edit) {
	if s := m.span(n); s.Len() >= n {
		m.replace(s, change(slices.Clone(m.Edits[s.Start:s.End]), m.IntN(s.Len()-n+1)))
	}
}

func (m *mutant) replace(s *ir.Span, edits []ir.Edit) {
	*s, m.Edits = ir.Span{Start: int32(len(m.Edits)), End: int32(len(m.Edits) + len(edits))}, append(m.Edits, edits...)
}

// alter changes a place to another of its kind that a class can have.
func (m *mutant) alter(p *ir.Place, class target.Class) {
	if size := m.t.ClassSize(class); p.IsStack() {
		*p = ir.StackPlace(ir.Spill, size*m.IntN(m.Frame/size+1))
	} else if p.IsReg() {
		*p = ir.RegPlace(*oneOf(m, m.t.ClassRegs(class)))
	}
}

// someInst returns a random instruction of those that are wanted, if there is one.
func (m *mutant) someInst(wanted func(ir.Inst) bool) (ir.Inst, bool) {
	var insts []ir.Inst
	for b := range ir.Block(m.Func.NumBlocks()) {
		for i, end := m.Func.Insts(b); i < end && !m.Unreached[b]; i++ {
			if wanted(i) {
				insts = append(insts, i)
			}
		}
	}
	return *oneOf(m, insts), len(insts) > 0
}

func (m *mutant) leaveToConstant() {
	f := m.Func
	remat, hasRemat := m.someInst(f.IsRemat)
	i, hasCold := m.someInst(func(i ir.Inst) bool { return slices.ContainsFunc(f.Uses(i), ir.Operand.IsCold) })
	if hasRemat && hasCold {
		operand := f.FirstOperand(i) + slices.IndexFunc(f.Operands(i), ir.Operand.IsCold)
		m.Constants = slices.DeleteFunc(m.Constants, func(c ir.Constant) bool { return c.Operand == operand })
		m.Constants = append(m.Constants, ir.Constant{Operand: operand, Value: f.Defs(remat)[0].Value})
		slices.SortFunc(m.Constants, func(a, b ir.Constant) int { return a.Operand - b.Operand })
		m.Places[operand] = ir.Nowhere
	}
}

// wrap leaves a saved register to edits: a save after the first instruction, and a restore before each return.
// It reports whether there was one for which that is right.
func (m *mutant) wrap() bool {
	f, choices := m.Func, m.Saved.Intersect(m.t.Allocatable())
	entry, end := f.Insts(0)
	var returns []ir.Inst
	for b := range ir.Block(f.NumBlocks()) {
		_, end := f.Insts(b)
		if first, endEdge := f.Edges(b); first == endEdge && !m.Unreached[b] && !f.IsNoReturn(end-1) {
			returns = append(returns, end-1)
		}
	}
	for _, i := range append(returns, entry) {
		touched := f.Clobbers(i)
		for _, p := range slices.Concat(m.Defs(i), m.Uses(i)) {
			if p.IsReg() {
				touched.Add(p.Reg())
			}
		}
		choices = choices.Minus(m.t.OverlapsAny(touched.Union(f.ScannedRegs(i))))
	}
	r := *oneOf(m, slices.Collect(choices.All()))
	if choices.IsEmpty() || end == entry+1 || m.t.Overlaps(r).Intersect(m.t.Saved()).Len() > 1 {
		return false
	}
	class, _ := m.t.WidestClass(r)
	size := m.t.ClassSize(class)
	reg, slot := ir.RegPlace(r), ir.StackPlace(ir.Spill, (m.Frame+size-1)/size*size)
	m.Frame, m.Wrapped, m.Saved = slot.Offset()+size, true, m.Saved.Minus(target.SetOf(r))
	save := ir.Edit{Op: ir.Move, Class: class, Role: ir.Save, From: reg, To: slot}
	m.replace(&m.Before[entry+1], append([]ir.Edit{save}, m.EditsBefore(entry+1)...))
	for _, i := range returns {
		restore := ir.Edit{Op: ir.Move, Class: class, Role: ir.Restore, From: slot, To: reg}
		m.replace(&m.Before[i], append(slices.Clone(m.EditsBefore(i)), restore))
	}
	new(liveregs.Finder).Find(m.t, &m.Allocation)
	return true
}

var mutations = []struct {
	name  string
	apply func(*mutant)
}{
	{"drop an edit", func(m *mutant) {
		m.rewrite(1, func(edits []ir.Edit, k int) []ir.Edit { return slices.Delete(edits, k, k+1) })
	}},
	{"reorder two edits", func(m *mutant) {
		m.rewrite(2, func(edits []ir.Edit, k int) []ir.Edit { slices.Reverse(edits[k : k+2]); return edits })
	}},
	{"repeat an edit elsewhere", func(m *mutant) {
		if len(m.Edits) > 0 {
			m.rewrite(0, func(edits []ir.Edit, k int) []ir.Edit { return slices.Insert(edits, k, *oneOf(m, m.Edits)) })
		}
	}},
	{"alter an edit's source", func(m *mutant) { e := oneOf(m, m.Edits); m.alter(&e.From, e.Class) }},
	{"alter an edit's destination", func(m *mutant) { e := oneOf(m, m.Edits); m.alter(&e.To, e.Class) }},
	{"alter an edit's class", func(m *mutant) { oneOf(m, m.Edits).Class = target.Class(m.IntN(m.t.NumClasses())) }},
	{"exchange a move and a swap", func(m *mutant) {
		if e := oneOf(m, m.Edits); e.Op != ir.Remat {
			e.Op = ir.Move + ir.Swap - e.Op
		}
	}},
	{"alter an operand", func(m *mutant) {
		i := ir.Inst(m.IntN(m.Func.NumInsts()))
		if operands := m.Func.Operands(i); len(operands) > 0 {
			k := m.IntN(len(operands))
			m.alter(&m.Places[m.Func.FirstOperand(i)+k], m.Func.Class(operands[k].Value))
		}
	}},
	{"drop a remat", func(m *mutant) {
		for i := ir.Inst(m.IntN(m.Func.NumInsts())); int(i) < m.Func.NumInsts(); i++ {
			if m.Func.IsRemat(i) && !m.Dropped[i] {
				m.Dropped[i] = true
				return
			}
		}
	}},
	{"forget a saved register", func(m *mutant) {
		m.Saved = m.Saved.Minus(target.SetOf(*oneOf(m, slices.Collect(m.Saved.All()))))
	}},
	{"shrink the frame", func(m *mutant) { m.Frame = max(m.Frame-1, 0) }},
	{"drop a root", func(m *mutant) {
		dropped := *oneOf(m, m.Roots)
		m.Roots = slices.DeleteFunc(m.Roots, func(r ir.Root) bool { return r == dropped })
	}},
	{"alter a root", func(m *mutant) { m.alter(&oneOf(m, m.Roots).Place, 0) }},
	{"make a root of a register", func(m *mutant) { oneOf(m, m.Roots).Place = ir.RegPlace(*oneOf(m, m.t.ClassRegs(0))) }},
	{"commute an instruction", func(m *mutant) {
		if i, ok := m.someInst(func(i ir.Inst) bool { _, _, ok := m.Func.Commutative(i); return ok }); ok {
			m.Commuted[i] = !m.Commuted[i]
		}
	}},
	{"leave a cold use to a constant", (*mutant).leaveToConstant},
	{"forget a live register", func(m *mutant) {
		live := &oneOf(m, m.Live).Regs
		*live = live.Minus(target.SetOf(*oneOf(m, slices.Collect(live.All()))))
	}},
	{"wrap a register, and miss an edit", func(m *mutant) {
		if m.wrap() {
			m.rewrite(1, func(edits []ir.Edit, _ int) []ir.Edit {
				return slices.DeleteFunc(edits, func(e ir.Edit) bool { return e.Role != 0 })
			})
		}
	}},
}

func allocate(t testing.TB, machine *target.Target, f *ir.Func, level regalloc.Level) *regalloc.Result {
	t.Helper()
	result, err := regalloc.New(machine).Allocate(context.Background(), f, level)
	if err != nil {
		t.Fatalf("%v\n%s", err, text.Format(machine, f))
	}
	return result
}

func TestCheckerRejectsWhatTheInterpreterCanTellApart(t *testing.T) {
	t.Parallel()
	var checker check.Checker
	rejected := make([]int, len(mutations))
	for seed := range seeds {
		machine, f := gen.Valid(seed)
		right, random := allocate(t, machine, f, allLevels[seed%2]), rand.New(rand.NewPCG(seed, 2))
		for k, mutation := range mutations {
			m := newMutant(random, machine, &right.Allocation)
			mutation.apply(m)
			var fault *ir.Error
			if err := checker.Check(machine, &m.Allocation); errors.As(err, &fault) {
				// Only the list of saved registers belongs to no one instruction.
				if rejected[k]++; fault.Inst == ir.NoInst && !strings.Contains(fault.Cause, "saved") {
					t.Fatalf("seed %d, %s: the message points at no place: %v", seed, mutation.name, err)
				}
			} else if err := interp.Compare(machine, &m.Allocation, random.Uint64()); err != nil {
				t.Fatalf("seed %d, %s: the checker accepts it, but %v\n%s",
					seed, mutation.name, err, text.Listing(machine, &m.Allocation, nil))
			}
		}
	}
	for k, mutation := range mutations {
		if t.Logf("%6d rejected: %s", rejected[k], mutation.name); rejected[k] == 0 && *funcCount >= 500 {
			t.Errorf("%s: no mutant was wrong", mutation.name)
		}
	}
}

// The test above means little unless the interpreter can tell mutants apart.
func TestInterpreterNoticesEachKindOfMutant(t *testing.T) {
	t.Parallel()
	for _, mutation := range mutations {
		noticed := false
		for seed := uint64(0); seed < 2000 && !noticed; seed++ {
			machine, f := gen.Valid(seed)
			m := newMutant(rand.New(rand.NewPCG(seed, 2)), machine, &allocate(t, machine, f, regalloc.Fast).Allocation)
			mutation.apply(m)
			noticed = interp.Compare(machine, &m.Allocation, seed) != nil
		}
		if !noticed {
			t.Errorf("%s: never noticed", mutation.name)
		}
	}
}

func TestBothOraclesAcceptARightlyWrappedRegister(t *testing.T) {
	t.Parallel()
	wrapped := 0
	for seed := range seeds {
		machine, f := gen.Valid(seed)
		m := newMutant(rand.New(rand.NewPCG(seed, 2)), machine, &allocate(t, machine, f, regalloc.Fast).Allocation)
		if !m.wrap() {
			continue
		}
		wrapped++
		err := errors.Join(new(check.Checker).Check(machine, &m.Allocation), interp.Compare(machine, &m.Allocation, seed))
		if err != nil {
			t.Fatalf("%v\n%s", err, text.Listing(machine, &m.Allocation, nil))
		}
	}
	if wrapped == 0 && *funcCount >= 100 {
		t.Error("no register was wrapped")
	}
}
