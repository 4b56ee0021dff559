package backend

import "context"

// An allocatingMachine is a Machine with the adapter in it.
type allocatingMachine interface {
	Allocate(ctx context.Context, vregs int) error
}

// allocate stands in for RegAlloc, which takes no context and cannot fail.
func (c *compiler) allocate(ctx context.Context) error {
	return c.mach.(allocatingMachine).Allocate(ctx, int(c.nextVRegID))
}
