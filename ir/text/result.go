package text

import (
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Result is an allocation written with names, for encoding/json. Places are as [ir.Place.Name] spells them.
type Result struct {
	Func     string        `json:"func"`
	Level    string        `json:"level,omitempty"`
	FellBack bool          `json:"fell_back,omitempty"`
	Spent    string        `json:"spent,omitempty"`
	Cost     float64       `json:"cost"`
	Frame    int           `json:"frame"`
	Align    int           `json:"align,omitempty"`
	Saved    []string      `json:"saved,omitempty"`
	Wrapped  bool          `json:"wrapped,omitempty"`
	Blocks   []ResultBlock `json:"blocks"`
}

// A ResultBlock has an entry for each instruction, and a list of edits for each edge up to the last that has any.
// It is empty for a block that can never run.
type ResultBlock struct {
	Insts []ResultInst   `json:"insts,omitempty"`
	Edges [][]ResultEdit `json:"edges,omitempty"`
}

// A ResultInst has the places of an instruction's operands, and the edits to run before it. A use that has
// no place is written as the value to rematerialise, with its %.
type ResultInst struct {
	Before   []ResultEdit `json:"before,omitempty"`
	Defs     []string     `json:"defs,omitempty"`
	Uses     []string     `json:"uses,omitempty"`
	Roots    []string     `json:"roots,omitempty"`
	Live     []string     `json:"live,omitempty"`
	Dropped  bool         `json:"dropped,omitempty"`
	Commuted bool         `json:"commuted,omitempty"`
}

// A ResultEdit is a move or a swap, which has a class and two places, or a remat, which has a value and a register.
type ResultEdit struct {
	Op    string `json:"op"`
	Class string `json:"class,omitempty"`
	Value string `json:"value,omitempty"`
	From  string `json:"from,omitempty"`
	To    string `json:"to"`
	Role  string `json:"role,omitempty"`
}

// NewResult writes a with the names that [FormatFunc] gives, and leaves Level, FellBack and Spent to the caller.
// The allocation must be one that package check accepts.
func NewResult(t *target.Target, a *ir.Allocation) *Result {
	f, w := a.Func, resultWriter{t, a, valueNames(a.Func)}
	r := &Result{
		Func: asName(f.Name()), Cost: a.Tally(t, nil).Cost, Frame: a.Frame, Saved: regNames(t, a.Saved),
		Wrapped: a.Wrapped, Blocks: make([]ResultBlock, f.NumBlocks()),
	}
	if align := a.FrameAlign(t); align > 1 {
		r.Align = align
	}
	for b := range r.Blocks {
		if !a.Unreached[b] {
			r.Blocks[b] = w.block(ir.Block(b))
		}
	}
	return r
}

type resultWriter struct {
	t      *target.Target
	a      *ir.Allocation
	values []string
}

func (w resultWriter) block(b ir.Block) (block ResultBlock) {
	f := w.a.Func
	first, end := f.Insts(b)
	block.Insts = make([]ResultInst, end-first)
	for i := first; i < end; i++ {
		in := &block.Insts[i-first]
		in.Before, in.Dropped, in.Roots = w.edits(w.a.EditsBefore(i)), w.a.Dropped[i], rootNames(w.t, w.a, i)
		if !in.Dropped && !f.IsCopy(i) {
			in.Defs, in.Uses = w.defs(i), w.uses(i)
			in.Commuted, in.Live = w.a.IsCommuted(i), regNames(w.t, w.a.LiveAcross(i))
		}
	}
	firstEdge, endEdge := f.Edges(b)
	for endEdge > firstEdge && len(w.a.EditsOn(endEdge-1)) == 0 {
		endEdge--
	}
	for e := firstEdge; e < endEdge; e++ {
		block.Edges = append(block.Edges, w.edits(w.a.EditsOn(e)))
	}
	return block
}

func (w resultWriter) defs(i ir.Inst) []string {
	names := make([]string, len(w.a.Defs(i)))
	for k, place := range w.a.Defs(i) {
		names[k] = place.Name(w.t)
	}
	return names
}

func (w resultWriter) uses(i ir.Inst) []string {
	names := make([]string, len(w.a.Uses(i)))
	for k := range names {
		names[k] = w.use(i, k)
	}
	return names
}

func (w resultWriter) use(i ir.Inst, k int) string {
	if v, ok := w.a.ConstantAt(i, k); ok {
		return "%" + w.values[v]
	}
	return w.a.Uses(i)[k].Name(w.t)
}

func roleNames() []string { return []string{ir.Save: "save", ir.Restore: "restore"} }

func opNames() []string { return []string{ir.Move: "move", ir.Swap: "swap", ir.Remat: "remat"} }

func (w resultWriter) edits(edits []ir.Edit) []ResultEdit {
	named := make([]ResultEdit, len(edits))
	for k, e := range edits {
		named[k] = ResultEdit{Op: opNames()[e.Op], To: e.To.Name(w.t), Role: roleNames()[e.Role]}
		if e.Op == ir.Remat {
			named[k].Value = "%" + w.values[e.Value]
		} else {
			named[k].Class, named[k].From = w.t.ClassName(e.Class), e.From.Name(w.t)
		}
	}
	return named
}

func rootNames(t *target.Target, a *ir.Allocation, i ir.Inst) (names []string) {
	for _, root := range a.RootsAt(i) {
		names = append(names, root.Place.Name(t))
	}
	return names
}
