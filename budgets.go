package regalloc

import (
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/spill"
	"github.com/regalloc/regalloc/split"
)

// Budgets is a set of the limits on work. A stage that spends its own still gives a right allocation, but a slower one.
type Budgets uint8

// The budgets. [Options.Budget] sets them all.
const (
	FrontEndBudget  Budgets = 1 << iota // some values were left in memory between blocks
	PlacementBudget                     // some reloads or stores were not moved to their cheapest places
	SolverBudget                        // PBQP handed over to IRC, or IRC left some moves untried
	BaselineBudget                      // Baseline handed the function to Fast
)

func budgetNames() []string { return []string{"front-end", "placement", "solver", "baseline"} }

func (b Budgets) String() string { return namesOfSet(budgetNames(), b) }

// MarshalText returns the names of the budgets, with commas between them.
func (b Budgets) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads a list of names with commas between them.
func (b *Budgets) UnmarshalText(text []byte) error { return parseSet(budgetNames(), text, b) }

// spentBudgets returns those that ran out on the way to the round at hand.
func (s *stages) spentBudgets(ranges *live.Ranges, plan *split.Plan, stores *spill.Stores) (spent Budgets) {
	if ranges.OverBudget {
		spent |= FrontEndBudget
	}
	if plan.OverBudget || stores.OverBudget {
		spent |= PlacementBudget
	}
	if s.result.FellBack || s.result.Level == Fast && s.irc.OverBudget() {
		spent |= SolverBudget
	}
	return spent
}
