package constraint

import (
	"fmt"

	"github.com/regalloc/regalloc/ir"
)

// explain says why the last problem was impossible, as nearly as a simple cause can be named.
func (s *exactSolver) explain() string {
	name := func(o ir.Operand) string { return "%" + s.Func.ValueName(o.Value) }
	for k, a := range s.operands {
		for _, b := range s.operands[:k] {
			if a.Constraint() == ir.TiedToUse && b.Constraint() == ir.TiedToUse && a.TiedUse() == b.TiedUse() {
				return fmt.Sprintf("%s and %s are both tied to use %d", name(b), name(a), a.TiedUse())
			}
			if s.fixedPlacesCollide(a, b) {
				return fmt.Sprintf("%s is fixed to %s and %s to %s",
					name(b), b.FixedPlace().Name(s.Target), name(a), a.FixedPlace().Name(s.Target))
			}
		}
		if a.IsLate() && s.groupOf[k] >= 0 && a.Constraint() != ir.Anywhere && s.domains[s.groupOf[k]] == 0 {
			return fmt.Sprintf("%s is read late, and each register open to it is clobbered", name(a))
		}
	}
	if len(s.Func.Relations(s.Inst)) > 0 {
		return "they need more registers than are open to them, or their relations forbid each choice"
	}
	return "they need more registers than are open to them"
}
