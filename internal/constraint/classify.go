package constraint

import (
	"errors"
	"fmt"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Classifier makes the rules for the instructions of one function. It keeps its memory between functions.
type Classifier struct {
	machine          *machine.Machine
	f                *ir.Func
	meter            *work.Meter
	noMemoryOperands bool
	exact            exactSolver
}

// Start prepares for f, which is valid. With noMemoryOperands, an operand that may be anywhere is in a register.
func (c *Classifier) Start(m *machine.Machine, f *ir.Func, meter *work.Meter, noMemoryOperands bool) {
	c.machine, c.f = m, f
	c.meter = meter
	c.noMemoryOperands = noMemoryOperands
}

// A survey sums up the constraints of an instruction.
type survey struct {
	fixed       int // operands with one place
	restricted  bool
	earlyOrLate bool
	stackDef    bool // a def may be on the stack
	slotDef     bool // a def must be
	irregular   bool // only the exact solver can place it
}

// Classify fills in the flags of in and the rules of its operands, which are zero. Leaves says that it leaves the
// function. It fails if the constraints cannot be met.
func (c *Classifier) Classify(in *Inst, rules []Rule, leaves bool) error {
	f, source := c.f, c.f.Operands(in.Source)
	if f.IsSimple(in.Source) && len(source) <= c.machine.AlwaysFit && !leaves {
		c.classifyUnconstrained(in, source, rules)
		return nil
	}
	var s survey
	for k := len(source) - 1; k >= 0; k-- { // uses first, for the defs that are tied to them
		c.classifyOperand(in, source, rules, k, &s)
	}
	if leaves && c.avoidSaved(in, source, rules) {
		s.restricted = true
	}
	tangled := s.restricted || s.earlyOrLate || len(f.Relations(in.Source)) > 0
	if tangled || s.fixed > 0 || f.HasClobbers(in.Source) {
		in.Flags |= Constrained
	}
	if f.IsSafepoint(in.Source) {
		in.Flags |= Safepoint | Constrained
	}
	if f.IsRemat(in.Source) {
		in.Flags |= Droppable
	}
	// A def in its value's slot could overwrite an operand of the same web that is read at another time.
	if s.irregular || s.earlyOrLate && s.stackDef || s.slotDef && in.Flags&HasCold != 0 {
		return c.pin(in, rules, target.RegSet{}, true)
	}
	if in.Flags&HasMemoryOperand != 0 {
		if c.isWide(in, rules) && !s.earlyOrLate {
			in.Flags |= Wide | Constrained
		}
		c.shareMemLimit(in, rules)
	}
	if tangled || (s.fixed > 1 || len(source) > c.machine.AlwaysFit) && !c.plainlyFits(in, rules, s.fixed) {
		return c.solve(in, target.RegSet{})
	}
	return nil
}

func (c *Classifier) classifyUnconstrained(in *Inst, source []ir.Operand, rules []Rule) {
	for k, o := range source {
		switch o.Constraint() {
		case ir.Anywhere:
			c.allowMemory(in, &rules[k], o)
		case ir.TiedToUse:
			tie(in, rules, k, o.TiedUse())
		default:
		}
	}
	if in.Flags&HasMemoryOperand != 0 {
		c.shareMemLimit(in, rules)
	}
}

// ClassifyCopy gives its rules to a copy that cannot be folded.
func ClassifyCopy(in *Inst, rules []Rule) {
	in.Flags |= IsCopy
	tie(in, rules, 0, 0)
}

func tie(in *Inst, rules []Rule, def, use int) {
	in.Flags |= HasTie
	rules[def].Role, rules[def].Tie = Tied, uint16(use)
	overwritten := &rules[int(in.Defs)+use]
	overwritten.Marks |= Overwritten
	overwritten.Tie = uint16(def)
}

func (c *Classifier) allowMemory(in *Inst, rule *Rule, source ir.Operand) {
	if source.IsCold() {
		rule.Role = Cold
		in.Flags |= HasCold
	} else if !c.noMemoryOperands {
		rule.Role = SlotIfSpare
		in.Flags |= HasMemoryOperand
	}
}

func (c *Classifier) classifyOperand(in *Inst, operands []ir.Operand, rules []Rule, k int, s *survey) {
	source, rule := operands[k], &rules[k]
	if source.IsEarly() {
		rule.Marks |= Early
	}
	if source.IsLate() && !source.IsCold() {
		rule.Marks |= Late
	}
	s.earlyOrLate = s.earlyOrLate || rule.Marks&(Early|Late) != 0
	switch source.Constraint() {
	case ir.InReg, ir.InIncoming, ir.InOutgoing:
		rule.Role, rule.Place = Fixed, source.FixedPlace()
		s.fixed++
		if source.Constraint() == ir.InIncoming && !source.IsDef() {
			s.irregular = true // it may overwrite the home of another operand
		}
	case ir.InSet:
		rule.Marks |= Restricted
		s.restricted = true
	case ir.Anywhere:
		c.allowMemory(in, rule, source)
		s.stackDef = s.stackDef || source.IsDef()
	case ir.OnStack:
		rule.Role = InSlot
		in.Flags |= Constrained
		if source.IsDef() {
			s.stackDef, s.slotDef = true, true
		}
	case ir.TiedToUse:
		at := int(in.Defs) + source.TiedUse()
		use := &rules[at]
		otherClass := c.f.Class(operands[at].Value) != c.f.Class(source.Value)
		s.irregular = s.irregular || otherClass || use.Role == InSlot || use.Marks&(Late|Overwritten) != 0
		tie(in, rules, k, source.TiedUse())
		if use.Role == Fixed {
			rule.Role, rule.Place = Fixed, use.Place
			s.fixed++
		}
	default:
	}
}

// avoidSaved restricts the operands of an instruction that leaves the function, if there is room, and reports whether
// it did. The epilogue restores the callee-saved registers before a tail call reads its target.
func (c *Classifier) avoidSaved(in *Inst, source []ir.Operand, rules []Rule) bool {
	atRisk := func(k int) bool {
		return rules[k].TakesRange() && c.classOf(source[k]).Blocked(c.machine.Saved()) != 0
	}
	first := 0
	for first < len(rules) && !atRisk(first) {
		first++
	}
	if first == len(rules) {
		return false
	}
	in.Flags |= AvoidsSaved
	if c.solve(in, target.RegSet{}) != nil {
		in.Flags &^= AvoidsSaved
		return false
	}
	for k := first; k < len(rules); k++ {
		if atRisk(k) {
			rules[k].Marks |= Restricted
		}
	}
	return true
}

func (c *Classifier) classOf(o ir.Operand) *machine.Class {
	return &c.machine.Classes[c.f.Class(o.Value)]
}

func (c *Classifier) isWide(in *Inst, rules []Rule) bool {
	uses, flexible := 0, 0
	for k, rule := range rules {
		uses += mem.Bit(k >= int(in.Defs) && !rule.NeedsNoRegister())
		flexible += mem.Bit(rule.MayBeInSlot())
	}
	limit, _ := c.f.MemLimit(in.Source)
	return max(int(in.Defs), uses) > c.machine.AlwaysFit && flexible <= limit
}

// shareMemLimit picks the operands that can count on being allowed in memory, last first.
func (c *Classifier) shareMemLimit(in *Inst, rules []Rule) {
	limit, _ := c.f.MemLimit(in.Source)
	in.MemLimit = uint16(limit)
	for k := len(rules) - 1; k >= 0 && limit > 0; k-- {
		if rule := &rules[k]; rule.Role == SlotIfSpare && (rule.Marks&Overwritten == 0 || in.Flags&Wide != 0) {
			rule.Role = RegOrSlot
			limit--
		}
	}
}

// plainlyFits recognises the usual call, which saves a search: its fixed registers are apart, and leave plenty.
func (c *Classifier) plainlyFits(in *Inst, rules []Rule, fixed int) bool {
	for _, side := range [...][]Rule{rules[:in.Defs], rules[in.Defs:]} {
		var taken target.RegSet
		free := 0
		for _, rule := range side {
			switch {
			case rule.Role == Cold:
			case rule.Role != Fixed:
				free++
			case !rule.Place.IsReg() || taken.Has(rule.Place.Reg()):
				return false
			default:
				taken = taken.Union(c.machine.Overlaps(rule.Place.Reg()))
			}
		}
		if free > 0 && free+fixed > c.machine.AlwaysFit {
			return false
		}
	}
	return true
}

// Explain adds to the latest error of Classify the simplest cause that can be named.
func (c *Classifier) Explain(err error) error {
	if errors.Is(err, errImpossible) {
		return fmt.Errorf("%w: %s", err, c.exact.explain())
	}
	return err
}

func (c *Classifier) solve(in *Inst, avoid target.RegSet) error {
	p := problem{Func: c.f, Inst: in.Source, Avoid: avoid, AvoidSaved: in.Flags&AvoidsSaved != 0}
	err := c.exact.solve(c.machine, p)
	c.meter.Tick(c.exact.work + len(c.exact.operands))
	return err
}
