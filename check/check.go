package check

import (
	"errors"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Checker checks allocations, and keeps its memory between them. The zero value is ready, and serves one goroutine.
type Checker struct {
	layout  layout
	vars    variables
	rules   rules
	machine machine
	prover  prover
}

// subject is what every stage of one check looks at.
type subject struct {
	t *target.Target
	f *ir.Func
	a *ir.Allocation
}

// Check returns nil if a is a right allocation of its function for t, and otherwise an [*ir.Error] that says where
// and why it is not. The allocation's tables may hold anything.
func (c *Checker) Check(t *target.Target, a *ir.Allocation) error {
	if t == nil || a == nil || a.Func == nil {
		return errors.New("check: the target, the allocation or its function is nil")
	}
	if err := a.Func.Validate(t); err != nil {
		return err
	}
	if fault := c.firstFault(subject{t, a.Func, a}); fault != nil {
		return fault
	}
	return nil
}

func (c *Checker) firstFault(s subject) *ir.Error {
	c.layout.findBlocks(s.f)
	if fault := checkShape(s, &c.layout); fault != nil {
		return fault
	}
	c.vars.reset(s)
	if fault := c.rules.check(s, &c.vars); fault != nil {
		return fault
	}
	c.vars.numberSlots()
	c.layout.findSegments(s.a)
	c.layout.findLeaps()
	if fault := c.machine.run(&c.vars, &c.layout); fault != nil {
		return fault
	}
	return c.prover.proveAll(&c.machine)
}
