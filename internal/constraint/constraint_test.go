package constraint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/stagetest"
	"github.com/regalloc/regalloc/target"
)

// pin returns the rules of an instruction once it is pinned.
func pin(c *stagetest.Case, in constraint.Inst) []constraint.Rule {
	rules := slices.Clone(c.Func.Rules[in.First:in.End()])
	if in.Flags&constraint.Pinned == 0 {
		var classifier constraint.Classifier
		classifier.Start(c.Func.Machine, c.Source, c.Meter, false)
		c.Must(classifier.Pin(&in, rules, target.RegSet{}))
	}
	return rules
}

func TestPinGolden(t *testing.T) {
	stagetest.Golden(t, "testdata/pinned.golden", stagetest.SSA, func(c *stagetest.Case) string {
		var out strings.Builder
		for id, in := range c.Func.Insts {
			rules := pin(c, in)
			fmt.Fprintln(&out, c.Func.FormatInst(ssa.InstID(id), func(k int32) string {
				rule := rules[k-in.First]
				if rule.Role == constraint.Fixed {
					return rule.Place.Name(c.Target)
				}
				return rule.Role.String()
			}))
		}
		return out.String()
	})
}

// The loop ends because any instruction can be pinned, and then has no node in the graph.
func TestPinnedOperandsNeedNoRangeAndDoNotCollide(t *testing.T) {
	stagetest.Generated(t, stagetest.SSA, func(c *stagetest.Case) (checked int) {
		for id, in := range c.Func.Insts {
			if in.Flags&constraint.IsCopy != 0 {
				continue
			}
			name, rules, operands := c.Func.InstName(ssa.InstID(id)), pin(c, in), c.Source.Operands(in.Source)
			for k, rule := range rules {
				if rule.TakesRange() {
					c.Fatalf("operand %d of %s still needs a live range", k, name)
				}
				for j, other := range rules[:k] {
					overlap := rule.Place.IsReg() && other.Place.IsReg() &&
						c.Target.Overlaps(rule.Place.Reg()).Has(other.Place.Reg())
					bothDefs := k < int(in.Defs)
					differentUses := j >= int(in.Defs) && operands[j].Value != operands[k].Value
					if overlap && (bothDefs || differentUses) {
						c.Fatalf("operands %d and %d of %s overlap", j, k, name)
					}
					checked++
				}
			}
		}
		return checked
	})
}
