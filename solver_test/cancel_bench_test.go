package solver_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/regalloc/regalloc"
)

// A stopwatch is a context that notes the longest time for which it was not looked at.
type stopwatch struct {
	context.Context
	last    time.Time
	longest time.Duration
}

func (s *stopwatch) lap() {
	now := time.Now()
	s.last, s.longest = now, max(s.longest, now.Sub(s.last))
}

func (s *stopwatch) Err() error            { s.lap(); return s.Context.Err() }
func (s *stopwatch) Done() <-chan struct{} { s.lap(); return s.Context.Done() }

// BenchmarkCancel reports the longest that a cancellation could go unnoticed in the largest function of the corpus.
func BenchmarkCancel(b *testing.B) {
	_, units := readUnits(b, sharedFiles(b, "corpus/wazero-giant.ra")[0])
	for _, level := range allLevels {
		b.Run(fmt.Sprint(level), func(b *testing.B) {
			allocator, best := regalloc.New(units[0].Target), time.Hour
			for b.Loop() {
				watch := &stopwatch{Context: b.Context(), last: time.Now()}
				if _, err := allocator.Allocate(watch, units[0].Func, level); err != nil {
					b.Fatal(err)
				}
				watch.lap()
				best = min(best, watch.longest)
			}
			b.ReportMetric(best.Seconds()*1000, "ms-unnoticed")
		})
	}
}
