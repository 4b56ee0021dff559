// Package live finds where each value is live, and where more are live than the registers can hold.
//
// It works in two steps. [Sets] say which values are live into each block. [Ranges] then cut the life of each web,
// within each block, into segments that end at its defs and uses:
//
//	v = load       ┐ segment 1
//	use v          ┤
//	call           │ segment 2, which covers a peak: the call leaves few registers
//	use v          ┘
//
// A value is in a register for the whole of a segment or for none of it, since nothing is gained by leaving a register
// later or coming back sooner within one block. So splitting is a choice of which segments to keep in registers.
// A block in which a web has no segment is a hole in its life.
//
// This package is a stage of the allocator, and may change.
package live
