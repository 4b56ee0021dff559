package work_test

import (
	"slices"
	"testing"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/work"
)

// spend returns the items that were done, and all the work that it took.
func spend(ration work.Ration, worth []graph.Cost, costs []int) (done []int, spent int) {
	new(work.Rationer).Spend(ration, worth, func(item, allowance int) int {
		spent += min(costs[item], allowance)
		if costs[item] <= allowance {
			done = append(done, item)
		}
		return allowance - costs[item]
	})
	slices.Sort(done)
	return done, spent
}

func TestRationGoesByWorthForCost(t *testing.T) {
	worth, costs := []graph.Cost{1000, 900, 900, 900, 1}, []int{950, 20, 30, 40, 100}
	done, _ := spend(work.Ration{Budget: 1000, Free: 4, MinMerit: 0.1}, worth, costs)
	if want := []int{1, 2, 3}; !slices.Equal(done, want) {
		t.Errorf("it did %v, want %v", done, want)
	}
	done, _ = spend(work.Ration{Budget: 5000, Free: 4, MinMerit: 0.1}, worth, costs)
	if want := []int{0, 1, 2, 3}; !slices.Equal(done, want) {
		t.Errorf("with room for all it did %v, want %v", done, want)
	}
}

func TestRationWastesLittle(t *testing.T) {
	const n, budget = 2000, 50_000
	worth, costs := slices.Repeat([]graph.Cost{1 << 20}, n), slices.Repeat([]int{n}, n)
	done, spent := spend(work.Ration{Budget: budget, Free: 4, MinMerit: 1}, worth, costs)
	if len(done) != budget/n || spent > 2*budget {
		t.Errorf("it did %d items in %d steps, and %d fit in the budget of %d", len(done), spent, budget/n, budget)
	}
}
