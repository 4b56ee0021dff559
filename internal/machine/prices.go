package machine

import (
	"math"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/target"
)

// A Cost is a price, or a price times a block's weight. Whole numbers add up the same on every machine.
type Cost = graph.Cost

const (
	topPrice = 240     // of the costliest kind of edit: more resolves finer ratios, and leaves less room for weights
	maxPrice = 1 << 12 // of a remat or a relation, which the host may set far above that
)

// Prices are the target's costs in whole numbers, none of them zero.
type Prices struct {
	Move, Load, Store, Jump, Swap Cost
	scale                         float64
}

func newPrices(c target.Costs) Prices {
	top := max(c.Move, c.Load, c.Store, c.Jump)
	if top < 1e-300 {
		return newPrices(target.DefaultCosts())
	}
	p := Prices{scale: topPrice / top}
	p.Move, p.Load, p.Store, p.Jump, p.Swap = p.Of(c.Move), p.Of(c.Load), p.Of(c.Store), p.Of(c.Jump), p.Of(c.Swap)
	return p
}

// Of converts a cost in the target's unit.
func (p *Prices) Of(cost float64) Cost { return Cost(min(max(math.Round(cost*p.scale), 1), maxPrice)) }

// InUnit converts back to the target's unit.
func (p *Prices) InUnit(cost Cost) float64 { return float64(cost) / p.scale }
