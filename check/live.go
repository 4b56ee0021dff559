package check

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// checkLive checks the registers that are said to be live across i against i itself. That no other is read later is
// proved by destroying them all.
func (r *rules) checkLive(i ir.Inst) {
	live, written := r.a.LiveAcross(i), r.f.Clobbers(i)
	for _, p := range r.a.Defs(i) {
		if p.IsReg() {
			written.Add(p.Reg())
		}
	}
	for reg := range live.Intersect(r.t.OverlapsAny(written).Union(live.Minus(r.t.Allocatable()))).All() {
		r.failf("%s is said to be live across it, but it is written here, or in no class", r.t.RegName(reg))
	}
	for k, o := range r.f.Uses(i) {
		if p := r.a.Uses(i)[k]; o.IsReadAfter() && p.IsReg() && !live.Has(p.Reg()) && !slices.Contains(r.a.Defs(i), p) {
			r.failf("%%%s is read late from %s, which is not said to be live", r.f.ValueName(o.Value), p.Name(r.t))
		}
	}
}

// checkCallersLive checks that each callee-saved register which is never written is said to be live throughout.
func (r *rules) checkCallersLive() {
	for b := range ir.Block(r.f.NumBlocks()) {
		for i, end := r.f.Insts(b); i < end && !r.a.Unreached[b]; i++ {
			r.block, r.inst = b, i
			if !r.f.ReportsLive(i) {
				continue
			}
			for reg := range r.vars.untouched.Minus(r.a.LiveAcross(i)).All() {
				r.failf("%s holds the caller's value, but is not said to be live", r.t.RegName(reg))
			}
		}
	}
}
