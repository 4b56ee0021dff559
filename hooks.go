package regalloc

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/ir"
)

// A HookError is a panic in the host's own code, which the allocator called through [Options].
type HookError struct {
	Func  string
	Hook  string // CostHook, OnGraph, OnDump or Trace
	Err   error  // the panic's value
	Stack []byte
}

func (e *HookError) Error() string {
	return fmt.Sprintf("regalloc: func %s: the host's %s panicked: %v\n%s", e.Func, e.Hook, e.Err, e.Stack)
}

func (e *HookError) Unwrap() error { return e.Err }

// A hookGuard stands between the stages and the host's hooks, and so knows whose code a panic came from.
type hookGuard struct {
	host    Options
	guarded Options
	running string // the hook that has been called and has not returned
}

// guard returns the host's options with each hook wrapped.
func (h *hookGuard) guard(options *Options) *Options {
	h.host, h.guarded, h.running = *options, *options, ""
	if options.CostHook != nil {
		h.guarded.CostHook = func(c *builder.Costs) { h.call("CostHook", func() { h.host.CostHook(c) }) }
	}
	if options.OnGraph != nil {
		h.guarded.OnGraph = func(f *ir.Func, round int, g *graph.Graph) {
			h.call("OnGraph", func() { h.host.OnGraph(f, round, g) })
		}
	}
	if options.OnDump != nil {
		h.guarded.OnDump = func(which Dumps, text string) { h.call("OnDump", func() { h.host.OnDump(which, text) }) }
	}
	if options.Trace != nil {
		h.guarded.Trace = slog.New(guardedHandler{options.Trace.Handler(), h})
	}
	return &h.guarded
}

func (h *hookGuard) call(name string, hook func()) {
	h.running = name
	hook()
	h.running = ""
}

type guardedHandler struct {
	slog.Handler
	guard *hookGuard
}

func (g guardedHandler) Enabled(ctx context.Context, level slog.Level) (enabled bool) {
	g.guard.call("Trace", func() { enabled = g.Handler.Enabled(ctx, level) })
	return enabled
}

func (g guardedHandler) Handle(ctx context.Context, r slog.Record) (err error) {
	g.guard.call("Trace", func() { err = g.Handler.Handle(ctx, r) })
	return err
}
