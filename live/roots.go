package live

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
)

// A reference in memory has no segment in the blocks that it only passes through, or after its last use in any other.
// Its slot is a root there all the same, so its liveness is found again, for the blocks with safepoints alone.
type rootSearch struct {
	liveness     cfg.SparseLiveness
	accesses     []access // by value, and then in the order of the function
	batch        [][]access
	isSought     []bool       // by value
	hasSafepoint []bool       // by block
	safepoints   []ssa.InstID // in order
}

// An access is a read or a write of a reference in memory.
type access struct {
	value  ssa.Value
	block  cfg.BlockID
	inst   ssa.InstID // or ssa.AtEntry for a phi, and ssa.AtExit for its argument
	writes bool
}

func compareAccesses(a, b access) int {
	return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.block, b.block), cmp.Compare(a.inst, b.inst),
		mem.Bit(a.writes)-mem.Bit(b.writes))
}

// findRoots lists each reference in memory at the safepoints from which it lives to the end of the block.
func (f *Finder) findRoots() {
	f.listAccesses()
	f.liveness.Start(&f.fn.CFG, f.hasSafepoint)
	for rest := f.accesses; len(rest) > 0; {
		rest = f.takeBatch(rest)
		f.liveness.Solve(f.meter)
		for _, b := range f.liveness.Visited() {
			for live := f.liveness.LiveOut(b); live != 0 && f.hasSafepoint[b]; live &= live - 1 {
				f.addRoots(f.batch[bits.TrailingZeros64(uint64(live))], b)
			}
		}
	}
}

func (f *Finder) listAccesses() {
	fn := f.fn
	f.accesses, f.safepoints = f.accesses[:0], f.safepoints[:0]
	f.isSought, f.hasSafepoint = mem.Zeroed(f.isSought, len(fn.Values)), mem.Zeroed(f.hasSafepoint, len(fn.CFG.Blocks))
	for _, v := range f.sets.InMemory {
		if fn.Values[v].Flags&(ssa.IsRef|ssa.Remat) == ssa.IsRef {
			f.isSought[v] = true
			f.listPhiAccesses(v)
		}
	}
	for b := range cfg.BlockID(len(fn.CFG.Blocks)) {
		for id := fn.Starts[b]; id < fn.Starts[b+1]; id++ {
			f.listInstAccesses(b, id)
		}
	}
	slices.SortFunc(f.accesses, func(a, b access) int {
		f.meter.Tick(1)
		return compareAccesses(a, b)
	})
}

func (f *Finder) listPhiAccesses(v ssa.Value) {
	if info := &f.fn.Values[v]; info.Def == ssa.AtEntry {
		f.accesses = append(f.accesses, access{v, info.Block, ssa.AtEntry, true})
	}
	for i := f.sets.passed[v].liveOuts; i != 0; i = f.passings[i].next {
		f.accesses = append(f.accesses, access{v, f.passings[i].block, ssa.AtExit, false})
	}
}

func (f *Finder) listInstAccesses(b cfg.BlockID, id ssa.InstID) {
	in := &f.fn.Insts[id]
	if in.Flags&constraint.Safepoint != 0 {
		f.safepoints, f.hasSafepoint[b] = append(f.safepoints, id), true
	}
	for k := in.First; k < in.End(); k++ {
		if v := f.fn.Values[f.fn.Operands[k]].Canonical; f.isSought[v] {
			f.accesses = append(f.accesses, access{v, b, id, k < in.FirstUse()})
		}
	}
	f.meter.Tick(int(in.End() - in.First))
}

// takeBatch starts a batch with the first values in accesses, and returns the accesses of the others.
func (f *Finder) takeBatch(accesses []access) (rest []access) {
	f.liveness.NewBatch()
	f.batch = f.batch[:0]
	for len(accesses) > 0 && len(f.batch) < cfg.BatchSize {
		n, bit := 0, cfg.Batch(1)<<len(f.batch)
		for ; n < len(accesses) && accesses[n].value == accesses[0].value; n++ {
			if accesses[n].writes {
				f.liveness.Write(accesses[n].block, bit)
			} else {
				f.liveness.Read(accesses[n].block, bit)
			}
		}
		f.batch, accesses = append(f.batch, accesses[:n]), accesses[n:]
	}
	return accesses
}

// addRoots makes a reference that is live out of b a root at the safepoints after its last write there.
func (f *Finder) addRoots(accesses []access, b cfg.BlockID) {
	v, from := accesses[0].value, f.fn.Starts[b]
	i, _ := slices.BinarySearchFunc(accesses, b, func(a access, b cfg.BlockID) int { return cmp.Compare(a.block, b) })
	for ; i < len(accesses) && accesses[i].block == b; i++ {
		if accesses[i].writes {
			from = max(from, accesses[i].inst+1)
		}
	}
	first, _ := slices.BinarySearch(f.safepoints, from)
	end, _ := slices.BinarySearch(f.safepoints, f.fn.Starts[b+1])
	for _, id := range f.safepoints[first:end] {
		f.sets.Roots = append(f.sets.Roots, Root{v, id})
	}
	f.meter.Tick(1 + end - first)
}
