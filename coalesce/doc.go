// Package coalesce says what it is worth for two values to share a place.
//
// In memory, sharing is decided outright. A phi and its arguments form a web, with one slot, as long as no two of them
// are live at once:
//
//	loop:                        i0, i1 and i2 are one web. If it is spilled, the edges into the loop need no code,
//	  i1 = phi i0, i2            where three slots would need a load and a store on each.
//	  i2 = inc i1
//
// The later stages treat a web as one value with several defs, so a spill spreads through it wherever that saves
// more than it costs. In registers, sharing is an affinity that the solver weighs.
//
// This package is a stage of the allocator, and may change.
package coalesce
