package coalesce

import (
	"slices"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// A two-address instruction updates its operand in place. If the old value ends there, the two belong in one web: they
// then change register together, and if they are spilled the instruction can work on their slot.

// findUpdates notes each tied def whose use ends there and lives in that block alone.
func (j *Joiner) findUpdates() {
	fn := j.fn
	j.meter.Tick(len(fn.Insts))
	for id := range ssa.InstID(len(fn.Insts)) {
		in := &fn.Insts[id]
		if in.Flags&^(constraint.HasMemoryOperand|constraint.Commutes) != constraint.HasTie || in.Defs != 1 {
			continue
		}
		def, use := fn.Operands[in.First], in.FirstUse()+int32(fn.Rules[in.First].Tie)
		if in.Flags&constraint.Commutes != 0 && !j.canUpdate(def, fn.Operands[use], id) {
			if _, other, tied := in.Commuting(fn.Source, fn.Rules); tied {
				use = other
			}
		}
		if old := fn.Operands[use]; j.canUpdate(def, old, id) {
			j.members[def].updates, j.updating = old, append(j.updating, def)
		}
	}
}

func (j *Joiner) canUpdate(def, old ssa.Value, at ssa.InstID) bool {
	was, is := &j.fn.Values[old], &j.fn.Values[def]
	local := was.Def != ssa.AtEntry && was.LastUse == at && was.Reads == 0 && !j.sets.IsPassed(old)
	return local && was.Class == is.Class && was.Flags == is.Flags && was.Flags&^ssa.IsRef == 0 && !j.members[def].inMemory
}

// stepsPerUpdate is how many members a block may have before an update there draws on the budget.
const stepsPerUpdate = 8

// admitUpdated adds to the growing web the values that v is an update of, as far back as the web has room.
func (j *Joiner) admitUpdated(v, founder ssa.Value) {
	info := &j.fn.Values[v]
	chain := live.Interval{Block: info.Block, From: info.Def, To: info.Def}
	for old := j.members[v].updates; old != ssa.None && j.work >= 0; old = j.members[old].updates {
		longer, steps := live.Interval{Block: chain.Block, From: j.fn.Values[old].Def, To: chain.To}, 0
		occupied := j.isOccupied(longer, founder, &steps)
		j.work -= steps / stepsPerUpdate
		if occupied {
			break
		}
		j.members[old].founder, j.members[old].isUpdated = founder, true
		chain = longer
	}
	if chain.From < chain.To {
		j.occupy(chain, founder)
	}
}

// joinRemainingUpdates makes a web of each chain of updates that is in none.
func (j *Joiner) joinRemainingUpdates() {
	for _, def := range slices.Backward(j.updating) {
		updater := &j.members[def]
		if updater.founder == ssa.None {
			updater.founder, updater.inChain = def, true
		}
		if old := &j.members[updater.updates]; updater.inChain {
			old.founder = updater.founder
			old.isUpdated, old.inChain = true, true
		}
	}
}
