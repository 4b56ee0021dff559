// Package check proves that an allocation is right, from the function, the target and the allocation alone.
//
//	var c check.Checker
//	if err := c.Check(t, &result.Allocation); err != nil { ... }
//
// # Rules
//
// First come the rules that can be seen one instruction at a time: each operand meets its constraint, no def
// overwrites what is still to be read, each edit is one that the machine can do, slots are aligned and in the frame,
// sealed edges have no edits, each callee-saved register that is written is saved, and none is read by an instruction
// that leaves the function if another register is free.
//
// # Flow
//
// The rest is to show that each use reads its value on every path. Values and places are treated alike, as variables:
// a copy or an edge assigns one value to another just as a move assigns one place to another, and a def gives a value
// and a place the same new content. A use is then a claim that two variables are equal. So it may read any place that
// holds an equal value, however that got there.
//
// Each block is run once, on symbols. That settles the claims about what the block itself defines, and leaves a summary
// of what it wrote. Any other claim becomes one about the block's entry, and is carried backwards through the summaries
// of its predecessors:
//
//	b1: %x@rax = load        proved: both were written by one def
//	  + [8] = store rax      %x = rax
//	b2: %y = copy %x         %x = [8]
//	  + rcx = load [8]       %y = [8]
//	    ret %y@rcx           %y = rcx      <- read upwards from here
//
// A claim fails where only one of its variables is overwritten, or at the function's entry. One that comes round a loop
// to where it has been is true by induction. This is exact: it accepts an allocation if and only if no path reads a
// wrong value.
//
// No block has a table of everything that is live in it. A claim leaps back to a dominator over code that writes
// neither of its variables, so many values living across many blocks need neither quadratic memory nor, as a rule,
// quadratic time.
//
// # References
//
// A safepoint makes every copy of a reference stale but for its roots. A root is a claim too: that its place holds some
// reference which is not stale. A reference that can be rematerialised never moves, so a claim that meets a stale copy
// goes on as the claim that the value is such a constant.
//
// # Callee-saved registers
//
// In a shrink-wrapped function, each callee-saved register that the host does not save enters with a value of its own.
// Each save and restore claims to carry that value, and each exit that returns claims that it is back. If any edit says
// that it is a save or a restore, no other may carry such a value, so that unwind tables made from them are true. An
// unsplittable edge destroys these registers like any other, unless the function never writes them.
//
// # Live registers
//
// An instruction that reports its live registers destroys all the others.
package check
