package core

import (
	"context"

	"github.com/regalloc/regalloc/graph"
)

// pollEvery is the work between two looks at the context: some tens of microseconds.
const pollEvery = 1 << 14

// A Meter counts work, in units of about one edge or one cost visited, and says when to stop.
type Meter struct {
	Spent int64
	Err   error // why to stop: graph.ErrBudget, the context's error, or a broken invariant

	ctx         context.Context
	limit, poll int64
}

// Start sets the meter to zero.
func (m *Meter) Start(ctx context.Context, limit int64) { *m = Meter{ctx: ctx, limit: limit} }

// Spend counts work.
func (m *Meter) Spend(work int) { m.Spent += int64(work) }

// Running reports whether work may go on.
func (m *Meter) Running() bool { return m.Spent < m.poll || m.look() }

// Checked takes the verdict of a check of invariants. Such a check is slow but is not counted, so that it changes no
// result; the context gets a look instead.
func (m *Meter) Checked(err error) {
	m.Fail(err)
	m.Glance()
}

// Glance looks at the context, between passes whose work is not counted.
func (m *Meter) Glance() { m.Fail(m.ctx.Err()) }

// Fail stops the work, unless err is nil.
func (m *Meter) Fail(err error) {
	if err != nil && m.Err == nil {
		m.Err, m.poll = err, 0
	}
}

func (m *Meter) look() bool {
	m.Glance()
	if m.Spent > m.limit {
		m.Fail(graph.ErrBudget)
	}
	if m.Err == nil {
		m.poll = m.Spent + min(pollEvery, m.limit-m.Spent)
	}
	return m.Err == nil
}
