package recipes

import (
	"slices"

	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A runtime is as harsh as the allocator's rules allow. An object is one word.
type runtime struct {
	*machine
	sites       map[amd64.Label]site // by return address
	heap        int64                // the address of two words: the newest object, and the last that fits
	space       int64                // the address of the first object
	collections int
}

// A site is what the compiler tells the runtime about a call.
type site struct {
	roots   []ir.Root
	state   []ir.Place
	handler amd64.Label
}

const (
	heapNewest = 0
	heapLast   = word
	spaceWords = 24
)

func newRuntime(m *machine) *runtime {
	rt := &runtime{machine: m, sites: map[amd64.Label]site{}, heap: m.data(0, 0)}
	rt.openSpace()
	return rt
}

func (rt *runtime) openSpace() {
	rt.space = rt.data(slices.Repeat([]int64{poison}, spaceWords)...)
	*rt.at(rt.heap + heapNewest), *rt.at(rt.heap + heapLast) = rt.space-word, rt.space+word*(spaceWords-1)
}

func (rt *runtime) newObject(payload int64) int64 {
	newest := rt.at(rt.heap + heapNewest)
	*newest += word
	*rt.at(*newest) = payload
	return *newest
}

// record describes the call that was just emitted.
func (rt *runtime) record(s site) { rt.sites[rt.here()] = s }

// caller returns the site of the call that led to the running callee.
func (rt *runtime) caller() site { return byAddress(rt.machine, rt.sites, *rt.stack(1)) }

// callee emits a function that runs body, and destroys each register that it need not save.
func (rt *runtime) callee(body func() int64) amd64.Label {
	entry := rt.here()
	rt.emitTrap(func() {
		result := body()
		rt.destroy(rt.a.Target.CallClobbers())
		*rt.reg(target.RAX) = result
	})
	rt.a.Return()
	return entry
}

// arg returns an argument of the running callee.
func (rt *runtime) arg(k int) int64 {
	if regs := argumentRegs(); k >= len(regs) {
		return *rt.stack(2 + k - len(regs))
	}
	return *rt.reg(argumentRegs()[k])
}

// collect moves each object that the caller's roots lead to, and poisons all the old ones.
func (rt *runtime) collect() {
	start, end := rt.space, rt.space+word*spaceWords
	rt.openSpace()
	moved := map[int64]int64{}
	for _, root := range rt.caller().roots {
		ref := rt.place(root.Place)
		if *ref < start || *ref >= end {
			rt.Fatalf("the root %s holds %#x, which is no object", root.Place.Name(rt.a.Target), *ref)
		}
		if moved[*ref] == 0 {
			moved[*ref] = rt.newObject(*rt.at(*ref))
		}
		*ref = moved[*ref]
	}
	for old := start; old < end; old += word {
		*rt.at(old) = poison
	}
	rt.collections++
}

// unwind makes the running callee return to its caller's handler, with nothing in any register that can be allocated.
func (rt *runtime) unwind() {
	*rt.stack(1) = rt.codeAddress(rt.caller().handler)
	rt.destroy(rt.a.Target.Allocatable())
}
