// Package onepass is the level Baseline: an allocator that builds no graph, and decides everything in one walk over
// the blocks.
//
// The walk knows which value is in each register. A use that finds its value in none reloads it. When no register is
// free, it evicts the value whose next use is furthest or least likely. A block starts with the registers of its
// hottest predecessor, and moves on the other edges bring them into line. With two registers:
//
//	%a = load                r0 = load
//	%b = load                r1 = load
//	                       + [0] = store r0      %a is needed last
//	%c = load                r0 = load
//	%d = add %b, %c          r0 = add r1, r0
//	                       + r1 = load [0]
//	ret %d, %a               ret r0, r1
//
// The walk never turns back, so it only logs its moves, and logs some in case they are needed. Which are, and which
// slot each value gets, is settled afterwards:
//
//	scan    gives each def a value of its own, and folds the copies away
//	live    finds what is live into each block
//	webs    lets values that are copied to each other share a slot
//	walk    gives operands their registers, and logs the moves
//	prune   drops the moves that nothing reads
//	frame   gives out the slots, and uses them again
//	emit    turns the log into edits
//
// Guesses are made in floating point. Each product that feeds a sum is rounded by a conversion, so that no machine
// fuses the two and the result is the same on all.
package onepass
