package ssa

import (
	"cmp"
	"math"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
)

// N variables that are written in the innermost of N loops need N² phis. Past the budget, those that save the least
// for their phis get none: each is demoted to one value in memory, with a store after every def.
type demotion struct {
	rationer work.Rationer
	long     []ir.Value     // the variables whose phis cost more than a short range
	heat     []machine.Cost // of each of those: how often blocks read or write it
	liveness cfg.SparseLiveness

	latestDef []int32 // by ir.Value: the operand that last defined it in memory, plus one
}

// The budget trades the time spent on a function with very many live values against the code that it gets. It counts
// the edges that values are followed along.
const (
	baseBudget    = 1 << 18
	budgetPerInst = 2
	shortRange    = 16      // what a value is allowed even once the budget is spent
	maxBudget     = 1 << 29 // keeps the IDs of arguments and segments within 32 bits

	// stepsPerAccess is how far a value is then followed, at most, to save a load or a store as frequent as the average
	// instruction. More fills the budget with values that gain next to nothing from a register.
	stepsPerAccess = 1024
)

func (b *Builder) budget() int {
	usual := baseBudget + budgetPerInst*int64(b.fn.Source.NumInsts()) + b.fn.RegisterVisits()
	return int(min(cmp.Or(max(b.settings.Budget, 0), usual), maxBudget))
}

// OnTrust returns how much of the budget a stage spends before it makes sure that the rest will do. That takes a
// rehearsal, which costs time and saves the memory of results that would be thrown away.
func (fn *Func) OnTrust() int { return max(baseBudget, fn.Budget/16) }

// RegisterVisits returns the work of visiting each register at each block and edge. It is linear in the function, so
// each budget has room for it.
func (fn *Func) RegisterVisits() int64 {
	registers := 0
	for bank := range fn.Machine.Banks {
		registers += len(fn.Machine.Banks[bank].Regs)
	}
	return int64(registers) * int64(len(fn.CFG.Blocks)+len(fn.CFG.Edges))
}

// Ration says what may be spent once the budget has proved too small for everything. A step is a value on an edge,
// and a value is worth the weight of its reads and writes.
func (fn *Func) Ration() work.Ration {
	return work.Ration{
		Budget: fn.Budget, Free: min(shortRange, fn.Budget/4),
		MinMerit: float32(max(fn.MeanWeight, 1)) / stepsPerAccess,
	}
}

// rebuildWithinBudget chooses the variables to demote, and builds the program again without their phis.
func (b *Builder) rebuildWithinBudget() error {
	b.demoted = mem.Zeroed(b.demoted, b.fn.Source.NumValues())
	b.long, b.heat = b.long[:0], b.heat[:0]
	ration := b.fn.Ration()
	for _, x := range b.exposed {
		b.demoted[x] = b.rehearse(x, ration.Free) < 0
	}
	b.spareSealedEnds()
	for _, x := range b.exposed {
		if b.demoted[x] {
			b.long, b.heat = append(b.long, x), append(b.heat, b.heatOf(x))
		}
	}
	b.rationer.Spend(ration, b.heat, func(i, allowance int) (left int) {
		left = b.rehearse(b.long[i], allowance)
		b.demoted[b.long[i]] = left < 0
		return left
	})
	if b.fault != nil {
		return b.fault
	}
	if err := b.proveDefined(slices.DeleteFunc(b.long, func(x ir.Value) bool { return !b.demoted[x] })); err != nil {
		return err
	}
	b.latestDef = mem.Zeroed(b.latestDef, len(b.demoted))
	if err := b.rename(); err != nil {
		return err
	}
	for _, x := range b.exposed {
		b.connect(x, math.MaxInt)
	}
	return nil
}

// rehearse is connect, and then takes the phis away again.
func (b *Builder) rehearse(x ir.Value, allowance int) (left int) {
	fn := &b.fn
	values, args, phis := len(fn.Values), len(fn.Args), len(fn.Phis)
	left = b.connect(x, allowance)
	fn.Values, fn.Args, fn.Phis = fn.Values[:values], fn.Args[:args], fn.Phis[:phis]
	return left
}

// fit reports whether the phis of some variables are within a budget.
func (b *Builder) fit(variables []ir.Value, budget int) bool {
	for i := 0; i < len(variables) && budget >= 0; i++ {
		budget = b.rehearse(variables[i], budget)
	}
	return budget >= 0
}

func (b *Builder) heatOf(x ir.Value) (heat machine.Cost) {
	for i := b.variables[x].accesses; i != 0; i = b.accesses[i].earlier {
		a := &b.accesses[i]
		heat += b.fn.CFG.Blocks[a.block].Weight * machine.Cost(mem.Bit(a.phi != None)+mem.Bit(a.out != None))
	}
	return heat
}

// spareSealedEnds demotes nothing that is defined at either end of a sealed or computed edge, where no store can go.
func (b *Builder) spareSealedEnds() {
	f := b.fn.Source
	for _, e := range b.fn.CFG.Edges {
		if !e.Sealed && !e.Computed {
			continue
		}
		for _, def := range f.Defs(b.fn.LastInst(e.From)) {
			b.demoted[def.Value] = false
		}
		for _, param := range f.Params(b.fn.CFG.Blocks[e.To].Source) {
			b.demoted[param] = false
		}
	}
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

// defineInMemory returns the value for def k of a demoted variable. Of several in one instruction, the last counts, and
// each earlier one gets a value of its own.
func (b *Builder) defineInMemory(x ir.Value, k int32, id InstID) Value {
	v, latest := b.valueInMemory(x), &b.latestDef[x]
	if *latest > b.fn.Insts[id].First {
		b.fn.Operands[*latest-1] = b.newValue(x, b.block, id)
	}
	*latest = k + 1
	return v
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
