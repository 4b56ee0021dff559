package stagetest

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/ssa"
)

// A Set is a set of values.
type Set map[ssa.Value]bool

// Liveness is the textbook's backward dataflow, as a second opinion on package live. A phi is live into its own block
// if anything needs it, and only then are its arguments live.
type Liveness struct {
	In []Set // by block
	fn *ssa.Func
}

// NewLiveness iterates until no set grows.
func NewLiveness(fn *ssa.Func) *Liveness {
	l := &Liveness{In: make([]Set, len(fn.CFG.Blocks)), fn: fn}
	for grew := true; grew; {
		grew = false
		for b := cfg.BlockID(len(l.In)) - 1; b >= 0; b-- {
			in := l.Walk(b, func(_ []ssa.Value, _ Set) {})
			grew = grew || len(in) > len(l.In[b])
			l.In[b] = in
		}
	}
	return l
}

// Walk goes backward through b, shows visit the defs of each instruction and what else is live after it, and returns
// what is live into b.
func (l *Liveness) Walk(b cfg.BlockID, visit func(defs []ssa.Value, across Set)) Set {
	fn, set := l.fn, l.out(b)
	for id := fn.Starts[b+1] - 1; id >= fn.Starts[b]; id-- {
		in := &fn.Insts[id]
		var defs []ssa.Value
		for k := in.First; k < in.FirstUse(); k++ {
			defs = append(defs, Operand(fn, k))
			delete(set, Operand(fn, k))
		}
		visit(defs, set)
		for k := in.FirstUse(); k < in.End(); k++ {
			set[Operand(fn, k)] = true
		}
		delete(set, ssa.None)
	}
	return set
}

func (l *Liveness) out(b cfg.BlockID) Set {
	fn, set := l.fn, Set{}
	for _, e := range fn.CFG.Out(b) {
		to := fn.CFG.Edges[e].To
		for v := range l.In[to] {
			if info := &fn.Values[v]; info.Def == ssa.AtEntry && info.Block == to {
				v = fn.Values[fn.ArgsOf(v)[e-fn.CFG.Blocks[to].In]].Canonical
			}
			set[v] = true
		}
	}
	return set
}

// Operand returns the value of operand k.
func Operand(fn *ssa.Func, k int32) ssa.Value { return fn.Values[fn.Operands[k]].Canonical }
