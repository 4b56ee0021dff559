// Package regalloc allocates registers for compilers and JITs.
//
// A host describes its machine once with package target, and each function with package ir. It picks a level, and
// reads back a place for each operand and the edits to emit:
//
//	alloc := regalloc.New(target.AMD64SysV())
//	result, err := alloc.Allocate(ctx, f, regalloc.Default)
//	for step := range result.Block(b) { ... }
//
// # How it works
//
// A function passes once through the front end. It is put in SSA form with its copies folded away (internal/ssa), its
// live intervals are found (live), phis join their arguments in webs that share a slot (coalesce), and the intervals
// are split until pressure fits the registers (split). Then comes the loop:
//
//   - build: stores are placed (spill), and the pieces of the intervals become a graph of costs (builder, graph);
//   - solve: each piece gets a register or is refused, by PBQP (pbqp) or by iterated register coalescing (irc);
//   - spill: what was refused is cut smaller, and the loop goes round again.
//
// Most functions take one round. Last, operands get their places and parallel moves their order (internal/resolve).
// Package check can prove the result right, and knows nothing of these stages.
package regalloc
