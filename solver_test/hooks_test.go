package solver_test

import (
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

type hookWriter func()

func (w hookWriter) Write(p []byte) (int, error) { w(); return len(p), nil }

// hookedOptions returns options for each way in which the allocator can call hook, with the name of that way.
func hookedOptions(hook func()) map[*regalloc.Options]string {
	inCallback := func(c *builder.Costs) {
		for i := range ir.Inst(c.Func().NumInsts()) {
			c.Add(builder.OperandRef{Inst: i}, func(target.Reg) float64 { hook(); return 0 })
		}
	}
	handler := slog.NewTextHandler(hookWriter(hook), &slog.HandlerOptions{Level: slog.LevelDebug})
	return map[*regalloc.Options]string{
		{CostHook: func(*builder.Costs) { hook() }}:             "CostHook",
		{CostHook: inCallback}:                                  "CostHook",
		{OnGraph: func(*ir.Func, int, *graph.Graph) { hook() }}: "OnGraph",
		{Trace: slog.New(handler)}:                              "Trace",
	}
}

func TestAHooksPanicIsTheHosts(t *testing.T) {
	w := tenInLoop()
	for options, name := range hookedOptions(func() { panic(io.EOF) }) {
		a := regalloc.New(w.target)
		a.Options = *options
		_, err := a.Allocate(t.Context(), &w.Func, regalloc.Default)
		var blamed *regalloc.HookError
		if !errors.As(err, &blamed) || blamed.Hook != name || !errors.Is(err, io.EOF) ||
			!strings.Contains(err.Error(), "hooks_test.go") {
			t.Errorf("%s: got %v", name, err)
		}
		a.Options = regalloc.Options{Check: true}
		mustAllocate(t, a, &w.Func, regalloc.Default)
	}
}

func TestAHookCannotReenterItsAllocator(t *testing.T) {
	outer, inner := tenInLoop(), tenInLine()
	a := regalloc.New(outer.target)
	var inside error
	reenter := func() {
		kept := a.Options
		a.Options = regalloc.Options{}
		_, inside = a.Allocate(t.Context(), &inner.Func, regalloc.Default)
		a.Options = kept
	}
	for options, name := range hookedOptions(reenter) {
		a.Options, inside = *options, nil
		a.Options.Check = true
		result := mustAllocate(t, a, &outer.Func, regalloc.Default)
		if result.Func != &outer.Func || inside == nil || !strings.Contains(inside.Error(), "in use") {
			t.Errorf("%s: the result is for %s, and the hook got %v", name, result.Func.Name(), inside)
		}
	}
}
