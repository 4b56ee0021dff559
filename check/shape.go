package check

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/ir"
)

// checkShape makes sure that the allocation has the function's shape, so that its methods can be called.
func checkShape(s subject, l *layout) *ir.Error {
	f, a := s.f, s.a
	switch {
	case !a.FitsFunc():
		return f.Errorf(ir.NoBlock, ir.NoInst, "the allocation's tables do not have the function's sizes")
	case !within(a.Before, len(a.Edits)) || !within(a.OnEdge, len(a.Edits)):
		return f.Errorf(ir.NoBlock, ir.NoInst, "a span lies outside the table of edits")
	case a.Frame < 0 || a.Frame > ir.MaxFrame:
		return f.Errorf(ir.NoBlock, ir.NoInst, "the frame of %d bytes is not from 0 to %d", a.Frame, ir.MaxFrame)
	}
	for k, root := range a.Roots {
		if uint(root.Inst) >= uint(f.NumInsts()) || !f.IsSafepoint(root.Inst) || k > 0 && root.Inst < a.Roots[k-1].Inst {
			return f.Errorf(ir.NoBlock, ir.NoInst, "the root %s is at no safepoint, or out of order", root.Place.Name(s.t))
		}
	}
	for b := range ir.Block(f.NumBlocks()) {
		if a.Unreached[b] == l.reached[b] {
			return f.Errorf(b, ir.NoInst, "the allocation is wrong about whether the block can run")
		}
	}
	return cmp.Or(checkCommuted(a), checkConstants(a), checkLiveOrder(a))
}

func checkCommuted(a *ir.Allocation) *ir.Error {
	if !slices.Contains(a.Commuted, true) {
		return nil
	}
	for b := range ir.Block(a.Func.NumBlocks()) {
		for i, end := a.Func.Insts(b); i < end; i++ {
			if _, _, ok := a.Func.Commutative(i); a.Commuted[i] && !ok {
				return a.Func.Errorf(b, i, "it is commuted, but is not commutative")
			}
		}
	}
	return nil
}

func checkConstants(a *ir.Allocation) *ir.Error {
	f := a.Func
	for k, c := range a.Constants {
		if uint(c.Operand) >= uint(len(a.Places)) || a.Places[c.Operand] != ir.Nowhere ||
			k > 0 && c.Operand <= a.Constants[k-1].Operand {
			return f.Errorf(ir.NoBlock, ir.NoInst, "a constant is out of order, or not for an operand that lacks a place")
		}
		if uint(c.Value) >= uint(f.NumValues()) {
			return f.Errorf(ir.NoBlock, ir.NoInst, "a constant names the unknown value %d", c.Value)
		}
		if _, ok := f.RematInst(c.Value); !ok {
			return f.Errorf(ir.NoBlock, ir.NoInst, "the constant %%%s cannot be rematerialised", f.ValueName(c.Value))
		}
	}
	return nil
}

func checkLiveOrder(a *ir.Allocation) *ir.Error {
	f := a.Func
	for k, l := range a.Live {
		if uint(l.Inst) >= uint(f.NumInsts()) || !f.ReportsLive(l.Inst) || k > 0 && l.Inst <= a.Live[k-1].Inst {
			return f.Errorf(ir.NoBlock, ir.NoInst, "a set of live registers was not asked for, or is out of order")
		}
	}
	return nil
}

func within(spans []ir.Span, n int) bool {
	for _, s := range spans {
		if s.Start < 0 || s.Start > s.End || int(s.End) > n {
			return false
		}
	}
	return true
}
