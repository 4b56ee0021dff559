package ssa

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// N variables that are written in the innermost of N loops need N² phis. Past the budget, the coldest such variables
// get none: each becomes one value in memory, with a store after every def.

// The budget trades the time spent on a function with very many live values against the code that it gets.
const (
	baseBudget    = 1 << 18 // visits of a value in a block
	budgetPerInst = 2       // more for each instruction and edge
	shortRange    = 16      // the visits that a value is allowed even once the budget is spent
	noLimit       = 1 << 30
)

func (b *Builder) budget() int {
	usual := baseBudget + budgetPerInst*(b.fn.Source.NumInsts()+len(b.fn.CFG.Edges))
	if b.settings.Budget > 0 {
		return int(min(b.settings.Budget, int64(usual)))
	}
	return usual
}

// ShortRange returns how many visits a value is allowed even once the budget is spent.
func (fn *Func) ShortRange() int { return min(shortRange, fn.Budget/4) }

// rebuildWithinBudget chooses the variables to demote, and builds the program again without their phis.
func (b *Builder) rebuildWithinBudget() error {
	heat := make([]machine.Cost, b.fn.Source.NumValues())
	for _, x := range b.exposed {
		for i := b.variables[x].accesses; i != 0; i = b.accesses[i].earlier {
			heat[x] += b.fn.CFG.Blocks[b.accesses[i].block].Weight
		}
	}
	slices.SortStableFunc(b.exposed, func(x, y ir.Value) int { return cmp.Compare(heat[y], heat[x]) })
	indispensable, left := b.indispensableVariables(), b.fn.Budget/2
	demoted := mem.Zeroed(b.demoted, b.fn.Source.NumValues())
	for _, x := range b.exposed {
		allowance := max(left, b.fn.ShortRange())
		if !b.firstWriteDominates(x) {
			allowance = noLimit // only the whole search can show that it is defined on every path
		}
		values, args, phis := len(b.fn.Values), len(b.fn.Args), len(b.fn.Phis)
		fits := b.connect(x, args+allowance)
		if b.fault != nil {
			return b.fault
		}
		spent := len(b.fn.Args) - args
		demoted[x], left = (!fits || spent > max(left, b.fn.ShortRange())) && !indispensable[x], left-min(spent, left)
		b.fn.Values, b.fn.Args, b.fn.Phis = b.fn.Values[:values], b.fn.Args[:args], b.fn.Phis[:phis]
	}
	b.demoted = demoted
	if err := b.rename(); err != nil {
		return err
	}
	_, err := b.placePhis()
	return err
}

// indispensableVariables marks those that cannot be left in memory: references, whose slots a collector would read
// while they are dead, and what is defined at either end of a sealed edge.
func (b *Builder) indispensableVariables() []bool {
	f := b.fn.Source
	marked := make([]bool, f.NumValues())
	for x := range ir.Value(len(marked)) {
		marked[x] = b.fn.HasSafepoints && f.IsRef(x)
	}
	for _, e := range b.fn.CFG.Edges {
		if e.Sealed {
			for _, def := range f.Defs(b.fn.Insts[b.fn.Starts[e.From+1]-1].Source) {
				marked[def.Value] = true
			}
			for _, param := range f.Params(b.fn.CFG.Blocks[e.To].Source) {
				marked[param] = true
			}
		}
	}
	return marked
}

func (b *Builder) firstWriteDominates(x ir.Value) bool {
	first := b.variables[x].accesses
	for b.accesses[first].earlier != 0 {
		first = b.accesses[first].earlier
	}
	for i := b.variables[x].accesses; i != 0; i = b.accesses[i].earlier {
		if a := &b.accesses[i]; a.phi != None && (i == first || !b.fn.CFG.Dominates(b.accesses[first].block, a.block)) {
			return false
		}
	}
	return true
}

// valueInMemory returns the one value of a demoted variable.
func (b *Builder) valueInMemory(x ir.Value) Value {
	v := &b.variables[x]
	if v.value == None {
		*v = variable{value: b.newValue(x, cfg.Unreached, AtExit), block: cfg.Unreached}
		b.fn.Values[v.value].Flags |= InMemory | StoredAtDef
	}
	return v.value
}

// defineInMemory returns the value for a def of a demoted variable. Of several in one instruction, the last counts.
func (b *Builder) defineInMemory(x ir.Value, later []ir.Operand, id InstID) Value {
	if slices.ContainsFunc(later, func(o ir.Operand) bool { return o.Value == x }) {
		return b.newValue(x, b.block, id)
	}
	return b.valueInMemory(x)
}

// bindParam makes phi the value of a block parameter, or copies it into memory if the parameter is demoted.
func (b *Builder) bindParam(x ir.Value, phi Value) {
	if !b.isDemoted(x) {
		b.write(x, phi, false)
		return
	}
	first, _ := b.fn.Source.Insts(b.fn.CFG.Blocks[b.block].Source)
	b.addRead(phi, b.block, InstID(len(b.fn.Insts)))
	in, operands, rules := b.newInst(first, 1, 2)
	operands[0], operands[1] = b.valueInMemory(x), phi
	constraint.ClassifyCopy(in, rules)
}
