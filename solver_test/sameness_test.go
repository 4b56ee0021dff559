package solver_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/draft"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

var digestFile = flag.String("digest", "", "a `file` to which TestSameOnEveryMachine writes a hash of each result")

// outcome returns all that a host can see of a call of Allocate.
func outcome(ctx context.Context, a *regalloc.Allocator, t *target.Target, f *ir.Func, level regalloc.Level) string {
	result, err := a.Allocate(ctx, f, level)
	if err != nil {
		return err.Error()
	}
	line, err := json.Marshal(text.NewResult(t, &result.Allocation))
	return fmt.Sprintln(string(line), err, result.Rounds, result.FellBack)
}

// A batch is functions for one target, each with a level, and what a new allocator makes of each.
type batch struct {
	target *target.Target
	funcs  []*ir.Func
	want   []string
}

func newBatch(seed uint64) batch {
	b := batch{}
	b.target, _ = gen.Valid(seed)
	for k := range 12 {
		b.funcs = append(b.funcs, gen.ValidFor(b.target, seed<<8+uint64(k)))
		b.want = append(b.want, outcome(context.Background(), regalloc.New(b.target), b.target, b.funcs[k], levelFor(k)))
	}
	return b
}

// repeat allocates the batch with one allocator, which it disturbs before each function.
func (b batch) repeat(t *testing.T, disturb func(allocator *regalloc.Allocator, k int)) {
	t.Helper()
	allocator := regalloc.New(b.target)
	for k, f := range b.funcs {
		disturb(allocator, k)
		if got := outcome(context.Background(), allocator, b.target, f, levelFor(k)); got != b.want[k] {
			t.Errorf("at level %v, got\n%swant\n%s%s", levelFor(k), got, b.want[k], text.Format(b.target, b.funcs[:k+1]...))
			return
		}
	}
}

func batches(t *testing.T) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for n := range *funcCount/25 + 1 {
			if t.Failed() || !yield(newBatch(*firstSeed+n)) {
				return
			}
		}
	}
}

// With -race, this also shows that allocating only reads the target and the function.
func TestSameAcrossReuseAndGoroutines(t *testing.T) {
	t.Parallel()
	for b := range batches(t) {
		var running sync.WaitGroup
		for range 3 {
			running.Go(func() { b.repeat(t, func(*regalloc.Allocator, int) {}) })
		}
		running.Wait()
	}
}

func TestSameAfterBadInput(t *testing.T) {
	t.Parallel()
	for b := range batches(t) {
		b.repeat(t, func(allocator *regalloc.Allocator, k int) {
			d := draft.From(b.funcs[len(b.funcs)-1-k])
			entry, r := &d.Blocks[0], b.target.ClassRegs(0)[0]
			x := ir.Value(len(d.Values))
			d.Values = append(d.Values, draft.Value{}, draft.Value{})
			undefined := draft.Inst{Opcode: "bad", Uses: []ir.Operand{ir.Use(x)}}
			impossible := draft.Inst{Opcode: "bad", Defs: []ir.Operand{ir.Def(x).Fixed(r), ir.Def(x + 1).Fixed(r)}}
			entry.Insts = slices.Insert(entry.Insts, 1, []draft.Inst{undefined, impossible}[k%2])
			if _, err := allocator.Allocate(context.Background(), d.Build(), levelFor(k/2)); !isRefusal(err) {
				t.Errorf("got %v, want a refusal\n%s", err, text.Format(b.target, d.Build()))
			}
		})
	}
}

// A fuse is a context that is cancelled once it has been asked so many times. That reaches each place where
// the allocator looks, whatever the machine's speed.
type fuse struct {
	context.Context
	cancel context.CancelFunc
	left   int
}

func newFuse(looks int) *fuse {
	ctx, cancel := context.WithCancel(context.Background())
	return &fuse{ctx, cancel, looks}
}

func (f *fuse) burn() {
	if f.left--; f.left < 0 {
		f.cancel()
	}
}

func (f *fuse) Err() error            { f.burn(); return f.Context.Err() }
func (f *fuse) Done() <-chan struct{} { f.burn(); return f.Context.Done() }

func TestSameAfterCancelling(t *testing.T) {
	t.Parallel()
	looks := 0
	for b := range batches(t) {
		b.repeat(t, func(allocator *regalloc.Allocator, k int) {
			looks = (looks + 1) % 17
			other := len(b.funcs) - 1 - k
			got := outcome(newFuse(looks), allocator, b.target, b.funcs[other], levelFor(other))
			if got != b.want[other] && !strings.Contains(got, context.Canceled.Error()) {
				t.Errorf("cancelled at look %d, got neither that error nor the usual result: %s", looks, got)
			}
		})
	}
}

func TestCancelledContextIsAnError(t *testing.T) {
	machine, f := gen.Valid(0)
	for _, level := range allLevels {
		if _, err := regalloc.New(machine).Allocate(newFuse(0), f, level); !errors.Is(err, context.Canceled) {
			t.Errorf("at level %v, got %v", level, err)
		}
	}
}

// TestSameOnEveryMachine is half of a test: CI compares the files that it writes on each architecture.
func TestSameOnEveryMachine(t *testing.T) {
	if *digestFile == "" {
		t.Skip("needs -digest")
	}
	var digest []byte
	for seed := range seeds {
		machine, f := gen.Valid(seed)
		allocator := regalloc.New(machine)
		for _, level := range allLevels {
			hash := sha256.Sum256([]byte(outcome(t.Context(), allocator, machine, f, level)))
			digest = fmt.Appendf(digest, "%d %v %x\n", seed, level, hash)
		}
	}
	if err := os.WriteFile(*digestFile, digest, 0o600); err != nil {
		t.Fatal(err)
	}
}
