package core

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
)

// A wish is the register that an undecided node would lose most by missing.
type wish struct {
	weight  graph.Cost
	option  graph.Option
	decided bool
}

// A Chooser decides nodes one at a time, with regard for those that choose later.
type Chooser struct {
	*Core
	wishes []wish
}

// Start makes every node of c undecided, and wishing for the register that it prefers most.
func (ch *Chooser) Start(c *Core) {
	ch.Core, ch.wishes = c, mem.Zeroed(ch.wishes, len(c.Nodes))
	for x := range c.Nodes {
		for i := c.Nodes[x].Terms; i != None; i = c.Terms[i].Next {
			ch.Wish(ID(x), c.Terms[i].Option, -c.Terms[i].Cost)
		}
	}
}

// Wish says that x, if it is undecided, would gain weight by option o.
func (ch *Chooser) Wish(x ID, o graph.Option, weight graph.Cost) {
	w := &ch.wishes[x]
	switch {
	case w.decided || !ch.Nodes[x].Allowed.Has(o):
	case w.option == o:
		w.weight = Sum(w.weight, max(weight, 0))
	case weight > w.weight:
		w.option, w.weight = o, weight
	}
}

// Unwish makes others disregard x's wish.
func (ch *Chooser) Unwish(x ID) { ch.wishes[x].option, ch.wishes[x].weight = graph.Spill, 0 }

// Decided reports whether x has its choice.
func (ch *Chooser) Decided(x ID) bool { return ch.wishes[x].decided }

// Decide gives x option o, which its undecided partners then wish for.
func (ch *Chooser) Decide(x ID, o graph.Option) {
	ch.Choice[x], ch.wishes[x] = o, wish{decided: true}
	for t := ch.Nodes[x].Ties; t != None; t = ch.Ties[t].Next {
		if tie := &ch.Ties[t]; !tie.Dense() {
			ch.Wish(tie.To, ch.Relations[tie.Relation.Reverse()].Mate(o), tie.Weight)
		}
	}
}

// Survey returns the free registers of x, and adds to regrets what taking each would cost the undecided neighbours.
func (ch *Chooser) Survey(x ID, regrets []graph.Cost) graph.Mask {
	free := ch.Nodes[x].Allowed
	for _, a := range ch.ArcsOf(x) {
		r, w := &ch.Relations[a.Relation], &ch.wishes[a.To]
		free &^= r.Blocks(ch.Choice[a.To])
		for m := r.Blocks(w.option); m != 0; m &= m - 1 {
			regrets[m.First()] = Sum(regrets[m.First()], w.weight)
		}
	}
	return free
}

// ChargeTies adds to costs what the ties of x to decided nodes ask of each option.
func (ch *Chooser) ChargeTies(costs []graph.Cost, x ID) {
	for t := ch.Nodes[x].Ties; t != None; t = ch.Ties[t].Next {
		if y := ch.Ties[t].To; ch.Decided(y) {
			ch.Charge(costs, t, ch.Choice[y])
		}
	}
}

// Pick returns the option of least cost and regret. Regret only chooses between registers: it never causes a spill.
func Pick(costs, regrets []graph.Cost) graph.Option {
	best, least := graph.Spill, 2*graph.Inf
	for o := 1; o < len(costs); o++ {
		if c := costs[o]; c < graph.Inf && c <= costs[graph.Spill] && c+regrets[o] < least {
			best, least = graph.Option(o), c+regrets[o]
		}
	}
	return best
}
