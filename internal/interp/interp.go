// Package interp is a second opinion on an allocation, for tests. It runs a function along one random path twice, as
// the host wrote it and as the host would emit it, and compares what each instruction saw.
//
//	err := interp.Compare(t, &result.Allocation, seed)
//
// It shares no code or method with package check, and looks only at data: constraints are the checker's business.
package interp

import (
	"math/rand/v2"
	"slices"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A datum is what one def made on one of its runs. The zero datum is garbage.
type datum struct {
	operand int // index plus one; below 0 for what a register entered the function with
	run     int // 0 for a remat, which makes the same datum each time
}

func made(f *ir.Func, i ir.Inst, def, run int) datum {
	if f.IsRemat(i) {
		run = 0
	}
	return datum{f.FirstOperand(i) + def + 1, run}
}

// Compare returns an error at the first difference on the path that seed picks. The allocation's tables must have the
// function's shape.
func Compare(t *target.Target, a *ir.Allocation, seed uint64) error {
	return Watch(t, a, seed, make([][]check.Location, a.Func.NumInsts()))
}

// Watch is [Compare] under a debugger, which looks for values where watched says they are at each instruction.
func Watch(t *target.Target, a *ir.Allocation, seed uint64, watched [][]check.Location) error {
	path := randomPath(a.Func, seed)
	m := &machine{t: t, f: a.Func, a: a, stack: map[ir.Place]cell{}, watched: watched}
	m.want = runSource(a.Func, path, watched)
	m.receiveCallers()
	m.runBlock(0)
	for _, e := range path {
		m.runEdge(e)
	}
	m.returnCallers()
	if m.fault != nil {
		return m.fault
	}
	return nil
}

// randomPath walks from the entry until it leaves the function or has gone on for long enough. It is slow to leave.
func randomPath(f *ir.Func, seed uint64) (path []ir.Edge) {
	random := rand.New(rand.NewPCG(seed, 1))
	leaves := func(b ir.Block) bool {
		first, end := f.Edges(b)
		return first == end
	}
	for b, left := ir.Block(0), 100+4*f.NumInsts(); !leaves(b) && left > 0; {
		first, end := f.Edges(b)
		e := first + ir.Edge(random.IntN(int(end-first)))
		if _, to := f.Ends(e); !leaves(to) || random.IntN(4) == 0 {
			start, stop := f.Insts(to)
			b, path, left = to, append(path, e), left-int(stop-start)
		}
	}
	return path
}

// runSource returns the data of the uses, and then of the watched values, for each instruction that ran but for copies
// and remats.
func runSource(f *ir.Func, path []ir.Edge, watched [][]check.Location) (seen [][]datum) {
	values := make([]datum, f.NumValues())
	runBlock := func(b ir.Block) {
		for i, end := f.Insts(b); i < end; i++ {
			var read []datum
			for _, o := range f.Uses(i) {
				read = append(read, values[o.Value])
			}
			for _, l := range watched[i] {
				read = append(read, values[l.Value])
			}
			if f.IsCopy(i) {
				values[f.Defs(i)[0].Value] = read[0]
				continue
			}
			if !f.IsRemat(i) {
				seen = append(seen, read)
			}
			for k, o := range f.Defs(i) {
				values[o.Value] = made(f, i, k, len(seen))
			}
		}
	}
	runBlock(0)
	for _, e := range path {
		_, to := f.Ends(e)
		before := slices.Clone(values)
		for k, param := range f.Params(to) {
			values[param] = before[f.Args(e)[k]]
		}
		runBlock(to)
	}
	return seen
}
