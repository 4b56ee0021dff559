package work

import (
	"context"
	"errors"
	"testing"

	"github.com/regalloc/regalloc/graph"
)

func TestZeroMeterNeverStops(t *testing.T) {
	var m Meter
	for range 100 {
		m.Tick(pollEvery)
	}
	if !m.Running() {
		t.Errorf("stopped with %v", m.Err)
	}
}

func TestBudgetStopsAtTheFirstUnitBeyondIt(t *testing.T) {
	const budget = 3*pollEvery + 5
	var m Meter
	m.Start(context.Background(), budget)
	for m.Running() {
		m.Spend(1)
	}
	if m.Spent != budget+1 || !errors.Is(m.Err, graph.ErrBudget) {
		t.Errorf("stopped at %d with %v", m.Spent, m.Err)
	}
}

func TestTickUnwindsSoonAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	var m Meter
	m.Start(ctx, Unlimited)
	m.Tick(1)
	cancel()
	defer func() {
		if got, want := recover(), (Cancelled{context.Canceled}); got != want {
			t.Errorf("unwound with %v, want %v", got, want)
		}
	}()
	for range pollEvery {
		m.Tick(1)
	}
}
