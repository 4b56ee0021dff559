package ir

import "github.com/regalloc/regalloc/target"

// A Tally counts what an allocation adds to a function.
type Tally struct {
	Moves, Swaps, Stores, Reloads, Remats int // edits of each kind
	MemoryOperands                        int
	Cost                                  float64 // the target's price of each item, times how often it runs
}

// Tally counts and prices a. Freqs has a frequency for each block; for those past its end, [Func.Freq] serves.
// An edge runs as often as the rarer of its blocks. With no target, or an allocation that no longer fits its function,
// there is nothing to count.
func (a *Allocation) Tally(t *target.Target, freqs []float64) Tally {
	if t == nil || !a.FitsFunc() {
		return Tally{}
	}
	f, c := a.Func, counter{Allocation: a, target: t, costs: t.Costs()}
	freq := func(b Block) float64 {
		if int(b) < len(freqs) {
			return freqs[b]
		}
		return f.blocks[b].freq
	}
	for b := range Block(len(f.blocks)) {
		if a.Unreached[b] {
			continue
		}
		cost := 0.0
		for i, end := f.Insts(b); i < end; i++ {
			cost += c.edits(a.EditsBefore(i))
			if !f.IsPlain(i) {
				cost += c.inst(i)
			}
		}
		c.charge(freq(b), cost)
		for e, end := f.Edges(b); e < end; e++ {
			cost = c.edits(a.EditsOn(e))
			if a.OnEdge[e].Len() > 0 && f.Site(e) == NewBlock {
				cost += c.costs.Jump
			}
			c.charge(min(freq(b), freq(f.edges[e].to)), cost)
		}
	}
	c.charge(freq(0), float64(a.Saved.Len())*(c.costs.Store+c.costs.Load))
	return c.tally
}

// EditCost returns what [Allocation.Tally] charges for one run of e.
func (a *Allocation) EditCost(t *target.Target, e Edit) float64 {
	c := counter{Allocation: a, target: t, costs: t.Costs()}
	return c.edits([]Edit{e})
}

// InstCost returns what [Allocation.Tally] charges for one run of i, apart from its edits: for its operands on the
// stack and its relations, or less than 0 if it is dropped.
func (a *Allocation) InstCost(t *target.Target, i Inst) float64 {
	if a.Func.IsPlain(i) {
		return 0
	}
	c := counter{Allocation: a, target: t, costs: t.Costs()}
	return c.inst(i)
}

type counter struct {
	*Allocation
	target *target.Target
	costs  target.Costs
	tally  Tally
}

// charge rounds the product before it adds, since a fused multiply-add would differ between machines.
func (c *counter) charge(freq, cost float64) { c.tally.Cost += float64(freq * cost) }

func (c *counter) edits(edits []Edit) (cost float64) {
	for _, e := range edits {
		switch {
		case e.Op == Remat:
			c.tally.Remats++
			cost += c.Func.RematCost(c.Func.values[e.Value].last)
		case e.Op == Swap:
			c.tally.Swaps++
			cost += c.costs.Swap
		case e.From.IsStack():
			c.tally.Reloads++
			cost += c.costs.Load
		case e.To.IsStack():
			c.tally.Stores++
			cost += c.costs.Store
		default:
			c.tally.Moves++
			cost += c.costs.Move
		}
	}
	return cost
}

func (c *counter) inst(i Inst) (cost float64) {
	f := c.Func
	if c.Dropped[i] {
		return -f.RematCost(i)
	}
	places := c.Places[f.FirstOperand(i):]
	for _, r := range f.Relations(i) {
		if int(r.Relation) < c.target.NumRelations() {
			cost += c.target.RelationCost(r.Relation, places[r.First].Reg(), places[r.Second].Reg())
		}
	}
	for k, o := range f.Operands(i) {
		// What arrives on the stack is there already, and the edit that brings a stack argument is all it costs.
		if !places[k].IsStack() || o.IsCold() || o.constraint >= InIncoming || int32(i) == f.blocks[0].insts.Start {
			continue
		}
		c.tally.MemoryOperands++
		if o.IsDef() {
			cost += c.costs.Store
		} else {
			cost += c.costs.Load
		}
	}
	return cost
}
