package ssa

import (
	"math/bits"
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/ir"
)

// proveDefined checks that variables are written on every path to their reads. For those that keep their phis, the
// search for the phis has shown it.
func (b *Builder) proveDefined(variables []ir.Value) error {
	b.liveness.Start(&b.fn.CFG, nil)
	for batch := range slices.Chunk(slices.DeleteFunc(variables, b.firstWriteDominates), cfg.BatchSize) {
		b.liveness.NewBatch()
		for k, x := range batch {
			b.noteAccesses(x, 1<<k)
		}
		b.liveness.Solve(b.meter)
		if undefined := b.liveness.Undefined(); undefined != 0 {
			b.connect(batch[bits.TrailingZeros64(uint64(undefined))], maxBudget) // which finds the read to blame
			return b.fault
		}
	}
	return nil
}

func (b *Builder) noteAccesses(x ir.Value, bit cfg.Batch) {
	for i := b.variables[x].accesses; i != 0; i = b.accesses[i].earlier {
		a := &b.accesses[i]
		if a.phi != None {
			b.liveness.Read(a.block, bit)
		}
		if a.out != None {
			b.liveness.Write(a.block, bit)
		}
	}
}

func (b *Builder) firstWriteDominates(x ir.Value) bool {
	first := b.variables[x].accesses
	for b.accesses[first].earlier != 0 {
		first = b.accesses[first].earlier
	}
	for i := b.variables[x].accesses; i != 0; i = b.accesses[i].earlier {
		if a := &b.accesses[i]; a.phi != None && (i == first || !b.fn.CFG.Dominates(b.accesses[first].block, a.block)) {
			return false
		}
	}
	return true
}
