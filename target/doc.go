// Package target describes a machine to the allocator: its registers, how they overlap, which of them a callee
// saves, and what spill code costs.
//
// A [Description] is plain data, written with names. [New] checks it and numbers the names:
//
//	t, err := target.New(target.Description{
//		Name:    "tiny",
//		Classes: []target.ClassDescription{{Name: "gpr", Size: 8, Regs: []string{"r0", "r1", "r2"}}},
//		Saved:   []string{"r2"},
//	})
//
// Common machines are built in, each with its calling [Convention]; see [Builtin]. Constants such as [GPR] and [RAX]
// name their classes and registers, and [Target.Reserve] keeps registers for the host.
// A [Target] never changes, so goroutines may share one.
package target
