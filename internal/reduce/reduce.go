// Package reduce shrinks a function for as long as it keeps some property, such as showing a bug.
//
//	small := reduce.Func(t, f, func(f *ir.Func) bool { return crashes(t, f) })
//
// Each pass knows one kind of simplification and numbers the places where it applies. As in delta debugging, it is
// tried on all of them at once, then on halves, and so on down to single places.
package reduce

import (
	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A pass calls chosen once for each place that it could simplify, and does so where chosen says. A place is gone once
// it is simplified, and no pass undoes another, so reducing ends.
type pass func(d *draft.Func, chosen func() bool)

// Func returns a function that has the property, as f must, and that no pass can simplify without losing it.
// The property is asked only of functions that pass [ir.Func.Validate].
func Func(t *target.Target, f *ir.Func, property func(*ir.Func) bool) *ir.Func {
	r := reducer{t, f, property}
	for shrunk := true; shrunk; {
		shrunk = false
		for _, p := range []pass{
			dropEdges, dropBlocks, dropInsts, mergeBlocks, bypassBlocks, dropParams, dropOperands, dropAttributes,
			loosenOperands, useFirstValues,
		} {
			shrunk = r.run(p) || shrunk
		}
	}
	return r.best
}

type reducer struct {
	t        *target.Target
	best     *ir.Func
	property func(*ir.Func) bool
}

// apply returns a draft with p applied to the places from start up to end, and how many places there were.
func (r *reducer) apply(p pass, start, end int) (d *draft.Func, places int) {
	d = draft.From(r.best)
	p(d, func() bool {
		places++
		return start < places && places <= end
	})
	return d, places
}

func (r *reducer) run(p pass) (shrunk bool) {
	_, places := r.apply(p, 0, 0)
	for size := places; size > 0; size /= 2 {
		for start := 0; start < places; {
			d, _ := r.apply(p, start, start+size)
			if f := d.Build(); f.Validate(r.t) == nil && r.property(f) {
				r.best, shrunk = f, true
				_, places = r.apply(p, 0, 0)
			} else {
				start += size
			}
		}
	}
	return shrunk
}
