package core

import "github.com/regalloc/regalloc/graph"

// Sum adds costs that are not negative, stopping at Inf.
func Sum(a, b graph.Cost) graph.Cost { return min(a+b, graph.Inf) }

// Vector writes the costs of x's own options, less the least of them, which it returns.
func (c *Core) Vector(costs []graph.Cost, x ID) graph.Cost {
	node := &c.Nodes[x]
	clear(costs)
	costs[graph.Spill] = node.Spill
	Forbid(costs, ^node.Allowed)
	for i := node.FirstTerm; i != None; i = c.Terms[i].Next {
		t := &c.Terms[i]
		costs[t.Option] = costs[t.Option].Plus(t.Cost)
	}
	return Normalise(costs)
}

// Forbid makes the given registers infinite.
func Forbid(costs []graph.Cost, registers graph.Mask) {
	for registers &= 1<<(len(costs)-1) - 1; registers != 0; registers &= registers - 1 {
		costs[registers.First()] = graph.Inf
	}
}

// Normalise takes the least cost off each finite one, and returns it.
func Normalise(costs []graph.Cost) graph.Cost {
	least := graph.Inf
	for _, c := range costs {
		least = min(least, c)
	}
	if least != 0 {
		for o, c := range costs {
			if c < graph.Inf {
				costs[o] = min(c-least, graph.Inf-1)
			}
		}
	}
	return least
}

// Cheapest returns the option of least cost: among equals the lowest register, and Spill if none is finite.
func Cheapest(costs []graph.Cost) graph.Option {
	best, least := 0, min(costs[graph.Spill]+1, graph.Inf)
	for o := 1; o < len(costs); o++ {
		if costs[o] < least {
			best, least = o, costs[o]
		}
	}
	return graph.Option(best)
}

// LargestFinite returns the largest of the costs that is not infinite, or 0.
func LargestFinite(costs []graph.Cost) (largest graph.Cost) {
	for _, c := range costs {
		if c < graph.Inf {
			largest = max(largest, c)
		}
	}
	return largest
}
