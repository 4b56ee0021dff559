package check

import "github.com/regalloc/regalloc/ir"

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
