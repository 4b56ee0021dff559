package solver_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

// A bruteForce tries every place for every operand of one instruction.
type bruteForce struct {
	t      *target.Target
	f      *ir.Func
	inst   ir.Inst
	places []ir.Place // of the first operands
}

// choices returns the places that operand k could have by itself. One slot for each operand is enough.
func (b *bruteForce) choices(k int) (places []ir.Place) {
	o := b.f.Operands(b.inst)[k]
	for r := range o.Regs(b.t, b.f.Class(o.Value)).All() {
		if !o.IsLate() || b.t.Overlaps(r).Intersect(b.f.Clobbers(b.inst)).IsEmpty() {
			places = append(places, ir.RegPlace(r))
		}
	}
	slot := func(k int) ir.Place { return ir.StackPlace(ir.Spill, k*target.MaxClassSize) }
	switch o.Constraint() {
	case ir.Anywhere, ir.OnStack:
		return append(places, slot(k))
	case ir.TiedToUse:
		return append(places, slot(len(b.f.Defs(b.inst))+o.TiedUse()))
	case ir.InOutgoing:
		return append(places, o.FixedPlace())
	default:
		return places
	}
}

func (b *bruteForce) overlap(j, k int) bool {
	p, q := b.places[j], b.places[k]
	if p.IsReg() && q.IsReg() {
		return b.t.Overlaps(p.Reg()).Has(q.Reg())
	}
	end := func(k int) ir.Place {
		return b.places[k] + ir.Place(b.t.ClassSize(b.f.Class(b.f.Operands(b.inst)[k].Value)))
	}
	return p < end(k) && q < end(j)
}

// agree reports whether operand k, the latest to be placed, can stand beside the earlier operand j.
func (b *bruteForce) agree(j, k int) bool {
	for _, r := range b.f.Relations(b.inst) {
		if max(r.First, r.Second) == k &&
			math.IsInf(b.t.RelationCost(r.Relation, b.places[r.First].Reg(), b.places[r.Second].Reg()), 1) {
			return false
		}
	}
	switch x, y := b.f.Operands(b.inst)[j], b.f.Operands(b.inst)[k]; {
	case x.Constraint() == ir.TiedToUse && k == len(b.f.Defs(b.inst))+x.TiedUse():
		return b.places[j] == b.places[k]
	case !b.overlap(j, k):
		return true
	case x.IsDef():
		return !y.IsDef() && !x.IsEarly() && !y.IsLate()
	default:
		return x.Value == y.Value && b.places[j] == b.places[k]
	}
}

func (b *bruteForce) canPlace(inMemory int) bool {
	operands, k := b.f.Operands(b.inst), len(b.places)
	if k == len(operands) {
		limit, _ := b.f.MemLimit(b.inst)
		return inMemory <= limit
	}
	for _, p := range b.choices(k) {
		b.places = append(b.places[:k], p)
		agreed := true
		for j := range k {
			agreed = agreed && b.agree(j, k)
		}
		counted := inMemory
		if p.IsStack() && operands[k].Constraint() == ir.Anywhere {
			counted++
		}
		if agreed && b.canPlace(counted) {
			return true
		}
	}
	return false
}

func TestOnlyImpossibleInstructionsAreRefused(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range seeds {
		machine, f, inst := gen.Wild(seed)
		possible := (&bruteForce{t: machine, f: f, inst: inst}).canPlace(0)
		verdicts[possible]++
		err := trial{level: levelFor(seed)}.run(machine, f)
		var fault *ir.Error
		refused := isRefusal(err) && errors.As(err, &fault) && fault.Inst == inst
		if possible && err != nil || !possible && !refused {
			t.Fatalf("brute force finds a way: %v; Allocate says: %v\n%s", possible, err, text.Format(machine, f))
		}
	}
	if *funcCount >= 100 && len(verdicts) < 2 {
		t.Errorf("only one verdict was tested: %v", verdicts)
	}
}

// The operands with fewer choices must not take the one pair that a relation allows, and then try every order of it.
func TestARelationAmongManyOperandsIsNotRefused(t *testing.T) {
	var regs []string
	for r := range target.MaxClassRegs {
		regs = append(regs, fmt.Sprint("r", r))
	}
	machine, err := target.New(target.Description{
		Name:    "wide",
		Classes: []target.ClassDescription{{Name: "g", Size: 8, Regs: regs}},
		Sets:    []target.Group{{Name: "half", Regs: regs[:32]}},
		Relations: []target.RelationDescription{
			{Name: "first", Default: math.Inf(1), Pairs: []target.PairCost{{First: "r0", Second: "r1"}}},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	var f ir.Func
	defs := []ir.Operand{ir.Def(f.NewValue(0)), ir.Def(f.NewValue(0))}
	for range 20 {
		defs = append(defs, ir.Def(f.NewValue(0)).In(0))
	}
	f.Start(f.NewBlock())
	f.Relate(f.Add("op", defs...), 0, 0, 1)
	for _, level := range allLevels {
		if err := (trial{level: level}).run(machine, &f); err != nil {
			t.Error(err)
		}
	}
}
