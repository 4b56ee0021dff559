package text

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Allocation reads r as an allocation of f, or returns an [*ir.Error] if r has another shape or an unknown name.
// Whether the allocation is right is for package check to say.
func (r *Result) Allocation(t *target.Target, f *ir.Func) (*ir.Allocation, error) {
	if err := f.Validate(t); err != nil {
		return nil, err
	}
	if r.Func != asName(f.Name()) || len(r.Blocks) != f.NumBlocks() {
		return nil, f.Errorf(ir.NoBlock, ir.NoInst, "the result is for %q, with %d blocks", r.Func, len(r.Blocks))
	}
	a := &ir.Allocation{}
	a.Reset(f)
	a.Frame, a.Wrapped = r.Frame, r.Wrapped
	reader := resultReader{t: t, a: a, block: ir.NoBlock, inst: ir.NoInst}
	reader.values.reset()
	for v, name := range valueNames(f) {
		reader.values.add(name, int32(v))
	}
	a.Saved = reader.regs(r.Saved)
	reader.readBlocks(r.Blocks)
	if reader.err != nil {
		return nil, reader.err
	}
	slices.SortStableFunc(a.Roots, func(x, y ir.Root) int { return cmp.Compare(x.Inst, y.Inst) })
	slices.SortFunc(a.Constants, func(x, y ir.Constant) int { return cmp.Compare(x.Operand, y.Operand) })
	slices.SortFunc(a.Live, func(x, y ir.LiveRegs) int { return cmp.Compare(x.Inst, y.Inst) })
	return a, nil
}

type resultReader struct {
	t      *target.Target
	a      *ir.Allocation
	values symbols
	block  ir.Block
	inst   ir.Inst
	err    *ir.Error
}

func (r *resultReader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = r.a.Func.Errorf(r.block, r.inst, format, args...)
	}
}

// readBlocks reads the blocks that can run.
func (r *resultReader) readBlocks(blocks []ResultBlock) {
	f := r.a.Func
	for b := 1; b < len(blocks); b++ {
		r.a.Unreached[b] = true
	}
	for work := []ir.Block{0}; len(work) > 0; work = work[1:] {
		r.block, r.inst = work[0], ir.NoInst
		r.readBlock(blocks[r.block])
		for e, end := f.Edges(r.block); e < end; e++ {
			if _, to := f.Ends(e); r.a.Unreached[to] {
				r.a.Unreached[to], work = false, append(work, to)
			}
		}
	}
}

func (r *resultReader) readBlock(block ResultBlock) {
	first, end := r.a.Func.Insts(r.block)
	firstEdge, endEdge := r.a.Func.Edges(r.block)
	if len(block.Insts) != int(end-first) || len(block.Edges) > int(endEdge-firstEdge) {
		r.failf("the result has %d instructions and %d edges for it", len(block.Insts), len(block.Edges))
		return
	}
	for k, in := range block.Insts {
		r.inst = first + ir.Inst(k)
		r.readInst(in)
	}
	for k, edits := range block.Edges {
		r.a.OnEdge[int(firstEdge)+k] = r.readEdits(edits)
	}
}

func (r *resultReader) readInst(in ResultInst) {
	a, i := r.a, r.inst
	a.Before[i], a.Dropped[i], a.Commuted[i] = r.readEdits(in.Before), in.Dropped, in.Commuted
	if a.Func.ReportsLive(i) {
		a.Live = append(a.Live, ir.LiveRegs{Inst: i, Regs: r.regs(in.Live)})
	}
	for _, name := range in.Roots {
		a.Roots = append(a.Roots, ir.Root{Inst: i, Place: r.place(name)})
	}
	if in.Dropped || a.Func.IsCopy(i) {
		return
	}
	if len(in.Defs) != len(a.Defs(i)) || len(in.Uses) != len(a.Uses(i)) {
		r.failf("the result has %d defs and %d uses for it", len(in.Defs), len(in.Uses))
		return
	}
	for k, name := range slices.Concat(in.Defs, in.Uses) {
		if operand := a.Func.FirstOperand(i) + k; strings.HasPrefix(name, "%") {
			a.Constants = append(a.Constants, ir.Constant{Operand: operand, Value: r.value(name)})
		} else {
			a.Places[operand] = r.place(name)
		}
	}
}

func (r *resultReader) readEdits(edits []ResultEdit) ir.Span {
	start := len(r.a.Edits)
	for _, e := range edits {
		r.a.Edits = append(r.a.Edits, r.edit(e))
	}
	return ir.Span{Start: int32(start), End: int32(len(r.a.Edits))}
}

func (r *resultReader) edit(e ResultEdit) ir.Edit {
	op := slices.Index(opNames(), e.Op)
	if op <= 0 {
		r.failf("%q is no kind of edit", e.Op)
	}
	role := slices.Index(roleNames(), e.Role)
	if role < 0 {
		r.failf("%q is no role of an edit", e.Role)
	}
	if ir.Op(op) == ir.Remat {
		v := r.value(e.Value)
		if v < 0 {
			return ir.Edit{}
		}
		return ir.Edit{Op: ir.Remat, Class: r.a.Func.Class(v), Role: ir.EditRole(role), To: r.place(e.To), Value: v}
	}
	class, ok := r.t.Class(e.Class)
	if !ok {
		r.failf("there is no class %q", e.Class)
	}
	from, to := r.place(e.From), r.place(e.To)
	return ir.Edit{Op: ir.Op(op), Class: class, Role: ir.EditRole(role), From: from, To: to, Value: -1}
}

func (r *resultReader) value(name string) ir.Value {
	v, ok := r.values.find(strings.TrimPrefix(name, "%"))
	if !ok {
		r.failf("there is no value %q", name)
		return -1
	}
	return ir.Value(v)
}

func (r *resultReader) regs(names []string) (regs target.RegSet) {
	for _, name := range names {
		regs.Add(r.reg(name))
	}
	return regs
}

func (r *resultReader) reg(name string) target.Reg {
	reg, ok := r.t.Reg(name)
	if !ok {
		r.failf("there is no register %q", name)
	}
	return reg
}

func (r *resultReader) place(name string) ir.Place {
	_, digits, onStack := strings.Cut(name, "[")
	if !onStack {
		return ir.RegPlace(r.reg(name))
	}
	if offset, err := strconv.ParseUint(strings.TrimSuffix(digits, "]"), 10, 32); err == nil && offset < ir.MaxFrame {
		for _, area := range []ir.Area{ir.Spill, ir.Incoming, ir.Outgoing} {
			if place := ir.StackPlace(area, int(offset)); place.Name(r.t) == name {
				return place
			}
		}
	}
	r.failf("%q is no place", name)
	return ir.Nowhere
}
