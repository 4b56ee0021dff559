package target

import (
	"cmp"
	"math"
)

// Costs are the run-time prices of what an allocation adds, in any one unit. In a [Description], a price that is left
// out takes its default, and one that is meant to be zero is [Free].
type Costs struct {
	Move, Load, Store float64
	Jump              float64 // of a new block on a critical edge
	Swap              float64
	CanSwap           bool // whether the host can exchange two registers of any class
}

// Free is the price, in a [Description], of what costs nothing.
const Free = math.SmallestNonzeroFloat64

// defaultSwap is the price of the three moves that a swap replaces.
const defaultSwap = 3

// DefaultCosts returns prices that suit most machines.
func DefaultCosts() Costs { return Costs{Move: 1, Load: 20, Store: 5, Jump: 5} }

// withDefaults fills in the prices that were left out. If nothing costs anything, there is nothing to decide by, so all
// count as left out.
func (c Costs) withDefaults() Costs {
	const negligible = 1e-300
	if max(c.Move, c.Load, c.Store, c.Jump) < negligible {
		c = Costs{Swap: c.Swap, CanSwap: c.CanSwap}
	}
	usual := DefaultCosts()
	c.Move, c.Load = cmp.Or(c.Move, usual.Move), cmp.Or(c.Load, usual.Load)
	c.Store, c.Jump = cmp.Or(c.Store, usual.Store), cmp.Or(c.Jump, usual.Jump)
	if c.CanSwap {
		c.Swap = cmp.Or(c.Swap, defaultSwap)
	}
	return c
}

func (c *compiler) buildCosts() {
	c.kind, c.item = "cost", ""
	given := c.desc.Costs
	for _, price := range []float64{given.Move, given.Load, given.Store, given.Jump, given.Swap} {
		c.requireCost(price)
	}
	c.costs = given.withDefaults()
	for _, price := range []*float64{&c.costs.Move, &c.costs.Load, &c.costs.Store, &c.costs.Jump, &c.costs.Swap} {
		if *price == Free {
			*price = 0
		}
	}
}

// Costs returns the prices that the allocator decides and reports by: those left out have their defaults, and those
// that are [Free] are 0.
func (t *Target) Costs() Costs { return t.costs }
