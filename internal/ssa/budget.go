package ssa

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// N variables that are written in the innermost of N loops need N² phis. Past the budget, the coldest such variables
// get none: each becomes one value in memory, with a store after every def.

// rebuildWithinBudget chooses the variables to demote, and builds the program again without their phis.
func (p *Program) rebuildWithinBudget() error {
	heat := make([]machine.Cost, p.Source.NumValues())
	for _, x := range p.exposed {
		for i := p.variables[x].accesses; i != 0; i = p.accesses[i].earlier {
			heat[x] += p.Blocks[p.accesses[i].block].Weight
		}
	}
	slices.SortStableFunc(p.exposed, func(x, y ir.Value) int { return cmp.Compare(heat[y], heat[x]) })
	indispensable, left := p.indispensableVariables(), p.Budget()/2
	demoted := mem.Zeroed(p.demoted, p.Source.NumValues())
	for _, x := range p.exposed {
		allowance := max(left, p.ShortRange())
		if !p.firstWriteDominates(x) {
			allowance = 1 << 30 // only the whole search can show that it is defined on every path
		}
		values, args, phis := len(p.Values), len(p.Args), len(p.Phis)
		fits := p.connect(x, args+allowance)
		if p.fault != nil {
			return p.fault
		}
		spent := len(p.Args) - args
		demoted[x], left = (!fits || spent > max(left, p.ShortRange())) && !indispensable[x], left-min(spent, left)
		p.Values, p.Args, p.Phis = p.Values[:values], p.Args[:args], p.Phis[:phis]
	}
	p.demoted = demoted
	if err := p.rename(); err != nil {
		return err
	}
	_, err := p.placePhis()
	return err
}

// indispensableVariables marks those that cannot be left in memory: references, whose slots a collector would read
// while they are dead, and what is defined at either end of a sealed edge.
func (p *Program) indispensableVariables() []bool {
	f := p.Source
	marked := make([]bool, f.NumValues())
	for x := range ir.Value(len(marked)) {
		marked[x] = p.HasSafepoints && f.IsRef(x)
	}
	for _, e := range p.Edges {
		if e.Sealed {
			for _, def := range f.Defs(p.Insts[p.Starts[e.From+1]-1].Source) {
				marked[def.Value] = true
			}
			for _, param := range f.Params(p.Blocks[e.To].Source) {
				marked[param] = true
			}
		}
	}
	return marked
}

func (p *Program) firstWriteDominates(x ir.Value) bool {
	first := p.variables[x].accesses
	for p.accesses[first].earlier != 0 {
		first = p.accesses[first].earlier
	}
	for i := p.variables[x].accesses; i != 0; i = p.accesses[i].earlier {
		if a := &p.accesses[i]; a.phi != None && (i == first || !p.Dominates(p.accesses[first].block, a.block)) {
			return false
		}
	}
	return true
}

// valueInMemory returns the one value of a demoted variable.
func (p *Program) valueInMemory(x ir.Value) Value {
	v := &p.variables[x]
	if v.value == None {
		*v = variable{value: p.newValue(x, cfg.Unreached, AtExit), block: cfg.Unreached}
		p.Values[v.value].Flags |= InMemory | SavedAtDef
	}
	return v.value
}

// defineInMemory returns the value for a def of a demoted variable. Of several in one instruction, the last counts.
func (p *Program) defineInMemory(x ir.Value, later []ir.Operand, id InstID) Value {
	if slices.ContainsFunc(later, func(o ir.Operand) bool { return o.Value == x }) {
		return p.newValue(x, p.block, id)
	}
	return p.valueInMemory(x)
}

// bindParam makes phi the value of a block parameter, or copies it into memory if the parameter is demoted.
func (p *Program) bindParam(x ir.Value, phi Value) {
	if len(p.demoted) == 0 || !p.demoted[x] {
		p.write(x, phi, false)
		return
	}
	first, _ := p.Source.Insts(p.Blocks[p.block].Source)
	p.AddRead(phi, p.block, InstID(len(p.Insts)))
	p.Insts = append(p.Insts, Inst{Source: first, First: int32(len(p.Operands)), Defs: 1, Uses: 1})
	p.Operands = append(p.Operands, Operand{Value: p.valueInMemory(x)}, Operand{Value: phi})
	p.tieCopy(&p.Insts[len(p.Insts)-1])
}

func (p *Program) tieCopy(in *Inst) {
	in.Flags |= IsCopy | HasTie
	def, use := &p.Operands[in.First], &p.Operands[in.First+1]
	def.Role, def.Source, use.Marks, use.Source = Tied, NoSource, Overwritten, NoSource
}
