package main

import (
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

// A worker allocates and checks functions on one goroutine.
type worker struct {
	options   regalloc.Options
	target    *target.Target
	allocator *regalloc.Allocator
	checker   check.Checker
}

// allocate returns a result that the checker has accepted. It is good until the next call.
func (w *worker) allocate(u *text.Unit, level regalloc.Level) (*regalloc.Result, error) {
	if u.Target != w.target {
		w.target, w.allocator = u.Target, regalloc.New(u.Target)
	}
	w.allocator.Options = w.options
	w.allocator.Options.Check = true
	result, err := w.allocator.Allocate(context.Background(), u.Func, level)
	return result, u.Locate(err)
}

// inParallel does work on each input, on every core. It returns the outputs in order, or the first error in that order.
func inParallel[In, Out any](
	inputs iter.Seq2[In, error], options regalloc.Options, work func(*worker, In) (Out, error),
) ([]Out, error) {
	type outcome struct {
		out Out
		err error
	}
	workers := runtime.GOMAXPROCS(0)
	if options.Trace != nil { // or the traces of several functions would mingle
		workers = 1
	}
	var running sync.WaitGroup
	var failed atomic.Bool
	jobs := make(chan func(*worker), 4*workers)
	for range workers {
		running.Go(func() {
			w := &worker{options: options}
			for job := range jobs {
				job(w)
			}
		})
	}
	var outcomes []*outcome
	for in, err := range inputs {
		o := &outcome{err: err}
		outcomes = append(outcomes, o)
		if err != nil || failed.Load() {
			break
		}
		jobs <- func(w *worker) {
			o.out, o.err = work(w, in)
			if o.err != nil {
				failed.Store(true)
			}
		}
	}
	close(jobs)
	running.Wait()
	outputs := make([]Out, len(outcomes))
	for k, o := range outcomes {
		outputs[k] = o.out
		if o.err != nil {
			return nil, o.err
		}
	}
	return outputs, nil
}
