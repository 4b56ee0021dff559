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
// live-in sets are found (live), and phis join their arguments in webs that share a slot (coalesce). Each web is cut
// into segments between its uses (live), and a plan keeps in registers only as many as fit (split). Then the loop:
//
//   - build: stores are placed (spill), and the plan's live ranges become a graph of costs (builder, graph);
//   - solve: each live range gets a register or is spilled, by PBQP (pbqp) or by iterated register coalescing (irc);
//   - spill: if any was spilled, the plan changes (split) and the loop goes round again.
//
// Most functions take one round. At [Default] and [Best] the costliest webs are then solved again (internal/reassign).
// Last, operands get their places and parallel copies become edits (internal/resolve). [Baseline] skips all this,
// and decides everything in one walk over the blocks (internal/onepass).
//
// Package check can prove the result right, and knows nothing of these stages. docs/architecture.md follows one
// function through them.
package regalloc
