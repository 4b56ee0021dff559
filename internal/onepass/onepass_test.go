package onepass

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/internal/interp"
	"github.com/regalloc/regalloc/internal/lifelike"
	"github.com/regalloc/regalloc/internal/liveregs"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

// allocate returns an allocation that both oracles accept, or why there is none.
func allocate(t *testing.T, m *machine.Machine, f *ir.Func) (*ir.Allocation, error) {
	t.Helper()
	out := new(ir.Allocation)
	if err := new(Allocator).Allocate(t.Context(), out, m, f, 0, new(work.Meter)); err != nil {
		return nil, err
	}
	new(liveregs.Finder).Find(m.Target, out)
	if err := new(check.Checker).Check(m.Target, out); err != nil {
		t.Fatalf("checker: %v\n%s", err, text.Format(m.Target, f))
	}
	if err := interp.Compare(m.Target, out, 1); err != nil {
		t.Fatalf("interpreter: %v\n%s", err, text.Format(m.Target, f))
	}
	return out, nil
}

func TestBuiltInTargetsNeedNoOtherLevel(t *testing.T) {
	for _, tgt := range []*target.Target{
		target.AMD64SysV(), target.AMD64Windows(), target.AMD64Go(),
		target.ARM64(), target.ARM64Apple(), target.ARM64Go(), target.RISCV64(),
	} {
		m := machine.New(tgt)
		for seed := range uint64(30) {
			for _, f := range []*ir.Func{gen.ValidFor(tgt, seed), lifelike.Func(tgt, seed, lifelike.Style{})} {
				if _, err := allocate(t, m, f); err != nil && !errors.Is(err, errComputed) {
					t.Errorf("%s on %s: %v", f.Name(), tgt.Name(), err)
				}
			}
		}
	}
}

func TestEveryEditIsRead(t *testing.T) {
	for seed := range uint64(300) {
		tgt, f := gen.Valid(seed)
		if a, err := allocate(t, machine.New(tgt), f); err == nil && countUnread(a) > 0 {
			t.Errorf("seed %d: %d edits are not read:\n%s", seed, countUnread(a), text.Listing(tgt, a, nil))
		}
	}
}

// countUnread goes backward with the places that will be read, until they settle.
func countUnread(a *ir.Allocation) (unread int) {
	type places = map[ir.Place]bool
	undo := func(live places, edits []ir.Edit) {
		for _, e := range slices.Backward(edits) {
			switch {
			case e.Op == ir.Swap && (live[e.From] || live[e.To]):
				live[e.From], live[e.To] = live[e.To], live[e.From]
			case live[e.To]:
				live[e.To], live[e.From] = false, true
			default:
				unread++
			}
		}
		maps.DeleteFunc(live, func(_ ir.Place, isLive bool) bool { return !isLive })
	}
	f, liveIn := a.Func, make([]places, a.Func.NumBlocks())
	for changed := true; changed; {
		changed, unread = false, 0
		for b := range ir.Block(f.NumBlocks()) {
			live := places{}
			for e, end := f.Edges(b); e < end; e++ {
				_, to := f.Ends(e)
				onEdge := places{}
				maps.Copy(onEdge, liveIn[to])
				undo(onEdge, a.EditsOn(e))
				maps.Copy(live, onEdge)
			}
			first, end := f.Insts(b)
			for i := end - 1; i >= first; i-- {
				for _, place := range a.Defs(i) {
					delete(live, place)
				}
				for _, place := range a.Uses(i) {
					live[place] = true
				}
				for _, root := range a.RootsAt(i) {
					live[root.Place] = true
				}
				undo(live, a.EditsBefore(i))
			}
			changed = changed || len(live) > len(liveIn[b])
			liveIn[b] = live
		}
	}
	return unread
}

const smallTarget = `target small
	class w 4 = r0 r1
	class g 8 = r0 r1
	set all = r0 r1
	func f
	entry:
	`

func TestSmallFunctions(t *testing.T) {
	for _, c := range []struct {
		name, source string
		edits, frame int
		err          error
	}{
		{name: "the package's example", edits: 2, frame: 8, source: `%a:g = load
			%b:g = load
			%c:g = load
			%d:g = add %b, %c
			ret %d, %a`},
		{name: "a slot is used again", edits: 4, frame: 8, source: `%a:g = load
			call [clobber=all]
			use %a
			%b:g = load
			call [clobber=all]
			ret %b`},
		{name: "a stack argument keeps its home", edits: 1, source: `%a:g@in[0] = params
			call [clobber=all]
			ret %a`},
		{name: "a cold constant has no place", source: `params
			%k:g = const [remat=1]
			guard %k!cold [clobber=all]
			ret`},
		{name: "a truncation is free", source: `%a:g = load
			%b:w = copy %a
			ret %a, %b`},
		{name: "phis in memory share a slot", edits: 2, frame: 8, source: `%a:g = load
			jump -> one(%a)
			one(%b:g):
			call [clobber=all]
			jump -> two(%b)
			two(%c:g):
			call [clobber=all]
			ret %c`},
		{name: "a cycle through a slot borrows all of a wide register", edits: 12, frame: 16, source: `%a:w = op
			%b:w = op
			%wide:g@r0 = op -> loop(%a, %a)
			side(%c:g):
			op
			loop(%x:w, %y:w):
			op %y@out[0] -> side(%wide), loop(%y, %x), done
			done:
			ret %wide`},
		{name: "a copy is defined on one path", err: errUndefined, source: `%a:g = load
			br -> one, two
			one:
			%b:g = copy %a
			jump -> two
			two:
			ret %b`},
	} {
		t.Run(c.name, func(t *testing.T) {
			units, err := text.Parse(c.name, smallTarget+strings.TrimSpace(c.source))
			if err != nil {
				t.Fatal(err)
			}
			a, err := allocate(t, machine.New(units[0].Target), units[0].Func)
			if !errors.Is(err, c.err) {
				t.Fatalf("the error is %v, want %v", err, c.err)
			}
			if err == nil && (len(a.Edits) != c.edits || a.Frame != c.frame) {
				t.Errorf("want %d edits and %d bytes:\n%s", c.edits, c.frame, text.Listing(units[0].Target, a, nil))
			}
		})
	}
}
