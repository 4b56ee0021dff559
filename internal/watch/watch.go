// Package watch stops an allocation soon after its context is cancelled.
//
// The stages call Tick from their long loops. A cancelled Tick unwinds the stack as far as Allocate, which turns it
// back into the context's error, so no stage carries an error that it cannot act on:
//
//	for b := range blocks {
//		w.Tick(len(b.insts))
//		...
//	}
package watch

import "context"

// interval is the work between two looks at the context: well under a millisecond.
const interval = 1 << 13

// A Watch counts work, and looks at a context now and then. The zero value never stops.
type Watch struct {
	ctx  context.Context
	work int
}

// Cancelled is the value with which Tick unwinds.
type Cancelled struct{ Err error }

// Reset starts to watch ctx, or nothing if it is nil.
func (w *Watch) Reset(ctx context.Context) { *w = Watch{ctx: ctx} }

// Tick counts units of work of a few nanoseconds each.
func (w *Watch) Tick(work int) {
	if w.work += work; w.work > interval {
		w.look()
	}
}

// Pass is Tick for a loop that counts through instructions, and cheaper.
func (w *Watch) Pass(inst int32) {
	if inst&1023 == 1023 {
		w.look()
	}
}

func (w *Watch) look() {
	if w.work = 0; w.ctx != nil && w.ctx.Err() != nil {
		panic(Cancelled{w.ctx.Err()})
	}
}
