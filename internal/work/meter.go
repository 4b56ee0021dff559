// Package work counts what an allocation or a solve has done, and stops it when its budget is spent or its context is
// cancelled. It counts steps and not time, so a budget stops the work at the same point on every machine.
//
// A solver may have an answer to give when it is stopped, so it asks whether to go on:
//
//	m.Start(ctx, budget)
//	for m.Running() {
//		m.Spend(len(edges))
//		...
//	}
//	return best, m.Err
//
// A stage of the pipeline has none, so it calls Tick, which unwinds the stack as far as Allocate. No stage then carries
// an error that it cannot act on:
//
//	for b := range blocks {
//		m.Tick(len(b.insts))
//		...
//	}
package work

import (
	"context"
	"math"

	"github.com/regalloc/regalloc/graph"
)

// Unlimited is the budget that is never spent.
const Unlimited = math.MaxInt64

// pollEvery is the work between two looks at the context. It trades the time of a look against the delay in stopping,
// which is some tens of microseconds.
const pollEvery = 1 << 14

// A Meter counts work, in units of about one edge or one cost visited. The zero value never stops.
type Meter struct {
	Spent int64
	Err   error // why to stop: graph.ErrBudget, the context's error, or a broken invariant

	ctx      context.Context
	budget   int64
	nextPoll int64 // the value of Spent at which to look at the context and the budget again
}

// Cancelled is the value with which Tick unwinds.
type Cancelled struct{ Err error }

// Start sets the meter to zero.
func (m *Meter) Start(ctx context.Context, budget int64) { *m = Meter{ctx: ctx, budget: budget} }

// Spend counts work.
func (m *Meter) Spend(units int) { m.Spent += int64(units) }

// Running reports whether work may go on.
func (m *Meter) Running() bool { return m.Spent < m.nextPoll || m.poll() }

// Tick counts work, and panics with [Cancelled] once the work may not go on.
func (m *Meter) Tick(units int) {
	m.Spent += int64(units)
	if m.Spent >= m.nextPoll {
		m.unwindIfStopped()
	}
}

// CheckContext looks at the context now. It is for the gaps between passes whose work is not counted.
func (m *Meter) CheckContext() {
	if m.ctx != nil {
		m.Fail(m.ctx.Err())
	}
}

// Checked takes the verdict of a check of invariants. Such a check is slow but is not counted, so that it changes no
// result; the context gets a look instead.
func (m *Meter) Checked(err error) {
	m.Fail(err)
	m.CheckContext()
}

// Fail stops the work, unless err is nil.
func (m *Meter) Fail(err error) {
	if err != nil && m.Err == nil {
		m.Err, m.nextPoll = err, 0
	}
}

//go:noinline
func (m *Meter) unwindIfStopped() {
	if !m.poll() {
		panic(Cancelled{m.Err})
	}
}

func (m *Meter) poll() bool {
	if m.ctx == nil {
		m.budget = Unlimited
	}
	m.CheckContext()
	if m.Spent > m.budget {
		m.Fail(graph.ErrBudget)
	}
	if m.Err == nil {
		m.nextPoll = m.Spent + min(pollEvery, m.budget-m.Spent)
	}
	return m.Err == nil
}
