package explain

import (
	"fmt"
	"math"
	"slices"
)

// costs are what one thing costs at each level.
type costs []float64

// A price is a cost as a cell of a table.
type price struct {
	Text  string
	Exact float64
	Rank  string // "cheapest" or "dearest", if the levels differ
}

func (c costs) add(other costs) {
	for k, cost := range other {
		c[k] += cost
	}
}

func (c costs) most() float64 { return slices.Max(c) }

// spread returns how far the levels differ. Sums of the same charges in another order do not.
func (c costs) spread() float64 {
	if isClose(slices.Max(c), slices.Min(c)) {
		return 0
	}
	return slices.Max(c) - slices.Min(c)
}

func isClose(x, y float64) bool { return math.Abs(x-y) <= 1e-9*max(math.Abs(x), math.Abs(y)) }

// Prices returns a cell for each level.
func (c costs) Prices() []price {
	prices := make([]price, len(c))
	for k, cost := range c {
		prices[k] = price{Text: number(cost), Exact: cost}
		switch {
		case c.spread() == 0:
		case isClose(cost, slices.Min(c)):
			prices[k].Rank = "cheapest"
		case isClose(cost, slices.Max(c)):
			prices[k].Rank = "dearest"
		}
	}
	return prices
}

// Spread returns a cell for how far the levels differ.
func (c costs) Spread() price { return price{Text: number(c.spread()), Exact: c.spread()} }

// number keeps every whole digit while that is short, and three digits otherwise.
func number(x float64) string {
	if size := math.Abs(x); size >= 100 && size < 1e9 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}
