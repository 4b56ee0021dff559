package solver_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/internal/interp"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

func addSources(f *testing.F) {
	for seed := range uint64(200) {
		if source := text.Format(gen.Valid(seed)); len(source) < 1500 {
			f.Add(source)
		}
	}
	for _, c := range badInputs {
		f.Add(twoRegisters + strings.ReplaceAll(c.body, ";", "\n"))
	}
}

// FuzzParse requires an error with a line, or functions that print and parse back the same.
func FuzzParse(f *testing.F) {
	addSources(f)
	f.Fuzz(func(t *testing.T, source string) {
		units, err := text.Parse("fuzz", source)
		if fault := (*text.Error)(nil); err != nil && (!errors.As(err, &fault) || fault.Line < 1) {
			t.Fatalf("the error has no line: %v", err)
		}
		for _, u := range units {
			printed := text.Format(u.Target, u.Func)
			again, err := text.Parse("printed", printed)
			if err != nil || len(again) != 1 || text.Format(again[0].Target, again[0].Func) != printed {
				t.Fatalf("this does not parse back the same (%v):\n%s", err, printed)
			}
		}
	})
}

// requireRightOrRefused allocates at each level. They must all be right, or all refuse the function.
func requireRightOrRefused(t *testing.T, machine *target.Target, f *ir.Func) {
	t.Helper()
	refusals := 0
	for _, level := range allLevels {
		tr := trial{level, regalloc.Options{ShrinkWrap: f.NumInsts()%2 == 0}}
		if err := tr.run(machine, f); isRefusal(err) {
			refusals++
		} else if err != nil {
			t.Fatal(tr.report(machine, f, err))
		}
	}
	if refusals%len(allLevels) != 0 {
		t.Fatalf("only some levels refuse this:\n%s", text.Format(machine, f))
	}
}

// FuzzAllocateText reaches functions that the generator would never make.
func FuzzAllocateText(f *testing.F) {
	addSources(f)
	f.Fuzz(func(t *testing.T, source string) {
		units, _ := text.Parse("fuzz", source)
		for _, u := range units {
			requireRightOrRefused(t, u.Target, u.Func)
		}
	})
}

// FuzzAllocateGenerated lets coverage choose among the generator's functions, which must all be allocated.
func FuzzAllocateGenerated(f *testing.F) {
	for _, level := range allLevels {
		f.Add(uint64(level), uint8(level), uint8(level))
	}
	f.Fuzz(func(t *testing.T, seed uint64, level, splitting uint8) {
		machine, fn := gen.Valid(seed)
		tr := trial{levelFor(level), regalloc.Options{Splitting: regalloc.Splitting(splitting % 3)}}
		tr.options.CheckInvariants, tr.options.ShrinkWrap = isSmall(fn), splitting/3%2 == 1
		if err := tr.run(machine, fn); err != nil {
			t.Fatal(tr.report(machine, fn, err))
		}
	})
}

// A script is a fuzzer's bytes, read as calls and their arguments.
type script []byte

// next returns a small number, which is now and then negative or huge.
func (s *script) next() int {
	if len(*s) == 0 {
		return 0
	}
	b := int((*s)[0])
	if *s = (*s)[1:]; b >= 250 {
		return []int{-1, math.MinInt32, math.MaxInt32, 255, 1 << 16, 64}[b-250]
	}
	return b % 8
}

func (s *script) call(kinds int) int {
	return int(uint(s.next()+8*s.next()) % uint(kinds))
}

func (s *script) number() float64 {
	return []float64{0, 1, 8, 0.001, 1e30, -1, math.Inf(1), math.NaN()}[s.next()&7]
}

func (s *script) values() (values []ir.Value) {
	for range s.next() & 3 {
		values = append(values, ir.Value(s.next()))
	}
	return values
}

func (s *script) operands() (operands []ir.Operand) {
	for _, v := range s.values() {
		o := []ir.Operand{ir.Def(v), ir.Use(v)}[s.next()&1]
		for range s.next() & 3 {
			n := s.next()
			o = []ir.Operand{
				o.Fixed(target.Reg(n)), o.In(target.Set(n)), o.Any(), o.Stack(), o.Tied(n), o.Incoming(n), o.Outgoing(n),
				o.Early(), o.Late(), o.Cold(),
			}[s.call(10)]
		}
		operands = append(operands, o)
	}
	return operands
}

func (s *script) build(f *ir.Func) {
	value, block, inst := ir.Value(0), ir.Block(0), ir.Inst(0)
	calls := []func(){
		func() { f.Add("op", s.operands()...) },
		func() { f.Copy(value, ir.Value(s.next())) },
		func() { f.NewValue(target.Class(s.next())) },
		func() { f.NewBlock(s.values()...) },
		func() { f.Start(block) },
		func() { f.AddEdge(block, ir.Block(s.next()), s.values()...) },
		func() { f.MarkUnsplittable(ir.Edge(s.next())) },
		func() { f.SetFreq(block, s.number()) },
		func() { f.MarkCold(block) },
		func() { f.MarkRef(value) },
		func() { f.SetClass(value, target.Class(s.next())) },
		func() { f.NameValue(value, "v") },
		func() { f.NameBlock(block, "b") },
		func() { f.Clobber(inst, target.SetOf(target.Reg(s.next()), target.Reg(s.next()))) },
		func() { f.MarkRemat(inst, s.number()) },
		func() { f.LimitMem(inst, s.next()) },
		func() { f.MarkSafepoint(inst) },
		func() { f.MarkComputed(ir.Edge(s.next())) },
		func() { f.ScanRegs(inst, target.SetOf(target.Reg(s.next()))) },
		func() { f.MarkCommutative(inst, s.next(), s.next()) },
		func() { f.MarkNoReturn(inst) },
		func() { f.ReportLive(inst) },
		func() { f.Call(target.I386(), "call", s.values(), s.values(), s.operands()...) },
		func() { f.TailCall(target.AMD64Go(), "jump", s.values(), s.operands()...) },
		func() { f.Relate(inst, target.Relation(s.next()), s.next(), s.next()) },
	}
	for len(*s) > 0 {
		id := s.next()
		value, block, inst = ir.Value(id), ir.Block(id), ir.Inst(id)
		calls[s.call(len(calls))]()
	}
}

// FuzzMisuse calls the building methods in any order with any arguments, on a function that starts out valid.
func FuzzMisuse(f *testing.F) {
	for call := range byte(25) {
		f.Add(call, []byte{1, call % 8, call / 8, 1, 2, 1, 0, 250, 0, 0, 3, 1, 1})
	}
	f.Fuzz(func(t *testing.T, seed uint8, calls []byte) {
		machine, fn := gen.Valid(uint64(seed))
		if seed%2 == 0 {
			fn.Reset("small")
			fn.Start(fn.NewBlock())
			fn.Add("params", ir.Def(fn.NewValue(0)), ir.Def(fn.NewValue(0)).Any())
		}
		(*script)(&calls).build(fn)
		if source := text.Format(machine, fn); fn.Validate(machine) == nil {
			if _, err := text.Parse("printed", source); err != nil {
				t.Fatalf("%v\n%s", err, source)
			}
		}
		requireRightOrRefused(t, machine, fn)
	})
}

// FuzzCheck spoils an allocation's tables. The checker must not panic, nor accept what the interpreter rejects.
func FuzzCheck(f *testing.F) {
	for kind := range byte(12) {
		f.Add(uint64(kind), []byte{kind % 8, kind / 8, 1, 2, 3, 4, 5})
	}
	f.Fuzz(func(t *testing.T, seed uint64, changes []byte) {
		machine, fn := gen.Valid(seed)
		a := &allocate(t, machine, fn, regalloc.Fast).Allocation
		for s := script(changes); len(s) > 0; {
			s.spoil(a)
		}
		if new(check.Checker).Check(machine, a) == nil {
			if err := interp.Compare(machine, a, seed); err != nil {
				t.Fatalf("the checker accepts it, but %v\n%s", err, text.Listing(machine, a, nil))
			}
		}
	})
}

func element[T any](s *script, table []T) *T {
	if len(table) == 0 {
		return new(T)
	}
	return &table[s.call(len(table))]
}

func (s *script) place() ir.Place { return ir.StackPlace(ir.Area(s.next()), s.next()<<(s.next()&7)) }

func (s *script) spoil(a *ir.Allocation) {
	switch s.call(12) {
	case 0:
		*element(s, a.Places) = s.place()
	case 1:
		*element(s, a.Edits) = ir.Edit{
			Op: ir.Op(s.next()), Class: target.Class(s.next()), From: s.place(), To: s.place(), Value: ir.Value(s.next()),
			Role: ir.EditRole(s.next()),
		}
	case 2:
		*element(s, a.Before) = ir.Span{Start: int32(s.next()), End: int32(s.next())}
	case 3:
		*element(s, a.OnEdge) = ir.Span{Start: int32(s.next()), End: int32(s.next())}
	case 4:
		a.Roots = append(a.Roots, ir.Root{Inst: ir.Inst(s.call(64)), Place: s.place()})
	case 5:
		*element(s, a.Dropped) = s.next()&1 == 0
	case 6:
		*element(s, a.Unreached) = s.next()&1 == 0
	case 7:
		*element(s, a.Commuted) = s.next()&1 == 0
	case 8:
		a.Constants = append(a.Constants, ir.Constant{Operand: s.call(64), Value: ir.Value(s.next())})
	case 9:
		*element(s, a.Live) = ir.LiveRegs{Inst: ir.Inst(s.call(64)), Regs: target.SetOf(target.Reg(s.next()))}
	case 10:
		a.Wrapped, a.Saved = true, a.Saved.Minus(target.SetOf(target.Reg(s.next())))
	default:
		a.Frame = s.next()
	}
}
