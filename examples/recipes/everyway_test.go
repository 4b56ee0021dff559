package recipes

import (
	"fmt"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// everyWay tries a recipe at each level, with many registers and with few, and with more and more bystanders.
func everyWay(t *testing.T, recipe func(f *function, rt *runtime, a *amd64.Assembler, t *target.Target)) {
	if !amd64.CanRun {
		t.Skip("this machine cannot run amd64 code")
	}
	cramped, err := target.AMD64SysV().Reserve(target.Range("r", 10, 14)...)
	if err != nil {
		t.Fatal(err)
	}
	for _, level := range regalloc.Levels() {
		for _, tgt := range []*target.Target{target.AMD64SysV(), cramped} {
			for _, crowd := range []int{0, 2, 5, 9, 20} {
				name := fmt.Sprintf("%v/%d registers/%d bystanders", level, len(tgt.ClassRegs(target.GPR)), crowd)
				t.Run(name, func(t *testing.T) {
					rt := newRuntime(newMachine(t, tgt))
					f := &function{rt: rt, level: level, emitters: map[ir.Inst]func(ir.Step){}}
					f.options.Check, f.crowd = true, crowd
					f.Reset("recipe")
					recipe(f, rt, rt.a, tgt)
				})
			}
		}
	}
}

// Bystanders are integers and references that live from the entry to each return, and take registers from the recipe.
type bystanders struct {
	crowd  int
	values []ir.Value
}

func (f *function) admitBystanders() {
	for k := range int64(f.crowd) {
		v := f.newInt()
		if k%2 == 0 {
			f.MarkRef(v)
		}
		f.values = append(f.values, v)
		f.inspect(ir.Def(v), func(place *int64) {
			*place = k
			if f.IsRef(v) {
				*place = f.rt.newObject(k)
			}
		})
	}
}

func (f *function) questionBystanders() {
	for k, v := range f.values {
		f.inspect(ir.Use(v), func(place *int64) {
			if f.IsRef(v) {
				place = f.rt.at(*place)
			}
			f.rt.want("a bystander", *place, int64(k))
		})
	}
}

// inspect adds an instruction that shows Go code the place of its operand.
func (f *function) inspect(o ir.Operand, visit func(place *int64)) {
	i := f.Add("inspect", o)
	f.emit(i, func(ir.Step) {
		f.rt.emitTrap(func() { visit(f.rt.place(f.result.Places[f.FirstOperand(i)])) })
	})
}
